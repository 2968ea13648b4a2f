"""A run's manifest as a typed record. Needs no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from core.errors import InputError
from core.models.runs import read_manifest, reading_run

Kind = Literal["pairs", "chains"]
HeldOut = Literal["dev", "test"]
HELD_OUT: tuple[HeldOut, ...] = ("dev", "test")


class Headline(NamedTuple):
    """The one score that stands for a split, and how many of `unit` it was measured on."""

    name: str
    value: float | None
    count: int  # type: ignore[assignment]
    unit: str


class _Record(BaseModel):
    """Fields that a later release or only one kind of run writes are kept as they are."""

    model_config = ConfigDict(extra="allow", frozen=True)

    def to_record(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)


class Metrics(_Record):
    """`dev` and `test` are records of `held_out.split_scores`. `threshold` is a pair run's, if it has just one."""

    notes: list[str] = []
    train: dict[str, Any] = {}
    history: list[dict[str, Any]] = []
    threshold: float | None = None
    dev: dict[str, Any] | None = None
    test: dict[str, Any] | None = None

    def headline(self, split: HeldOut) -> Headline | None:
        return headline_of(self.dev if split == "dev" else self.test)


class Manifest(_Record):
    """`metrics` is None until training has finished. A pair run has a model for each of `domains`; None is all."""

    kind: Kind = Field(alias="task")
    config: dict[str, Any]
    data: str
    knowledge: dict[str, Any] | None
    libraries: dict[str, str] = {}
    device: str | None = None
    domains: list[str | None] = []
    metrics: Metrics | None

    def headline(self, split: HeldOut = "test") -> Headline | None:
        return self.metrics.headline(split) if self.metrics else None


def headline_of(scores: Mapping[str, Any] | None) -> Headline | None:
    if not scores:
        return None
    if "conll" in scores:
        return Headline("CoNLL F1", scores["conll"], scores["gold_mentions"], "mentions")
    return Headline("F1", scores["f1"], scores["pooled"]["pairs"], "pairs")


def load_manifest(folder: Path) -> Manifest:
    record = read_manifest(folder)
    with reading_run(folder):
        return Manifest.model_validate(record)


def finished_run(folder: Path, kind: Kind | None = None) -> Manifest:
    manifest = load_manifest(folder)
    if kind not in (None, manifest.kind):
        raise InputError(f"{folder} holds a model of {manifest.kind}, not of {kind}.")
    if "seeds" in manifest.config:
        raise InputError(f"The run in {folder} measured folds or seeds, and keeps no model. Train once without them.")
    if manifest.metrics is None:
        raise InputError(f"The run in {folder} did not finish. Train into the same folder again to resume it.")
    return manifest
