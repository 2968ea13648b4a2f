"""The latest decisions of a project."""

from annotations.labelling.adjudication import HISTORY_DOCUMENTS, Decision
from core.documents import Adjudication
from webapp.components.text import counted, moment, notice, quiet, shortened, table
from webapp.navigation import anchor

_SHOWN = 500


def show_history(decisions: list[Decision]) -> None:
    if not decisions:
        notice("No decision has been made yet.")
        return
    table(["When", "Who", "Document", "Decision", "Reason", "Status"], map(_row, decisions[:_SHOWN]))
    quiet(
        f"Up to {_SHOWN} decisions, on the {HISTORY_DOCUMENTS} documents last decided. "
        "An export with every decision has them all."
    )


def _row(decision: Decision) -> tuple[object, ...]:
    made, document = decision.made, decision.document
    if isinstance(made, Adjudication):
        mention, anaphor = (shortened(span.of(document.text), 50) for span in (made.mention, made.anaphor))
        what, view = f"“{anaphor}” → “{mention}”: {'yes' if made.label else 'no'}", "pairs"
    else:
        what, view = f"The whole document: {counted(len(made.chains), 'chain')}", "documents"
    link = anchor("Adjudicate", document.id, document=decision.document_id, view=view)
    return moment(made.time), made.adjudicator, link, what, made.reason, decision.standing
