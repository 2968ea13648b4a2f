"""CoNLL-2012 as OntoNotes has it, and its dialects: other columns, spaces for tabs, brackets without a bar."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from core.documents import Chain, Document, Span
from core.formats.corpora.brackets import Brackets, bracket_marks, without_crossing
from core.formats.corpora.token_offsets import Words, character_chain, note_respacing, tokenise
from core.formats.io.decoding import UNDECODABLE
from core.formats.io.problems import Tally, quote
from core.formats.io.sources import LineError, Source, check_decoded
from core.formats.registry import Format, Items

_BEGIN = re.compile(r"#\s*begin\s+document\b[ \t]*(.*)", re.I)
_END = re.compile(r"#\s*end\s+document\b", re.I)
_PART = re.compile(r"part\s+(\d{1,9})", re.I)
_ONTONOTES = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)/.+")
_TWICONV = re.compile(r"\d+_(\d+)\+?\.branch\d+")
_BLANK = frozenset({"-", "_", "*", ""})
_NUMBERED = re.compile(r"(?:\(\d++\)?|\d++\)|\|)++")
_NAMED = re.compile(r"(?:\([^()|\s]++\)?|[^()|\s]++\)|\|)++")
_BRACKET = re.compile(r"(\()?([^()|\s]+)(\))?")
_WORD_COLUMN, _SPEAKER_COLUMN, _FULL_WIDTH = 3, 9, 12

# In a document's `extra`: the corpus's own header, and its rows without their coreference.
CONLL2012 = "conll2012"

_Rows = list[list[str]]


@dataclass
class _Block:
    """A document's rows, the line of each, and the rows that start a sentence."""

    line: int
    header: str
    rows: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)


def ontonotes_genre(name: str) -> str | None:
    match = _ONTONOTES.fullmatch(name)
    return match[1] if match else None


def read(source: Source) -> Items:
    for block in _blocks(source):
        with source.row(block.line):
            yield block.line, _document(block, source.stem)


def _cells(row: str) -> list[str]:
    cells = row.split("\t")
    # Some writers pad with spaces and put a tab only before the last column.
    if len(cells) == 1 or "  " in cells[0] or cells[0].count(" ") > 2:
        return row.split()
    return [cell.strip() for cell in cells]


def _is_comment(text: str) -> bool:
    """A hashtag in the first column is a token."""
    if not text.startswith("#"):
        return False
    cells = text.split()
    return len(cells) < 2 or not (cells[-1] in _BLANK or _NUMBERED.fullmatch(cells[-1]))


def _blocks(source: Source) -> Iterator[_Block]:
    headed = re.search(r"(?im)(^|\r)[ \t]*#\s*begin\s+document", source.head) is not None
    block = None if headed else _Block(1, "")
    for line, raw in source.lines():
        text = raw.strip("\ufeff \t\n")
        if not text:
            if block:
                block.sentence_starts.append(len(block.rows))
        elif text[0] == "#" and ((begin := _BEGIN.match(text)) or _END.match(text)):
            if block:
                yield block
            block = _Block(line, begin[1].strip()) if begin else None
        elif text[0] == "#" and _is_comment(text):
            continue
        elif block:
            block.rows.append(text)
            block.lines.append(line)
        else:
            source.warn("Lines outside any document, passed over", line)
    if block:
        if headed:
            source.warn("Documents with no '#end document', which may be cut short", block.line)
        yield block


def _document(block: _Block, file_stem: str) -> Document:
    if UNDECODABLE in "".join(block.rows):
        for line, row in zip(block.lines, block.rows, strict=True):
            check_decoded(line, row)
    rows = [_cells(row) if " " in row else row.split("\t") for row in block.rows]
    word_column = _word_column(rows)
    column = _coreference_column(rows, word_column) if rows else -1
    document = _words(block, rows, word_column).document()
    chains = None if column is None else _chains(_column(rows, column, word_column), block.lines, document.tokens or ())
    document = _named(replace(document, chains=chains), block.header, file_stem)
    kept = {"header": block.header} if block.header not in ("", _header(document)) else {}
    if word_column == _WORD_COLUMN and column is not None and _has_own_columns(rows):
        kept["rows"] = "\n".join("\t".join(_without(cells, column)) for cells in rows)
    return replace(document, extra={**document.extra, CONLL2012: kept}) if kept else document


def _has_own_columns(rows: _Rows) -> bool:
    """Whether there is more than the words and speakers that Corefdesk writes of its own accord."""
    return any(
        not _BLANK.issuperset(cells[_WORD_COLUMN + 1 : _SPEAKER_COLUMN] + cells[_SPEAKER_COLUMN + 1 : -1])
        for cells in rows
    )


def _without(cells: list[str], column: int) -> list[str]:
    return cells[: max(len(cells) - 1, _WORD_COLUMN + 1)] if column == -1 else cells[:column] + cells[column + 1 :]


def _named(document: Document, header: str, file_stem: str) -> Document:
    """A part's id is NAME_PART, as in e2e-coref. Outside OntoNotes, part 0 is the whole document and keeps NAME."""
    name, _, last = header.rstrip("; \t").rpartition(";")
    match = _PART.fullmatch(last.strip())
    name, part = (name.strip(), int(match[1])) if match else (header.rstrip("; \t"), 0)
    name = (name[1:-1] if name.startswith("(") and name.endswith(")") else name).strip() or file_stem
    if genre := ontonotes_genre(name):
        return replace(document, id=f"{name}_{part}", genre=genre, conversation=name)
    if thread := _TWICONV.match(name):
        document = replace(document, genre="tweet", conversation=thread[1])
    return replace(document, id=f"{name}_{part}", extra={"part": part}) if part else replace(document, id=name)


