"""What if: edit a text or switch a knowledge phrase off, and see the prediction and its attention change."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from annotations.analysis import what_if
from annotations.analysis.inspection import document_titles, document_with_gold, has_document
from annotations.analysis.what_if import Answer, Question
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from core.documents import Document, Span
from core.evaluation.analysis.probes import Probe, follow_pair
from core.models.names import BUILTIN, RULES
from core.models.rules.resolver import THRESHOLD
from core.predictions import Explanation
from webapp.components import address
from webapp.components.documents import pair_marks, question, show_document
from webapp.components.figures import pick_button, picking_table
from webapp.components.resolving import choose_model, show_chains
from webapp.components.text import heading, notice, quiet, shortened
from webapp.views.analyse.examples import addressed_spans
from webapp.views.analyse.explanations import show_explanation

_LOOK_SECONDS = 0.04
_PATIENT_SECONDS = 3
_CONTEXT_CHARACTERS = 200
_EXAMPLE = Document("example", "I bought a kettle last week. Its lid rattles, but it boils fast.")


@dataclass
class _Bench:
    """What was opened, what is wanted next, and the last two answers."""

    place: dict[str, str | None]
    start: Document
    wanted: Question
    now: tuple[Question, Answer] | None = None
    before: tuple[Question, Answer] | None = None


def render(member: Member) -> None:
    runs = {run.id: run for run in list_runs(member)}
    if any(run.is_builtin and address.get("run") == str(run.id) for run in runs.values()):
        address.put(run=BUILTIN)
    first, second, third = st.columns([3, 1.5, 1.5], vertical_alignment="bottom")
    with first:
        choice = choose_model(member, "run")
    run = runs[choice] if isinstance(choice, int) else None
    bench, domains = _open_bench(member, run.id if run else 0), what_if.project_domains(member)
    domains = sorted({*domains, bench.start.domain_name})
    domain = second.selectbox("Domain", domains, domains.index(bench.start.domain_name))
    is_thread = third.toggle("A thread", bench.start.is_thread, help="One post a line, as `speaker: words`.")
    typed = st.text_area("Text", what_if.as_typed(bench.start), height=140, max_chars=what_if.LONGEST_TEXT)
    st.button("Ask", type="primary")  # Leaving the box is what sends the text.
    if not typed.strip():
        notice("Type a review or a thread.")
        return
    document, last = what_if.typed_document(typed, domain, is_thread), bench.wanted
    pair = last.pair and follow_pair(last.document.text, document.text, last.pair)
    bench.wanted = Question(choice, document, pair, last.off if pair else frozenset())
    answer = _answer(member, bench)
    if answer.notice:
        notice(answer.notice, "warning")
    if answer.probe is None:
        notice("This text has no anaphor with an earlier mention. Add a sentence that refers back to something.")
        return
    _choose_pair(bench, answer.mentions, answer.probe)
    _show(bench, answer, answer.probe, run.thresholds if run else [THRESHOLD] if choice == RULES else [])


def _open_bench(member: Member, run_id: int) -> _Bench:
    """It starts from the document that the address names, or else from one that the run was tested on."""
    if address.get("document") is None:
        address.put(document=next(iter(document_titles(member, run_id)), None))
    place, name = {part: address.get(part) for part in ("project", "document", "pair")}, address.get("document")
    bench = st.session_state.get("bench")
    if bench is None or bench.place != place:
        if name is not None and not has_document(member, name):
            raise address.UnknownAddressError("document", name)
        start = _EXAMPLE if name is None else document_with_gold(member, name)[1]
        spans = addressed_spans("pair")
        is_pair = len(spans) == 2 and all(span.start < span.end <= len(start.text) for span in spans)
        bench = _Bench(place, start, Question(0, start, (spans[0], spans[1]) if is_pair else None))
        st.session_state["bench"] = bench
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


def _show(bench: _Bench, answer: Answer, probe: Probe, thresholds: Sequence[float]) -> None:
    document, prediction = bench.wanted.document, probe.prediction
    earlier = bench.before and bench.before[1].probe
    verdict, knowledge = st.columns(2, gap="large")
    with verdict.container(border=True):
        question(document, prediction.mention, prediction.anaphor)
        change = (
            f"{prediction.probability - earlier.prediction.probability:+z.3f} since the last answer"
            if earlier
            else None
        )
        st.metric(
            f"The model says {'yes' if prediction.label else 'no'}. Probability:",
            f"{prediction.probability:.3f}",
            change,
            "off",
        )
        limits = " or ".join(f"{threshold:.3f}" for threshold in thresholds)
        quiet(f"It says yes from {limits} up." if limits else "It says yes if it puts the two in one chain.")
        show_document(document, pair_marks(prediction.mention, prediction.anaphor), _CONTEXT_CHARACTERS)
    with knowledge:
        _knowledge(bench, probe)
    views = ["Chains", "Why it says so", *(["Before the last change"] if earlier else [])]
    if address.get("view") not in [address.slug(view) for view in views]:
        address.put(view=None)
    view = address.view(views)
    if view == "Chains":
        if bench.wanted.off:
            quiet("These are its chains with every phrase switched on.")
        show_chains(document, answer.chains)
    elif bench.before and earlier and view == "Before the last change":
        show_explanation(bench.before[0].document, earlier.prediction.explanation or Explanation(), "before")
    else:
        show_explanation(document, prediction.explanation or Explanation(), "now")


def _knowledge(bench: _Bench, probe: Probe) -> None:
    heading("Knowledge of the mention")
    if not probe.effects:
        quiet("The model has no knowledge of this mention in this domain.")
        return
    quiet(
        "Attention is not proof of cause. The effect is measured: the change in probability when one phrase is removed."
    )
    weights = {one.phrase: one.weight for one in (probe.prediction.explanation or Explanation()).knowledge}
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
