"""Reading general knowledge and affect from files that may have no header: CSV, TSV or workbooks, gzipped or not."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.formats.io.decoding import UNDECODABLE
from core.formats.io.rows import Cells, read_lines, read_rows
from core.knowledge.affect import Affect
from core.knowledge.general import GeneralKnowledge, Triple, relation_key
from core.text.words import word_set

# The official dump gives 1.0 to any single source, so 2.0 asks for more than that.
DUMP_CONFIDENCE = 2.0

_SAMPLE_ROWS = 2000
_NAMES = {
    "subject": word_set("subject subj head start source from left e1 entity1 concept1 arg1 node1 headevent"),
    "relation": word_set("relation rel relationship predicate relationtype edge"),
    "object": word_set("object obj tail end target to right e2 entity2 concept2 arg2 node2 tailevent"),
    "confidence": word_set("confidence conf weight score probability"),
}
_RELATIONS = word_set(
    "isa atlocation usedfor capableof hasproperty hassubevent hasprerequisite causes hasa receivesaction partof "
    "motivatedbygoal definedas desires madeof relatedto synonym antonym similarto instanceof createdby"
)
# These tell of a word's spelling, history or register, and nothing of the thing.
_LEXICAL = word_set("formof derivedfrom etymologicallyrelatedto etymologicallyderivedfrom externalurl hascontext")
_CONCEPT_NAMES = word_set("concept word term token lemma")
_SENTICNET_SOURCE = re.compile(r"""\s*senticnet\w*\[\s*u?['"](.+?)['"]\s*\]\s*=\s*\[(.*?)\]""")


class _Columns(NamedTuple):
    subject: int
    relation: int
    object: int
    confidence: int | None


def read_general(path: Path, min_confidence: float | None = None) -> GeneralKnowledge:
    """A table of triples, or ConceptNet 5's dump. Unless told, a table is kept whole and the dump from 2.0 up."""
    sample, rows = _open(path, read_rows(path), least_cells=3)
    if not sample:
        raise InputError(f"{path.name} holds no triples. Give three columns: subject, relation and object.")
    if any(cell.startswith("/a/[") for _, cells in sample[:2] for cell in cells):
        triples = _dump_triples(path, rows)
        min_confidence = DUMP_CONFIDENCE if min_confidence is None else min_confidence
    else:
        columns, header = _triple_columns(path, [cells for _, cells in sample])
        if min_confidence and columns.confidence is None:
            raise InputError(f"{path.name} has no confidence column to filter by. Leave the minimum confidence out.")
        triples = _table_triples(path, (row for row in rows if row[1] != header), columns)
    best: dict[Triple, float] = {}
    for triple, confidence in triples:
        if min_confidence is None or confidence >= min_confidence:
            best[triple] = max(confidence, best.get(triple, confidence))
    if not best:
        remedy = f" with a confidence of {min_confidence:g} or more. Lower the minimum" if min_confidence else ""
        raise InputError(f"{path.name} holds no English triples{remedy}.")
    return GeneralKnowledge(tuple(sorted(best, key=lambda triple: -best[triple])))


def read_affect(path: Path) -> Affect:
    """SenticNet's table or Python file, or embeddings: a word and numbers. Concepts of several words are left out."""
    sample, rows = _open(path, _affect_rows(path), least_cells=2)
    # word2vec's text format opens with its number of rows and columns.
    body = [cells for _, cells in sample if not (len(cells) == 2 and all(map(str.isdigit, cells)))]
    numbers, texts = _column_kinds(body)
    if not numbers or not texts:
        raise InputError(f"{path.name} holds no affect values. Give a word and one or more numbers on each row.")
    named = [column for column in texts if _name(_cell(body[0], column)) in _CONCEPT_NAMES]
    concept = (named or texts)[0]
    first = [_cell(body[0], column) for column in numbers]
    has_header = all(_number(cell) is None for cell in first) or (len(first) > 2 and _counts_up(first))
    if 2 * len({_cell(cells, concept) for cells in body}) < len(body):
        raise InputError(f"{path.name}: column {concept + 1} repeats its words. Name the column of words concept.")
    vectors: dict[str, list[float]] = {}
    for line, cells in dropwhile(lambda row: row[1] is not body[0], rows):
        if has_header and cells == body[0]:
            continue
        _check_width(path, line, cells, max(map(len, body[:2])))
        word = _cell(cells, concept).lower()
        vector = [_required_number(path, line, _cell(cells, column)) for column in numbers]
        if re.fullmatch(r"[^\s_]+", word):
            vectors.setdefault(word, vector)
    if not vectors:
        raise InputError(f"{path.name} has values for no single word. Give a word and its numbers on each row.")
    return Affect(vectors)


def _open(path: Path, rows: Iterable[Cells], least_cells: int) -> tuple[list[Cells], Iterator[Cells]]:
    """A sample of the table's rows, and all of them, without the title above or comment lines."""

    def cleaned() -> Iterator[Cells]:
        for line, cells in rows:
            if UNDECODABLE in "".join(cells):
                raise InputError(f"{path.name}, line {line}: the text cannot be decoded. Save the file as UTF-8.")
            if not cells[0].startswith("# "):
                yield line, [cell.strip().lstrip("\ufeff") for cell in cells]

    table = dropwhile(lambda row: sum(map(bool, row[1])) < least_cells, cleaned())
    sample = list(islice(table, _SAMPLE_ROWS))
    return sample, chain(sample, table)


def _triple_columns(path: Path, sample: list[list[str]]) -> tuple[_Columns, list[str] | None]:
    """The columns, by their names or else by their content, and the header if there is one."""
    names = list(map(_name, sample[0]))
    named = {role: names.index(name) for role, known in _NAMES.items() for name in reversed(names) if name in known}
    if named.keys() >= {"subject", "relation", "object"}:
        return _Columns(named["subject"], named["relation"], named["object"], named.get("confidence")), sample[0]
    numbers, texts = _column_kinds(sample)
    if len(texts) != 3:
        raise InputError(
            f"{path.name} has {len(texts)} columns of text, and triples have three. Remove the others, or add a "
            "header that names subject, relation and object."
        )
    has_header = "relation" in named or any(_number(_cell(sample[0], column)) is None for column in numbers)

    def likeness(column: int) -> tuple[int, int, bool]:
        cells = [_cell(row, column) for row in sample]
        return sum(relation_key(cell) in _RELATIONS for cell in cells), -len(set(cells)), column == texts[1]

    relation = named["relation"] if named.get("relation") in texts else max(texts, key=likeness)
    subject, other = (column for column in texts if column != relation)
    confidence = named.get("confidence") if has_header else None
    columns = _Columns(subject, relation, other, next(iter(numbers), None) if confidence is None else confidence)
    return columns, sample[0] if has_header else None


def _table_triples(path: Path, rows: Iterable[Cells], columns: _Columns) -> Iterator[tuple[Triple, float]]:
    width = 0
    for line, cells in rows:
        width = width or max(len(cells), *(column + 1 for column in columns if column is not None))
        _check_width(path, line, cells, width)
        subject, relation, other = (_cell(cells, column) for column in columns[:3] if column is not None)
        if not (subject and relation and other):
            raise InputError(f"{path.name}, line {line}: a triple needs three cells. Complete the row or remove it.")
        cell = "1" if columns.confidence is None else _cell(cells, columns.confidence)
        if triple := _triple(subject, relation, other):
            yield triple, _required_number(path, line, cell)


def _dump_triples(path: Path, rows: Iterable[Cells]) -> Iterator[tuple[Triple, float]]:
    for line, cells in rows:
        if len(cells) >= 5 and not (cells[2].startswith("/c/en/") and cells[3].startswith("/c/en/")):
            continue
        try:
            _, relation, subject, other, details = cells[:5]
            confidence = float(json.loads(details)["weight"])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path.name}, line {line}: a row of ConceptNet's dump has five cells, the last with a weight. "
                "The file may be cut short; download it again."
            ) from None
        if relation_key(relation) not in _LEXICAL and (triple := _triple(subject, relation, other)):
            yield triple, confidence


