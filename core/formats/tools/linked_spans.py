"""Chains from labelled spans and the relations between them, as every annotation tool has them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from core.documents import Chain, Document, Span
from core.errors import InputError
from core.formats.io.decoding import storable
from core.formats.io.problems import quote
from core.formats.io.sources import Source
from core.formats.io.values import checked_span, parse_offset
from core.formats.tools.versions import Version

_IDENTITY = re.compile(
    r"co[-_ ]?ref|anaph|cataph|anteced|ident(ity|ical)|refers?([-_ ]?to)?$|reference$|same|equiv|alias|pronoun"
    r"|^(ana|cata|ident|ref|link|linked|rel|relation|chain)?$",
    re.I,
)
NOT_IDENTITY = re.compile(r"bridg|split|subset|part[-_ ]?(of|whole)|member|^(no|non|not)[-_ ]|^(non|not)", re.I)
# Without relations, people give each entity a numbered label.
_NUMBERED_ENTITY = re.compile(r"(cluster|chain|entity|coref\w*?|group|[ce])?[-_ #]*\d+", re.I)
_NO_KIND = re.compile(
    r"mentions?|markables?|np|span|entity|referent|ref|coref\w*|pronoun|pron|anaphor|antecedent", re.I
)
_MENTION = re.compile(r"mention|markable|coref|anaphor|antecedent", re.I)


class Mark(NamedTuple):
    """A labelled span. `words` is its text, where the file repeats it."""

    start: int
    end: int
    label: str = ""
    words: str | None = None

    @classmethod
    def of(cls, start: Any, end: Any, label: Any = None, words: Any = None) -> "Mark":
        """From a JSON file's values."""
        start, end = parse_offset(start, "span"), parse_offset(end, "span")
        return cls(start, end, storable(str(label or "")), storable(words) if isinstance(words, str) else None)


class Link(NamedTuple):
    one: Hashable
    other: Hashable
    label: str = ""


def is_coreference(label: str, source: Source) -> bool:
    """Whether a relation's name is one that the user chose, or else one that means identity."""
    if chosen := source.options.relations:
        return label.strip().casefold() in {name.strip().casefold() for name in chosen}
    return bool(_IDENTITY.search(label.strip())) and not NOT_IDENTITY.search(label)


def warn_unread_relation(label: str, source: Source, line: int) -> None:
    hint = "" if NOT_IDENTITY.search(label) else "; name them if they are coreference (--relation)"
    source.warn(f"Relations called {quote(label)}, not read{hint}", line)


def groups(members: Iterable[Hashable], links: Iterable[tuple[Hashable, Hashable]]) -> list[list[Any]]:
    """The sets that `links` join, in the order of `members`."""
    from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and most files never get here.

    sets = DisjointSet(members)
    for one, other in links:
        sets.merge(one, other)
    by_root: dict[Hashable, list[Hashable]] = {}
    for member in sets:
        by_root.setdefault(sets[member], []).append(member)
    return list(by_root.values())


def linked_version(
    document: Document, marks: Mapping[Hashable, Mark], links: Iterable[Link], source: Source, line: int
) -> Version:
    """The document with the chains that its coreference relations give. A span that none joins is a chain of one."""
    spans = _located(document.text, marks)
    joined = []
    for one, other, label in links:
        if not is_coreference(label, source):
            warn_unread_relation(label, source, line)
        elif one in spans and other in spans:
            joined.append((spans[one], spans[other]))
        else:
            source.warn("Relations that do not join two spans of the text, not read", line)
    source.warn("Spans that hold no word, not read", line, len(marks) - len(spans))
    unchecked = [span for key, span in spans.items() if marks[key].words is None]
    cutting = sum(any(_is_inside_word(document.text, offset) for offset in span) for span in unchecked)
    source.warn("Spans that start or end inside a word; the text may have changed since labelling", line, cutting)
    labels: dict[Span, str] = {}
    numbered: dict[str, Span] = {}
    for key, span in spans.items():
        labels.setdefault(span, label := marks[key].label)
        if _NUMBERED_ENTITY.fullmatch(label):
            joined.append((numbered.setdefault(label, span), span))
    chains = tuple(
        Chain(tuple(group), _kind({labels[span] for span in group})) for group in groups(sorted(labels), joined)
    )
    named_so = any(_MENTION.search(label) for label in labels.values())
    return Version(replace(document, chains=chains), origin=source.stem, is_coreference=bool(joined) or named_so)


def _kind(labels: set[str]) -> str | None:
    kinds = {
        label for label in labels if label and not _NO_KIND.fullmatch(label) and not _NUMBERED_ENTITY.fullmatch(label)
    }
    kind = kinds.pop() if len(kinds) == 1 else None
    return kind.lower() if kind and kind.lower() in ("object", "attribute", "person", "other") else kind


def _located(text: str, marks: Mapping[Hashable, Mark]) -> dict[Hashable, Span]:
    """Each mark's span without the spaces at its edges, under the way of counting that fits the marks best."""
    counting = max(
        _countings(text), key=lambda move: sum(_fit(text, move(m.start), move(m.end), m) for m in marks.values())
    )
    spans = {}
    for key, mark in marks.items():
        if mark.start == mark.end:
            continue
        span = checked_span(counting(mark.start), counting(mark.end), text, "span")
        words = span.of(text)
        if mark.words is not None and not _same_words(words, mark.words):
            raise InputError(
                f"The span {mark.start}-{mark.end} is {quote(mark.words)}, but the text there is {quote(words)}. "
                "The text may have been changed after it was labelled."
            )
        if words.strip():
            start = span.start + len(words) - len(words.lstrip())
            spans[key] = Span(start, start + len(words.strip()))
    return spans


def _countings(text: str) -> Sequence[Callable[[int], int]]:
    """Code points; UTF-16 units, as browsers count; line ends of the other length; and after a byte-order mark."""
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]
    doubled = [match.start() for match in re.finditer(r"(?<!\r)\n", text)]
    halved = [match.start() - count for count, match in enumerate(re.finditer("\r\n", text))]

    def counted_twice(places: list[int], shift: int) -> Callable[[int], int]:
        theirs = [place + count for count, place in enumerate(sorted(places))]
        return lambda offset: offset - shift - bisect_left(theirs, offset - shift)

    ways = [counted_twice(places, shift) for shift in (0, 1) for places in ([], wide, doubled, wide + doubled)]
    return [*ways, lambda offset: offset + bisect_left(halved, offset)]


def _fit(text: str, start: int, end: int, mark: Mark) -> int:
    if not 0 <= start < end <= len(text):
        return 0
    if mark.words is not None:
        return _same_words(text[start:end], mark.words) + (text[start:end] == mark.words)
    inside_words = (_is_inside_word(text, offset) for offset in (start, end))
    return 4 - sum(inside_words) - (text[start:end] != text[start:end].strip())


def _is_inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


def _same_words(words: str, quoted: str) -> bool:
    """Label Studio writes a line end as a backslash and an n."""
    return words.split() in (quoted.split(), quoted.replace("\\n", "\n").split())
