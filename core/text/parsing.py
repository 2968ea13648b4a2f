"""Parsing the cleaned view of documents with spaCy. Importing this module loads spaCy and torch."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import regex
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from core.documents import Document, Span
from core.errors import SetupError
from core.text.cleaning import CleanView, clean, clean_word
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


class _Word(NamedTuple):
    """`span` is in the text as typed. `norm` is spaCy's ("ca" is "can"), empty where spaCy did not cut the word."""

    span: Span
    text: str
    norm: str
    spaced: bool


def _tokenise(pipeline: Language, document: Document, view: CleanView) -> list[_Word]:
    whole = {Span(*match.span()) for match in _WHOLE.finditer(view.text)}
    cuts = {0, len(view.text)}.union(*whole, *(view.place(turn.span) for turn in document.turns))
    places: list[tuple[int, int, str]] = []
    for part in map(Span._make, pairwise(sorted(cuts))):
        if part in whole:
            places.append((*part, ""))
            continue
        for token in pipeline.tokenizer(part.of(view.text)):
            if not token.is_space:
                start = part.start + token.idx
                places.append((start, start + len(token), token.norm_))
    starts = {start for start, _, _ in places}
    return [
        _Word(view.source((start, end)), view.text[start:end], norm, end not in starts) for start, end, norm in places
    ]


def _corpus_words(text: str, tokens: Iterable[Span]) -> list[_Word]:
    spans = [span for span in tokens if span.of(text).strip()]
    starts = {span.start for span in spans}
    return [_Word(span, clean_word(span.of(text)), "", span.end not in starts) for span in spans]


def _pieces(pipeline: Language, document: Document) -> Iterator[tuple[Doc, list[Span]]]:
    """At least one piece, so that a document without tokens still gets its parse."""
    view = clean(document.text)
    tokens = document.tokens
    words = _tokenise(pipeline, document, view) if tokens is None else _corpus_words(document.text, tokens)
    starts = [word.span.start for word in words]
    given = None if document.sentences is None else {bisect_left(starts, span.start) for span in document.sentences}
    breaks = [turn.start for turn in document.turns]
    if given is None:
        breaks += [view.source(match.span()).end for match in _BLANK_LINE.finditer(view.text)]
    edges = sorted({0, len(words), *(bisect_left(starts, offset) for offset in breaks)})
    texts = [word.text for word in words]
    for first, last in [cut for edge in pairwise(edges) for cut in _cut(texts, given, *edge)] or [(0, 0)]:
        inside = range(first, last)
        doc = Doc(
            pipeline.vocab,
            words=texts[first:last],
            spaces=[index + 1 == last or words[index].spaced for index in inside],
            sent_starts=None if given is None else [index == first or index in given for index in inside],
        )
        for token, word in zip(doc, words[first:last], strict=True):
            if word.norm:
                token.norm_ = word.norm
        yield doc, [word.span for word in words[first:last]]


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
