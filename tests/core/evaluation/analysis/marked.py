"""Documents written with their chains in the text, as in "[a|the lamp] is new and [a|it] works"."""

import re

from core.documents import Chain, Document, Span, Turn
from core.evaluation.analysis.results import Results
from core.evaluation.analysis.scored import Scored

_MARK = re.compile(r"\[(\w+)\||\]")
_KINDS = {"o": "object", "t": "attribute"}


def marked(*posts, name="d"):
    """One string is a review. Several are the posts of a thread, each as "speaker: words"."""
    text, turns, chains = "", [], {}
    for post in posts:
        speaker, words = post.split(": ", 1) if len(posts) > 1 else (None, post)
        start, opened = len(text), []
        for number, part in enumerate(_MARK.split(words)):
            if number % 2 == 0:
                text += part
            elif part:
                opened.append((part, len(text)))
            else:
                entity, first = opened.pop()
                chains.setdefault(entity, []).append(Span(first, len(text)))
        turns += [Turn(start, len(text), speaker)] * bool(speaker)
        text += "\n"
    found = tuple(Chain(tuple(spans), _KINDS.get(entity)) for entity, spans in chains.items())
    return Document(name, text, turns=tuple(turns), chains=found)


def results(key, response, **options):
    assert key.text == response.text
    return Results("Run", (Scored(key, chains=response.chains, **options),))


def words(example):
    return [span.of(example.scored.key.text) for span in example.spans]


THREAD_KEY = marked(
    "ann: [a|I] bought [o|the #Kestrel kettle] from [s|@shop]. [o|It] leaks. [h|#fail]",
    "shop: @ann @bob [s|We] are sorry [a|you] saw [o|it] leak",
    "ann: [s|@shop] is slow. Enough of [h|#fail]",
)
# Missed: both "#fail". Spurious: "@ann", "@bob" and "leak". In the wrong entity: "you", which joins "We".
THREAD_RESPONSE = marked(
    "ann: [a|I] bought [o|the #Kestrel kettle] from [s|@shop]. [o|It] leaks. #fail",
    "shop: [a|@ann] [b|@bob] [s|We] are sorry [s|you] saw [o|it] [b|leak]",
    "ann: [s|@shop] is slow. Enough of #fail",
)
