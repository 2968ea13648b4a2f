"""Moving a project's documents between train, dev and test."""

from collections.abc import Iterable

from sqlmodel import col, update

from annotations.documents import batches, named_ids
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables import DocumentRow
from core.documents import SPLITS, Split
from core.errors import InputError


def move_to_split(member: Member, names: Iterable[str], split: Split) -> None:
    """All of them or none. The split then counts as given, so no later import changes it."""
    if split not in SPLITS:
        raise InputError(f"{split!r} is not a split. Choose from: {', '.join(SPLITS)}.")
    moving = update(DocumentRow).values(split=split, split_given=True).execution_options(synchronize_session=False)
    with member.writing("adjudicator") as session:
        for ids in batches(list(named_ids(session, member.project_id, names).values())):
            session.exec(moving.where(col(DocumentRow.id).in_(ids)))
    refresh_summaries(member)
