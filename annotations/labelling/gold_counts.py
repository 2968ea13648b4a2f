"""How much gold a project has, read from its summaries."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import col, exists, select

from annotations.campaigns.campaign import campaign_of
from annotations.labelling.summaries import read_tallies, refresh_summaries, summarised
from annotations.people.rights import Member
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.labels import SummaryRow
from core.documents import Split


@dataclass(frozen=True)
class SplitSize:
    """`digest` changes whenever the gold of these documents does."""

    domain: str
    split: str
    documents: int
    pairs: int = 0
    positive: int = 0
    digest: int = field(default=0, compare=False)


class ChainDocument(NamedTuple):
    """`corpus` is the name of its import, and `group` its field "genre_group"."""

    id: int
    name: str
    corpus: str
    genre: str | None
    split: Split
    tokens: int
    chains: int
    mentions: int
    group: str | None


def split_sizes(member: Member) -> list[SplitSize]:
    """Of the documents that have any gold, and their labelled pairs."""
    needs_review = _needs_review(member)
    sizes: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for (reviewed, domain, split, name), count in read_tallies(member, "gold")["gold"].items():
        if reviewed == needs_review:
            sizes[domain, split][name] = count
    return [SplitSize(domain, split, **size) for (domain, split), size in sorted(sizes.items())]


def chain_documents(member: Member) -> list[ChainDocument]:
    """The documents that have complete gold chains, in import order."""
    corpus = select(CorpusRow.name).where(CorpusRow.id == SummaryRow.corpus_id).scalar_subquery()
    document, summary = DocumentRow, SummaryRow
    columns: list[Any] = [document.id, document.name, corpus, summary.genre, document.split]
    columns += [summary.tokens, summary.chains, summary.mentions, summary.genre_group]
    return list(map(ChainDocument._make, summarised(member, columns, _with_chains(member))))


def chain_document_ids(member: Member, corpora: Collection[str]) -> list[int]:
    return [document.id for document in chain_documents(member) if document.corpus in corpora]


def chain_corpora(member: Member) -> list[str]:
    """The names of the imports that have such documents."""
    refresh_summaries(member)
    has_some = exists().where(col(SummaryRow.corpus_id) == CorpusRow.id, *_with_chains(member))
    ours = select(CorpusRow.name).where(CorpusRow.project_id == member.project_id, col(CorpusRow.report).is_not(None))
    with member.reading("adjudicator") as session:
        return list(dict.fromkeys(session.exec(ours.where(has_some).order_by(col(CorpusRow.id)))))


def assisted_gold(member: Member) -> dict[str, frozenset[str]]:
    """By document name, the sources of the help behind its gold: "run:12", "builtin" and so on, or "hints"."""
    member.require("adjudicator")
    rows = summarised(member, [DocumentRow.name, SummaryRow.assisted_by], [col(SummaryRow.assisted) > 0])
    return {row.name: frozenset(row.assisted_by) for row in rows}


def _with_chains(member: Member) -> list[ColumnElement[bool]]:
    return [col(SummaryRow.chains).is_not(None), col(SummaryRow.unreviewed) <= int(not _needs_review(member))]


def _needs_review(member: Member) -> bool:
    with member.reading("adjudicator") as session:
        return campaign_of(session, member.project_id).needs_review
