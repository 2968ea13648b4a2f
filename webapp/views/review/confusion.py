"""Two annotators' confusion table, whose cells open their pairs."""

from collections.abc import Mapping
from itertools import product

import streamlit as st

from annotations.labelling.agreement import CELL_DOCUMENTS, CellItem, cell_items
from annotations.labelling.agreement_counts import Cell, Manner
from annotations.people.rights import Member
from core.evaluation.metrics.agreement import Kappa
from webapp.components import address
from webapp.components.documents import document_html, pair_marks
from webapp.components.text import counted, heading, quiet, shortened, table
from webapp.navigation import anchor

_ANSWERS = ("yes", "no")
_CELLS = {f"{first}-{second}": (first, second) for first, second in product(_ANSWERS, repeat=2)}
_ITEMS_SHOWN = 100
_CONTEXT_CHARACTERS = 60


def show_confusion(
    member: Member, kappas: Mapping[tuple[str, str], Kappa], manner: Manner, round_id: int | None
) -> None:
    by_title = {" and ".join(names): names for names in kappas}
    with st.columns(2)[0]:
        title = address.choose("Confusion table of", "between", list(by_title), resets=["cell"])
        first, second = by_title[title]
        counts = kappas[first, second].confusion

        def cell(*said: str) -> object:
            count = counts.get((said[0], said[1]), 0)
            place = {"labels": manner, "round": round_id, "between": title, "cell": "-".join(said)}
            return anchor("Agreement", f"{count:,}", **place) if count else "0"

        rows = [(f"{first}: {said}", *(cell(said, other) for other in _ANSWERS)) for said in _ANSWERS]
        table(["", *(f"{second}: {said}" for said in _ANSWERS)], rows)
    if (chosen := address.get("cell")) is None:
        quiet("Click a number to see its pairs.")
        return
    if chosen not in _CELLS:
        raise address.UnknownAddressError("cell", chosen)
    said, count = _CELLS[chosen], counts.get(_CELLS[chosen], 0)
    items = cell_items(member, Cell(manner, first, second, *said), round_id)[:_ITEMS_SHOWN]
    heading(f"{counted(count, 'pair')} where {first} said {said[0]} and {second} said {said[1]}")
    table(["Document", "Text", "Gold", ""], map(_row, items))
    if len(items) < count:
        quiet(f"The first {len(items)}, from at most {CELL_DOCUMENTS} documents.")


def _row(item: CellItem) -> tuple[object, ...]:
    case, spans, pair_id = item
    label = case.gold.pairs[spans].label
    return (
        shortened(case.document.id, 30),
        document_html(case.document, pair_marks(*spans), _CONTEXT_CHARACTERS),
        "Not decided" if label is None else _ANSWERS[not label].capitalize(),
        anchor("Adjudicate", "Decide" if label is None else "Open", document=case.id, view="pairs", pair=pair_id),
    )
