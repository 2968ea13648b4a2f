"""One mention's phrases: a chart with the cut-off on it, and what can be done with each."""

from collections.abc import Sequence
from functools import partial
from html import escape

import plotly.graph_objects as go
import streamlit as st

from annotations import knowledge
from annotations.people.rights import Member
from core.knowledge.curation import Action, Edit
from core.knowledge.indexed import COMMON_PHRASES
from core.knowledge.mining import MinedDomain
from core.knowledge.phrase_status import Standing, standings
from core.knowledge.ranking import Cutoff
from webapp.components import address, charts
from webapp.components.address_slider import address_slider
from webapp.components.buttons import button
from webapp.components.text import counted, heading, notice, quiet, shortened, table
from webapp.navigation import document_anchor
from webapp.views.model.knowledge_edits import undo_button

_KEPT_DRAWN, _DROPPED_DRAWN = 40, 6
_LISTED, _OFFERED = 200, 2000
_ACTIONS: dict[Action, str] = {"pin": "Keep it whatever the cut-off.", "block": "Never use it for this word."}
_COLOURS = {"kind of": "#1f9e6e", "pinned": "#b25bd2", "added": "#f09a1a", "blocked": charts.RED}


def show_phrases(member: Member, domain: str, mined: MinedDomain, mention: str) -> None:
    chart, beside = st.columns([6, 5], gap="large")
    with beside:
        details, cutoff = st.container(), _choose_cutoff(member)
    general = knowledge.general_phrases(member, mention)
    phrases = standings(mined.rank(mention), general, mention, domain, cutoff, knowledge.list_edits(member))
    with chart:
        if not phrases:
            notice(f"Nothing is known about “{mention}”. You can add to that below.")
            return
        _show_chart(mention, phrases, cutoff)
    with details:
        _show_phrase(member, domain, mined, phrases)
    if from_triples := [phrase for phrase in phrases if phrase.is_general]:
        heading("From the uploaded triples")
        quiet(" · ".join(map(_title, from_triples)))
    _show_tables([phrase for phrase in phrases if phrase.ranked])


def _title(phrase: Standing) -> str:
    return f"{phrase.text} ({', '.join(phrase.marks)})" if phrase.marks else phrase.text


def _choose_cutoff(member: Member) -> Cutoff:
    saved = knowledge.read_cutoff(member)
    heading("The cut-off")
    top = address_slider("Keep the best", "top", (0, 100), saved.top_k or 0, help="0 sets no limit.")
    least = address_slider("Minimum count", "count", (1, 20), saved.min_count, help="Sentences shared with the word.")
    hint = "The review paper's 5.0 keeps almost nothing."
    score = address_slider("Minimum score", "score", (0.0, 7.0), saved.threshold, step=0.05, help=hint)
    cutoff, done = Cutoff(top or None, least, score), "New runs will use this cut-off."
    save = partial(knowledge.save_cutoff, member, cutoff)
    button("Use for training", save, f"save-{cutoff}", done, disabled=cutoff == saved)
    return cutoff


def _show_chart(mention: str, phrases: Sequence[Standing], cutoff: Cutoff) -> None:
    specific = [phrase for phrase in phrases if phrase.ranked or not phrase.is_general]
    kept, dropped = ([phrase for phrase in specific if phrase.is_kept == side] for side in (True, False))
    heading(f"“{shortened(mention, 40)}” keeps {len(kept):,} of {counted(len(specific), 'phrase')}")
    if not specific:
        return
    above = [phrase for place, phrase in enumerate(kept) if place < _KEPT_DRAWN or phrase.edit]
    drawn = above + [phrase for place, phrase in enumerate(dropped) if place < _DROPPED_DRAWN or phrase.edit]
    scores = [phrase.ranked.score if phrase.ranked else 0.0 for phrase in drawn]
    colours = [_COLOURS[p.marks[-1]] if p.marks else charts.BLUE if p.is_kept else "#999" for p in drawn]
    figure = go.Figure(go.Bar(x=scores, orientation="h", marker_color=colours, width=0.25, hoverinfo="x"))
    figure.add_scatter(x=scores, mode="markers", marker={"color": colours, "size": 11}, hoverinfo="x")
    figure.add_hline(len(above) - 0.5, line_dash="dash", line_color="grey", annotation_text="Cut-off")
    if cutoff.threshold:
        figure.add_vline(cutoff.threshold, line_dash="dot", line_color="grey", annotation_text="Minimum score")
    titles = [escape(_title(phrase)) for phrase in drawn]
    figure.update_yaxes(tickvals=list(range(len(drawn))), ticktext=titles, range=[len(drawn) - 0.5, -0.7])
    figure.update_yaxes(fixedrange=True, showgrid=False, zeroline=False)
    figure.update_xaxes(title_text="Score (tf-idf)", fixedrange=True).update_layout(showlegend=False)
    height = 110 + 19 * len(drawn)
    charts.show_clickable(figure, "phrases", lambda _, point: address.put(phrase=drawn[point].text), height)
    quiet(
        "A phrase scores high when it often shares a sentence with the word and is rare elsewhere. Phrases above the "
        "line are kept. Kind-of links, and what people pinned or added, always are."
    )


def _show_phrase(member: Member, domain: str, mined: MinedDomain, phrases: Sequence[Standing]) -> None:
    wanted = address.get("phrase")
    offered = {
        phrase.text: phrase
        for place, phrase in enumerate(phrases)
        if place < _OFFERED or phrase.edit or phrase.is_general or phrase.text == wanted
    }
    phrase = offered[address.choose("Chosen phrase", "phrase", list(offered))]
    marks = f" ({', '.join(phrase.marks)})" if phrase.marks else ""
    quiet(f"“{phrase.text}”{marks} is {'kept' if phrase.is_kept else 'not used'}.")
    with st.container(horizontal=True):
        for action, hint in _ACTIONS.items():
            edit = Edit(domain, phrase.word, phrase.text, action)
            button(
                action.capitalize(),
                partial(knowledge.save_edit, member, edit, replaces=False),
                str(edit),
                disabled=bool(phrase.edit),
                help=hint,
            )
        if phrase.edit:
            undo_button(member, phrase.edit)
    if phrase.ranked:
        table(
            ["Where they meet", ""],
            ((text, document_anchor(name, "Open")) for name, text in mined.examples(phrase.ranked)),
        )


def _show_tables(phrases: Sequence[Standing]) -> None:
    if not phrases or not address.switch("Show the counts before and after filtering", "tables"):
        return
    rows = [
        (
            row,
            phrase.is_kept,
            (_title(phrase), row.count, *(f"{figure:.2f}" for figure in (row.tf, row.idf, row.score))),
        )
        for phrase in phrases
        if (row := phrase.ranked)
    ]
    columns, kept = ["Phrase", "Count", "tf", "idf", "tf-idf"], [cells for _, is_kept, cells in rows if is_kept]
    before, after = st.columns(2, gap="large")
    with before:
        heading(f"Before filtering: {counted(len(rows), 'phrase')}")
        commonest = sorted(rows, key=lambda listed: (-listed[0].count, listed[0].phrase))[:_LISTED]
        table([*columns, ""], [(*cells, "kept" if is_kept else "dropped") for _, is_kept, cells in commonest])
        quiet(f"The most frequent first, up to {_LISTED}.")
        if len(rows) >= COMMON_PHRASES:
            quiet(
                f"For a very common word this page knows the {COMMON_PHRASES:,} most frequent. A run weighs them all."
            )
    with after:
        heading(f"After filtering: {counted(len(kept), 'phrase')}")
        table(columns, kept[:_OFFERED])
