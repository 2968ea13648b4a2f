"""Asking for a training run: check the labels, freeze them in a snapshot, and queue the job."""

import gzip
import hashlib
import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlmodel import col, func, select

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import HAS_LABELS, batches, documents_by_id
from annotations.documents.stored import document_ids as stored_ids
from annotations.jobs.requests import submit
from annotations.knowledge import list_edits, read_cutoff, source_rows
from annotations.labelling.gold import gold_document, without_histories
from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.runs import SnapshotRow
from core.documents import Document
from core.errors import NotAllowedError
from core.formats.writing import write_documents
from core.knowledge.ranking import Cutoff
from core.models.config import ENCODERS, RunConfig
from core.models.pairs.config import PairConfig
from core.models.pairs.datasets import check_trainable, require_labels
from core.models.pairs.variants import VARIANTS

SNAPSHOT_FILE = "documents.jsonl.gz"

# Up to here the labels are read, to tell how dev will be chosen. Beyond, their counts must do.
_FEW_DOCUMENTS, _FEW_PAIRS = 300, 5000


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
            own = labels[size.domain if config.per_domain else None]
            if size.split == "train" or config.split == "paper":
                own.update(yes=size.positive, no=size.pairs - size.positive)
        for domain, own in labels.items():
            require_labels(own["yes"], own["no"], domain)
    return []


def start_training(
    member: Member, domains: Collection[str], configs: Sequence[PairConfig], cutoff: Cutoff | None = None
) -> list[int]:
    """One job per configuration, all on one snapshot. Too few labels raise an error before anything is queued.

    Without a `cutoff`, knowledge is filtered by the project's.
    """
    for config in configs:
        require_listed_encoder(member, config)
        check_labels(member, domains, config)
    snapshot, filtering = freeze(member, stream_gold(member, domains)), asdict(cutoff or read_cutoff(member))
    shared = {
        "snapshot_id": snapshot.id,
        "knowledge": knowledge_key(member, snapshot, filtering),
        "cutoff": filtering,
        "domains": sorted(domains),
    }
    return [
        submit(member, "adjudicator", "train", _title(config, domains), config=config.to_record(), **shared)
        for config in configs
    ]


def require_listed_encoder(member: Member, config: RunConfig) -> None:
    has_own_vectors = isinstance(config, PairConfig) and config.vectors != PairConfig().vectors
    if (config.encoder not in ENCODERS or has_own_vectors) and not member.can("admin"):
        raise NotAllowedError("Only an admin can name a model or a path on the server. Choose a listed encoder.")


def freeze(member: Member, labelled: Iterable[Document]) -> SnapshotRow:
    """The snapshot of these documents: a new one, unless the project has one with the same content."""
    member.require("adjudicator")
    key, artefacts = artefact_key(member, "snapshots", secrets.token_hex(8)), member.workspace.artefacts
    snapshot = None
    try:
        path = artefacts.draft(key) / SNAPSHOT_FILE
        write_documents(labelled, path)
        with gzip.open(path) as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        artefacts.publish(key)
        with member.writing("adjudicator") as session:
            same = session.exec(select(SnapshotRow).filter_by(project_id=member.project_id, digest=digest)).first()
            session.add(row := same or SnapshotRow(project_id=member.project_id, digest=digest, artefact=key))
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


def _title(config: PairConfig, domains: Collection[str]) -> str:
    data = ", ".join(sorted(domains)) if len(domains) < 4 else f"{len(domains)} domains"
    return f"{VARIANTS[config.variant].title} on {data}"
