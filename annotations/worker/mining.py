"""Building knowledge from a project's stored parses and uploaded knowledge bases."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from sqlmodel import col

from annotations.documents.stored import stored_documents, stored_parse
from annotations.documents.uploads import staged
from annotations.knowledge import (
    Base,
    forget_mined,
    list_edits,
    list_sources,
    read_source,
    source_rows,
    store_base,
    store_mined,
)
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.storage.tables.documents import DocumentRow
from annotations.worker.claims import Claim
from core.corpora.splits import with_splits
from core.documents import Document
from core.knowledge.affect import Affect
from core.knowledge.general import GeneralKnowledge
from core.knowledge.lookup import Knowledge, bundle_knowledge
from core.knowledge.mining import MinedDomain, may_feed_mining
from core.knowledge.ranking import Cutoff
from core.knowledge.readers import read_affect, read_general
from core.knowledge.shards import mine_parsed
from core.models.folds.knowledge import FoldKnowledge, outside_folds
from core.text.parses import Parse


def mine_project(claim: Claim) -> str:
    mined = _mine(claim, None)
    for domain, counts in mined.items():
        store_mined(claim.member, domain, counts)
    forget_mined(claim.member, list_sources(claim.member).mined.keys() - mined.keys())
    if not mined:
        return "Nothing to mine: every document is in dev or test, and those are never mined."
    return f"Mined {sum(len(counts.documents) for counts in mined.values()):,} documents. Dev and test were left out."


def read_knowledge_base(claim: Claim, upload: str, base: Base, min_confidence: float | None) -> str:
    claim.report("Reading the file")
    paths, _ = staged(claim.member, upload)
    knowledge = read_general(paths[0], min_confidence) if base == "general" else read_affect(paths[0])
    claim.report("Storing it")
    store_base(claim.member, knowledge, f"{paths[0].name}: {knowledge.summary}")
    return knowledge.summary


def project_knowledge(claim: Claim, cutoff: Cutoff, domains: Collection[str] | None = None) -> Knowledge:
    """Mined afresh, so that it holds no document that has moved to dev or test since the Knowledge page mined."""
    return bundle_knowledge(_mine(claim, domains), *_bases(claim.member), list_edits(claim.member), cutoff)


def fold_knowledge(
    claim: Claim, cutoff: Cutoff, folded: Sequence[Document], domains: Collection[str] | None = None
) -> FoldKnowledge:
    """As `project_knowledge`, for a cross-validation on the `folded` documents."""
    return FoldKnowledge(_mine(claim, domains, folded), *_bases(claim.member), list_edits(claim.member), cutoff)


def _bases(member: Member) -> tuple[GeneralKnowledge | None, Affect | None]:
    with member.reading("adjudicator") as session:
        keys = {row.kind: row.artefact for row in source_rows(session, member.project_id) if row.kind != "mined"}
    records = {kind: read_source(member.workspace.artefacts.fetch(key)) for kind, key in keys.items()}
    general = GeneralKnowledge.from_record(records["general"]) if "general" in records else None
    affect = Affect.from_record(records["affect"]) if "affect" in records else None
    return general, affect


def _mine(claim: Claim, domains: Collection[str] | None, folded: Sequence[Document] = ()) -> dict[str, MinedDomain]:
    member = claim.member
    conditions = [] if domains is None else [col(DocumentRow.domain).in_(domains)]
    claim.report("Choosing the documents to mine")
    with member.reading("adjudicator") as session:
        ids, documents = [], []
        for stored in stored_documents(session, member.project_id, *conditions):
            ids.append(stored.id)
            split = gold_document(stored, needs_review=False).split
            documents.append(replace(stored.imported, split=split, chains=None, pairs=()))
        apart = outside_folds(documents, folded) if folded else [True] * len(documents)
        usable = [
            (key, document)
            for key, document, is_apart in zip(ids, with_splits(documents), apart, strict=True)
            if is_apart and may_feed_mining(document)
        ]

        def parsed(chosen: Sequence[tuple[int, Document]]) -> Iterator[tuple[Document, Parse]]:
            for number, (key, document) in enumerate(chosen):
                claim.report(f"Mined {number:,} of {len(chosen):,} documents", number / len(chosen))
                yield document, stored_parse(session, key, document)

        return mine_parsed(parsed(usable), member.workspace.settings.cluster)
