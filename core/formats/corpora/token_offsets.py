"""Between character offsets and the tokens that corpus formats count in. No parser is needed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, groupby, pairwise, zip_longest
from typing import NamedTuple

import regex

from core.documents import Chain, Document, Span, Turn
from core.formats.io.problems import Tally
from core.text.lexicon import HASHTAG, LINK, USERNAME

_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))\b"
_TOKEN = regex.compile(
    rf"{LINK.pattern}|{HASHTAG.pattern}|{USERNAME.pattern}|(?<=\w){_CLITIC}|\d+(?:[.,:]\d+)+"
    rf"|\w[^\WnN]*+(?:(?!{_CLITIC})[nN][^\WnN]*+)*+|\.{{2,}}|[!?]+|-{{2,}}"
    # A flag comes first because \X counts back to the start of a run of them.
    r"|\p{Regional_Indicator}{2}|(?=\S)\X"
)
_SENTENCE_END = regex.compile(r"[.!?…]+")
# Python splits words at these four separators too, though Unicode does not call them spaces.
_WORD = regex.compile(r"[^\s\x1c-\x1f]+")


class TokenSpan(NamedTuple):
    """Token numbers within a document; `last` is included, as in every corpus format."""

    first: int
    last: int


@dataclass(frozen=True)
class Tokenised:
    """A document as a corpus format sees it. `chains` are in step with the document's, and may have lost mentions."""

    tokens: list[Span]
    words: list[str]
    sentences: list[range]
    turns: list[int | None]
    speakers: list[str | None]
    chains: list[list[TokenSpan]]


def count_tokens(document: Document) -> int:
    return len(document_tokens(document) if document.tokens is None else document.tokens)


def document_tokens(document: Document) -> list[Span]:
    """A document's own tokens or a light tokenisation, cut further wherever a mention or a turn starts or ends."""
    text = document.text
    if document.tokens is None:
        matches = (match.span() for match in _TOKEN.finditer(text))
        tokens = [Span(*part.span()) for start, end in matches for part in _WORD.finditer(text, start, end)]
    else:
        tokens = list(document.tokens)
    cuts = sorted(
        {at for chain in document.chains or () for mention in chain.mentions for at in mention}.union(
            *(turn.span for turn in document.turns)
        )
    )
    return [part for token in tokens for part in _cut(token, cuts, text)] if cuts else tokens


def _cut(token: Span, cuts: list[int], text: str) -> list[Span]:
    inside = cuts[bisect_right(cuts, token.start) : bisect_left(cuts, token.end)]
    if not inside:
        return [token]
    parts = map(Span._make, pairwise([token.start, *inside, token.end]))
    return [part for part in parts if part.of(text).strip()]


def token_span(span: Span, starts: Sequence[int], ends: Sequence[int]) -> TokenSpan | None:
    """The tokens that `span` touches."""
    first, last = bisect_right(ends, span.start), bisect_left(starts, span.end) - 1
    return TokenSpan(first, last) if first <= last else None


def tokenise(document: Document, left_out: Tally, *, mentions_whole: bool = False) -> Tokenised:
    """With `mentions_whole`, sentences that a mention runs across are joined."""
    tokens = [token for token in document_tokens(document) if token.of(document.text).strip()]
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    chains = []
    for chain in document.chains or ():
        spans = {token_span(mention, starts, ends) for mention in chain.mentions}
        chains.append(sorted(span for span in spans if span))
        exact = {Span(starts[first], ends[last]) for first, last in chains[-1]}
        left_out.add("Spaces at the edge of a mention", document.id, len(set(chain.mentions) - exact))
    turns: list[int | None] = [None] * len(tokens)
    for number, turn in enumerate(document.turns):
        for index in range(bisect_left(starts, turn.start), bisect_left(starts, turn.end)):
            turns[index] = number
    words = [token.of(document.text) for token in tokens]
    breaks = {0, len(tokens)} | {index for index in range(1, len(tokens)) if turns[index] != turns[index - 1]}
    if document.sentences is None:
        breaks |= _sentence_starts(document.text, tokens, words) - _inside_mentions(chains)
    else:
        breaks |= {bisect_left(starts, sentence.start) for sentence in document.sentences}
    if mentions_whole:
        joined = breaks & _inside_mentions(chains)
        left_out.add("Ends of sentences or turns that lie inside a mention", document.id, len(joined))
        breaks -= joined
        for index in sorted(_inside_mentions(chains)):
            turns[index] = turns[index - 1]
    sentences = [range(first, end) for first, end in pairwise(sorted(breaks))]
    speakers = [None if turn is None else document.turns[turn].speaker for turn in turns]
    return Tokenised(tokens, words, sentences, turns, speakers, chains)


def note_respacing(document: Document, tokenised: Tokenised, left_out: Tally) -> None:
    """For formats that hold words and speakers, but neither the spaces between words nor where turns end."""
    read_back = Words(tokenised.words, speakers=tokenised.speakers).document()
    left_out.add("The spacing between words", document.id, read_back.text != document.text)
    left_out.add("Turns with no change of speaker", document.id, max(0, len(document.turns) - len(read_back.turns)))


def _sentence_starts(text: str, tokens: list[Span], words: list[str]) -> set[int]:
    gaps = (text[before.end : after.start] for before, after in pairwise(tokens))
    return {
        index
        for index, gap in enumerate(gaps, 1)
        if gap and ("\n" in gap or "\r" in gap or _SENTENCE_END.fullmatch(words[index - 1]))
    }


def _inside_mentions(chains: list[list[TokenSpan]]) -> set[int]:
    inside, reach = set[int](), 0
    for first, last in sorted(span for chain in chains for span in chain):
        inside.update(range(max(first + 1, reach), last + 1))
        reach = max(reach, last + 1)
    return inside


@dataclass
class Words:
    """A document as a corpus format gives it, in columns, which is several times quicker than a record a word.

    Neighbouring words with the same speaker and the same value in `turns` form one turn. Either column may be empty.
    `afters` has what follows a word, where that is not a space or, between turns, a line break.
    """

    forms: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    speakers: list[str | None] = field(default_factory=list)
    turns: list[object] = field(default_factory=list)
    afters: dict[int, str] = field(default_factory=dict)
    before: str = ""

    def document(self) -> Document:
        """The text, tokens, sentences and turns."""
        count, runs, at = len(self.forms), [], 0
        gaps = [" "] * count
        for (speaker, turn), run in groupby(zip_longest(self.speakers or [None] * count, self.turns)):
            first, at = at, at + len(list(run))
            gaps[at - 1] = "\n" if at < count else ""
            if speaker is not None or turn is not None:
                runs.append((first, at - 1, speaker))
        for index, after in self.afters.items():
            gaps[index] = after
        parts = [self.before] * (2 * count + 1)
        parts[1::2], parts[2::2] = self.forms, gaps
        edges = list(accumulate(map(len, parts)))
        starts, ends = edges[:-1:2], edges[1::2]
        breaks = sorted({0, *self.sentence_starts, count})
        return Document(
            "",
            "".join(parts),
            turns=tuple(Turn(starts[first], ends[last], speaker) for first, last, speaker in runs),
            # Span(start, end) without a Python call for each token.
            tokens=tuple(map(partial(tuple.__new__, Span), zip(starts, ends, strict=True))),
            sentences=tuple(Span(starts[first], ends[end - 1]) for first, end in pairwise(breaks)),
        )


def character_chain(spans: Iterable[TokenSpan], tokens: Sequence[Span], kind: str | None = None) -> Chain:
    return Chain(tuple(sorted(Span(tokens[first].start, tokens[last].end) for first, last in spans)), kind)
