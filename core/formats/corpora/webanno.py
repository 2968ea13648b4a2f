"""WebAnno TSV 3, as WebAnno and INCEpTION exchange it. A file is one document, and its offsets count UTF-16 units."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import IO

from core.documents import Document, Span
from core.formats.corpora.token_offsets import Words, tokenise
from core.formats.corpora.webanno_layers import TokenRow, escaped, layer_chains, unescaped
from core.formats.io import limits
from core.formats.io.problems import Tally, quote
from core.formats.io.sources import LineError, Source, check_decoded
from core.formats.registry import Format, Items
from core.formats.tools.versions import Version

_FORMAT = re.compile(r"#FORMAT=\s*WebAnno TSV 3", re.I)
_HEADER = (
    "#FORMAT=WebAnno TSV 3.3\n"
    "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType\n\n"
)
_POSITION = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t")
_PROJECT_EXPORT = re.compile(r"(?:^|/)(?P<stage>annotation|curation)/(?P<document>[^/]+\.\w+)/[^/]+$")
_IN_TEXT = str.maketrans({"\\": "\\\\", "\t": "\\t", "\r": "\\r", "\f": "\\f", "\b": "\\b"})


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


@dataclass
class _Token:
    form: str
    start: int
    end: int
    # The token's own row and those of its sub-tokens, each with its place in `form`.
    rows: list[tuple[int, list[str], Span]]


@dataclass
class _Sentence:
    number: str
    text: str
    tokens: list[_Token] = field(default_factory=list)


def read(source: Source) -> Items:
    block: list[tuple[int, str]] = []
    for line, raw in source.lines():
        text = raw.lstrip("\ufeff").rstrip("\n")
        if _FORMAT.match(text) and block:
            yield from _documents(source, block)
            block = []
        if block or _FORMAT.match(text):
            block.append((line, text))
    if not block:
        source.bad_row(1, "There is no line '#FORMAT=WebAnno TSV 3'. Export the document as WebAnno TSV 3.")
    else:
        yield from _documents(source, block)


def _documents(source: Source, block: list[tuple[int, str]]) -> Items:
    start = block[0][0]
    with source.row(start):
        sentences = _sentences(block)
        tokens = [token for sentence in sentences for token in sentence.tokens]
        document = _words(sentences).document()
        rows = [
            TokenRow(line, cells[0], Span(span.start + inside.start, span.start + inside.end), cells[3:])
            for token, span in zip(tokens, document.tokens or (), strict=True)
            for line, cells, inside in token.rows
        ]
        chains = layer_chains([text.strip() for _, text in block if text.startswith("#T_")], rows, source, start)
        if chains is None:
            source.warn("WebAnno files with no layer of chains or coreference relations", start)
        named = (re.fullmatch(r"#Sentence\.id=(.+)#s1\s*", text) for _, text in block if text.startswith("#Sentence"))
        name = next((match[1] for match in named if match), source.stem)
        wordless = sum(row.span.start == row.span.end for row in rows)
        source.warn("Annotations with no word in the text, left out", start, wordless)
        yield start, _as_exported(replace(document, id=name, chains=chains), source)


def _as_exported(document: Document, source: Source) -> Document | Version:
    """A project's export has a folder for each document, with a file for each annotator and one for the curator."""
    if not (path := _PROJECT_EXPORT.search(source.name)):
        return document
    document = replace(document, id=path["document"].removesuffix(".txt"))
    if source.stem == "INITIAL_CAS":
        return Version(replace(document, chains=None))
    return Version(document, is_final=True) if path["stage"] == "curation" else Version(document, source.stem)


def _sentences(block: list[tuple[int, str]]) -> list[_Sentence]:
    sentences: list[_Sentence] = []
    texts: list[str] = []
    early: list[tuple[int, list[str], Span]] = []  # Annotations of no width before the first token.
    for line, text in block:
        check_decoded(line, text)
        if text.startswith("#Text="):
            texts.append(unescaped(text[6:]))
        elif text.strip() and not text.startswith("#"):
            position, cells = _POSITION.match(text), text.split("\t")
            if not position or (not cells[2] and position[3] != position[4]):
                raise LineError(line, f"A row starts as in '1-2, tab, 4-7, tab, word'; this is {quote(text)}.")
            if position[3] == position[4] and not (sentences and sentences[-1].tokens):
                early.append((line, cells, Span(0, 0)))
                continue
            if position[3] != position[4] and (not sentences or sentences[-1].number != position[1]):
                sentences.append(_Sentence(position[1], "\n".join(texts)))
                texts = []
            _add_row(sentences[-1].tokens, line, cells, position)
    if sentences:
        sentences[0].tokens[0].rows.extend(early)
    return sentences