def _word_column(rows: _Rows) -> int:
    """The column after the token's number, or else the first. A row may lack its last cell, if that is empty."""
    sample = rows[:50]
    for column in range(min(_WORD_COLUMN, max(map(len, rows), default=0) - 1), 0, -1):
        numbered = [cells for cells in sample if len(cells) > column and cells[column - 1].isdigit()]
        # In "0 1999 -" the second number is a word.
        if 2 * len(numbered) > len(sample) and not all(_ends_at(cells, column) for cells in numbered):
            return column
    return 0


def _ends_at(cells: list[str], column: int) -> bool:
    return len(cells) == column + 1 and (cells[-1] in _BLANK or _NUMBERED.fullmatch(cells[-1]) is not None)


def _words(block: _Block, rows: _Rows, word_column: int) -> Words:
    words = Words(_column(rows, word_column, word_column), block.sentence_starts)
    if "" in words.forms:
        line = block.lines[words.forms.index("")]
        raise LineError(line, f"The row has no word in column {word_column + 1}, where the others have theirs.")
    if word_column == _WORD_COLUMN and len(first := rows[0]) >= _FULL_WIDTH:
        words.speakers = [None if cell in _BLANK else cell for cell in _column(rows, _SPEAKER_COLUMN, word_column)]
        # TwiConv ends a row with TURN_SENTENCE_TOKEN and the tweet's id. Written again, coreference comes after them.
        for column in (-1, -2):
            if first[column].isdigit() and first[column - 1].count("_") == 2:
                words.turns = list(_column(rows, column, word_column))
    return words


def _column(rows: _Rows, index: int, word_column: int) -> list[str]:
    needed = index + 1 if index >= 0 else word_column + 1 - index
    return [cells[index] if len(cells) >= needed else "" for cells in rows]


def _coreference_column(rows: _Rows, word_column: int) -> int | None:
    """The column with numbered brackets, or else one with named brackets or none.

    Most cells decide, so that a mistyped one is reported and does not hide the column.
    """
    width = max(map(len, rows))
    fallback = None
    for index in (-1, *range(width - 1, word_column, -1)):
        cells = _column(rows, index, word_column)
        filled = [cell for cell in cells if cell not in _BLANK]
        if 2 * sum(_NUMBERED.fullmatch(cell) is not None for cell in filled) > len(filled):
            return index
        named = 2 * sum("*" not in cell and ("(" in cell or ")" in cell) for cell in filled) > len(filled)
        if fallback is None and (not filled or (named and index == -1)):
            fallback = index
    return fallback


def _chains(cells: list[str], lines: list[int], tokens: Sequence[Span]) -> tuple[Chain, ...]:
    brackets = Brackets()
    for token, cell in [(token, cell) for token, cell in enumerate(cells) if cell not in _BLANK]:
        if not _NAMED.fullmatch(cell):
            raise LineError(
                lines[token], f"{quote(cell)} is not coreference. Write brackets as in (3), (3, 3) or (3|(4)."
            )
        for opens, chain, closes in _BRACKET.findall(cell):
            if opens:
                brackets.open(chain, token, lines[token])
            if closes:
                brackets.close(chain, token, lines[token])
    brackets.check_closed()
    return tuple(character_chain(spans, tokens) for spans in brackets.chains.values())


def _name_and_part(document: Document) -> tuple[str, int]:
    match = re.fullmatch(r"(.+)_(0|[1-9]\d{0,2})", document.id)
    if match and (ontonotes_genre(match[1]) or document.extra.get("part") == int(match[2]) > 0):
        return match[1], int(match[2])
    return document.id, 0


def _header(document: Document) -> str:
    name, part = _name_and_part(document)
    return f"({' '.join(name.splitlines())}); part {part:03d}"


def _kept(document: Document, name: str) -> str:
    kept = document.extra.get(CONLL2012)
    return value if isinstance(kept, dict) and isinstance(value := kept.get(name), str) else ""


def _own_header(document: Document) -> str:
    """The scorer matches documents by this line, letter for letter."""
    header = " ".join(_kept(document, "header").splitlines())
    return header if header and _named(document, header, document.id).id == document.id else _header(document)


def _own_rows(document: Document, words: list[str], left_out: Tally) -> list[str]:
    """The corpus's rows, if they are still those of the document's words."""
    rows = _kept(document, "rows").split("\n") if _kept(document, "rows") else []
    if [row.split("\t")[_WORD_COLUMN : _WORD_COLUMN + 1] for row in rows] == [[word] for word in words]:
        return rows
    left_out.add("The other columns of documents in which a mention cuts a token", document.id, bool(rows))
    return []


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
        marks = bracket_marks(without_crossing(tokenised.chains, document.id, left_out), lambda n, _: str(n), str)
        stream.write(f"#begin document {_own_header(document)}\n")
        corpus_rows = _own_rows(document, tokenised.words, left_out)
        first = "_".join(name.split()).replace("#", "_")
        for sentence in tokenised.sentences:
            speaker = _one_word(tokenised.speakers[sentence.start] or "-", document, left_out)
            for number, index in enumerate(sentence):
                if corpus_rows:
                    row = corpus_rows[index]
                else:
                    word = _one_word(tokenised.words[index], document, left_out)
                    row = f"{first}\t{part}\t{number}\t{word}\t-\t*\t-\t-\t-\t{speaker}\t*"
                stream.write(f"{row}\t{'|'.join(marks.get(index, '-'))}\n")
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
        holds=frozenset({"chains", "turns", "tokens", "genre", CONLL2012}),
        rank=1,
    ),
)
