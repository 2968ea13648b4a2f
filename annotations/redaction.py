"""Taking a deleted name out of the titles that files and people gave to imports, jobs, runs and the like."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from sqlmodel import Session, select, update

from annotations.storage.tables.campaigns import RoundRow, SuggestedRow
from annotations.storage.tables.documents import CorpusRow, ReleaseRow
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.knowledge import KnowledgeSourceRow
from annotations.storage.tables.people import AccountRow
from annotations.storage.tables.runs import RunRow, SharedModelRow
from annotations.storage.tables.surveys import SurveyRow

_FROM_FILES = (CorpusRow.name, JobRow.title, RunRow.name, SurveyRow.name, SurveyRow.source)
_TYPED = (
    *(SurveyRow.resolver, SuggestedRow.title, SharedModelRow.name, KnowledgeSourceRow.summary),
    *(RoundRow.name, ReleaseRow.name, ReleaseRow.note),
)
# A shorter id, such as a row's number, tells nothing and stands in many titles by chance.
_SHORTEST_ID = 4


def redact_person(session: Session, account: AccountRow) -> None:
    _redact(session, (*_FROM_FILES, *_TYPED), [account.name], f"person {account.id}")


def redact_documents(session: Session, project_id: int, names: Collection[str]) -> None:
    _redact(session, _FROM_FILES, [name for name in names if len(name) >= _SHORTEST_ID], "deleted", project_id)


def _redact(
    session: Session, columns: Sequence[Any], names: Collection[str], stand_in: str, project_id: int | None = None
) -> None:
    """Finds a name as whole words, in any case, also where a file's name joins them with other marks."""
    for column in columns:
        scope = [] if project_id is None else [column.class_.project_id == project_id]
        titles = session.exec(select(column).where(*scope).distinct()).all()
        words = set(_words(" ".join(titles).lower()))
        present = [name for name in names if _words(name) and _could_be_in(name.lower(), words)]
        if not present:
            continue
        spellings = "|".join(r"[\W_]*".join(map(re.escape, _words(name))) for name in present)
        pattern = re.compile(rf"(?<![^\W_])(?:{spellings})(?![^\W_])", re.IGNORECASE)
        for title in filter(pattern.search, titles):
            redacted = {column.key: pattern.sub(stand_in, title)}
            session.exec(update(column.class_).where(column == title, *scope).values(redacted))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _could_be_in(name: str, words: set[str]) -> bool:
    return words.issuperset(_words(name)) or "".join(_words(name)) in words
