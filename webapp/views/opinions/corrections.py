"""Merging, renaming and hiding attributes, and taking any edit back."""

from collections import defaultdict
from functools import partial

import streamlit as st

from annotations.surveys import edits
from annotations.surveys.stored import Survey, delete_survey, rename_survey
from core.opinions.grouping import AttributeEdit, group_key
from core.opinions.indexed import OpinionIndex
from webapp.components import address
from webapp.components.buttons import button, button_after_fields
from webapp.components.text import counted, heading, notice, quiet, shortened
from webapp.views.opinions.sentences import quoted_html

_REJECTED_SHOWN = 30
_CHOSEN = "chosen-attributes"


def show_edits(survey: Survey, index: OpinionIndex) -> None:
    quiet("Edits hold for all this project's analyses, also later ones.")
    _edit_attributes(survey, index)
    _list_attribute_edits(survey, index)
    if rejected := index.rejected():
        heading("Rejected opinions")
        for quoted in rejected[:_REJECTED_SHOWN]:
            words, action = st.columns([8, 1])
            words.html(quoted_html(quoted.opinion, quoted.text))
            with action:
                restore = partial(edits.restore_opinion, survey.member, quoted)
                button("Restore", restore, f"restore-{quoted.fingerprint}", "The opinion counts again.")
        if len(rejected) > _REJECTED_SHOWN:
            quiet(f"These are the first {_REJECTED_SHOWN} of {len(rejected):,}.")
    _manage(survey)


def _edit_attributes(survey: Survey, index: OpinionIndex) -> None:
    wordings = defaultdict(list)
    for wording, attribute in index.names.items():
        wordings[attribute].append(wording)
    titles = {}
    for attribute, verdict in index.verdicts().items():
        others = ", ".join(wording for wording in wordings[attribute] if wording != attribute)
        titles[attribute] = (
            f"{attribute} ({counted(verdict.mentioning, 'review')}{shortened(others and f'; {others}')})"
        )
    _forget_a_stale_choice(survey, {attribute: wordings[attribute] for attribute in titles})
    turn, (first, second) = st.session_state["attribute-edits"], st.columns([2, 1])
    chosen = first.multiselect(
        "Attributes",
        titles,
        format_func=titles.__getitem__,
        key=f"edited-{survey.id}-{turn}",
        filter_mode="contains",
        wrap=True,
    )
    name = second.text_input("New name", key=f"new-name-{turn}", placeholder="Optional for a merge")
    selected = [wording for attribute in chosen for wording in wordings[attribute]]
    st.session_state[_CHOSEN] = (survey.id, turn), {attribute: wordings[attribute] for attribute in chosen}

    def apply(hide: bool, new_name: str | None = None) -> None:
        if hide:
            edits.hide_attributes(survey.member, selected)
        else:
            edits.merge_attributes(survey.member, selected, new_name)
        st.session_state["attribute-edits"] += 1
        address.put(attribute=None, across=None)

    with st.container(horizontal=True):
        button_after_fields(
            "Merge", partial(apply, False, name.strip() or None), done="Merged.", disabled=len(chosen) < 2
        )
        button_after_fields("Rename", partial(apply, False, name), done="Renamed.", disabled=len(chosen) != 1)
        button_after_fields("Hide", partial(apply, True), done="Hidden.", disabled=not chosen)


def _forget_a_stale_choice(survey: Survey, wordings: dict[str, list[str]]) -> None:
    """Empties the fields if a chosen attribute has other wordings than when it was drawn, so that no button acts."""
    turn = st.session_state.setdefault("attribute-edits", 0)
    drawn_for, chosen = st.session_state.get(_CHOSEN, (None, {}))
    changed = [attribute for attribute, drawn in chosen.items() if wordings.get(attribute) != drawn]
    with st.container():
        if changed and drawn_for == (survey.id, turn):
            notice(f"“{changed[0]}” was edited after you chose it. Choose the attributes again.", "warning")
            st.session_state["attribute-edits"] += 1


def _list_attribute_edits(survey: Survey, index: OpinionIndex) -> None:
    spelt = {group_key(wording): wording for wording in reversed(index.counts)}
    merged: defaultdict[AttributeEdit, list[str]] = defaultdict(list)
    for key, edit in edits.project_edits(survey.member).attributes.items():
        merged[edit].append(spelt.get(key, key))
    if merged:
        heading("Edited attributes")

    def undo(edit: AttributeEdit) -> None:
        edits.undo_attribute_edit(survey.member, edit)
        address.put(attribute=None, across=None)

    for edit, wordings in merged.items():
        words, action = st.columns([8, 1], vertical_alignment="center")
        with words:
            named = f", named “{edit.name}”" if edit.name else ""
            quiet(
                f"{'Hidden' if edit.hidden else 'Merged' if wordings[1:] else 'Renamed'}: {', '.join(wordings)}{named}"
            )
        with action:
            button("Undo", partial(undo, edit), f"undo-{edit}", "The edit is undone.")


def _manage(survey: Survey) -> None:
    heading("This analysis")
    name = st.columns([2, 1])[0].text_input("Name", survey.name, key=f"analysis-{survey.id}-{survey.name}")

    def delete() -> None:
        # First, so that the address does not go on naming an analysis that someone else has just deleted.
        address.put(**dict.fromkeys(set(st.query_params) - {"project"}))
        delete_survey(survey.member, survey.id)

    with st.container(horizontal=True):
        rename = partial(rename_survey, survey.member, survey.id, name)
        button_after_fields("Save the name", rename, f"rename-analysis-{survey.id}", "The analysis is renamed.")
        with st.popover("Delete this analysis"):
            quiet("Its reviews and your edits stay in the project.")
            button("Delete", delete, f"delete-analysis-{survey.id}", "The analysis is deleted.", type="primary")
