"""Telling at little cost whether gold has changed since a run was scored."""

from collections.abc import Collection
from typing import Any

from sqlmodel import col, exists, or_, select

from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.runs.finished import Run
from annotations.storage.tables.labels import AdjudicationRow, JudgementRow
from annotations.storage.tables.runs import RunDocumentRow

# A digest of the project's gold, by domain and then by split.
GoldMark = dict[str, dict[str, int]]


def gold_mark(member: Member) -> GoldMark:
    """Take it before reading the gold, so that a change meanwhile counts as a later one."""
    mark: GoldMark = {}
    for size in split_sizes(member):
        mark.setdefault(size.domain, {})[size.split] = size.digest
    return mark


def scored_on(mark: GoldMark | None, splits: Collection[str], domains: Collection[str] | None) -> dict[str, Any] | None:
    """Gives what a run keeps: the part of the mark that its scores depend on. None is every domain, later ones too."""
    if mark is None:
        return None
    digests = [
        [domain, split, digest]
        for domain, by_split in mark.items()
        for split, digest in by_split.items()
        if split in splits and (domains is None or domain in domains)
    ]
    return {
        "splits": sorted(splits),
        "domains": None if domains is None else sorted(domains),
        "digests": sorted(digests),
    }


def is_stale(member: Member, run: Run) -> bool:
    """A run from before there were marks counts as stale once one of its documents has been labelled or decided."""
    if run.gold is not None:
        return run.gold != scored_on(gold_mark(member), run.gold["splits"], run.gold["domains"])
    later = (
        exists().where(col(table.document_id) == RunDocumentRow.document_id, col(table.created) > run.scored)
        for table in (JudgementRow, AdjudicationRow)
    )
    touched = select(RunDocumentRow.document_id).where(RunDocumentRow.run_id == run.id, or_(*later))
    with member.reading("adjudicator") as session:
        return session.exec(touched.limit(1)).first() is not None
