"""A table with one row for each label that an annotator gave to an item."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.evaluation.metrics.agreement import Rating
from core.formats.io.columns import find_column
from core.formats.io.report import Tally
from core.formats.io.rows import Table, read_table
from core.formats.io.values import parse_answer, parse_cell_id

_ITEM = ("item", "item_id", "id", "pair", "pair_id", "example", "task", "unit")
_ANNOTATOR = ("annotator", "annotator_id", "rater", "coder", "worker", "worker_id", "labeller", "labeler", "user")
_LABEL = ("label", "answer", "judgement", "judgment", "rating", "annotation")
# In an export of judgements, these together name the item.
_PAIR = ("document_id", "mention_start", "mention_end", "anaphor_start", "anaphor_end")


class Ratings(NamedTuple):
    counted: list[Rating]
    warnings: list[str]


def read_ratings(path: Path) -> Ratings:
    """Labels are any names, in any letter case. A person's last label for an item counts, unless it is "unsure"."""
    table = read_table(path, (*_ITEM, *_ANNOTATOR, *_LABEL))
    items, annotator, label = _item_columns(table), table.column(*_ANNOTATOR), table.column(*_LABEL)
    flags = [column for name in ("hinted", "check") if (column := find_column(table.columns, name))]
    odd, spellings, latest, not_blind = Tally(), dict[str, str](), dict[tuple[object, str], str](), set()
    for line, cells in table.rows:
        item, name = tuple(parse_cell_id(cells[column]) for column in items), parse_cell_id(cells[annotator])
        if not cells[label].strip():
            odd.add("Rows without a label, passed over", f"line {line}")
            continue
        if name is None or None in item:
            missing = "annotator" if name is None else "item"
            raise InputError(f"{table.name}, line {line}: the row has a label but no {missing}. Fill it in.")
        key = item, spellings.setdefault(_folded(name), name)
        odd.add("Items that one annotator labelled again; the last label counts", f"line {line}", key in latest)
        latest[key] = _spelling(cells[label])
        if any(_spelling(cells[flag]) == "yes" for flag in flags):
            not_blind.add(key)
    if not latest:
        raise InputError(f"{table.name} has no labels. It needs a row for each item, annotator and label.")
    counted = []
    for (unit, who), given in latest.items():
        is_blind = (unit, who) not in not_blind
        odd.add("Unsure answers, left out", who, given == "unsure")
        odd.add("Labels given with a hint or to a check item, left out", who, not is_blind)
        if given != "unsure" and is_blind:
            counted.append(Rating(unit, who, given))
    return Ratings(counted, odd.lines())


def _item_columns(table: Table) -> list[str]:
    if all(find_column(table.columns, name) for name in _PAIR):
        return [table.column(name) for name in _PAIR]
    return [table.column(*_ITEM)]


def _spelling(cell: str) -> str:
    """One spelling for 1, Y, TRUE and yes, and for "Part" and "part"."""
    try:
        return parse_answer(cell) or ""
    except InputError:
        return _folded(parse_cell_id(cell) or "")


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
