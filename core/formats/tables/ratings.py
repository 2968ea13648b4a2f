"""A table of the labels that annotators gave to items: a row for each label, or a column for each annotator."""

import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.formats.io.columns import column_key, find_column
from core.formats.io.problems import Tally
from core.formats.io.rows import Table, TableRow, read_table
from core.formats.io.values import parse_answer, parse_cell_id

# Likeliest first. A bare "id" often numbers the rows.
_ITEM = ("item", "item_id", "pair_id", "pair", "example", "example_id", "task", "task_id", "unit", "unit_id", "id")
_DOCUMENT = (
    "document_id",
    "doc_id",
    "document",
    "doc",
    "doc_key",
    "review_id",
    "tweet_id",
    "thread_id",
    "passage",
    "file",
    "text_id",
    "review",
)
_WITHIN_DOCUMENT = (
    "sentence_id",
    "mention_id",
    "anaphor_id",
    "mention_start",
    "mention_end",
    "anaphor_start",
    "anaphor_end",
)
_ANNOTATOR = (
    "annotator",
    "annotator_id",
    "rater",
    "coder",
    "worker",
    "worker_id",
    "labeller",
    "labeler",
    "user",
    "rater_id",
    "coder_id",
    "judge",
)
_LABEL = ("label", "answer", "judgement", "judgment", "rating", "annotation")
_NO_ANNOTATOR = (
    *("text", "mention", "anaphor", "domain", "split", "note", "notes", "comment", "comments"),
    *("gold", "final", "majority", "consensus", "adjudicated", "agree", "agreement", "hinted", "check"),
)
_MAY_BE_MISSING = ("na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-")
_AGAIN = (
    "Items that one annotator labelled again; the last label counts. If they are other items, name each column that "
    "tells an item (--item-column)"
)


class RatingColumns(NamedTuple):
    """The user's choices. Several `annotators` are a column for each; one is the column of their names."""

    items: Sequence[str] = ()
    annotators: Sequence[str] = ()
    label: str | None = None


class Ratings(NamedTuple):
    """`counted` has an item, an annotator and a label in each entry."""

    counted: list[tuple[Hashable, str, str]]
    warnings: list[str]


class _Given(NamedTuple):
    row: TableRow
    item: Hashable
    annotator: str
    label: str


_GUESSED = RatingColumns()


def read_ratings(path: Path, chosen: RatingColumns = _GUESSED, encoding: str | None = None) -> Ratings:
    """Labels are any names, in any letter case. A person's last label for an item counts, unless it is "unsure"."""
    expected = (*_ITEM, *_DOCUMENT, *_ANNOTATOR, *_LABEL, *chosen.items, *chosen.annotators, chosen.label or "label")
    table, odd = read_table(path, expected, encoding), Tally()
    rows = list(table.rows)
    is_long = len(chosen.annotators) == 1 or (
        not chosen.annotators
        and bool(chosen.label or (find_column(table.columns, *_ANNOTATOR) and find_column(table.columns, *_LABEL)))
    )
    flags = [column for name in ("hinted", "check") if (column := find_column(table.columns, name))]
    spellings, latest, not_blind = dict[str, str](), dict[tuple[Hashable, str], str](), set()
    for row, item, name, cell in (_by_rows if is_long else _by_columns)(table, rows, chosen, odd):
        key = item, spellings.setdefault(_folded(name), name)
        odd.add(_AGAIN, f"line {row.line}", key in latest)
        latest[key] = label = _spelling(cell)
        if label in _MAY_BE_MISSING:
            odd.add(
                f"Labels that read {cell.strip()} and count as a label; empty them if they mean no answer",
                f"line {row.line}",
            )
        if any(_spelling(row.cells[flag]) == "yes" for flag in flags):
            not_blind.add(key)
    if not latest:
        raise InputError(f"{table.name} has no labels. It needs a row for each item, annotator and label.")
    counted = []
    for (item, who), label in latest.items():
        is_blind = (item, who) not in not_blind
        odd.add("Unsure answers, left out", who, label == "unsure")
        odd.add("Labels given with a hint or to a check item, left out", who, not is_blind)
        if label != "unsure" and is_blind:
            counted.append((item, who, label))
    return Ratings(counted, odd.lines())


