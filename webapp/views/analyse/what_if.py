"""What if: edit a text or switch a knowledge phrase off, and see the prediction and its attention change."""

import time
from dataclasses import dataclass, replace

import streamlit as st

from annotations.analysis import what_if
from annotations.analysis.inspection import document_titles, document_with_gold
from annotations.analysis.what_if import Answer, Question
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from core.documents import Document, Span
from core.evaluation.analysis.probes import Probe, follow_pair
from core.predictions import Explanation
from webapp.components.documents import pair_marks, question, show_document
from webapp.components.figures import pick_button, picking_table
from webapp.components.text import heading, notice, quiet, shortened
from webapp.navigation import empty_state
from webapp.views.analyse.examples import addressed_spans
from webapp.views.analyse.explanations import show_explanation

_LOOK_SECONDS = 0.04
_PATIENT_SECONDS = 3
_CONTEXT_CHARACTERS = 200


@dataclass
class _Bench:
    """What was opened, what is wanted next, and the last two answers."""

    address: dict[str, str]
    start: Document
    wanted: Question
    now: tuple[Question, Answer] | None = None
    before: tuple[Question, Answer] | None = None


def render(member: Member) -> None:
    runs = {run.id: run for run in list_runs(member) if run.can_predict}
    if not runs:
        empty_state("This needs a model to ask. Train one first; the rule-based one takes seconds.", go_to="Train")
        return
    bench, domains = _open_bench(member, next(iter(runs))), what_if.project_domains(member)
    first, second, third = st.columns([3, 1.5, 1.5], vertical_alignment="bottom")
    index = next((n for n, key in enumerate(runs) if str(key) == st.query_params.get("run")), 0)
    run_id = first.selectbox("Run", runs, index, lambda key: runs[key].title)
    domain = second.selectbox("Domain", domains, domains.index(bench.start.domain_name))
    is_thread = third.toggle("A thread", bench.start.is_thread, help="One post a line, as `speaker: words`.")
    typed = st.text_area("Text", what_if.as_typed(bench.start), height=140, max_chars=what_if.LONGEST_TEXT)
    st.button("Ask", type="primary")  # Leaving the box is what sends the text.
    if not typed.strip():
        notice("Type a review or a thread.")
        return
    document, last = what_if.typed_document(typed, domain, is_thread), bench.wanted
    pair = last.pair and follow_pair(last.document.text, document.text, last.pair)
    bench.wanted = Question(run_id, document, pair, last.off if pair else frozenset())
    answer = _answer(member, bench)
    if answer.probe is None:
        notice("This text has no anaphor with an earlier mention. Add a sentence that refers back to something.")
        return
    _choose_pair(bench, answer.mentions, answer.probe)
    _show(bench, answer.probe)


def _open_bench(member: Member, newest_run: int) -> _Bench:
    """It starts from the document that the address names, or else from one that the run was tested on."""
    address = {name: st.query_params.get(name, "") for name in ("project", "document", "pair")}
    bench = st.session_state.get("bench")
    if bench is None or bench.address != address:
        _, start = document_with_gold(
            member, address["document"] or next(iter(document_titles(member, newest_run)), "")
        )
        pair = next((own.spans for own in start.pairs if list(own.spans) == addressed_spans("pair")), None)
        bench = st.session_state["bench"] = _Bench(address, start, Question(0, start, pair))
    return bench


def _answer(member: Member, bench: _Bench) -> Answer:
    status = st.empty()
    if bench.now is None or bench.now[0] != bench.wanted:
        job_id, started = what_if.ask(member, bench.wanted), time.monotonic()
        while (answer := what_if.answer_to(member, job_id)) is None:
            slow = time.monotonic() - started > _PATIENT_SECONDS
            # Drawing is also what lets Streamlit stop this run when the next edit arrives.
            status.caption(
                "Waiting for the worker, which is loading the model or has another job." if slow else "Asking…"
            )
            time.sleep(_LOOK_SECONDS)
        if answer.probe:
            bench.wanted = replace(
                bench.wanted, pair=(answer.probe.prediction.mention, answer.probe.prediction.anaphor)
            )
        bench.before, bench.now = bench.now, (bench.wanted, answer)
        status.empty()
    return bench.now[1]


def _choose_pair(bench: _Bench, mentions: list[Span], probe: Probe) -> None:
    text, pair = bench.wanted.document.text, (probe.prediction.mention, probe.prediction.anaphor)
    titles = {span: f"{number}. {shortened(span.of(text), 60)}" for number, span in enumerate(mentions, 1)}
    keys = [f"{side}-{hash((text, pair))}" for side in ("mention", "anaphor")]

    def chosen() -> None:
        mention, anaphor = (Span(*st.session_state[key]) for key in keys)
        bench.wanted = replace(bench.wanted, pair=(mention, anaphor), off=frozenset())

    for column, side, title in zip(st.columns(2), (1, 0), ("Anaphor", "Mention"), strict=True):
        options = [span for span in mentions if span != pair[1 - side]]
        column.selectbox(
            title, options, options.index(pair[side]), titles.__getitem__, key=keys[side], on_change=chosen
        )


def _show(bench: _Bench, probe: Probe) -> None:
    document, found = bench.wanted.document, probe.prediction
    earlier = bench.before and bench.before[1].probe
    verdict, knowledge = st.columns(2, gap="large")
    with verdict.container(border=True):
        question(document, found.mention, found.anaphor)
        change = (
            f"{found.probability - earlier.prediction.probability:+z.3f} since the last answer" if earlier else None
        )
        st.metric(
            f"The run says {'yes' if found.label else 'no'}. Probability:", f"{found.probability:.3f}", change, "off"
        )
        show_document(document, pair_marks(found.mention, found.anaphor), _CONTEXT_CHARACTERS)
    with knowledge:
        _knowledge(bench, probe)
    versions = {"Now": (document, probe)}
    if bench.before and earlier:
        versions["Before the last change"] = bench.before[0].document, earlier
    for tab, (name, (own, shown)) in zip(st.tabs(list(versions)), versions.items(), strict=True):
        with tab:
            show_explanation(own, shown.prediction.explanation or Explanation(), name)


def _knowledge(bench: _Bench, probe: Probe) -> None:
    heading("Knowledge of the mention")
    if not probe.effects:
        quiet("The run has no knowledge of this mention in this domain. Attention is not proof of cause.")
        return
    quiet(
        "Attention is not proof of cause. The effect is measured: the change in probability when one phrase is removed."
    )
    weights = {own.phrase: own.weight for own in (probe.prediction.explanation or Explanation()).knowledge}
    rows = []
    for phrase, source, is_on, switched in sorted(probe.effects, key=lambda e: (e.is_on, -weights.get(e.phrase, 0))):
        effect = (switched - probe.prediction.probability) * (1 if is_on else -1)
        weight = f"{weights[phrase]:.3f}" if phrase in weights else "–" if is_on else "off"
        rows.append(
            (phrase, source, weight, f"{effect:+z.4f}", pick_button("Switch off" if is_on else "Switch on", phrase))
        )

    def switch(phrase: str) -> None:
        bench.wanted = replace(bench.wanted, off=bench.wanted.off ^ {phrase})

    picking_table("phrases", ["Phrase", "Source", "Weight", "Effect of removal", ""], rows, switch, "19rem")