def _add_row(tokens: list[_Token], line: int, cells: list[str], position: re.Match[str]) -> None:
    start, end = int(position[3]), int(position[4])
    if end > 2 * limits.DOCUMENT_CHARACTERS:
        raise LineError(line, f"The offset {end:,} is past the limit of {limits.DOCUMENT_CHARACTERS:,} characters.")
    if start == end:  # An annotation of no width, which may lie between tokens.
        tokens[-1].rows.append((line, cells, Span(0, 0)))
    elif not position[2]:
        # Some writers escape a token's reserved characters and some do not; its length tells which.
        form = cells[2] if _units(cells[2]) == end - start else unescaped(cells[2])
        tokens.append(_Token(form, start, end, [(line, cells, Span(0, len(form)))]))
    elif tokens and tokens[-1].start <= start <= end <= tokens[-1].end:
        units = tokens[-1].form.encode("utf-16-le")
        inside = (len(units[: 2 * (at - tokens[-1].start)].decode("utf-16-le", "ignore")) for at in (start, end))
        tokens[-1].rows.append((line, cells, Span(*inside)))
    else:
        raise LineError(line, f"The sub-token {start}-{end} is not inside the token above it.")


def _words(sentences: list[_Sentence]) -> Words:
    """Between sentences the file gives only the length of the gap, which is filled with spaces."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    widths = [max(0, after.start - before.end) for before, after in pairwise(tokens)] + [0]
    if sum(widths) > limits.DOCUMENT_CHARACTERS:
        raise LineError(tokens[-1].rows[0][0], "The tokens' offsets are out of order.")
    gaps = [" " * width for width in widths[: len(tokens)]]
    starts = [0, *accumulate(len(sentence.tokens) for sentence in sentences)]
    for start, sentence in zip(starts, sentences, strict=False):
        inner = _gaps_in_text(sentence)
        gaps[start : start + len(inner)] = inner
    before = " " * tokens[0].start if tokens else ""
    return Words([token.form for token in tokens], starts, afters=dict(enumerate(gaps)), before=before)


def _gaps_in_text(sentence: _Sentence) -> list[str]:
    """None at all where the #Text line does not hold the tokens."""
    gaps, at = [], 0
    for token in sentence.tokens:
        start = sentence.text.find(token.form, at)
        if start < 0:
            return []
        gaps.append(sentence.text[at:start])
        at = start + len(token.form)
    return gaps[1:]


def _lines(document: Document, left_out: Tally) -> Iterator[str]:
    tokenised, text = tokenise(document, left_out, mentions_whole=True), document.text
    tokens, links, kinds = tokenised.tokens, defaultdict(list), defaultdict(list)
    for number, (chain, spans) in enumerate(zip(document.chains or (), tokenised.chains, strict=True), 1):
        for link, (first, last) in enumerate(spans, 1):
            for index in range(first, last + 1):
                links[index].append(f"*->{number}-{link}")
                kinds[index].append(f"{escaped(chain.kind) if chain.kind else '*'}[{number}]")
    edges = [0, *(at for token in tokens for at in token)]
    units = list(accumulate(_units(text[start:end]) for start, end in pairwise(edges)))
    between = [
        text[tokens[sentence.start - 1].end if sentence.start else 0 : tokens[sentence.start].start]
        for sentence in tokenised.sentences
    ]
    changed = any(gap.strip(" ") for gap in between) or edges[-1] < len(text)
    left_out.add("Line breaks between sentences, which read back as spaces", document.id, changed)
    left_out.add("That a document is unlabelled; it reads as having no chains", document.id, document.chains is None)
    for number, sentence in enumerate(tokenised.sentences, 1):
        yield f"\n#Sentence.id={' '.join(document.id.splitlines())}#s{number}\n"
        for part in text[tokens[sentence.start].start : tokens[sentence[-1]].end].split("\n"):
            yield f"#Text={part.translate(_IN_TEXT)}\n"
        for position, index in enumerate(sentence, 1):
            place = f"{number}-{position}\t{units[2 * index]}-{units[2 * index + 1]}"
            cells = "\t".join("|".join(cell[index]) or "_" for cell in (links, kinds))
            yield f"{place}\t{escaped(tokenised.words[index])}\t{cells}\t\n"


def write(documents: Iterable[Document], stream: IO[str], left_out: Tally) -> None:
    written = 0
    for document in documents:
        if not (lines := list(_lines(document, left_out))):
            left_out.add("Documents without a word", document.id)
            continue
        if written:
            left_out.add("A file to itself, which WebAnno needs for a document; write a .zip for that", document.id)
        stream.writelines(["\n" if written else "", _HEADER, *lines])
        written += 1


def _detect(source: Source) -> bool:
    return any(_FORMAT.match(line) for line in source.head.lstrip().splitlines()[:5])


FORMATS = (
    Format(
        "webanno",
        "WebAnno TSV 3",
        _detect,
        read,
        write,
        extensions=(".zip", ".tsv"),
        holds=frozenset({"chains", "kind", "tokens"}),
        mentions_whole=True,
    ),
)
