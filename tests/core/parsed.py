"""Small documents with real parses."""

from functools import cache
from itertools import accumulate

from hypothesis import strategies as st

from core.documents import Document, Span, Turn
from core.text.parsing import parse_document

_PIECES = (
    "it|It|its|this|the|my|I|you|they|one|kettle|lids|Kestrel|'s|and|of|that|is|leaks|red|.|,|(|@ann|#tea|y'all|"
    "🔋|\u200b|\r\n|  |T490|20"
)
untidy_texts = st.lists(st.sampled_from(_PIECES.split("|")), max_size=25).map(" ".join)


@cache
def review(text, domain="kettle", split=None):
    document = Document(text[:20], text, domain=domain, split=split)
    return document, parse_document(document)


@cache
def thread(*posts):
    """Each post is (speaker, text)."""
    starts = accumulate((len(text) + 1 for _, text in posts), initial=0)
    turns = tuple(Turn(start, start + len(text), speaker) for start, (speaker, text) in zip(starts, posts))  # noqa: B905
    document = Document("thread", "\n".join(text for _, text in posts), turns=turns)
    return document, parse_document(document)


def span(document, words, after=""):
    """The first occurrence of `words` that follows the first occurrence of `after`."""
    start = document.text.index(words, document.text.index(after) + len(after))
    return Span(start, start + len(words))


def texts(document, pairs):
    return [(pair.mention.of(document.text), pair.anaphor.of(document.text)) for pair in pairs]
