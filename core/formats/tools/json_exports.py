"""What the JSON exports of annotation tools share: a record for each task, with a text and fields of the user's own."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from core.documents import Document
from core.errors import InputError
from core.formats.io.columns import named_column
from core.formats.io.decoding import storable
from core.formats.io.json_values import storable_value
from core.formats.io.problems import quote
from core.formats.io.sources import Source
from core.formats.io.values import is_split, parse_name, parse_split
from core.formats.native import FIELDS, check_length
from core.formats.registry import Format, Items
from core.formats.tools.versions import Version

Record = Mapping[str, Any]

_ABOUT = ("domain", "genre", "conversation")


def task_document(name: Any, text: Any, fields: Record) -> Document:
    """`fields` are the user's own, which a tool keeps beside the text."""
    if not isinstance(text, str):
        raise InputError(f"The text is {quote(text)}, but must be a string.")
    check_length(text)
    about: dict[str, Any] = {
        role: parse_name(fields.get(column), role)
        for role in _ABOUT
        if isinstance(fields.get(column := named_column(list(fields), role) or ""), str)
    }
    split = parse_split(fields["split"]) if is_split(str(fields.get("split"))) else None
    extra = storable_value({field: value for field, value in fields.items() if field not in FIELDS})
    return replace(Document(parse_name(name, "id") or "", storable(text), split=split, extra=extra), **about)


def tool_format(
    name: str,
    title: str,
    recognises: Callable[[Record], bool],
    versions: Callable[[Record, Source, int], Iterable[Version]],
) -> Format:
    """`versions` gets each JSON object of a file, with the file and the line to warn about."""

    def detect(source: Source) -> bool:
        records = source.first_records
        return any(map(recognises, records)) and not any(
            {"format_version", "chains", "pairs"} & set(r) for r in records
        )

    def read(source: Source) -> Items:
        for line, record in source.records():
            with source.row(line):
                yield from [(line, version) for version in versions(record, source, line)]

    return Format(name, title, detect, read, rank=-1)
