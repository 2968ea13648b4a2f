"""Finished runs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from annotations.campaigns.campaign import campaign_of
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.runs import RunRow, SnapshotRow
from core.errors import InputError
from core.models.manifest import Headline, HeldOut, Kind, headline_of


@dataclass(frozen=True)
class Run:
    """`config` is None for another system's predictions, and `snapshot` (its data's hash) for a shared model too."""

    id: int
    name: str
    created: float
    config: dict[str, Any] | None
    snapshot: str | None
    manifest: dict[str, Any]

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
        return headline_of(self.metrics.get(split))

    @property
    def is_pair_model(self) -> bool:
        return self.can_predict and not self.finds_chains


def is_builtin(manifest: dict[str, Any] | None) -> bool:
    """Whether this is the manifest of the built-in model's baseline, whose weights are in the package."""
    return bool(manifest and manifest.get("builtin"))


def list_runs(member: Member) -> list[Run]:
    """Newest first."""
    finished = (RunRow.project_id == member.project_id, col(RunRow.manifest).is_not(None))
    query = select(RunRow, SnapshotRow.digest).outerjoin(SnapshotRow).where(*finished).order_by(col(RunRow.id).desc())
    with member.reading("adjudicator") as session:
        rows = session.exec(query)
        return [Run(row.id, row.name, row.created, row.config, digest, row.manifest or {}) for row, digest in rows]


def comparable_runs(runs: Iterable[Run]) -> list[dict[str, Run]]:
    """Groups of two or more variants that share their data and settings, each with the newest run of a variant."""
    groups: dict[str, dict[str, Run]] = {}
    for run in sorted(runs, key=lambda run: -run.id):
        if run.config is not None and run.is_pair_model and run.metrics.get("test"):
            shared = json.dumps([run.snapshot, run.config | {"variant": None, "device": None}], sort_keys=True)
            groups.setdefault(shared, {}).setdefault(run.config["variant"], run)
    return [group for group in groups.values() if len(group) > 1]


def delete_run(member: Member, run_id: int) -> None:
    with member.writing("admin") as session:
        run, campaign = run_row(session, member, run_id), campaign_of(session, member.project_id)
        if campaign.suggesting_run == run.id:
            raise InputError("This run gives the campaign's suggestions. Choose another on the Campaign page first.")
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
        raise InputError(f"The run {run.name!r} was imported, so there is no model to ask.")
    return run
