"""CoNLL-2012 as OntoNotes has it, and its dialects: other columns, spaces for tabs, brackets without a bar."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, NamedTuple

from core.documents import Document
from core.formats.brackets import Brackets, bracket_marks, without_crossing
from core.formats.registry import Format, Items
from core.formats.report import Tally, quote
from core.formats.sources import LineError, Source, check_decoded
from core.formats.tokens import Word, character_chain, join_words, note_respacing, tokenise

_BEGIN = re.compile(r"#\s*begin\s+document\b[ \t]*(.*)", re.I)
_END = re.compile(r"#\s*end\s+document\b", re.I)
_HEADER = re.compile(r"(.*?)\s*(?:;\s*(?:part\s+(\d{1,9}))?)?\s*;?", re.I)
_ONTONOTES = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)/.+")
_TWICONV = re.compile(r"\d+_(\d+)\+?\.branch\d+")
_BLANK = frozenset({"-", "_", "*", ""})
_NUMBERED = re.compile(r"(?:\(\d++\)?|\d++\)|\|)++")
_BRACKET = re.compile(r"(\()?([^()|\s]+)(\))?|\|")
_WORD_COLUMN, _SPEAKER_COLUMN, _FULL_WIDTH = 3, 9, 12


class _Row(NamedTuple):
    line: int
    cells: list[str]
    starts_sentence: bool


@dataclass
class _Block:
    line: int
    header: str
    rows: list[_Row] = field(default_factory=list)


def ontonotes_genre(name: str) -> str | None:
    match = _ONTONOTES.fullmatch(name)
    return match[1] if match else None


def read(source: Source) -> Items:
    for block in _blocks(source):
        with source.row(block.line):
            yield block.line, _document(block, source.stem)


def _cells(text: str) -> list[str]:
    cells = text.split("\t")
    # Some writers pad with spaces and put a tab only before the last column.
    return (
        text.split() if len(cells) == 1 or "  " in cells[0] or cells[0].count(" ") > 2 else [c.strip() for c in cells]
    )


def _is_comment(text: str) -> bool:
    """A hashtag in the first column is a token."""
    if not text.startswith("#"):
        return False
    cells = text.split()
    return len(cells) < 2 or not (cells[-1] in _BLANK or _NUMBERED.fullmatch(cells[-1]))


def _blocks(source: Source) -> Iterator[_Block]:
    block, starts_sentence = None, True
    headed = re.search(r"(?im)(^|\r)\s*#\s*begin\s+document", source.head) is not None
    for line, raw in source.lines():
        text = raw.lstrip("\ufeff \t").rstrip("\n")
        if not text:
            starts_sentence = True
        elif begin := _BEGIN.match(text):
            if block:
                yield block
            block = _Block(line, begin[1].strip())
        elif _END.match(text):
            if block:
                yield block
            block = None
        elif _is_comment(text):
            continue
        elif block or not headed:
            block = block or _Block(line, "")
            block.rows.append(_Row(line, _cells(text), starts_sentence))
            starts_sentence = False
        else:
            source.warn("Lines outside any document, passed over", line)
    if block:
        if headed:
            source.warn("Documents with no '#end document', which may be cut short", block.line)
        yield block


def _document(block: _Block, file_stem: str) -> Document:
    rows = block.rows
    width = min((len(row.cells) for row in rows), default=0)
    for row in rows:
        check_decoded(row.line, "".join(row.cells))
        while len(row.cells) > width and not row.cells[-1]:
            row.cells.pop()
    word_column = _word_column(rows)
    document = join_words(_sentences(rows, word_column))
    brackets = _brackets(rows, word_column)
    chains = brackets and tuple(character_chain(spans, document.tokens or ()) for spans in brackets.chains.values())
    return _named(replace(document, chains=chains), block.header, file_stem)


def _named(document: Document, header: str, file_stem: str) -> Document:
    """A part's id is NAME_PART, as in e2e-coref. Outside OntoNotes, part 0 is the whole document and keeps NAME."""
    match = _HEADER.fullmatch(header)
    name, part = (match[1], int(match[2] or 0)) if match else (header, 0)
    name = (name[1:-1] if name.startswith("(") and name.endswith(")") else name).strip() or file_stem
    if genre := ontonotes_genre(name):
        return replace(document, id=f"{name}_{part}", genre=genre, conversation=name)
    if thread := _TWICONV.match(name):
        document = replace(document, genre="tweet", conversation=thread[1])
    return replace(document, id=f"{name}_{part}", extra={"part": part}) if part else replace(document, id=name)


