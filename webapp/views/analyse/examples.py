"""Lists of examples, each with its own link and a way back to adjudication."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from annotations.analysis.results import thresholds_of
from annotations.labelling.referrals import Referral, State, looked_after, refer
from annotations.people.rights import Member
from annotations.runs.finished import Run
from core.documents import Span
from core.evaluation.analysis.results import Example, Results
from core.evaluation.analysis.scored import numbered_like
from webapp.components import address
from webapp.components.buttons import button
from webapp.components.documents import chains_html, document_html, pair_marks
from webapp.components.text import Html, heading, notice, quiet
from webapp.navigation import link

# In the address: the figure whose examples are open, and the outcome and page that the page's own list shows.
OPENED = "examples"
LISTED = ("show", "page")

_IN_DIALOG = ("examples-show", "examples-page")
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


def probability_in_words(run: Run, domain: str, probability: float) -> str:
    """Puts the threshold beside it, without which 0.4 could mean yes or no."""
    if not (thresholds := thresholds_of(run, domain)):
        return f"{probability:.3f}" + (" (its chains decide)" if run.finds_chains else "")
    low, high = f"{min(thresholds):.3f}", f"{max(thresholds):.3f}"
    return f"{probability:.3f} (threshold {low if low == high else f'{low} to {high}, by fold'})"


def caption(run: Run, example: Example) -> str:
    document = example.scored.key
    if example.note or example.probability is None:
        return f"{document.id}: {example.note or example.outcome}"
    probability = probability_in_words(run, document.domain_name, example.probability)
    return f"{document.id}: {example.outcome}, probability {probability}"


def example_html(example: Example) -> Html:
    scored = example.scored
    if not example.is_pair:
        versions = {"Gold": scored.gold, "Predicted": numbered_like(scored.gold, scored.predicted)}
        return chains_html(scored.key, versions, example.spans)
    first, second = sorted(example.spans)
    parts = [[first], [second]] if second.start - first.end > 4 * _CONTEXT_CHARACTERS else [[first, second]]
    return Html(
        "".join(document_html(scored.key, pair_marks(*example.spans), _CONTEXT_CHARACTERS, part) for part in parts)
    )


def most_telling(examples: Sequence[Example]) -> list[Example]:
    return sorted(examples, key=lambda example: (not example.is_error, -example.surprise))


def referral(run: Run, example: Example) -> Referral:
    gold, said = ("yes" if answer else "no" for answer in (example.in_gold, example.is_predicted))
    sure = "" if example.probability is None else f" (probability of yes: {example.probability:.2f})"
    reason = f"Gold is {gold}, and run {run.id} says {said}{sure}."
    return Referral(example.scored.key.id, (example.spans[0], example.spans[1]), reason)


def address_figure(figure: str | None = None) -> None:
    """Puts the figure whose examples are open into the address, or takes it out."""
    address.put(**dict.fromkeys(_IN_DIALOG) | {OPENED: figure})


@st.dialog("Examples", width="large", on_dismiss=address_figure)
def open_examples(sources: Sequence[Source], title: str, examples: Sequence[Example]) -> None:
    heading(title)
    _list(sources, examples, _IN_DIALOG, None)


@st.fragment
def show_examples(sources: Sequence[Source], examples: Sequence[Example], height: int | None = None) -> None:
    _list(sources, examples, LISTED, height)


def _list(sources: Sequence[Source], examples: Sequence[Example], names: tuple[str, str], height: int | None) -> None:
    """`names` are those of the outcome and the page in the address.

    A list changes when its run is scored again, so a place that is gone gives way to the first.
    """
    if not examples:
        notice("There are none.")
        return
    groups, (outcome, page) = _groups(most_telling(examples)), names
    with st.container(horizontal=True):
        titles = {address.slug(name): f"{name} ({len(group):,})" for name, group in groups.items()}
        if address.get(outcome) not in titles:
            address.put(**dict.fromkeys(names))
        chosen = address.choose("Show", outcome, titles, resets=[page], label_visibility="collapsed")
        shown = next(group for name, group in groups.items() if address.slug(name) == chosen)
        last = -(-len(shown) // _PER_PAGE)
        pages = {number: f"Page {number} of {last}" for number in range(1, last + 1)}
        if address.get(page) not in set(map(str, pages)):
            address.put(**{page: None})
        number = address.choose("Page", page, pages, label_visibility="collapsed", width=150) if last > 1 else 1
    states = looked_after(sources[0].member, sources[0].run.created)
    with st.container(height=height or "content", border=False):
        for place, example in list(enumerate(shown))[(number - 1) * _PER_PAGE : number * _PER_PAGE]:
            state = states.get((example.scored.key.id, (example.spans[0], example.spans[-1])))
            _show(sources, example, state, f"{outcome}-{place}")


def _groups(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """One for each outcome, after one for all errors where those are of several kinds."""
    errors = [example for example in examples if example.is_error]
    several = len({example.outcome for example in errors}) > 1
    outcomes = dict.fromkeys(example.outcome for example in examples)
    by_outcome = {outcome.capitalize(): [e for e in examples if e.outcome == outcome] for outcome in outcomes}
    return ({"Errors": errors} if several else {}) | by_outcome


def _show(sources: Sequence[Source], example: Example, state: State | None, key: str) -> None:
    member, run, _ = next(source for source in sources if example.scored in source.results.documents)
    name, spans = example.scored.key.id, spans_address(example.spans)
    with st.container(border=True, gap="xsmall"):
        quiet(caption(run, example) + (f" (run {run.id})" if len(sources) > 1 else ""))
        st.html(example_html(example))
        with st.container(horizontal=True, vertical_alignment="center"):
            beside = [source.run.id for source in sources if source.run.id != run.id] or None
            subject = {"pair" if example.is_pair else "mentions": spans}
            link("Inspect", "Inspect", run=run.id, document=name, beside=beside, **subject)
            if example.is_pair and example.is_error:
                send, key = partial(refer, member, [referral(run, example)]), f"refer-{key}-{run.id}-{name}-{spans}"
                button(_REFERRAL_LABELS[state], send, key, type="tertiary", disabled=state is not None)
