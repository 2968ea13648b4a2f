"""Chains from the annotation columns of WebAnno TSV: a chain layer, or a span layer joined by a relation layer."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from core.documents import Chain, Span
from core.formats.io.problems import quote
from core.formats.io.sources import LineError, Source
from core.formats.tools.linked_spans import NOT_IDENTITY, groups, is_coreference, warn_unread_relation

_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_LETTERS = {control: letter for letter, control in _CONTROLS.items()}
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?", re.S)
_LINK = re.compile(r".*->(\d+)-(\d+)")
_SOURCE = re.compile(r"([\d.-]+)(?:\[(\d+)_(\d+)\])?")
_COREFERENCE_LAYER = re.compile(r"coref|anaph|refer|identity|anteced", re.I)


class TokenRow(NamedTuple):
    line: int
    token: str
    span: Span
    cells: list[str]

    def stacked(self, column: int) -> list[str]:
        if column >= len(self.cells):
            raise LineError(self.line, "The row has fewer columns than the #T_ lines at the top declare.")
        cell = self.cells[column].strip()
        return [] if cell == "_" else _STACKED.findall(cell)


class _Layer(NamedTuple):
    kind: str
    name: str
    features: list[str]
    column: int


def escaped(value: str) -> str:
    return re.sub(r"[\\\[\]|_;*\t\n\r\f]|->", lambda match: f"\\{_LETTERS.get(match[0], match[0])}", value)


def unescaped(value: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrfb-])", lambda match: _CONTROLS.get(match[1], match[1]), value)


def layer_chains(
    declarations: Sequence[str], rows: Sequence[TokenRow], source: Source, line: int
) -> tuple[Chain, ...] | None:
    """None when no layer holds coreference. Warns of the other layers that hold anything."""
    layers, column = [], 0
    for declaration in declarations:
        name, *features = declaration[6:].split("|")
        layers.append(_Layer(declaration[3:5], name, features or [""], column))
        column += len(layers[-1].features)
    spans = {f"BT_{layer.name}": layer for layer in layers if layer.kind == "SP"}
    relations = [
        (layer, spans[layer.features[-1]]) for layer in layers if layer.kind == "RL" and layer.features[-1] in spans
    ]
    coreference = [pair for pair in relations if _holds_coreference(*pair, rows, source)]
    read = [layer for layer in layers if layer.kind == "CH"]
    chains = tuple(chain for layer in read for chain in _linked(layer, rows)) if read else None
    if coreference and not chains:  # INCEpTION declares its chain layer whether or not anybody used it.
        read, chains = list(coreference[0]), tuple(_related(*coreference[0], rows, source))
    for layer in layers:
        if layer not in read and any(
            row.cells[layer.column : layer.column + 1] not in (["_"], [""], []) for row in rows
        ):
            hint = "; name its relations if they are coreference (--relation)" if layer.kind == "RL" else ""
            source.warn(f"Documents with labels in the layer {layer.name.rpartition('.')[2]}, not read{hint}", line)
    return chains


def _relations(layer: _Layer, rows: Sequence[TokenRow]) -> Iterator[tuple[TokenRow, str, str]]:
    """Each relation's row, the token that it comes from, and its label."""
    for row in rows:
        origins = row.stacked(layer.column + len(layer.features) - 1)
        labels = row.stacked(layer.column) if len(layer.features) > 1 else []
        for origin, label in zip(origins, labels + [""] * len(origins), strict=False):
            yield row, origin, _label(label)[0] or ""


def _is_named_so(layer: _Layer, base: _Layer) -> bool:
    return _COREFERENCE_LAYER.search(f"{layer.name} {base.name}") is not None


def _holds_coreference(layer: _Layer, base: _Layer, rows: Sequence[TokenRow], source: Source) -> bool:
    """By the layers' names or, where those are plain, by the relations' labels."""
    if _is_named_so(layer, base):
        return True
    return ".syntax." not in layer.name and any(
        is_coreference(label, source) for _, _, label in _relations(layer, rows)
    )


def _label(value: str) -> tuple[str | None, str | None]:
    """A value such as person[3] as its label and its number."""
    match = _NUMBERED.fullmatch(value)
    assert match
    return None if match[1] in ("*", "") else unescaped(match[1]), match[2]


def _extend(mentions: dict[Hashable, Span], key: Hashable, span: Span) -> None:
    known = mentions.get(key, span)
    mentions[key] = Span(min(known.start, span.start), max(known.end, span.end))


def _chain(spans: list[Span], kinds: set[str | None]) -> Chain:
    """Where the mentions' labels differ they are types of mention, and not the entity's."""
    return Chain(
        tuple(sorted(span for span in spans if span.start < span.end)), kinds.pop() if len(kinds) == 1 else None
    )


def _linked(layer: _Layer, rows: Sequence[TokenRow]) -> Iterator[Chain]:
    chains: dict[str, dict[Hashable, Span]] = {}
    kinds: dict[str | None, set[str | None]] = {}
    for row in rows:
        # Files differ in the order of the two columns, whatever their header says.
        for value in (value for at in range(len(layer.features)) for value in row.stacked(layer.column + at)):
            if link := _LINK.fullmatch(value):
                _extend(chains.setdefault(link[1], {}), link[2], row.span)
            else:
                kind, number = _label(value)
                kinds.setdefault(number, set()).add(kind)
    for number in sorted(chains, key=lambda number: (len(number), number)):
        yield _chain(list(chains[number].values()), kinds.get(number, set()))


def _related(layer: _Layer, base: _Layer, rows: Sequence[TokenRow], source: Source) -> Iterator[Chain]:
    """A span is known by its number, or by its token if it is alone on one token. Relations write that as 0."""
    mentions: dict[Hashable, Span] = {}
    kinds: dict[Hashable, str | None] = {}
    for row in rows:
        for kind, number in map(_label, row.stacked(base.column)):
            _extend(mentions, number or row.token, row.span)
            kinds[number or row.token] = kind
    links = []
    by_layer = _is_named_so(layer, base) and not source.options.relations
    for row, origin, label in _relations(layer, rows):
        match = _SOURCE.fullmatch(origin)
        ends = match and [n if n and n != "0" else t for n, t in ((match[2], match[1]), (match[3], row.token))]
        if not ends or not all(end in mentions for end in ends):
            raise LineError(row.line, f"The relation {quote(origin)} does not join two annotated spans.")
        if not NOT_IDENTITY.search(label) if by_layer else is_coreference(label, source):
            links.append((ends[0], ends[1]))
        else:
            warn_unread_relation(label, source, row.line)
    for members in groups(mentions, links):
        yield _chain([mentions[key] for key in members], {kinds[members[0]]})