def _triple(subject: str, relation: str, other: str) -> Triple | None:
    """None where an entity is a ConceptNet address in another language, or has no words."""
    entities = []
    for entity in (subject, other):
        if entity.startswith("/c/"):
            entity = entity.split("/")[3] if entity.startswith("/c/en/") else ""
        entities.append(" ".join(entity.replace("_", " ").lower().split()))
    return Triple(entities[0], relation.removeprefix("/r/"), entities[1]) if all(entities) else None


def _affect_rows(path: Path) -> Iterator[Cells]:
    """Of SenticNet's Python file, only the assignments to a concept are rows."""
    if not any(_SENTICNET_SOURCE.match(text) for _, text in islice(read_lines(path), _SAMPLE_ROWS)):
        return ((line, _affect_cells(cells)) for line, cells in read_rows(path))
    entries = ((line, entry) for line, text in read_lines(path) if (entry := _SENTICNET_SOURCE.match(text)))
    return ((line, [entry[1], *(cell.strip(" '\"") for cell in entry[2].split(","))]) for line, entry in entries)


def _affect_cells(cells: list[str]) -> list[str]:
    if len(cells) == 1 and len(spaced := cells[0].split()) > 1 and _number(spaced[-1]) is not None:
        return spaced if all(_number(cell) is not None for cell in spaced[1:]) else cells
    return cells


def _column_kinds(sample: Sequence[list[str]]) -> tuple[list[int], list[int]]:
    """The columns of numbers and of text, without empty ones or one that numbers the rows."""
    numbers, texts = [], []
    for column in range(max(map(len, sample[:2]), default=0)):
        cells = [cell for row in sample[1:] or sample if (cell := _cell(row, column))]
        if 2 * sum(_number(cell) is not None for cell in cells) > len(cells):
            if column > 0 or not _counts_up(cells):
                numbers.append(column)
        elif cells:
            texts.append(column)
    return numbers, texts


def _counts_up(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def _check_width(path: Path, line: int, cells: list[str], width: int) -> None:
    if any(cells[width:]):
        raise InputError(
            f"{path.name}, line {line}: the row has {len(cells)} cells, and the first rows {width}. "
            "Put quotes around a cell that holds the separator."
        )


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _number(cell: str) -> float | None:
    """A comma is a decimal mark: weights and affect values do not reach the thousands."""
    try:
        number = float(cell.replace(",", ".").replace("−", "-").removesuffix("%"))
    except ValueError:
        return None
    return number / (100 if cell.endswith("%") else 1) if math.isfinite(number) and "_" not in cell else None


def _required_number(path: Path, line: int, cell: str) -> float:
    number = _number(cell)
    if number is None:
        raise InputError(f"{path.name}, line {line}: {cell[:40]!r} is not a number. Correct the row or remove it.")
    return number
