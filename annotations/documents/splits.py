"""Choosing a project's test set, and moving its documents between train, dev and test."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import cast

from sqlmodel import col, select, update

from annotations.documents.stored import batches, named_ids
from annotations.labelling.gold_counts import chain_document_ids
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.runs.training_requests import stream_gold
from annotations.storage.tables.documents import DocumentRow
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
    if wrong := set(moves.values()) - set(SPLITS):
        raise InputError(f"{min(wrong)!r} is not a split. Choose from: {', '.join(SPLITS)}.")
    moving, before = update(DocumentRow).execution_options(synchronize_session=False), dict[str, str]()
    with member.writing("adjudicator") as session:
        named = named_ids(session, member.project_id, moves)
        for split in SPLITS:
            for ids in batches([key for name, key in named.items() if moves[name] == split]):
                chosen = col(DocumentRow.id).in_(ids)
                before.update(session.exec(select(DocumentRow.name, DocumentRow.split).where(chosen)).all())
                session.exec(moving.where(chosen).values(split=split, split_given=True))
    refresh_summaries(member)
    return cast(dict[str, Split], before)
