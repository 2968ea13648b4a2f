"""Reading a table with a row for each pair, judgement or prediction."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from core.documents import Document, Judgement, Pair, Span
from core.errors import InputError
from core.formats.io.columns import Roles, find_column
from core.formats.io.problems import quote
from core.formats.io.rows import Table
from core.formats.io.sources import Source
from core.formats.io.values import (
    checked_span,
    parse_answer,
    parse_cell_id,
    parse_label,
    parse_offset,
    parse_probability,
    parse_split,
)

_OFFSETS = re.compile(r"[\[(]?\s*(\d+)\s*[-–:,]\s*(\d+)\s*[\])]?")


@dataclass
class _DocumentRows:
    """The rows of one document. A long text is written on only one of them."""

    text: str = ""
    rows: list[tuple[int, dict[str, str]]] = field(default_factory=list)


def read_pairs(source: Source, table: Table, roles: Roles) -> Iterator[tuple[int, Document]]:
    columns = roles | {name: find_column(table.columns, name) for name in ("note", "hinted", "time", "basis", "check")}
    groups: dict[tuple[str, str], _DocumentRows] = {}
    for line, cells, _ in islice(table.rows, source.row_limit):
        values = {role: cells[column] for role, column in columns.items() if column}
        name, text = parse_cell_id(values.get("id", "")) or "", values.pop("text")
        group = groups.setdefault((name, "" if name else text), _DocumentRows())
        if text and group.text and text.rstrip() != group.text.rstrip():
            source.bad_row(line, f"The id {quote(name)} is also on line {group.rows[0][0]}, with another text.")
        else:
            group.text = group.text or text
            group.rows.append((line, values))
    for (name, _), group in groups.items():
        if document := _document(source, name, group):
            yield group.rows[0][0], document


def _document(source: Source, name: str, group: _DocumentRows) -> Document | None:
    document, pairs, judgements = Document(name, group.text), [], []
    for line, values in group.rows:
        with source.row(line):
            if not group.text:
                raise InputError("The row has no text.")
            document = _described(document, values)
            spans = _span(values, "mention", group.text), _span(values, "anaphor", group.text)
            if "annotator" not in values:
                pairs.append(
                    Pair(*spans, parse_label(values.get("label")), parse_probability(values.get("probability")))
                )
            elif judgement := _judgement(values, *spans):
                judgements.append(judgement)
            else:
                pairs.append(Pair(*spans))
    given = {pair.spans for pair in pairs}
    judged = dict.fromkeys((judgement.mention, judgement.anaphor) for judgement in judgements)
    pairs += [Pair(*spans) for spans in judged if spans not in given]
    return replace(document, pairs=tuple(pairs), judgements=tuple(judgements)) if pairs else None


def _described(document: Document, values: Mapping[str, str]) -> Document:
    split = parse_split(values.get("split"))
    if split and document.split and split != document.split:
        raise InputError(
            f"The row's split is {split}, but an earlier row of the same document says {document.split}. "
            "A document has one split: make them agree, or remove the column."
        )
    return replace(
        document,
        split=document.split or split,
        domain=document.domain or values.get("domain", "").strip() or None,
        genre=document.genre or values.get("genre", "").strip() or None,
        conversation=document.conversation or parse_cell_id(values.get("conversation", "")),
    )


def _judgement(values: Mapping[str, str], mention: Span, anaphor: Span) -> Judgement | None:
    answer, annotator = parse_answer(values.get("label")), parse_cell_id(values["annotator"])
    if answer is None:
        return None
    if annotator is None:
        raise InputError("The row has a label but no annotator.")
    hinted, check = (values.get(name, "").strip().lower() in ("1", "true", "yes") for name in ("hinted", "check"))
    time, basis = values.get("time", "").strip() or None, values.get("basis", "").strip() or "pair"
    return Judgement(annotator, mention, anaphor, answer, values.get("note", ""), hinted, time, basis, check)


def _span(values: Mapping[str, str], side: str, text: str) -> Span:
    return cell_span(text, side, *(values.get(name, "") for name in (side, f"{side}_start", f"{side}_end")))


def cell_span(text: str, side: str, words: str, start: str, end: str = "") -> Span:
    """From offsets, from the words, or from both, which must then agree."""
    if not start.strip():
        offsets = _OFFSETS.fullmatch(words.strip())
        if offsets and words.strip() not in text:
            return checked_span(parse_offset(offsets[1], side), parse_offset(offsets[2], side), text, side)
        return _find(words.strip(), side, text)
    first = parse_offset(start, side)
    span = checked_span(first, parse_offset(end, side) if end.strip() else first + len(words.strip()), text, side)
    if words.strip() and words.casefold().split() != span.of(text).casefold().split():
        raise InputError(
            f"The {side} is {quote(words)}, but the text at {span.start}-{span.end} is {quote(span.of(text))}. "
            "Offsets count characters from 0, and the end is not included."
        )
    return span


def _find(words: str, side: str, text: str) -> Span:
    if not words:
        raise InputError(f"The row has no {side}.")
    pattern = rf"(?<!\w){re.escape(words)}(?!\w)"
    matches = list(re.finditer(pattern, text)) or list(re.finditer(pattern, text, re.I))
    if not matches:
        raise InputError(f"The {side} {quote(words)} is not in the text.")
    if len(matches) > 1:
        raise InputError(
            f"The {side} {quote(words)} is in the text {len(matches)} times. Say which in a column {side}_start."
        )
    return Span(*matches[0].span())
