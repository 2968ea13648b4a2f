"""The slices that a pair or a mention falls in, grouped by the question that they answer.

A slice of the overview has a plain name. Any other is named FACET:VALUE. A new facet is one function and one entry.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from core.documents import Document, Span
from core.evaluation.analysis.scored import Scored
from core.evaluation.slices import SLICES
from core.text.lexicon import DEMONSTRATIVES, HASHTAG, USERNAME, is_hashtag, is_username
from core.text.mention_traits import Form, describe
from core.text.parses import Parse
from core.text.words import fold, is_mention_word, is_name_word

OVERVIEW = "overview"
TWEET_INITIAL = "username_tweet_initial"

# After one of these a sentence is not complete, so the hashtag that follows completes it.
_NEEDS_COMPLEMENT = ("ADP", "DET", "VERB", "AUX", "CCONJ", "SCONJ", "PART")


class Link(NamedTuple):
    """A pair, or a mention with the one before it in its chain. `sides` are the pair's two or the mention alone."""

    mention: Span | None
    anaphor: Span
    sides: tuple[Span, ...]


class Facet(NamedTuple):
    """`values` has the titles of the values that are known in advance, in the order to show them."""

    title: str
    of: Callable[[Scored, Link], Iterable[str]]
    values: Mapping[str, str]


def _overview(scored: Scored, link: Link) -> Iterator[str]:
    yield from (name for name, subset in SLICES.items() if subset.holds(scored.key, link.sides[0], link.anaphor))
    if any(_is_tweet_initial(scored.key, side) for side in link.sides):
        yield TWEET_INITIAL


def _form(scored: Scored, link: Link) -> Iterator[str]:
    if scored.parse is None:
        return
    traits = describe(scored.key, scored.parse, link.anaphor)
    if traits.form is Form.PRONOUN and traits.key in DEMONSTRATIVES:
        yield "demonstrative"
    elif traits.form in (Form.NAME, Form.INDEFINITE) and traits.head >= 0:
        yield "verb" if scored.parse.tokens[traits.head].pos == "VERB" else traits.form.value
    else:
        yield traits.form.value


def _kind(scored: Scored, link: Link) -> Iterator[str]:
    if kind := scored.kinds.get(link.anaphor) or (link.mention and scored.kinds.get(link.mention)):
        yield kind


def _pairing(scored: Scored, link: Link) -> Iterator[str]:
    """Where knowledge should matter: no word in common tells that "Kestrel" is "the kettle"."""
    if link.mention is None or (parse := scored.parse) is None:
        return
    heads = [head for head in map(parse.head, (link.mention, link.anaphor)) if head is not None]
    nouns = [head for head in heads if is_mention_word(parse, head)]
    if len(nouns) < 2:
        return
    if fold(parse.word(nouns[0])) == fold(parse.word(nouns[1])):
        yield "same_head"
    else:
        yield "name_and_noun" if sum(is_name_word(parse, noun) for noun in nouns) == 1 else "other_heads"


def _distance(scored: Scored, link: Link) -> Iterator[str]:
    parse = scored.parse
    if link.mention is None:
        yield "first"
    elif parse is not None and all(words := [parse.indices(link.mention), parse.indices(link.anaphor)]):
        apart = abs(parse.tokens[words[1][0]].sentence - parse.tokens[words[0][0]].sentence)
        yield str(apart) if apart < 2 else "2-3" if apart < 4 else "4+"


def _turn(scored: Scored, link: Link) -> Iterator[str]:
    if link.mention and scored.key.is_thread:
        yield "within" if _turn_of(scored.key, link.mention) == _turn_of(scored.key, link.anaphor) else "across"


def _speaker(scored: Scored, link: Link) -> Iterator[str]:
    if link.mention and scored.key.is_thread:
        first, second = (scored.key.turns[_turn_of(scored.key, span)].speaker for span in (link.mention, link.anaphor))
        if first and second:
            yield "same" if first == second else "other"


def _tags(scored: Scored, link: Link) -> Iterator[str]:
    for side in link.sides:
        words = side.of(scored.key.text)
        if not is_hashtag(words):
            if HASHTAG.search(words):
                yield "holds_hashtag"
        elif scored.parse is not None:
            yield "inside" if _is_in_syntax(scored.key, scored.parse, side) else "outside"
        if not is_username(words) and USERNAME.search(words):
            yield "holds_username"


def _domain(scored: Scored, link: Link) -> Iterator[str]:
    yield scored.key.domain_name


