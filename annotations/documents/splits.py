"""Choosing a project's test set, and moving its documents between train, dev and test."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import cast

from sqlmodel import Session, col, delete, select, update

from annotations.documents.stored import batches, in_project, named_ids
from annotations.labelling.gold_counts import chain_document_ids
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.runs.training_requests import stream_gold
from annotations.storage.tables.documents import CorpusRow, DocumentRow, EarlierSplitRow
from core.documents import SPLITS, Document, Split
from core.errors import InputError


def documents_to_split(member: Member, corpora: Collection[str]) -> list[Document]:
    """Those with complete gold chains, for `core.corpora.representative`."""
    ids = chain_document_ids(member, corpora)
    return [replace(document, pairs=()) for document in stream_gold(member, document_ids=ids)]


def move_documents(member: Member, moves: Mapping[str, Split]) -> dict[str, Split]:
    """All of them or none. Returns the moves that would undo it.

    The splits then count as given, so no later import changes them.
    """
    with member.writing("adjudicator") as session:
        before = _move(session, member, moves)
        for ids in batches(list(before)):
            session.exec(delete(EarlierSplitRow).where(col(EarlierSplitRow.document_id).in_(ids)))
    refresh_summaries(member)
    return dict(before.values())


def adopt_test_set(member: Member, moves: Mapping[str, Split]) -> None:
    """Moves the documents, and remembers where each was before the first such move."""
    with member.writing("adjudicator") as session:
        for key, (_, split) in _move(session, member, moves).items():
            if session.get(EarlierSplitRow, key) is None:
                session.add(EarlierSplitRow(document_id=key, split=split))
    refresh_summaries(member)


def earlier_splits(member: Member, corpora: Collection[str]) -> dict[str, Split]:
    """Returns the moves that undo the test sets adopted for these corpora."""
    moved = (
        select(DocumentRow.name, EarlierSplitRow.split).select_from(EarlierSplitRow).join(DocumentRow).join(CorpusRow)
    )
    with member.reading("adjudicator") as session:
        rows = session.exec(moved.where(in_project(member.project_id), col(CorpusRow.name).in_(corpora))).all()
    return cast(dict[str, Split], dict(rows))


def _move(session: Session, member: Member, moves: Mapping[str, Split]) -> dict[int, tuple[str, Split]]:
    """Returns each document's name and the split that it had."""
    if wrong := set(moves.values()) - set(SPLITS):
        raise InputError(f"{min(wrong)!r} is not a split. Choose from: {', '.join(SPLITS)}.")
    moving = update(DocumentRow).execution_options(synchronize_session=False)
    before: dict[int, tuple[str, Split]] = {}
    named = named_ids(session, member.project_id, moves)
    for split in SPLITS:
        for ids in batches([key for name, key in named.items() if moves[name] == split]):
            chosen = col(DocumentRow.id).in_(ids)
            rows = session.exec(select(DocumentRow.id, DocumentRow.name, DocumentRow.split).where(chosen))
            before |= {key: (name, cast(Split, earlier)) for key, name, earlier in rows}
            session.exec(moving.where(chosen).values(split=split, split_given=True))
    return before
