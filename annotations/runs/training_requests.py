"""Asking for a training run: check the labels, freeze them in a snapshot, and queue the job."""

import gzip
import hashlib
import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from sqlmodel import col, func, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import HAS_LABELS, batches, documents_by_id
from annotations.documents.stored import document_ids as stored_ids
from annotations.jobs.requests import submit
from annotations.knowledge import list_edits, read_cutoff, source_rows
from annotations.labelling.gold import gold_document
from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs.finished import LONGEST_NAME
from annotations.runs.gold_marks import gold_mark
from annotations.storage.tables.documents import DocumentRow, ReleaseRow
from annotations.storage.tables.runs import SnapshotRow
from annotations.typed_text import required
from core.documents import Document
from core.errors import InputError, NotAllowedError
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from core.knowledge.ranking import Cutoff
from core.labels.histories import without_histories
from core.models.config import ENCODERS, RunConfig
from core.models.folds.plans import FoldPlan, deal_folds
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import check_trainable, require_labels
from core.models.pairs.variants import VARIANTS

KIND = "train"
SNAPSHOT_FILE = "documents.jsonl.gz"

# Up to here the labels are read, to tell how dev will be chosen. Beyond, their counts must do.
_FEW_DOCUMENTS, _FEW_PAIRS = 300, 5000


class Released(NamedTuple):
    name: str
    snapshot: SnapshotRow
    documents: list[Document]


@dataclass(frozen=True)
class TrainingOptions:
    """What any training can be given: a name for its run, a release in place of today's gold, folds and seeds."""

    name: str = ""
    release_id: int | None = None
    plan: FoldPlan = field(default_factory=FoldPlan)

    @property
    def arguments(self) -> dict[str, Any]:
        return {"plan": asdict(self.plan)} if self.plan.trainings > 1 else {}

    def title(self, model: str, data: str, is_one_of_several: bool = False) -> str:
        if not self.name.strip():
            return model + data + (f" ({self.plan.title})" if self.plan.title else "")
        name = required(self.name, "a name for the run", LONGEST_NAME)
        return f"{name}: {model}" if is_one_of_several else name

    def check_folds(self, documents: Iterable[Document]) -> None:
        deal_folds(list(documents), self.plan.folds)

    def released(self, member: Member) -> Released | None:
        if self.release_id is None:
            return None
        ours = select(ReleaseRow.name, SnapshotRow).where(
            ReleaseRow.id == self.release_id, ReleaseRow.project_id == member.project_id
        )
        with member.reading("adjudicator") as session:
            release = session.exec(ours.join(SnapshotRow, col(SnapshotRow.id) == ReleaseRow.snapshot_id)).first()
        if release is None:
            raise InputError("That release is no longer in this project.")
        name, snapshot = release
        folder = member.workspace.artefacts.fetch(snapshot.artefact)
        return Released(name, snapshot, list(read_documents(folder / SNAPSHOT_FILE)))


AS_USUAL = TrainingOptions()


def stream_gold(
    member: Member, domains: Collection[str] | None = None, document_ids: Iterable[int] | None = None
) -> Iterator[Document]:
    """The documents that have any gold, in import order, each with its split and only its labelled pairs."""
    conditions = [HAS_LABELS] if domains is None else [HAS_LABELS, col(DocumentRow.domain).in_(domains)]
    with member.reading("adjudicator") as session:
        needs_review = campaign_of(session, member.project_id).needs_review
        ids = stored_ids(session, member.project_id, *conditions)
        for batch in batches(ids if document_ids is None else sorted(set(document_ids).intersection(ids))):
            for stored in documents_by_id(session, batch):
                if (document := gold_document(stored, needs_review)).is_labelled:
                    labelled = tuple(pair for pair in document.pairs if pair.label is not None)
                    yield replace(without_histories(document), pairs=labelled)


