"""Finding documents by their words, and by the imported file's own columns. Callers have checked the right to.

A search reads one narrow table of texts that were cut into words here. A database's own full-text index would cut them
differently on SQLite and PostgreSQL, drop "#", "$" and emoji, and keep a deleted document's words in its segments.
A change to `searchable` or `own_columns` needs a migration that fills the tables again.
"""

import html
import json
import re
import unicodedata
from collections.abc import Mapping

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, exists, func, insert

from annotations.documents.stored import batches
from annotations.storage.tables.documents import DocumentRow, FieldRow, SearchTextRow
from core.documents import Document
from core.formats.io.decoding import storable
from core.formats.writing import OWN_EXTRA

_TOKEN = re.compile(r"\w+|[^\w\s]")
_ACCENT = re.compile("[\u0300-\u036f\ufe0f]")
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_LONGEST_VALUE = 200
_MOST_TERMS = 20


def searchable(text: str) -> str:
    """Spells a text as its words and signs, each after a space, without case, accents or HTML entities."""
    plain = unicodedata.normalize("NFKD", storable(html.unescape(text)).translate(_STRAIGHT)).casefold()
    return "".join(f" {token}" for token in _TOKEN.findall(_ACCENT.sub("", plain)))


def search_terms(query: str) -> list[str]:
    """Returns what a searchable text must hold: each word as the start of a word, and each quoted phrase whole."""
    terms = (
        f"{searchable(phrase)} " if phrase else searchable(word)
        for phrase, word in _TERM.findall(query.translate(_STRAIGHT))
    )
    return [term for term in terms if term.strip()][:_MOST_TERMS]


def matching(session: Session, query: str) -> list[ColumnElement[bool]]:
    """Returns the conditions on a document that it is found by the query."""
    position = func.instr if session.get_bind().dialect.name == "sqlite" else func.strpos
    # A term starts with a space, which SQLite would stop at after every word. Looking without it first halves the time.
    holds = [position(SearchTextRow.words, part) > 0 for term in search_terms(query) for part in (term.strip(), term)]
    return [exists().where(col(SearchTextRow.document_id) == DocumentRow.id, *holds)] if holds else []


def own_columns(document: Document) -> dict[str, str]:
    """Returns the genre, and whatever else the file gave the document that is one text, number or truth value."""
    fields = {**document.extra, "genre": document.genre}
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in fields.items()
        if isinstance(value, str | int | float) and value != "" and name not in OWN_EXTRA
    }


def index_documents(session: Session, corpus_id: int, documents: Mapping[int, Document]) -> None:
    """Makes the documents of one import findable, in place of whatever was stored for them."""
    for ids in batches(list(documents)):
        for table in (SearchTextRow, FieldRow):
            session.connection().execute(delete(table).where(col(table.document_id).in_(ids)))
    texts = [{"document_id": key, "words": _words(document)} for key, document in documents.items()]
    fields = [
        {"document_id": key, "corpus_id": corpus_id, "name": name, "value": value}
        for key, document in documents.items()
        for name, value in own_columns(document).items()
        if max(len(name), len(value)) <= _LONGEST_VALUE
    ]
    for table, rows in ((SearchTextRow, texts), (FieldRow, fields)):
        if rows:
            session.connection().execute(insert(table), rows)


def _words(document: Document) -> str:
    speakers = dict.fromkeys(turn.speaker for turn in document.turns if turn.speaker)
    return " \n".join(map(searchable, (document.text, document.id, *speakers))) + " "