def _word_column(rows: Sequence[_Row]) -> int:
    """The column after the token's number, or else the first."""
    sample = [row.cells for row in rows[:50]]
    width = sorted(map(len, sample))[len(sample) // 2] if sample else 0
    for column in range(min(_WORD_COLUMN, width - 2), 0, -1):
        if 2 * sum(len(cells) > column and cells[column - 1].isdigit() for cells in sample) > len(sample):
            return column
    return 0


def _sentences(rows: Sequence[_Row], word_column: int) -> list[list[Word]]:
    sentences: list[list[Word]] = []
    for line, cells, starts_sentence in rows:
        if len(cells) <= word_column or not cells[word_column]:
            raise LineError(line, f"The row has no word in column {word_column + 1}, where the others have theirs.")
        full = word_column == _WORD_COLUMN and len(cells) >= _FULL_WIDTH
        speaker = cells[_SPEAKER_COLUMN] if full and cells[_SPEAKER_COLUMN] not in _BLANK else None
        # TwiConv ends a row with TURN_SENTENCE_TOKEN and the tweet's id.
        tweet = cells[-1] if full and cells[-1].isdigit() and cells[-2].count("_") == 2 else None
        if starts_sentence or not sentences:
            sentences.append([])
        sentences[-1].append(Word(cells[word_column], speaker, tweet))
    return sentences


def _column(rows: Sequence[_Row], index: int, word_column: int) -> list[str]:
    needed = index + 1 if index >= 0 else word_column + 1 - index
    return [row.cells[index] if len(row.cells) >= needed else "" for row in rows]


def _coreference_column(rows: Sequence[_Row], word_column: int) -> list[str] | None:
    """The column with numbered brackets, or else the last if it can be one. Most cells decide, so that a mistyped
    one is reported and does not hide the column."""
    width = max(len(row.cells) for row in rows)
    empty = None
    for index in (-1, *range(width - 1, word_column, -1)):
        cells = _column(rows, index, word_column)
        filled = [cell for cell in cells if cell not in _BLANK]
        if 2 * sum(_NUMBERED.fullmatch(cell) is not None for cell in filled) > len(filled):
            return cells
        if index == -1 and 2 * sum("*" not in c and ("(" in c or ")" in c) for c in filled) > len(filled):
            empty = cells  # Chains with names, as in (person-3).
        elif not filled and width > word_column + 1:
            empty = empty or cells
    return empty


def _brackets(rows: Sequence[_Row], word_column: int) -> Brackets | None:
    cells = _coreference_column(rows, word_column) if rows else []
    if cells is None:
        return None
    brackets = Brackets()
    for token, (row, cell) in enumerate(zip(rows, cells, strict=True)):
        if cell in _BLANK:
            continue
        if _BRACKET.sub(lambda match: "" if match[1] or match[3] or not match[2] else "?", cell):
            raise LineError(row.line, f"{quote(cell)} is not coreference. Write brackets as in (3), (3, 3) or (3|(4).")
        for opens, chain, closes in _BRACKET.findall(cell):
            if opens:
                brackets.open(chain, token, row.line)
            if closes:
                brackets.close(chain, token, row.line)
    brackets.check_closed()
    return brackets


def _name_and_part(document: Document) -> tuple[str, int]:
    match = re.fullmatch(r"(.+)_(0|[1-9]\d{0,2})", document.id)
    if match and (ontonotes_genre(match[1]) or document.extra.get("part") == int(match[2]) > 0):
        return match[1], int(match[2])
    return document.id, 0


def _one_word(text: str, document: Document, left_out: Tally) -> str:
    """Most readers of the format split a row at any space."""
    joined = "_".join(text.split())
    left_out.add("Spaces inside tokens and speakers' names, written as _", document.id, joined != text)
    return joined


def write(documents: Iterable[Document], stream: IO[str], left_out: Tally) -> None:
    for document in documents:
        name, part = _name_and_part(document)
        tokenised = tokenise(document, left_out)
        note_respacing(document, tokenised, left_out)
        left_out.add(
            "That a document is unlabelled; it reads as having no chains", document.id, document.chains is None
        )
        left_out.add("Genres", document.id, document.genre not in (None, ontonotes_genre(name)))
        marks = bracket_marks(without_crossing(tokenised.chains, document.id, left_out), str, str)
        stream.write(f"#begin document ({' '.join(name.splitlines())}); part {part:03d}\n")
        first = "_".join(name.split()).replace("#", "_")
        for sentence in tokenised.sentences:
            speaker = _one_word(tokenised.speakers[sentence.start] or "-", document, left_out)
            for number, index in enumerate(sentence):
                word, mark = _one_word(tokenised.words[index], document, left_out), "|".join(marks.get(index, "-"))
                stream.write(f"{first}\t{part}\t{number}\t{word}\t-\t*\t-\t-\t-\t{speaker}\t*\t{mark}\n")
            stream.write("\n")
        stream.write("#end document\n")


def _detect(source: Source) -> bool:
    lines = source.head.lstrip().splitlines()[:20]
    if source.suffix not in (".csv", ".jsonl") and any(_BEGIN.match(line.strip()) for line in lines):
        return True
    return source.suffix.endswith("conll") and not source.first_records and not source.is_binary


FORMATS = (
    Format(
        "conll2012",
        "CoNLL-2012",
        _detect,
        read,
        write,
        extensions=(".conll", "_conll", ".conll2012"),
        holds=frozenset({"chains", "turns", "tokens", "genre"}),
        rank=1,
    ),
)
