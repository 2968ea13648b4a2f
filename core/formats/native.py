"""Corefdesk's own format: JSON Lines, one document a line. It loses nothing."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import pairwise
from typing import IO, Any

from core.documents import Adjudication, Chain, ChainAdjudication, ChainJudgement, Document, Judgement, Pair, Span, Turn
from core.errors import InputError
from core.formats.io import limits
from core.formats.io.decoding import storable
from core.formats.io.json_values import storable_value
from core.formats.io.problems import Tally, quote
from core.formats.io.sources import Source
from core.formats.io.values import (
    checked_span,
    parse_answer,
    parse_label,
    parse_name,
    parse_offset,
    parse_probability,
    parse_split,
    text_digest,
)
from core.formats.registry import Format, Items

VERSION = 1
_VERSION_FIELD = "format_version"
_RECORDS: tuple[type, ...] = (Document, Turn, Chain, Pair, Judgement, Adjudication, ChainJudgement, ChainAdjudication)
_DEFAULTS = {kind: {field.name: field.default for field in fields(kind) if field.name != "extra"} for kind in _RECORDS}
FIELDS = frozenset({*_DEFAULTS[Document], _VERSION_FIELD})
_OWN_FIELDS = {"chains", "pairs", "turns", "judgements", _VERSION_FIELD}


class NewerFormatError(InputError):
    """Not a bad row: skipping it would drop every document."""


def to_record(document: Document) -> dict[str, Any]:
    """Plain lists, dicts, strings and numbers. Fields at their default are left out."""
    return {**_plain(document), _VERSION_FIELD: VERSION}


def _plain(value: Any) -> Any:
    if isinstance(value, Span):
        return list(value)
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if (defaults := _DEFAULTS.get(type(value))) is None:
        return value
    record = {name: _plain(item) for name, default in defaults.items() if (item := getattr(value, name)) != default}
    return record | {name: item for name, item in getattr(value, "extra", {}).items() if name not in defaults}


def from_record(record: Mapping[str, Any]) -> Document:
    """Raises InputError for a record that is not valid. A record without an id gets one from its text."""
    document = _document(record)
    return document if document.id else replace(document, id=text_digest(document.text))


def check_length(text: str) -> None:
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters, and the limit is {limits.DOCUMENT_CHARACTERS:,}. Split it up."
        )


def _document(record: Mapping[str, Any]) -> Document:
    _check_version(record)
    if not isinstance(text := record.get("text"), str):
        raise InputError('There is no "text".' if text is None else f'"text" is {quote(text)}, but must be a string.')
    check_length(text)
    text = storable(text)
    return Document(
        id=parse_name(record.get("id"), "id") or "",
        text=text,
        domain=parse_name(record.get("domain"), "domain"),
        genre=parse_name(record.get("genre"), "genre"),
        split=parse_split(record.get("split")),
        turns=_turns(record, text),
        chains=None if record.get("chains") is None else _chains(record, text),
        pairs=tuple(_pair(pair, text) for pair in _objects(record, "pairs")),
        tokens=_segments(record, "tokens", text),
        sentences=_segments(record, "sentences", text),
        conversation=parse_name(record.get("conversation"), "conversation"),
        singletons=_flag(record, "singletons"),
        judgements=tuple(_judgement(judgement, text) for judgement in _objects(record, "judgements")),
        adjudications=tuple(_adjudication(decision, text) for decision in _objects(record, "adjudications")),
        chain_judgements=tuple(_chain_judgement(edit, text) for edit in _objects(record, "chain_judgements")),
        chain_adjudications=tuple(_chain_adjudication(item, text) for item in _objects(record, "chain_adjudications")),
        extra=storable_value({name: value for name, value in record.items() if name not in FIELDS}),
    )


def _check_version(record: Mapping[str, Any]) -> None:
    version = record.get(_VERSION_FIELD)
    if version is not None and not isinstance(version, int | float):
        raise InputError(f'"{_VERSION_FIELD}" is {quote(version)}, but must be a number.')
    if version is not None and version > VERSION:
        raise NewerFormatError(
            f"The document is in version {version} of the format, and this Corefdesk reads up to version {VERSION}. "
            "Upgrade Corefdesk."
        )


def _extra(record: Mapping[str, Any], kind: type) -> dict[str, Any]:
    known = _DEFAULTS[kind]
    unknown = {name: value for name, value in record.items() if name not in known}
    return storable_value(unknown) if unknown else unknown


def _list(record: Mapping[str, Any], name: str) -> list[Any]:
    if not isinstance(value := record.get(name), list | tuple | None):
        raise InputError(f'"{name}" is {quote(value)}, but must be a list.')
    return list(value or ())


def _objects(record: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    items = _list(record, name)
    for item in items:
        if not isinstance(item, dict):
            raise InputError(f'"{name}" holds {quote(item)}, but must hold objects.')
    return items


def _flag(record: Mapping[str, Any], name: str) -> bool | None:
    if (value := record.get(name)) not in (None, True, False):
        raise InputError(f'"{name}" is {quote(value)}, but must be true or false.')
    return None if value is None else bool(value)


def _required_name(record: Mapping[str, Any], name: str) -> str:
    if (value := parse_name(record.get(name), name)) is None:
        raise InputError(f'A judgement or an adjudication has no "{name}".')
    return value


def _words(record: Mapping[str, Any], name: str) -> str:
    return storable(str(record.get(name) or ""))


def _span(value: Any, text: str, what: str) -> Span:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError(f"The {what} is {quote(value)}, but must be [start, end].")
    return checked_span(parse_offset(value[0], what), parse_offset(value[1], what), text, what)


def _spans(record: Mapping[str, Any], text: str) -> tuple[Span, Span]:
    return _span(record.get("mention"), text, "mention"), _span(record.get("anaphor"), text, "anaphor")


def _check_order(spans: Iterable[Span], name: str) -> None:
    for first, second in pairwise(spans):
        if second.start < first.end:
            raise InputError(
                f"The {name} {first.start}-{first.end} and {second.start}-{second.end} overlap or are out of order."
            )


def _segments(record: Mapping[str, Any], name: str, text: str) -> tuple[Span, ...] | None:
    if record.get(name) is None:
        return None
    items = _list(record, name)
    if items and all(isinstance(item, str) for item in items):
        return _located(items, text, name[:-1])
    spans = tuple(_span(item, text, name[:-1]) for item in items)
    _check_order(spans, name)
    return spans


def _located(parts: list[str], text: str, what: str) -> tuple[Span, ...]:
    """Other tools list tokens and sentences as strings."""
    spans, at = [], 0
    for part in filter(None, (storable(part).strip() for part in parts)):
        if (start := text.find(part, at)) < 0:
            raise InputError(f"The {what} {quote(part)} is not in the text. Give each {what} as [start, end].")
        at = start + len(part)
        spans.append(Span(start, at))
    return tuple(spans)


def _turns(record: Mapping[str, Any], text: str) -> tuple[Turn, ...]:
    turns = []
    for turn in _objects(record, "turns"):
        start, end = parse_offset(turn.get("start"), "turn"), parse_offset(turn.get("end"), "turn")
        if not 0 <= start == end <= len(text):  # A post can be a picture alone.
            checked_span(start, end, text, "turn")
        turns.append(Turn(start, end, parse_name(turn.get("speaker"), "speaker"), _extra(turn, Turn)))
    turns.sort(key=lambda turn: turn.span)
    _check_order((turn.span for turn in turns), "turns")
    return tuple(turns)


def _chains(record: Mapping[str, Any], text: str) -> tuple[Chain, ...]:
    return tuple(chain_from_record(chain, text) for chain in _list(record, "chains"))


def chain_to_record(chain: Chain) -> dict[str, Any]:
    return _plain(chain)


def chain_from_record(value: Any, text: str) -> Chain:
    record = {"mentions": value} if isinstance(value, list) else value
    if not isinstance(record, dict) or "mentions" not in record:
        raise InputError(f'A chain is {quote(value)}, but must be {{"mentions": [[start, end], …]}}.')
    mentions = tuple(_span(mention, text, "mention") for mention in _list(record, "mentions"))
    return Chain(mentions, parse_name(record.get("kind"), "kind"), _extra(record, Chain))


def _pair(record: Mapping[str, Any], text: str) -> Pair:
    label, probability = parse_label(record.get("label")), parse_probability(record.get("probability"))
    return Pair(*_spans(record, text), label, probability, _extra(record, Pair))


def _judgement(record: Mapping[str, Any], text: str) -> Judgement:
    if (answer := parse_answer(record.get("answer"))) is None:
        raise InputError('A judgement has no "answer": yes, no or unsure.')
    return Judgement(
        _required_name(record, "annotator"),
        *_spans(record, text),
        answer=answer,
        note=_words(record, "note"),
        hinted=bool(_flag(record, "hinted")),
        time=parse_name(record.get("time"), "time"),
        basis=_words(record, "basis") or "pair",
        check=bool(_flag(record, "check")),
        suggested_by=_sources(record),
    )


def _chain_judgement(record: Mapping[str, Any], text: str) -> ChainJudgement:
    return ChainJudgement(
        _required_name(record, "annotator"),
        _chains(record, text),
        finished=_flag(record, "finished") is not False,
        hinted=bool(_flag(record, "hinted")),
        time=parse_name(record.get("time"), "time"),
        check=bool(_flag(record, "check")),
        suggested_by=_sources(record),
        unsure=tuple(_span(mention, text, "mention") for mention in _list(record, "unsure")),
        note=_words(record, "note"),
    )


def _sources(record: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(filter(None, (parse_name(source, "suggested_by") for source in _list(record, "suggested_by"))))


def _chain_adjudication(record: Mapping[str, Any], text: str) -> ChainAdjudication:
    time = parse_name(record.get("time"), "time")
    return ChainAdjudication(
        _required_name(record, "adjudicator"), _chains(record, text), _words(record, "reason"), time
    )


def _adjudication(record: Mapping[str, Any], text: str) -> Adjudication:
    if (label := parse_label(record.get("label"))) is None:
        raise InputError('An adjudication has no "label": 1 or 0.')
    return Adjudication(
        _required_name(record, "adjudicator"),
        *_spans(record, text),
        label=label,
        reason=_words(record, "reason"),
        time=parse_name(record.get("time"), "time"),
    )


def _detect(source: Source) -> bool:
    """Objects with other fields than ours, and no labels, are a table's rows."""
    records, chosen = source.first_records, set(filter(None, source.options.columns.values()))
    if not records:  # Reading will say what is wrong with it.
        return source.suffix in (".json", ".jsonl", ".ndjson", ".jsonlines") and not source.is_binary
    names = {name for record in records for name in record}
    has_text = "text" in names and not all(isinstance(record.get("text"), list | dict) for record in records)
    return bool(names & _OWN_FIELDS) or (has_text and not chosen & names and names <= FIELDS)


def read(source: Source) -> Items:
    for line, record in source.records():
        if record.get("text", "") is None and not record.keys() & _OWN_FIELDS:
            source.warn("Rows with no text, passed over", line)
            continue
        try:
            document = _document(record)
        except NewerFormatError as error:
            raise NewerFormatError(f"{source.place(line)}: {error}") from None
        except InputError as error:
            source.bad_row(line, str(error))
        else:
            if document.text != record["text"]:
                source.warn("Texts with NUL or half an emoji, which now read as \ufffd", line)
            yield line, document


def json_line(record: Mapping[str, Any]) -> str:
    """Some tools also break lines at U+0085, U+2028 and U+2029, so those are escaped."""
    line = json.dumps(record, ensure_ascii=False)
    return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"


def write(documents: Iterable[Document], stream: IO[str], left_out: Tally) -> None:
    stream.writelines(json_line(to_record(document)) for document in documents)


FORMATS = (
    Format(
        "native",
        "Corefdesk JSON Lines",
        _detect,
        read,
        write,
        extensions=(".jsonl", ".ndjson"),
        holds=FIELDS | {"extra", "kind", "probability"},
        rank=2,
    ),
)
