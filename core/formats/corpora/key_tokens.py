"""Writing a response in its key's tokens and sentences, which the official scorers need to line the two up."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from core.documents import Chain, Document, Span, Turn
from core.errors import InputError
from core.formats.corpora.heads import given_heads, noting_heads
from core.formats.corpora.token_offsets import Tokenised, token_span, tokenise
from core.formats.io.problems import Tally
from core.formats.io.values import text_digest
from core.formats.span_transfer import align_documents


def match_keys(keys: Iterable[Document], responses: Iterable[Document]) -> list[tuple[Document, Document]]:
    """Each response moved onto its key's text, in the keys' order. One whose id no key has is matched by its text."""
    keys, responses = list(keys), list(responses)
    key_ids, response_ids = ({document.id for document in side} for side in (keys, responses))
    unmatched: dict[str, list[str]] = {}
    for key in keys:
        if key.id not in response_ids:
            unmatched.setdefault(_letters(key), []).append(key.id)
    for index, response in enumerate(responses):
        if response.id not in key_ids and (ids := unmatched.get(_letters(response))):
            responses[index] = replace(response, id=ids.pop(0))
    try:
        return align_documents(keys, responses, complete=False)
    except InputError as error:
        raise InputError(f"The key's tokens cannot be used. {error}") from None


def _letters(document: Document) -> str:
    return text_digest("".join(document.text.split()))


def in_key_tokens(key: Document, response: Document, left_out: Tally, *, mentions_whole: bool) -> Document:
    """For two documents with one text. With `mentions_whole`, a mention is cut down to the sentence of its head."""
    tokenised = tokenise(key, Tally(), mentions_whole=mentions_whole)
    starts, ends = [token.start for token in tokenised.tokens], [token.end for token in tokenised.tokens]
    sentences = tuple(Span(starts[words.start], ends[words[-1]]) for words in tokenised.sentences)
    sentence_starts = [sentence.start for sentence in sentences]
    seen: set[Span] = set()

    def fitted(mention: Span, head: Span) -> Span | None:
        if (touched := token_span(mention, starts, ends)) is None:
            return None
        span = Span(starts[touched.first], ends[touched.last])
        left_out.add(
            "Mentions' edges inside a token of the key; the whole token is taken", key.id, not mention.contains(span)
        )
        sentence = sentences[bisect_right(sentence_starts, max(head.start, span.start)) - 1]
        if mentions_whole and not sentence.contains(span):
            left_out.add("The parts of mentions that run into another sentence of the key", key.id)
            return Span(max(span.start, sentence.start), min(span.end, sentence.end))
        return span

    def fitted_chain(chain: Chain) -> Chain:
        heads, kept = given_heads(chain), dict[Span, Span]()
        for mention in chain.mentions:
            span = fitted(mention, heads.get(mention, mention))
            if span is None or span in seen:
                left_out.add("Mentions with no tokens of their own in the key", key.id)
            else:
                seen.add(span)
                kept[span] = heads.get(mention, span)
        return noting_heads(replace(chain, mentions=tuple(kept)), kept)

    chains = response.chains and tuple(chain for chain in map(fitted_chain, response.chains) if chain.mentions)
    # A turn that starts inside one of the key's mentions has joined the turn before it.
    turns = _turns(tokenised) if mentions_whole else key.turns
    return replace(response, chains=chains, tokens=tuple(tokenised.tokens), sentences=sentences, turns=turns)


def _turns(tokenised: Tokenised) -> tuple[Turn, ...]:
    runs = (
        list(run)
        for turn, run in groupby(range(len(tokenised.tokens)), tokenised.turns.__getitem__)
        if turn is not None
    )
    return tuple(
        Turn(tokenised.tokens[run[0]].start, tokenised.tokens[run[-1]].end, tokenised.speakers[run[0]]) for run in runs
    )
