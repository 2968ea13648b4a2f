"""Asking for a training run: check the labels, freeze them in a snapshot, and queue the job."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlmodel import col, func, select

from annotations.documents import HAS_LABELS, stored_documents
from annotations.jobs.requests import submit
from annotations.knowledge import list_edits, read_cutoff, source_rows
from annotations.labelling.campaign import campaign_of
from annotations.labelling.gold import gold_document, without_histories
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables import DocumentRow, SnapshotRow
from core.documents import Document
from core.errors import NotAllowedError
from core.formats.native import to_record
from core.formats.writing import write_documents
from core.knowledge.ranking import Cutoff
from core.models.pairs.config import ENCODERS, PairConfig
from core.models.pairs.datasets import check_trainable
from core.models.pairs.variants import VARIANTS

SNAPSHOT_FILE = "documents.jsonl.gz"


@dataclass(frozen=True)
class SplitSize:
    domain: str
    split: str
    documents: int
    pairs: int
    positive: int


def gold_documents(member: Member, domains: Collection[str] | None = None) -> list[Document]:
    """The documents that have any gold, each with its split and only its labelled pairs."""
    conditions = [HAS_LABELS] if domains is None else [HAS_LABELS, col(DocumentRow.domain).in_(domains)]
    with member.reading("adjudicator") as session:
        needs_review = campaign_of(session, member.project_id).needs_review
        documents = (
            gold_document(stored, needs_review) for stored in stored_documents(session, member.project_id, *conditions)
        )
        return [
            replace(without_histories(document), pairs=tuple(pair for pair in document.pairs if pair.label is not None))
            for document in documents
            if document.is_labelled
        ]


def split_sizes(documents: Iterable[Document]) -> list[SplitSize]:
    sizes: dict[tuple[str, str], Counter[str]] = {}
    for document in documents:
        size = sizes.setdefault((document.domain_name, document.split or "train"), Counter())
        size.update(documents=1, pairs=len(document.pairs), positive=sum(pair.label == 1 for pair in document.pairs))
    return [SplitSize(domain, split, **size) for (domain, split), size in sorted(sizes.items())]


def start_training(
    member: Member, domains: Collection[str], configs: Sequence[PairConfig], cutoff: Cutoff | None = None
) -> list[int]:
    """One job per configuration, all on one snapshot. Too few labels raise an error before anything is queued.

    Without a `cutoff`, knowledge is filtered by the project's.
    """
    if any(_names_a_model(config) for config in configs) and not member.can("admin"):
        raise NotAllowedError("Only an admin can name a model or a path on the server. Choose a listed encoder.")
    documents = gold_documents(member, domains)
    for config in configs:
        check_trainable(documents, config)
    snapshot, filtering = _freeze(member, documents), asdict(cutoff or read_cutoff(member))
    shared = {
        "snapshot_id": snapshot.id,
        "knowledge": _knowledge_key(member, snapshot, filtering),
        "cutoff": filtering,
        "domains": sorted(domains),
    }
    return [
        submit(member, "adjudicator", "train", _title(config, domains), config=config.to_record(), **shared)
        for config in configs
    ]


def _names_a_model(config: PairConfig) -> bool:
    return config.encoder not in ENCODERS or config.vectors != PairConfig().vectors


def _title(config: PairConfig, domains: Collection[str]) -> str:
    data = ", ".join(sorted(domains)) if len(domains) < 4 else f"{len(domains)} domains"
    return f"{VARIANTS[config.variant].title} on {data}"


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def _freeze(member: Member, documents: list[Document]) -> SnapshotRow:
    digest, artefacts = _digest(list(map(to_record, documents))), member.workspace.artefacts
    key = artefact_key(member, "snapshots", digest)
    with member.writing("adjudicator") as session:
        same = select(SnapshotRow).where(SnapshotRow.project_id == member.project_id, SnapshotRow.digest == digest)
        snapshot = session.exec(same).first()
        if snapshot is None:
            write_documents(documents, artefacts.draft(key) / SNAPSHOT_FILE)
            artefacts.publish(key)
            session.add(snapshot := SnapshotRow(project_id=member.project_id, digest=digest, artefact=key))
    return snapshot


def _knowledge_key(member: Member, snapshot: SnapshotRow, cutoff: dict[str, Any]) -> str:
    """Named after all that it is built from, so that the runs of a comparison share it and mine only once."""
    with member.reading("adjudicator") as session:
        bases = [row.artefact for row in source_rows(session, member.project_id) if row.kind != "mined"]
        count = session.exec(select(func.count()).where(DocumentRow.project_id == member.project_id)).one()
    inputs = [snapshot.digest, bases, count, cutoff, list(map(asdict, list_edits(member)))]
    return artefact_key(member, "knowledge", _digest(inputs))
