"""Ticking documents, and what can be done with those ticked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from annotations.campaigns import assigning
from annotations.campaigns.aside import dismiss_flags
from annotations.campaigns.suggestions import score_documents
from annotations.documents.editing import set_domain, set_split
from annotations.documents.exports import Contents, Download, prepare_download
from annotations.documents.listing import Filters
from annotations.documents.removing import remove_documents
from annotations.people.accounts import UNNAMED
from annotations.people.rights import Member
from core.documents import SPLITS
from webapp.components import address
from webapp.components.browser import name_field, route_form
from webapp.components.buttons import button, button_after_fields, submit
from webapp.components.erasing import deletion_form
from webapp.components.held_back import show_held_back
from webapp.components.jobs import show_jobs
from webapp.components.resolving import resolve_button
from webapp.components.text import counted, quiet
from webapp.navigation import go_to
from webapp.views.corpus.downloads import download_button, format_titles

# Draws its own fields and button. The last argument names the selection, for the button's key.
Action = Callable[[Member, Sequence[int], str], None]


@dataclass
class _Ticks:
    """`changes` counts what was ticked and unticked, so that a button can tell the selection that it was drawn for."""

    about: tuple[int, Filters]
    ids: set[int] = field(default_factory=set)
    changes: int = 0


class Selection:
    """Ticks last from page to page and through a new order, and end with the search and filters that found them."""

    def __init__(self, member: Member, filters: Filters, matching: Sequence[int]) -> None:
        about, earlier = (member.project_id, filters), st.session_state.get("ticks")
        if earlier is None or earlier.about != about:
            st.session_state["ticks"] = _Ticks(about, changes=earlier.changes + 1 if earlier else 0)
        self._ticks: _Ticks = st.session_state["ticks"]
        self._matching = matching
        self.ids = [key for key in matching if key in self._ticks.ids] if self._ticks.ids else []

    @property
    def key(self) -> str:
        return f"{self._ticks.changes}-{len(self.ids)}"

    def tick_all(self, label: str) -> None:
        self._box(label, "tick-all", len(self.ids) == len(self._matching), self._matching, "visible")

    def tick(self, document_id: int, name: str) -> None:
        label = f"Select `{name.replace('`', ' ')}`"
        self._box(label, f"tick-{document_id}", document_id in self._ticks.ids, [document_id], "collapsed")

    def _box(self, label: str, key: str, is_on: bool, ids: Sequence[int], visibility: str) -> None:
        def change() -> None:
            (self._ticks.ids.update if st.session_state[key] else self._ticks.ids.difference_update)(ids)
            self._ticks.changes += 1

        if st.session_state.get(key) != is_on:
            st.session_state[key] = is_on
        st.checkbox(label, key=key, on_change=change, label_visibility=visibility)  # type: ignore[arg-type]


def choose_action(member: Member) -> Action | None:
    actions: dict[str, Action] = {"Label now": _label_now}
    if is_admin := member.can("admin"):
        actions |= {"Assign": _assign, "Queue or unqueue": _queue, "Set the split": _split, "Set the domain": _domain}
    actions |= {"Run a model": _run_model, "Measure the doubt": _measure_doubt, "Export": _export}
    if is_admin:
        actions |= {"Dismiss flags": _dismiss_flags, "Delete": _delete}
    title = st.selectbox(
        "Action", actions, None, key="action", placeholder="Choose an action", label_visibility="collapsed", width=220
    )
    return actions[title] if title else None


def _label_now(member: Member, ids: Sequence[int], key: str) -> None:
    if member.person.name == UNNAMED:
        quiet("Labels are filed under a name. Give yours, then select the documents again.")
        route_form("/name", "Use this name", [name_field()])
        return
    quiet("They become the next documents in your own queue.")
    if first := st.session_state.pop("labels-now", None):
        go_to("Annotate", document=first)

    def start() -> None:
        st.session_state["labels-now"] = assigning.label_now(member, ids) or ids[0]

    button("Label now", start, f"label-{key}", type="primary")


def _assign(member: Member, ids: Sequence[int], key: str) -> None:
    def assign() -> str:
        given = assigning.assign(member, ids, names)
        if not given:
            return "They already have these documents, or have finished them."
        rest = " They already have the rest, or have finished them." if given < len(ids) else ""
        return f"Assigned {counted(given, 'document')}.{rest}"

    names = st.multiselect("To", assigning.assignable_people(member), help="They get these before any others.")
    button_after_fields("Assign", assign, f"assign-{key}", type="primary")


def _queue(member: Member, ids: Sequence[int], key: str) -> None:
    def queue(wanted: bool) -> str:
        changed = assigning.set_queued(member, ids, wanted)
        return f"{'Queued' if wanted else 'Unqueued'} {counted(changed, 'document')}."

    quiet("Annotators get only queued documents. Queue those that came with labels to have them checked.")
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Queue", partial(queue, True), f"queue-{key}", type="primary")
        button("Unqueue", partial(queue, False), f"unqueue-{key}")


def _split(member: Member, ids: Sequence[int], key: str) -> None:
    def move() -> str:
        moved = set_split(member, ids, split)
        along = " Repeats of their texts and threads of their conversations went along." if moved > len(ids) else ""
        return f"Moved {counted(moved, 'document')} to the {split} split.{along}"

    split = st.selectbox("New split", SPLITS, help="Runs trained earlier may have learnt from what you move to test.")
    button("Set the split", move, f"split-{key}", type="primary")


def _domain(member: Member, ids: Sequence[int], key: str) -> None:
    def change() -> str:
        return f"Changed the domain of {counted(set_domain(member, ids, st.session_state['new-domain']), 'document')}."

    with st.form("domain", border=False):
        st.text_input("New domain", key="new-domain", placeholder="such as camera")
        submit("Set the domain", change, f"domain-{key}", type="primary")


def _run_model(member: Member, ids: Sequence[int], key: str) -> None:
    resolve_button(member, lambda: ids)


def _measure_doubt(member: Member, ids: Sequence[int], key: str) -> None:
    quiet("The model that helps annotators reads them. You can then sort by its doubt, and see its chains on each.")
    button("Measure the doubt", partial(score_documents, member, ids), f"doubt-{key}", type="primary")
    show_jobs(member, ("score",))


def _export(member: Member, ids: Sequence[int], key: str) -> None:
    titles = format_titles()
    format = st.selectbox("As", titles, format_func=titles.__getitem__)
    judgements = st.checkbox("With every annotator's labels and every decision")

    def prepare() -> Download:
        """The warning waits for the click, so that ticking a document does not move the list."""
        show_held_back(member, ids)
        return prepare_download(member, format, Contents(judgements, True, documents=ids))

    download_button(member, prepare)


def _dismiss_flags(member: Member, ids: Sequence[int], key: str) -> None:
    quiet("The documents stay as they are, and no longer count as flagged.")
    button("Dismiss the flags", lambda: f"Dismissed {counted(dismiss_flags(member, ids), 'flag')}.", f"dismiss-{key}")


def _delete(member: Member, ids: Sequence[int], key: str) -> None:
    def delete() -> str:
        deleted = remove_documents(member, ids)
        address.put(document=None)
        return f"Deleted {counted(deleted, 'document')}."

    deletion_form(len(ids), delete, f"documents-{key}")
