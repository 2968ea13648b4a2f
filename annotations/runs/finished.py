"""Finished runs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, func, select

from annotations.campaigns.campaign import campaign_of
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.documents import ReleaseRow
from annotations.storage.tables.runs import RunRow, SnapshotRow
from annotations.typed_text import required
from core.errors import InputError
from core.models.manifest import Headline, HeldOut, Kind, headline_of
from core.models.rules.resolver import THRESHOLD

LONGEST_NAME = 200


@dataclass(frozen=True)
class Run:
    """`config` is None for a run without a model: another system's predictions, or a cross-validation.

    `snapshot` is the hash of the data that it was trained on here, and `release` their name if they are a release.
    """

    id: int
    name: str
    created: float
    config: dict[str, Any] | None
    snapshot: str | None
    manifest: dict[str, Any]
    scored: float = 0.0
    gold: dict[str, Any] | None = None
    release: str | None = None

    @property
    def title(self) -> str:
        return f"{self.id}. {self.name}"

    @property
    def metrics(self) -> dict[str, Any]:
        return self.manifest.get("metrics") or {}

    @property
    def can_predict(self) -> bool:
        return self.config is not None

    @property
    def finds_chains(self) -> bool:
        return self.kind == "chains"

    @property
    def kind(self) -> Kind | None:
        """None for another system's predictions."""
        return self.manifest.get("task")

    @property
    def is_builtin(self) -> bool:
        return is_builtin(self.manifest)

    def headline(self, split: HeldOut) -> Headline | None:
        return _headline(self.metrics, split)

    @property
    def thresholds(self) -> list[float]:
        """The probabilities from which a pair run's models say yes. Empty for a run that decides in another way."""
        if self.manifest.get("config", {}).get("variant") == "rules":
            return [THRESHOLD]
        return sorted({model["calibration"]["threshold"] for model in self.metrics.get("models", ())})

    @property
    def is_pair_model(self) -> bool:
        return self.can_predict and not self.finds_chains


def score_sentence(metrics: dict[str, Any]) -> str:
    headline = _headline(metrics, "test")
    if headline is None or headline.value is None:
        return "There was no test gold to score it on."
    return f"Test {headline.name} is {headline.value:.3f}."


def _headline(metrics: dict[str, Any], split: HeldOut) -> Headline | None:
    return headline_of(metrics.get(split) or metrics.get("pair_scores", {}).get(split))


def is_builtin(manifest: dict[str, Any] | None) -> bool:
    """Whether this is the manifest of the built-in model's baseline, whose weights are in the package."""
    return bool(manifest and manifest.get("builtin"))


def list_runs(member: Member) -> list[Run]:
    """Newest first, with the built-in model's baseline last."""
    finished = (RunRow.project_id == member.project_id, col(RunRow.manifest).is_not(None))
    release = select(func.min(ReleaseRow.name)).where(ReleaseRow.snapshot_id == RunRow.snapshot_id).scalar_subquery()
    query = select(RunRow, SnapshotRow.digest, release).outerjoin(SnapshotRow).where(*finished)
    with member.reading("adjudicator") as session:
        runs = [
            Run(r.id, r.name, r.created, r.config, digest, r.manifest or {}, r.scored or r.created, r.gold, name)
            for r, digest, name in session.exec(query)
        ]
    return sorted(runs, key=lambda run: (run.is_builtin, -run.id))


def comparable_runs(runs: Iterable[Run]) -> list[dict[str, Run]]:
    """Groups of two or more variants that share their data, gold and settings, each with a variant's newest run."""
    groups: dict[str, dict[str, Run]] = {}
    for run in sorted(runs, key=lambda run: -run.id):
        if run.kind == "pairs" and run.snapshot and run.metrics.get("test"):
            config, tested = run.manifest["config"], run.metrics["test"]["documents"]
            gold = [(counts["id"], counts["tp"] + counts["fn"], counts["fp"] + counts["tn"]) for counts in tested]
            shared = json.dumps([run.snapshot, config | {"variant": None}, sorted(gold)], sort_keys=True)
            groups.setdefault(shared, {}).setdefault(config["variant"], run)
    return [group for group in groups.values() if len(group) > 1]


def rename_run(member: Member, run_id: int, name: str) -> None:
    name = required(name, "a name for the run", LONGEST_NAME)
    with member.writing("adjudicator") as session:
        run_row(session, member, run_id).name = name


def delete_run(member: Member, run_id: int) -> None:
    with member.writing("admin") as session:
        run, campaign = run_row(session, member, run_id), campaign_of(session, member.project_id)
        if campaign.suggesting_run == run.id:
            raise InputError("This run gives the campaign's suggestions. Choose another on the Campaign page first.")
        if is_builtin(run.manifest):
            raise InputError("The built-in model is every project's baseline, and cannot be deleted.")
        session.delete(run)
    if run.artefact.startswith(artefact_key(member)):  # A shared model's weights are no project's.
        member.workspace.artefacts.delete(run.artefact)


def run_row(session: Session, member: Member, run_id: int) -> RunRow:
    run = session.get(RunRow, run_id)
    if run is None or run.project_id != member.project_id or run.manifest is None:
        raise InputError(f"This project has no run {run_id}. It may have been deleted.")
    return run


def model_row(session: Session, member: Member, run_id: int) -> RunRow:
    """A run that can predict."""
    run = run_row(session, member, run_id)
    if run.config is None:
        raise InputError(f"The run {run.name!r} has only its stored answers, so there is no model to ask.")
    return run
