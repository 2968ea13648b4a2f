"""Choosing what an analysis covers."""

from collections.abc import Sequence

import streamlit as st

from annotations.analysis.results import results_of, scored_splits
from annotations.people.rights import Member
from annotations.runs.finished import Run
from webapp.components.text import notice, quiet
from webapp.views.analyse.examples import Source

# An analysis holds its documents in memory, and takes some milliseconds for each.
_ALWAYS_WHOLE = 500
_SAMPLES = (150, 500, 2000, 10_000)


def choose_sources(member: Member, runs: Sequence[Run]) -> list[Source]:
    """Draws the choices of split and singletons. Empty, with the reason shown, if there is nothing to analyse."""
    own = [scored_splits(member, run.id) for run in runs]
    splits = [split for split in own[0] if all(split in other for other in own)]
    if not all(own):
        notice("No dev or test document had gold labels when this run was made. Label more documents and train again.")
        return []
    if not splits:
        notice("These runs were not scored on the same split.")
        return []
    first, second = st.columns(2, vertical_alignment="bottom")
    split = first.selectbox("Split", splits)
    singletons = second.toggle(
        "Singletons",
        not any(run.can_predict for run in runs),
        help="Count chains of one mention, on both sides. Corefdesk's own models never predict any.",
    )
    results = results_of(member, list(runs), split, singletons, _choose_sample(min(sizes[split] for sizes in own)))
    if not results[0].documents:
        notice("These runs have no document in common.")
        return []
    return [Source(member, *both) for both in zip(runs, results, strict=True)]


def _choose_sample(documents: int) -> int | None:
    if documents <= _ALWAYS_WHOLE:
        return None
    titles: dict[int | None, str] = {n: f"A random sample of {n:,} of {documents:,}" for n in _SAMPLES if n < documents}
    titles[None] = f"All {documents:,}, which takes long and much memory"
    most = st.selectbox("Documents", titles, format_func=titles.__getitem__)
    if most is not None:
        notice("Every figure and export here is of this sample. The Train page has the scores on all documents.")
    return most


def chain_origin(runs: Sequence[Run]) -> str:
    """Says so if any of the runs has chains only by way of its pairs."""
    clustered = ", ".join(str(run.id) for run in runs if run.is_pair_model)
    return clustered and (
        f"The chains of a pair model (run {clustered}) come from scoring the app's own proposed pairs, and joining "
        "each anaphor to its likeliest accepted mention. What is never proposed, like a reviewer's “I”, is missed."
    )


def has_chains(sources: Sequence[Source]) -> bool:
    """Shows why not, or where the chains come from."""
    if not sources[0].results.with_chains:
        notice("Chains can be analysed only where a run has predicted chains and the documents have gold chains.")
    elif origin := chain_origin([source.run for source in sources]):
        quiet(origin)
    return bool(sources[0].results.with_chains)
