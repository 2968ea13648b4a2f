"""The project's finished runs: their scores, one's record, and what can be done with it."""

from functools import partial

import streamlit as st

from annotations.people.rights import Member
from annotations.runs.finished import LONGEST_NAME, Run, delete_run, rename_run
from annotations.runs.transfers import download_run
from core.models.chains.measuring import SCORE_COLUMNS, score_rows
from core.models.manifest import Headline
from core.models.names import BUILTIN
from webapp.components import address, charts
from webapp.components.buttons import button, submit
from webapp.components.runs import scored_runs, show_staleness
from webapp.components.text import heading, moment, notice, quiet, score, table
from webapp.navigation import anchor, link
from webapp.views.corpus.downloads import download_button


def show_runs(member: Member) -> None:
    runs = {run.id: run for run in scored_runs(member)}
    if not runs and address.get("run") is None:
        notice("No run has finished yet.")
        return
    rows = [
        (
            anchor("Train", run.title, view="runs", run=run.id),
            moment(run.created),
            _in_words(run.headline("dev")),
            _in_words(run.headline("test")) + (" (all documents, by folds)" if run.metrics.get("folds") else ""),
        )
        for run in runs.values()
    ]
    table(["Run", "Started", "Dev", "Test"], rows)
    quiet(
        "CoNLL F1 scores chains, without singletons. F1 scores the answer yes on labelled pairs, averaged over domains."
    )
    chosen = address.number("run") or next(iter(runs), 0)
    if chosen not in runs:
        raise address.UnknownAddressError("run", chosen)
    address.put(run=chosen)
    run = runs[chosen]
    heading(f"Run {run.title}")
    show_staleness(member, run)
    _show_actions(member, run)
    _show_record(run)


def _show_actions(member: Member, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        link("Errors", "See its errors", run=run.id)
        if run.can_predict:
            link("Train", "Resolve with it", view="resolve", model=BUILTIN if run.is_builtin else run.id)
        if run.is_builtin:
            return
        with st.popover("Rename"), st.form(f"renaming-{run.id}", border=False):
            field = f"name-{run.id}-{run.name}"
            st.text_input("Name", run.name, LONGEST_NAME, field)
            submit(
                "Save the name",
                lambda: rename_run(member, run.id, st.session_state[field]),
                f"rename-{run.id}",
                "Saved.",
            )
        if run.can_predict:
            with st.popover("Download"):
                quiet("A zip file that another workspace can add, and that programs can load once it is unpacked.")
                download_button(member, partial(download_run, member, run.id))
        if member.can("admin"):
            with st.popover("Delete this run", key=f"deleting-{run.id}"):
                button("Delete it for good", partial(_delete, member, run), f"delete-{run.id}", "The run is deleted.")


def _delete(member: Member, run: Run) -> None:
    delete_run(member, run.id)
    address.put(run=None)


def _show_record(run: Run) -> None:
    if run.release:
        quiet(f"It was trained on the release {run.release}.")
    for note in run.metrics.get("notes", ()):
        notice(note)
    if run.finds_chains:
        rows = [
            (split, domain, *map(score, scores), f"{mentions:,}")
            for split, domain, *scores, mentions in score_rows(run.metrics)
        ]
        if rows:
            table(SCORE_COLUMNS, rows)
    if history := run.metrics.get("history"):
        charts.show_learning_curves(history, "epoch")
    if run.kind is not None:
        with st.expander("Settings, data and versions"):
            facts = {
                "snapshot": run.snapshot,
                "knowledge sources": _knowledge(run),
                "threshold": run.metrics.get("threshold"),
                "trained on": run.manifest.get("device"),
            }
            known = {name: fact for name, fact in facts.items() if fact is not None}
            table(["", ""], (known | run.manifest["config"] | run.manifest.get("libraries", {})).items())


def _in_words(headline: Headline | None) -> str:
    return f"{headline.name} {score(headline.value)} on {headline.count:,} {headline.unit}" if headline else "–"


def _knowledge(run: Run) -> str | None:
    used = run.metrics.get("knowledge") or {}
    return f"{', '.join(used['sources'])} (version {used['version']})" if used.get("sources") else None
