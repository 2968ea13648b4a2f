"""Lists of examples, each with its own link and a way back to adjudication."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from annotations.labelling.referrals import Referral, State, looked_after, refer
from annotations.people.rights import Member
from annotations.runs.finished import Run
from core.documents import Span
from core.evaluation.analysis.results import Example, Results
from webapp.components.documents import chains_html, document_html, pair_marks
from webapp.components.text import Html, action, heading, notice, quiet, show_outcome
from webapp.navigation import link

_PER_PAGE = 10
_CONTEXT_CHARACTERS = 120
_REFERRAL_LABELS = {None: "Send to adjudication", "waiting": "Sent to adjudication", "decided": "Decided since the run"}


class Source(NamedTuple):
    """Where examples come from: who is looking, and at which run."""

    member: Member
    run: Run
    results: Results


def spans_address(spans: Sequence[Span]) -> str:
    return "-".join(str(offset) for span in spans for offset in span)


def addressed_spans(name: str) -> list[Span]:
    """Those that the page's address holds under this name. A damaged address holds none."""
    parts = st.query_params.get(name, "").split("-")
    offsets = list(map(int, parts)) if all(part.isdecimal() and len(part) < 10 for part in parts) else []
    return list(map(Span, offsets[::2], offsets[1::2]))


def caption(example: Example) -> str:
    sure = "" if example.probability is None else f", probability {example.probability:.2f}"
    return f"{example.scored.key.id}: {example.note or example.outcome + sure}"


def example_html(example: Example) -> Html:
    scored = example.scored
    if not example.is_pair:
        return chains_html(scored.key, {"Gold": scored.gold, "Predicted": scored.predicted}, example.spans)
    first, second = sorted(example.spans)
    parts = [[first], [second]] if second.start - first.end > 4 * _CONTEXT_CHARACTERS else [[first, second]]
    return Html(
        "".join(document_html(scored.key, pair_marks(*example.spans), _CONTEXT_CHARACTERS, own) for own in parts)
    )


def most_telling(examples: Sequence[Example]) -> list[Example]:
    return sorted(examples, key=lambda example: (not example.is_error, -example.surprise))


def referral(run: Run, example: Example) -> Referral:
    gold, said = ("yes" if answer else "no" for answer in (example.in_gold, example.is_predicted))
    sure = "" if example.probability is None else f" (probability of yes: {example.probability:.2f})"
    reason = f"Gold is {gold}, and run {run.id} says {said}{sure}."
    return Referral(example.scored.key.id, (example.spans[0], example.spans[1]), reason)


@st.dialog("Examples", width="large")
def open_examples(sources: Sequence[Source], title: str, examples: Sequence[Example]) -> None:
    heading(title)
    show_outcome()
    _list(sources, examples, f"dialog-{title}")


@st.fragment
def show_examples(sources: Sequence[Source], examples: Sequence[Example], key: str) -> None:
    show_outcome()
    _list(sources, examples, key)


def _list(sources: Sequence[Source], examples: Sequence[Example], key: str) -> None:
    if not examples:
        notice("There are none.")
        return
    groups = _groups(most_telling(examples))
    titles = {name: f"{name} ({len(own):,})" for name, own in groups.items()}
    first, key = next(iter(groups)), f"{key}-{list(titles.values())}"
    shown = groups[first]
    if len(groups) > 1:
        choose = partial(st.segmented_control, required=True, label_visibility="collapsed", key=f"show-{key}")
        shown = groups[choose("Show", groups, default=first, format_func=titles.__getitem__)]
    pages = -(-len(shown) // _PER_PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160, key=f"page-{key}-{pages}") if pages > 1 else 1
    states = looked_after(sources[0].member, sources[0].run.created)
    for example in shown[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
        _show(sources, example, states.get((example.scored.key.id, (example.spans[0], example.spans[-1]))), key)


def _groups(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """One for each outcome, after one for all errors where those are of several kinds."""
    errors = [example for example in examples if example.is_error]
    several = len({example.outcome for example in errors}) > 1
    outcomes = dict.fromkeys(example.outcome for example in examples)
    by_outcome = {outcome.capitalize(): [e for e in examples if e.outcome == outcome] for outcome in outcomes}
    return ({"Errors": errors} if several else {}) | by_outcome


def _show(sources: Sequence[Source], example: Example, state: State | None, key: str) -> None:
    member, run, _ = next(source for source in sources if example.scored in source.results.documents)
    name, address = example.scored.key.id, spans_address(example.spans)
    text, more = st.container(border=True).columns([5, 1], vertical_alignment="center")
    with text:
        quiet(caption(example) + f" (run {run.id})" * (len(sources) > 1))
        st.html(example_html(example))
    with more:
        where = {"project": member.project_id, "run": run.id, "document": name}
        if beside := [source.run.id for source in sources if source.run.id != run.id]:
            where["beside"] = beside
        link("Inspect", "Inspect", **where, **{"pair" if example.is_pair else "mentions": address})
        if example.is_pair and example.is_error:
            st.button(
                _REFERRAL_LABELS[state],
                key=f"refer-{key}-{run.id}-{name}-{address}",
                type="tertiary",
                disabled=state is not None,
                on_click=action(partial(refer, member, [referral(run, example)])),
            )
