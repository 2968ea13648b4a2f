"""Bringing chains into line with the OntoNotes scheme (the Twitter paper's Appendix A).

Changes are found first and applied second, so that a person can see them and decide the doubtful ones.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from core.documents import Chain, Document, Span
from core.errors import InputError
from core.text.lexicon import is_pronoun, pronoun_person
from core.text.parses import Parse
from core.text.words import word_set

_COPULAS = word_set("be become remain")
_RELATIVE_TAGS = ("WP", "WP$", "WDT")
_FREE_RELATIVES = word_set("what whatever whoever whichever")
_GENERIC_CUES = word_set("if when whenever once unless can ca could never always")
_OBJECT_ROLES = ("dobj", "dative", "pobj")
_OPENING, _CLOSING = "([", ")]"


@dataclass(frozen=True)
class Change:
    """The mentions `removed` from a chain, and the one `added` in their place. With a `doubt`, a person decides."""

    rule: str
    removed: tuple[Span, ...]
    added: Span | None = None
    doubt: str | None = None

    @property
    def key(self) -> str:
        """Names the change within its document."""
        return f"{self.rule}@{self.removed[0].start}-{self.removed[-1].end}"

    def describe(self, text: str, goes_too: Span | None = None) -> str:
        """`goes_too` is the mention that it leaves alone in its chain; see `left_alone`."""
        before = ", ".join(f"“{span.of(text)}”" for span in self.removed)
        change = f"{before} → “{self.added.of(text)}”" if self.added else f"Remove {before}"
        if goes_too is None:
            return change
        alone = "it" if goes_too == self.added else f"“{goes_too.of(text)}”"
        return f"{change}. That leaves {alone} alone in its chain, so the chain is removed"


@dataclass(frozen=True)
class _Case:
    """One chain, its mentions in text order, each with its head."""

    document: Document
    parse: Parse
    kind: str | None
    heads: dict[Span, int]

    def between(self, first: Span, second: Span) -> str:
        return self.parse.text[first.end : second.start].strip()


def _predicatives(case: _Case) -> Iterator[Change]:
    tokens, children = case.parse.tokens, case.parse.children
    for span, head in case.heads.items():
        verb = tokens[head].head
        is_existential = any(tokens[child].dep == "expl" for child in children[verb])
        if tokens[head].dep == "attr" and tokens[verb].lemma in _COPULAS and verb < head and not is_existential:
            has_subject = any(tokens[other].head == verb and other < verb for other in case.heads.values())
            # OntoNotes keeps the more specific side of a copula for other mentions to link to.
            is_specific = tokens[head].pos in ("PROPN", "PRON")
            doubt = "Its subject is not in its chain." if not has_subject and len(case.heads) > 1 else None
            yield Change("predicative", (span,), doubt="It is a name or a pronoun." if is_specific else doubt)


def _relatives(case: _Case) -> Iterator[Change]:
    for span in case.heads:
        inside = case.parse.indices(span)
        if len(inside) == 1 and case.parse.tokens[inside[0]].tag in _RELATIVE_TAGS:
            is_unclear = span.of(case.parse.text).lower() == "that" and not _follows_noun(case.parse, inside[0])
            yield Change("relative", (span,), doubt="It may be a demonstrative." if is_unclear else None)
        elif case.parse.word(inside[0]).lower() in _FREE_RELATIVES:
            yield Change("relative", (span,), doubt="The whole clause is marked, and something may refer to it.")


def _follows_noun(parse: Parse, index: int) -> bool:
    return index > 0 and parse.tokens[index - 1].pos in ("NOUN", "PROPN", "PRON", "NUM")


def _generic_you(case: _Case) -> Iterator[Change]:
    """Only a chain of nothing but "you" can be generic, and no rule can be sure of that where someone is addressed."""
    parse, spans = case.parse, tuple(case.heads)
    if all(pronoun_person(span.of(parse.text)) == 2 for span in spans):
        near = (range(max(head - 1, 0), min(head + 2, len(parse.tokens))) for head in case.heads.values())
        has_cue = any(parse.word(index).lower() in _GENERIC_CUES for indices in near for index in indices)
        if (case.kind or "").lower() == "generic" or (has_cue and not case.document.is_thread):
            yield Change("generic_you", spans)
        elif has_cue or not case.document.is_thread:
            yield Change("generic_you", spans, doubt="It may be the person addressed.")


def _appositions(case: _Case) -> Iterator[Change]:
    tokens, text = case.parse.tokens, case.parse.text
    runs: list[list[Span]] = []
    nominal = (span for span, head in case.heads.items() if tokens[head].tag not in _RELATIVE_TAGS)
    for first, second in pairwise(span for span in nominal if not is_pronoun(span.of(text))):
        if first.contains(second) and tokens[case.heads[second]].dep == "appos":
            yield Change("apposition", (second,))
        elif first.end <= second.start and case.between(first, second) in ("", ",", "(", "[", "-", "–", "—"):
            is_one_sentence = tokens[case.heads[first]].sentence == tokens[case.heads[second]].sentence
            if is_one_sentence and runs and runs[-1][-1] == first:
                runs[-1].append(second)
            elif is_one_sentence:
                runs.append([first, second])
    for run in runs:
        end = run[-1].end
        opened = case.between(*run[-2:])
        end += bool(opened) and opened in _OPENING and text[end : end + 1] == _CLOSING[_OPENING.index(opened)]
        is_parsed = all(tokens[case.heads[span]].dep == "appos" for span in run[1:])
        doubt = None if is_parsed else "The parser does not see an apposition."
        yield Change("apposition", tuple(run), Span(run[0].start, end), doubt)


def _focus_reflexives(case: _Case) -> Iterator[Change]:
    for span, reflexive in pairwise(case.heads):
        word = reflexive.of(case.parse.text).lower()
        is_reflexive = is_pronoun(word) and word.endswith(("self", "selves"))
        if is_reflexive and span.end <= reflexive.start and not case.between(span, reflexive):
            is_object = case.parse.tokens[case.heads[reflexive]].dep in _OBJECT_ROLES
            doubt = "The reflexive may be an object." if is_object else None
            yield Change("reflexive", (span,), Span(span.start, reflexive.end), doubt)


def _singletons(case: _Case) -> Iterator[Change]:
    if len(case.heads) == 1:
        yield Change("singleton", tuple(case.heads))


RULES: dict[str, tuple[str, Callable[[_Case], Iterator[Change]]]] = {
    "singleton": ("Singletons", _singletons),
    "apposition": ("Appositions", _appositions),
    "reflexive": ("Focus reflexives", _focus_reflexives),
    "predicative": ("Predicatives", _predicatives),
    "relative": ("Headless relatives and relative pronouns", _relatives),
    "generic_you": ("Generic “you”", _generic_you),
}


def find_changes(document: Document, parse: Parse, rules: Collection[str] = tuple(RULES)) -> list[Change]:
    """In text order. No two touch one mention, so each can be taken or left alone.

    A merged mention that would cross or repeat another is not proposed.
    """
    if unknown := sorted(set(rules) - RULES.keys()):
        raise InputError(f"There is no rule {unknown[0]!r}. Choose from: {', '.join(RULES)}.")
    changes, touched = [], set[Span]()
    marked = {span for chain in document.chains or () for span in chain.mentions}
    for chain in document.chains or ():
        spans = sorted(chain.mentions, key=lambda span: (span.start, -span.end))
        heads = {span: head for span in spans if (head := parse.head(span)) is not None}
        case = _Case(document, parse, chain.kind, heads)
        for change in (one for name, (_, find) in RULES.items() if name in rules and heads for one in find(case)):
            if touched.isdisjoint(change.removed) and not _collides(change, marked):
                marked.update(filter(None, [change.added]))
                touched.update(change.removed)
                changes.append(change)
    return sorted(changes, key=lambda change: change.removed)


def _collides(change: Change, marked: set[Span]) -> bool:
    added = change.added
    return added is not None and any(added == span or added.crosses(span) for span in marked - set(change.removed))


def keeps_lone_mentions(document: Document, rules: Collection[str]) -> bool:
    """A chain that changes leave with one mention stays only in a corpus that has singletons and is to keep them."""
    has_singletons = document.singletons
    if has_singletons is None:
        has_singletons = any(len(chain.mentions) == 1 for chain in document.chains or ())
    return has_singletons and "singleton" not in rules


def left_alone(chains: Iterable[Chain], changes: Collection[Change]) -> dict[Change, Span]:
    """For each change to a chain that these changes together leave with one mention: that mention."""
    by_span = {span: change for change in changes for span in change.removed}
    lone: dict[Change, Span] = {}
    for chain in chains:
        if len(left := _what_is_left(chain, by_span)) == 1:
            lone.update({by_span[span]: left[0] for span in chain.mentions if span in by_span})
    return lone


def apply_changes(chains: Iterable[Chain], changes: Iterable[Change], keep_lone: bool = False) -> tuple[Chain, ...]:
    """Unless `keep_lone`, a chain that the changes leave with one mention goes too."""
    by_span = {span: change for change in changes for span in change.removed}
    aligned = []
    for chain in chains:
        if by_span.keys().isdisjoint(chain.mentions):
            aligned.append(chain)
        elif len(left := _what_is_left(chain, by_span)) > (0 if keep_lone else 1):
            aligned.append(replace(chain, mentions=tuple(left)))
    return tuple(aligned)


def _what_is_left(chain: Chain, by_span: Mapping[Span, Change]) -> list[Span]:
    return sorted(set(filter(None, (by_span[span].added if span in by_span else span for span in chain.mentions))))