def _knowledge(scored: Scored, link: Link) -> Iterator[str]:
    if scored.known is not None:
        yield "found" if (link.mention or link.anaphor) in scored.known else "none"


FACETS = {
    OVERVIEW: Facet(
        "Overview",
        _overview,
        {name: subset.title for name, subset in SLICES.items()} | {TWEET_INITIAL: "Tweet-initial usernames"},
    ),
    "form": Facet(
        "Form",
        _form,
        {
            "pronoun": "Personal pronouns",
            "demonstrative": "Demonstratives",
            "definite": "Definite phrases",
            "ordinal": "Ordinals and “one”",
            "name": "Names",
            "indefinite": "Indefinite phrases",
            "hashtag": "The anaphor is a hashtag",
            "username": "The anaphor is a username",
            "verb": "Verbs",
        },
    ),
    "kind": Facet("Kind", _kind, {"object": "Objects", "attribute": "Attributes", "person": "People"}),
    "nouns": Facet(
        "Two noun phrases",
        _pairing,
        {
            "same_head": "The same head word",
            "name_and_noun": "A name and a common noun",
            "other_heads": "Other different head words",
        },
    ),
    "distance": Facet(
        "Distance",
        _distance,
        {
            "first": "First mentions",
            "0": "Same sentence",
            "1": "Next sentence",
            "2-3": "2 or 3 sentences apart",
            "4+": "4 or more sentences apart",
        },
    ),
    "turn": Facet("Turn", _turn, {"within": "Within a turn", "across": "Across turns"}),
    "speaker": Facet("Speaker", _speaker, {"same": "Same speaker", "other": "Other speaker"}),
    "tag": Facet(
        "Hashtags",
        _tags,
        {
            "inside": "Hashtags inside the syntax",
            "outside": "Hashtags outside the syntax",
            "holds_hashtag": "Phrases that hold a hashtag",
            "holds_username": "Phrases that hold a username",
        },
    ),
    "domain": Facet("Domain", _domain, {}),
    "knowledge": Facet("Knowledge", _knowledge, {"found": "Knowledge found", "none": "No knowledge found"}),
}


def slices_of(scored: Scored, link: Link) -> frozenset[str]:
    return frozenset(_name(name, value) for name, facet in FACETS.items() for value in facet.of(scored, link))


def slices_in(facet: str, present: Collection[str]) -> list[str]:
    """The facet's slices among those `present`, in the order to show them. The overview is always whole."""
    listed = [_name(facet, value) for value in FACETS[facet].values]
    further = sorted(name for name in present if name.startswith(f"{facet}:") and name not in listed)
    return [name for name in (*listed, *further) if name in present or facet == OVERVIEW]


def title_of(name: str) -> str:
    facet, _, value = name.partition(":") if ":" in name else (OVERVIEW, "", name)
    return FACETS[facet].values.get(value) or f"{FACETS[facet].title}: {value}"


def _name(facet: str, value: str) -> str:
    return value if facet == OVERVIEW else f"{facet}:{value}"


def _turn_of(document: Document, span: Span) -> int:
    return max(bisect_right(document.turns, span.start, key=lambda turn: turn.start) - 1, 0)


def _post_of(document: Document, span: Span) -> Span:
    return document.turns[_turn_of(document, span)].span if document.is_thread else Span(0, len(document.text))


def _is_tweet_initial(document: Document, span: Span) -> bool:
    """A username with only usernames before it in its post."""
    text = document.text
    return is_username(span.of(text)) and all(
        map(is_username, text[_post_of(document, span).start : span.start].split())
    )


def _is_in_syntax(document: Document, parse: Parse, hashtag: Span) -> bool:
    """False for a hashtag that trails a complete sentence, or heads a post as a label. The parser attaches every
    token somewhere, so this goes by the neighbours and not by the tree."""
    post, tag = parse.indices(_post_of(document, hashtag)), parse.indices(hashtag)
    if not tag:
        return False

    def is_word(index: int) -> bool:
        return parse.word(index)[0].isalnum() and "://" not in parse.word(index)

    before, after = tag[0] - 1, range(tag[-1] + 1, post.stop)
    if before in post and is_word(before) and parse.tokens[before].pos in _NEEDS_COMPLEMENT:
        return True
    for index in after:
        if is_word(index):
            return True
        if parse.word(index)[0] in ".!?…:|–—-":
            break
    return False
