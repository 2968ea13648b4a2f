"""Parsing documents with spaCy. Importing this module loads spaCy and torch."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, pairwise

import regex
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from core.documents import Document, Span
from core.errors import SetupError
from core.text.lexicon import EMOJI, HASHTAG, LINK, USERNAME
from core.text.parses import Parse, Token
from core.text.pipeline import require_pipeline

# Kept whole: links, hashtags, usernames, emoji, and runs so long that spaCy's tokenizer would take quadratic time.
_WHOLE = regex.compile("|".join([r"(?<!\S)\S{200,}", *(kind.pattern for kind in (LINK, HASHTAG, USERNAME, EMOJI))]))
_BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
# The parser's memory grows with its input, so a long document goes through it in pieces.
_PIECE_TOKENS = 2000
_BATCH_PIECES = 32


@cache
def load_pipeline() -> Language:
    source = require_pipeline()
    try:
        pipeline = spacy.load(source)
    except (OSError, ValueError) as error:
        raise SetupError(f"spaCy could not load the pipeline {source}: {error}") from error
    if missing := {"parser", "tagger", "lemmatizer", "ner"} - set(pipeline.pipe_names):
        raise SetupError(
            f"The spaCy pipeline {source} has no {', '.join(sorted(missing))}. Name a full English pipeline in "
            "COREFDESK_SPACY_MODEL, or unset it and run `corefdesk setup`."
        )
    return pipeline


def parse_documents(documents: Iterable[Document]) -> Iterator[Parse]:
    """One parse per document, in order. A corpus's own tokens and sentences are kept; no sentence crosses a turn."""
    pipeline = load_pipeline()
    pieces = (
        (doc, (number, document.text, spans))
        for number, document in enumerate(documents)
        for doc, spans in _pieces(pipeline, document)
    )
    parsed = pipeline.pipe(pieces, as_tuples=True, batch_size=_BATCH_PIECES)
    for (_, text), group in groupby(parsed, key=lambda piece: piece[1][:2]):
        yield _join(text, ((doc, context[2]) for doc, context in group))


def parse_document(document: Document) -> Parse:
    return next(parse_documents([document]))


def _tokenise(pipeline: Language, document: Document) -> list[tuple[Span, str]]:
    """Each token with spaCy's normal form ("ca" is "can"), which is empty where spaCy did not cut the token."""
    if document.tokens is not None:
        return [(span, "") for span in document.tokens if span.of(document.text).strip()]
    whole = {Span(*match.span()) for match in _WHOLE.finditer(document.text)}
    cuts = {0, len(document.text)}.union(*whole, *(turn.span for turn in document.turns))
    tokens = []
    for part in map(Span._make, pairwise(sorted(cuts))):
        if part in whole:
            tokens.append((part, ""))
            continue
        for token in pipeline.tokenizer(part.of(document.text)):
            if not token.is_space:
                tokens.append((Span(part.start + token.idx, part.start + token.idx + len(token)), token.norm_))
    return tokens


def _pieces(pipeline: Language, document: Document) -> Iterator[tuple[Doc, list[Span]]]:
    """At least one piece, so that a document without tokens still gets its parse."""
    tokens = _tokenise(pipeline, document)
    spans = [span for span, _ in tokens]
    starts = [span.start for span in spans]
    words = [span.of(document.text) for span in spans]
    own = None if document.sentences is None else {bisect_left(starts, span.start) for span in document.sentences}
    breaks = [turn.start for turn in document.turns]
    if own is None:
        breaks += [match.end() for match in _BLANK_LINE.finditer(document.text)]
    edges = sorted({0, len(spans), *(bisect_left(starts, offset) for offset in breaks)})
    for first, last in [cut for edge in pairwise(edges) for cut in _cut(words, own, *edge)] or [(0, 0)]:
        inside = range(first, last)
        doc = Doc(
            pipeline.vocab,
            words=words[first:last],
            spaces=[index + 1 == last or spans[index].end < starts[index + 1] for index in inside],
            sent_starts=None if own is None else [index == first or index in own for index in inside],
        )
        for token, (_, norm) in zip(doc, tokens[first:last], strict=True):
            if norm:
                token.norm_ = norm
        yield doc, spans[first:last]


def _cut(words: list[str], sentence_starts: set[int] | None, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Cut a run of tokens into pieces, at the end of a sentence where there is one."""
    while last - first > _PIECE_TOKENS:
        limit = first + _PIECE_TOKENS
        ends = (
            index
            for index in range(limit, first, -1)
            if (words[index - 1] in (".", "!", "?") if sentence_starts is None else index in sentence_starts)
        )
        end = next(ends, limit)
        yield first, end
        first = end
    yield first, last


def _join(text: str, pieces: Iterable[tuple[Doc, list[Span]]]) -> Parse:
    tokens: list[Token] = []
    chunks: list[Span] = []
    sentence = -1
    for doc, spans in pieces:
        offset = len(tokens)
        for token, (start, end) in zip(doc, spans, strict=True):
            sentence += token.i == 0 or bool(token.is_sent_start)
            entity = f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else ""
            head = offset + token.head.i
            tokens.append(Token(start, end, token.lemma_, token.pos_, token.tag_, token.dep_, head, entity, sentence))
        chunks += [Span(spans[chunk.start].start, spans[chunk.end - 1].end) for chunk in doc.noun_chunks]
    return Parse(text, tuple(tokens), tuple(chunks))
