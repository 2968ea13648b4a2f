"""The table that `--splits` names: a split, and maybe a genre and a genre group, for each document."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from core.documents import Document, Split
from core.errors import InputError
from core.formats.io.columns import find_column, named_column
from core.formats.io.problems import Report, quote
from core.formats.io.rows import read_table
from core.formats.io.values import parse_cell_id, parse_split

_KEY_NAMES = ("file", "filename", "name", "conversation")
_GROUP_NAMES = ("genre_group", "group", "mode")


class _Entry(NamedTuple):
    split: Split | None
    genre: str
    domain: str
    group: str


class SideTable:
    """A row names a document by its id, its id without the part number, its conversation, or its file."""

    def __init__(self, path: Path, report: Report) -> None:
        table = read_table(path, ("id", "doc", "document", "split", "genre", *_KEY_NAMES))
        key = named_column(table.columns, "id") or find_column(table.columns, *_KEY_NAMES) or table.columns[0]
        split = named_column(table.columns, "split")
        others = [find_column(table.columns, *names) for names in (["genre"], ["domain"], _GROUP_NAMES)]
        if not split and not any(others):
            table.column("split")
        self._name, self._report, self._used = table.name, report, False
        self._entries: dict[str, _Entry] = {}
        for line, cells, _ in table.rows:
            name = parse_cell_id(cells[key]) or ""
            try:
                entry = _Entry(parse_split(cells.get(split or "")), *(cells.get(c or "", "").strip() for c in others))
                if self._entries.setdefault(name, entry).split != entry.split:
                    raise InputError(f"{quote(name)} has another split on an earlier line. Keep one of them.")
            except InputError as error:
                raise InputError(f"{table.name}, line {line}: {error}") from None
        # A table of file names still fits once the files have been converted.
        for name, entry in list(self._entries.items()):
            if file := re.fullmatch(r"(?:.*[/\\])?((.+?)\.[a-z]\w*)", name):
                self._entries.setdefault(file[1], entry)
                self._entries.setdefault(file[2], entry)

    def apply(self, document: Document, file: str) -> Document:
        """The table fills in what the document lacks; its own split wins."""
        path = PurePosixPath(file.removesuffix(".gz"))
        whole = re.sub(r"_\d+$", "", document.id)
        names = (document.id, whole, whole.rstrip("."), document.conversation or "", path.name)
        entry = next((self._entries[name] for name in names if name and name in self._entries), None)
        if entry is None:
            self._report.warn(f"Documents that are not in {self._name}", document.id)
            return document
        self._used = True
        if document.split and entry.split and document.split != entry.split:
            self._report.warn(f"Documents that keep their own split, though {self._name} has another", document.id)
        return replace(
            document,
            split=document.split or entry.split,
            genre=entry.genre or document.genre,
            domain=document.domain or entry.domain or None,
            extra={**document.extra, "genre_group": entry.group} if entry.group else document.extra,
        )

    def check_used(self) -> None:
        if not self._used:
            example = quote(next(iter(self._entries), ""))
            raise InputError(f"{self._name} names none of the documents. Its first id is {example}; check that column.")
