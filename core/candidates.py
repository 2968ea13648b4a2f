"""Which (mention, anaphor) pairs are worth a label or a prediction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from core.documents import Document, Pair, Span
from core.lexicon import pronoun_person
from core.mentions import Form, form_of, propose_mentions
from core.parses import Parse

_NEAREST_LABELLED = 6
_NEAREST_PROPOSED = 8


def propose_pairs(document: Document, parse: Parse) -> tuple[Pair, ...]:
    """Unlabelled candidates, ordered by anaphor and then by mention."""
    return tuple(_pairs(document, parse, propose_mentions(document, parse), _NEAREST_PROPOSED))


def labelled_pairs(document: Document, parse: Parse) -> tuple[Pair, ...]:
    """The document's own labelled pairs if it has any, else the pairs that its chains imply."""
    if own := tuple(pair for pair in document.pairs if pair.label is not None):
        return own
    chains: defaultdict[Span, set[int]] = defaultdict(set)
    for number, chain in enumerate(document.chains or ()):
        for mention in chain.mentions:
            chains[mention].add(number)
    return tuple(
        Pair(*pair.spans, label=int(bool(chains[pair.mention] & chains[pair.anaphor])))
        for pair in _pairs(document, parse, chains, _NEAREST_LABELLED)
    )


def _pairs(document: Document, parse: Parse, mentions: Iterable[Span], nearest: int) -> Iterator[Pair]:
    earlier: list[Span] = []
    for span in sorted(mentions):
        form = form_of(parse, span)
        speaker = pronoun_person(span.of(parse.text)) in (1, 2)
        if speaker and not document.is_thread:
            continue
        if form is not Form.INDEFINITE and (form is not Form.NAME or document.is_thread):
            before = [mention for mention in earlier[-2 * nearest :] if mention.end <= span.start]
            yield from (Pair(mention, span) for mention in before[-nearest:])
        if speaker or form is not Form.PRONOUN:
            earlier.append(span)
