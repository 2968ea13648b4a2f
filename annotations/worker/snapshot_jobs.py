"""What the training jobs share: reading a snapshot, and reporting on the way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotations.documents.stored import named_ids, stored_parse
from annotations.people.rights import Member
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.storage.tables.runs import SnapshotRow
from annotations.worker.claims import Claim
from core.documents import Document
from core.formats.reading import read_documents
from core.models.manifest import HELD_OUT
from core.models.progress import Progress
from core.text.parses import Parse

_LOSS_POINTS = 200


class Item(NamedTuple):
    id: int
    document: Document
    parse: Parse


def snapshot_documents(member: Member, snapshot_id: int) -> list[Document]:
    with member.reading("adjudicator") as session:
        key = session.get_one(SnapshotRow, snapshot_id).artefact
    return list(read_documents(member.workspace.artefacts.fetch(key) / SNAPSHOT_FILE))


def read_snapshot(member: Member, snapshot_id: int) -> list[Item]:
    return with_parses(member, snapshot_documents(member, snapshot_id))


def with_parses(member: Member, wanted: Iterable[Document]) -> list[Item]:
    documents = list(wanted)
    with member.reading("adjudicator") as session:
        ids = named_ids(session, member.project_id, (document.id for document in documents))
        return [Item(ids[one.id], one, stored_parse(session, ids[one.id], one)) for one in documents]


def scope_of(documents: Sequence[Document]) -> set[tuple[str, str | None]]:
    """Gives the domains and genres that a run on these is scored on: those held out or, if none are, all."""
    held_out = [document for document in documents if document.split in HELD_OUT]
    return {(document.domain_name, document.genre) for document in held_out or documents}


class Reporter:
    """Passes progress on, and keeps a thinned loss curve and every dev score for the live chart."""

    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._losses: list[float] = []
        self._last_step = 0

    def __call__(self, progress: Progress) -> None:
        curve = self._claim.curve
        if progress.loss is not None and progress.step != self._last_step:
            if not self._last_step:  # A resumed run repeats the steps since its checkpoint.
                curve[:] = [point for point in curve if point["step"] < progress.step]
            self._last_step = progress.step
            self._losses.append(progress.loss)
            if len(self._losses) >= progress.total / _LOSS_POINTS:
                curve.append({"step": progress.step, "loss": sum(self._losses) / len(self._losses)})
                self._losses.clear()
        if progress.dev_f1 is not None:
            curve.append({"step": self._last_step, "dev_f1": progress.dev_f1})
        epoch = f", epoch {progress.epoch}" if progress.epoch else ""
        self._claim.report(progress.phase + epoch, progress.step / progress.total if progress.total else None)
