"""Label Studio's JSON export: tasks with each annotator's spans and relations. JSON-MIN has the spans alone."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from core.documents import Document
from core.errors import InputError
from core.formats.io.columns import find_column, named_column
from core.formats.io.sources import Source
from core.formats.social.payloads import field, name_field, objects
from core.formats.tools.json_exports import Record, task_document, tool_format
from core.formats.tools.linked_spans import Link, Mark, linked_version
from core.formats.tools.versions import Version

_MINIMAL_FIELDS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}


def _versions(record: Record, source: Source, line: int) -> Iterator[Version]:
    if "annotation_id" in record:
        record = _from_minimal(record)
        source.warn("Tasks in JSON-MIN, which leaves relations out; export as JSON to keep them", line)
    elif isinstance(record.get("task"), dict):  # Cloud storage gets a file for each annotation.
        record = {**record["task"], "annotations": [record]}
    annotations = objects(field(record, "annotations", "completions"))
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    source.warn("Annotations that were skipped in Label Studio, not read", line, len(annotations) - len(done))
    source.warn(
        "Models' predictions, not read",
        line,
        len(record.get("predictions") or ()) if isinstance(record.get("predictions"), list) else 0,
    )
    document = _document(record, done, source)
    if not done:
        yield Version(document)
    for annotation in done:
        person = annotation.get("completed_by")
        annotator = (
            name_field(person, "email", "username", "id")
            if isinstance(person, dict)
            else name_field(annotation, "completed_by")
        )
        version = linked_version(document, *_labels(annotation, source, line), source, line)
        yield replace(version, annotator=annotator, is_final=annotation.get("ground_truth") is True)


def _from_minimal(record: Record) -> Record:
    spans = {name: value for name, value in record.items() if any("start" in item for item in objects(value))}
    result = [{"value": span} for value in spans.values() for span in objects(value)]
    data = {name: value for name, value in record.items() if name not in spans and name not in _MINIMAL_FIELDS}
    return {
        "id": record.get("id"),
        "data": data,
        "annotations": [{"completed_by": record.get("annotator"), "result": result}],
    }


def _document(task: Record, annotations: list[Record], source: Source) -> Document:
    """The text is the field that the user chose, that the spans point to, that has a usual name, or the longest."""
    data = next(iter(objects(task.get("data"))), {})
    texts = {name: value for name, value in data.items() if isinstance(value, str)}
    targets = [str(region.get("to_name")) for annotation in annotations for region in objects(annotation.get("result"))]
    name = (
        find_column(list(texts), source.options.columns.get("text") or "", *targets[:1])
        or named_column(list(texts), "text")
        or max(texts, key=lambda name: len(texts[name]), default=None)
    )
    if name is None:
        raise InputError('The task has no text in its "data". Label plain text, and not paragraphs or other media.')
    fields = {other: value for other, value in data.items() if other != name}
    return task_document(data.get(named_column(list(fields), "id") or "", task.get("id")), texts[name], fields)


def _labels(annotation: Record, source: Source, line: int) -> tuple[dict[Hashable, Mark], list[Link]]:
    marks: dict[Hashable, Mark] = {}
    links = []
    for number, region in enumerate(objects(annotation.get("result"))):
        kind, value = region.get("type", "labels"), next(iter(objects(region.get("value"))), {})
        if kind == "relation":
            ends = str(region.get("from_id")), str(region.get("to_id"))
            links += [Link(*ends, label) for label in _names(region.get("labels")) or [""]]
        elif kind == "labels":
            label = next(iter(_names(value.get("labels"))), "")
            marks[str(region.get("id", number))] = Mark.of(
                value.get("start"), value.get("end"), label, value.get("text")
            )
        else:
            source.warn(f"Results of the type {str(kind)[:40]!r}, not read", line)
    return marks, links


def _names(value: Any) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []


def _recognises(record: Record) -> bool:
    if {"annotation_id", "annotator"} <= set(record):
        return any("start" in item for value in record.values() for item in objects(value))
    has_results = isinstance(field(record, "annotations", "completions", "predictions", "result"), list)
    return has_results and isinstance(field(record, "data", "task.data"), dict)


FORMATS = (tool_format("label-studio", "Label Studio JSON", _recognises, _versions),)
