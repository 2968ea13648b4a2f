"""doccano's JSON Lines: entities with relations, or spans alone. A zip has a file for each annotator."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from core.errors import InputError
from core.formats.io.problems import quote
from core.formats.io.sources import Source
from core.formats.social.payloads import field, name_field, objects
from core.formats.tools.json_exports import Record, task_document, tool_format
from core.formats.tools.linked_spans import Link, Mark, linked_version
from core.formats.tools.versions import Version

_SPANS = ("entities", "annotations", "label", "labels")
_OWN_FIELDS = {"id", "text", "data", "relations", "Comments", "annotation_approver", *_SPANS}


def _spans(record: Record) -> list[Any]:
    return next((spans for name in _SPANS if isinstance(spans := record.get(name), list) and spans), [])


def _mark(span: Any) -> Mark:
    if isinstance(span, list) and len(span) == 3:
        return Mark.of(*span)
    if not isinstance(span, dict):
        raise InputError(
            f"The span {quote(span)} must be [start, end, label], or have a start_offset and an end_offset."
        )
    return Mark.of(span.get("start_offset"), span.get("end_offset"), span.get("label"))


def _versions(record: Record, source: Source, line: int) -> Iterator[Version]:
    fields = {name: value for name, value in record.items() if name not in _OWN_FIELDS}
    document = task_document(record.get("id"), field(record, "text", "data"), fields)
    source.warn("Annotators' notes, not read", line, bool(record.get("Comments")))
    by_user: dict[str | None, dict[Hashable, Mark]] = {}
    for number, span in enumerate(_spans(record)):
        by_user.setdefault(name_field(span, "user"), {})[name_field(span, "id") or f"#{number}"] = _mark(span)
    links = [
        Link(
            name_field(relation, "from_id"), name_field(relation, "to_id"), str(field(relation, "type", "label") or "")
        )
        for relation in objects(record.get("relations"))
    ]
    if not by_user:  # An export holds every text, whether or not this person has opened it.
        yield Version(document)
    for user, marks in by_user.items():
        theirs = [link for link in links if len(by_user) == 1 or link.one in marks]
        yield replace(linked_version(document, marks, theirs, source, line), annotator=user)


def _recognises(record: Record) -> bool:
    if not isinstance(field(record, "text", "data"), str):
        return False
    first = next(iter(_spans(record)), None)
    is_triple = isinstance(first, list) and list(map(type, first)) == [int, int, str]
    return is_triple or (isinstance(first, dict) and "start_offset" in first)


FORMATS = (tool_format("doccano", "doccano JSON Lines", _recognises, _versions),)
