"""Errors: a run's scores by slice, each opening its examples."""

import streamlit as st

from annotations import analysis
from annotations.analysis import Example, SliceScore
from annotations.people.rights import Member
from annotations.runs import Run
from webapp.components.documents import pair_marks, show_document
from webapp.components.runs import choose_run
from webapp.components.text import heading, notice, quiet, score
from webapp.navigation import link

_WIDTHS = [2.2, 0.8, 0.8, 2.1, 2.1, 2.1, 1.4]
_PER_PAGE = 10
_CONTEXT_CHARACTERS = 120
_SHOWN = {
    "Errors": ("false positive", "false negative"),
    "False positives": ("false positive",),
    "False negatives": ("false negative",),
    "Right": ("true positive", "true negative"),
}


def render(member: Member) -> None:
    first, second = st.columns([3, 1])
    with first:
        run = choose_run(member)
    if run is None:
        return
    splits = analysis.scored_splits(member, run.id)
    if not splits:
        notice("No dev or test document had gold labels when this run was made. Label more documents and train again.")
        return
    slices = analysis.score_slices(analysis.examples(member, run.id, second.selectbox("Split", splits)))
    chosen = st.session_state.setdefault("slice", "all")
    with st.container(gap=None, key="slices"):
        for column, title in zip(
            st.columns(_WIDTHS), ["Slice", "Pairs", "Yes", "Precision", "Recall", "F1", ""], strict=True
        ):
            column.html(f"<b>{title}</b>")
        for found in slices:
            _row(found, found.name == chosen)
    quiet("Of the positive class, with 95% intervals from a bootstrap over documents. Few pairs make wide intervals.")
    _examples(run, next(found for found in slices if found.name == chosen))


def _row(found: SliceScore, is_chosen: bool) -> None:
    counts = found.counts
    scores = [score(*found.scores[name]) if counts.n else "–" for name in ("precision", "recall", "f1")]
    *cells, last = st.container(key=f"slice-{found.name}").columns(_WIDTHS, vertical_alignment="center")
    for cell, content in zip(cells, [found.title, f"{counts.n:,}", f"{counts.tp + counts.fn:,}", *scores], strict=True):
        cell.text(content)
    last.button(
        "Examples",
        key=f"open-{found.name}",
        type="primary" if is_chosen else "tertiary",
        disabled=not counts.n,
        on_click=st.session_state.update,
        kwargs={"slice": found.name},
    )


def _examples(run: Run, found: SliceScore) -> None:
    heading(f"Examples: {found.title}")
    groups = {title: [e for e in found.examples if e.outcome in outcomes] for title, outcomes in _SHOWN.items()}
    titles = {title: f"{title} ({len(examples):,})" for title, examples in groups.items()}
    first = "Errors" if groups["Errors"] else "Right"
    shown = st.segmented_control(
        "Show", groups, default=first, required=True, format_func=titles.__getitem__, label_visibility="collapsed"
    )
    examples = sorted(groups[shown], key=lambda example: -abs((example.probability or 0) - example.gold))
    pages = -(-len(examples) // _PER_PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    for example in examples[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
        _example(run, example)


def _example(run: Run, example: Example) -> None:
    with st.container(border=True):
        text, more = st.columns([6, 1], vertical_alignment="center")
        with text:
            sure = "" if example.probability is None else f", probability {example.probability:.2f}"
            quiet(f"{example.document.id}: {example.outcome}{sure}")
            show_document(example.document, pair_marks(example.mention, example.anaphor), _CONTEXT_CHARACTERS)
        with more:
            pair = "-".join(map(str, (*example.mention, *example.anaphor)))
            link("Inspect", "Inspect", run=run.id, document=example.document_id, pair=pair)
