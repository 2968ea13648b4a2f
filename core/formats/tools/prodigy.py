"""Prodigy's `db-out`: a line for each task and annotator, with its spans and relations."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from core.errors import InputError
from core.formats.io.sources import Source
from core.formats.social.payloads import field, name_field, objects
from core.formats.tools.json_exports import Record, task_document, tool_format
from core.formats.tools.linked_spans import Link, Mark, linked_version
from core.formats.tools.versions import Version


def _versions(record: Record, source: Source, line: int) -> Iterator[Version]:
    meta = next(iter(objects(record.get("meta"))), {})
    document = task_document(field(record, "id", "meta.id"), record.get("text"), meta)
    if record.get("answer", "accept") != "accept":
        source.warn("Tasks that were rejected or ignored in Prodigy; their labels are not read", line)
        yield Version(document)
        return
    marks: dict[Hashable, Mark] = {}
    for span in objects(record.get("spans")):
        _note(span, marks)
    links = [
        Link(
            _end(relation, "head", record, marks),
            _end(relation, "child", record, marks),
            str(relation.get("label") or ""),
        )
        for relation in objects(record.get("relations"))
    ]
    version = linked_version(document, marks, links, source, line)
    is_review = record.get("_view_id") == "review"
    yield replace(
        version, annotator=None if is_review else name_field(record, "_annotator_id", "_session_id"), is_final=is_review
    )


def _note(span: Record, marks: dict[Hashable, Mark]) -> Hashable:
    mark = Mark.of(span.get("start"), span.get("end"), span.get("label"), span.get("text"))
    marks.setdefault(mark[:2], mark)
    return mark[:2]


def _end(relation: Record, side: str, record: Record, marks: dict[Hashable, Mark]) -> Hashable:
    """A relation may join single tokens that are not among the spans."""
    spans = objects(relation.get(f"{side}_span"))
    spans = spans or [span for span in objects(record.get("spans")) if span.get("token_end") == relation.get(side)]
    spans = spans or [token for token in objects(record.get("tokens")) if token.get("id") == relation.get(side)]
    if not spans:
        raise InputError(f'A relation has no "{side}_span", and its {side} is not among the tokens.')
    return _note(spans[0], marks)


def _recognises(record: Record) -> bool:
    if any({"head", "child"} <= set(relation) for relation in objects(record.get("relations"))):
        return "text" in record
    return {"text", "_input_hash"} <= set(record)


FORMATS = (tool_format("prodigy", "Prodigy JSON Lines", _recognises, _versions),)