def _by_rows(table: Table, rows: list[TableRow], chosen: RatingColumns, odd: Tally) -> Iterator[_Given]:
    annotator = table.column(*chosen.annotators or _ANNOTATOR)
    label = table.column(*[chosen.label] if chosen.label else _LABEL)
    items = [table.column(name) for name in chosen.items] or _item_columns(table, rows, annotator)
    for row in rows:
        item, name = tuple(parse_cell_id(row.cells[column]) for column in items), parse_cell_id(row.cells[annotator])
        if not row.cells[label].strip():
            odd.add("Rows without a label, passed over", f"line {row.line}")
        elif name is None or None in item:
            missing = "annotator" if name is None else "item"
            raise InputError(f"{table.name}, line {row.line}: the row has a label but no {missing}. Fill it in.")
        else:
            yield _Given(row, item, name, row.cells[label])


def _item_columns(table: Table, rows: list[TableRow], annotator: str) -> list[str]:
    """The columns that place an item, and the first id under which two annotators share any."""

    def named(names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(column for name in names if (column := find_column(table.columns, name))))

    def are_shared(columns: list[str]) -> bool:
        labels = {(tuple(row.cells[column].strip() for column in columns), row.cells[annotator]) for row in rows}
        return len({item for item, _ in labels}) < len(labels)

    within = named(_WITHIN_DOCUMENT) or ([] if named(_ITEM[:-1]) else named(("mention", "anaphor")))
    places = [column for column in named(_DOCUMENT)[:1] + within if all(row.cells[column].strip() for row in rows)]
    candidates = [[*places, column] for column in named(_ITEM)] + ([places] if places else [])
    if not candidates:
        raise InputError(
            f"{table.name} has no column 'item'. Choose it (--item-column) from: {', '.join(table.columns)}."
        )
    return next(filter(are_shared, candidates), candidates[0])


def _by_columns(table: Table, rows: list[TableRow], chosen: RatingColumns, odd: Tally) -> Iterator[_Given]:
    """Each row is an item."""
    annotators = [table.column(name) for name in chosen.annotators] or _annotator_columns(table, rows, chosen, odd)
    for row in rows:
        yield from (_Given(row, row.line, name, row.cells[name]) for name in annotators if row.cells[name].strip())


def _annotator_columns(table: Table, rows: list[TableRow], chosen: RatingColumns, odd: Tally) -> list[str]:
    """The columns of no other known use, most of whose cells hold a label that another of them has too."""
    taken = set(map(column_key, (*_ITEM, *_DOCUMENT, *_WITHIN_DOCUMENT, *_NO_ANNOTATOR, *chosen.items)))
    cells = {
        column: [_spelling(cell) for row in rows if (cell := row.cells[column].strip())]
        for column in table.columns
        if column_key(column) not in taken and not column.startswith(("column ", "Unnamed: "))
    }
    # A column that numbers the rows never repeats itself.
    labels = {column: set(given) for column, given in cells.items() if len(given) < 4 or len(set(given)) < len(given)}
    annotators = []
    for column in labels:
        elsewhere = set[str]().union(*(given for other, given in labels.items() if other != column))
        if 2 * sum(cell in elsewhere for cell in cells[column]) > len(cells[column]):
            annotators.append(column)
    if len(annotators) < 2:
        missing = "label" if find_column(table.columns, *_ANNOTATOR) else "annotator"
        raise InputError(
            f"{table.name} has no column {missing!r}, nor a column of labels for each annotator. Choose the columns "
            f"(--annotator-column, --label-column) from: {', '.join(table.columns)}."
        )
    for column in cells:
        odd.add(
            "Columns not taken for an annotator's; name them all if they are (--annotator-column)",
            column,
            column not in annotators,
        )
    return annotators


def _spelling(cell: str) -> str:
    """One spelling for 1, Y, TRUE and yes, and for "Part" and "part"."""
    try:
        return parse_answer(cell) or ""
    except InputError:
        return _folded(parse_cell_id(cell) or "")


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