def check_labels(member: Member, domains: Collection[str], config: PairConfig) -> list[str]:
    """Raises InputError on too few labels. Returns what the user should know about a small set of them."""
    sizes = [size for size in split_sizes(member) if size.domain in domains]
    if sum(size.documents for size in sizes) <= _FEW_DOCUMENTS and sum(size.pairs for size in sizes) <= _FEW_PAIRS:
        return check_trainable(stream_gold(member, domains), config)
    if VARIANTS[config.variant].method != "rules":
        labels: dict[str | None, Counter[str]] = defaultdict(Counter)
        for size in sizes:
            counts = labels[size.domain if config.per_domain else None]
            if size.split == "train" or config.split == "paper":
                counts.update(yes=size.positive, no=size.pairs - size.positive)
        for domain, counts in labels.items():
            require_labels(counts["yes"], counts["no"], domain)
    return []


def start_training(
    member: Member,
    domains: Collection[str],
    configs: Sequence[PairConfig],
    cutoff: Cutoff | None = None,
    options: TrainingOptions = AS_USUAL,
) -> list[int]:
    """One job per configuration, all on one snapshot. Too few labels raise an error before anything is queued.

    Without a `cutoff`, knowledge is filtered by the project's. A release is used whole, whatever the `domains`.
    """
    released = options.released(member)
    if released:
        domains = {document.domain_name for document in released.documents}
    for config in configs:
        require_listed_encoder(member, config)
        if options.plan.folds and config.split == "paper":
            raise InputError("Folds keep each document whole, and the paper's split does not. Choose one of the two.")
    if options.plan.folds:
        options.check_folds(released.documents if released else stream_gold(member, domains))
    else:
        for config in configs:
            check_trainable(released.documents, config) if released else check_labels(member, domains, config)
    snapshot = released.snapshot if released else freeze(member, stream_gold(member, domains))
    filtering = asdict(cutoff or read_cutoff(member))
    shared = options.arguments | {
        "snapshot_id": snapshot.id,
        "knowledge": knowledge_key(member, snapshot, filtering),
        "cutoff": filtering,
        "domains": sorted(domains),
    }
    data = f"the release {released.name}" if released else _listed(domains)
    titles = [options.title(VARIANTS[config.variant].title, f" on {data}", len(configs) > 1) for config in configs]
    return [
        submit(member, "adjudicator", KIND, title, config=config.to_record(), **shared)
        for config, title in zip(configs, titles, strict=True)
    ]


def require_listed_encoder(member: Member, config: RunConfig) -> None:
    has_own_vectors = isinstance(config, PairConfig) and config.vectors != PairConfig().vectors
    if (config.encoder not in ENCODERS or has_own_vectors) and not member.can("admin"):
        raise NotAllowedError("Only an admin can name a model or a path on the server. Choose a listed encoder.")


def freeze(member: Member, labelled: Iterable[Document]) -> SnapshotRow:
    """The snapshot of these documents: a new one, unless the project has one with the same content."""
    member.require("adjudicator")
    key, artefacts = artefact_key(member, "snapshots", secrets.token_hex(8)), member.workspace.artefacts
    snapshot, mark = None, gold_mark(member)
    try:
        path = artefacts.draft(key) / SNAPSHOT_FILE
        write_documents(labelled, path)
        with gzip.open(path) as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        artefacts.publish(key)
        with member.writing("adjudicator") as session:
            same = session.exec(select(SnapshotRow).filter_by(project_id=member.project_id, digest=digest)).first()
            row = same or SnapshotRow(project_id=member.project_id, digest=digest, artefact=key)
            row.gold = mark
            session.add(row)
        snapshot = row
        return snapshot
    finally:
        if snapshot is None or snapshot.artefact != key:
            artefacts.delete(key)


def knowledge_key(member: Member, snapshot: SnapshotRow, cutoff: dict[str, Any]) -> str:
    """Named after all that it is built from, so that the runs of a comparison share it and mine only once."""
    with member.reading("adjudicator") as session:
        bases = [row.artefact for row in source_rows(session, member.project_id) if row.kind != "mined"]
        count = session.exec(select(func.count()).where(DocumentRow.project_id == member.project_id)).one()
    inputs = [snapshot.digest, bases, count, cutoff, list(map(asdict, list_edits(member)))]
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]
    return artefact_key(member, "knowledge", digest)


def _listed(domains: Collection[str]) -> str:
    return ", ".join(sorted(domains)) if len(domains) < 4 else f"{len(domains)} domains"
