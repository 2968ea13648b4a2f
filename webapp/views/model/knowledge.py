"""Knowledge: a mention's mined phrases before and after filtering, edits to them, and knowledge bases."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from annotations import knowledge
from annotations.campaigns.progress import project_progress
from annotations.people.rights import Member
from core.knowledge.curation import Edit, Selection, select
from core.knowledge.indexed import COMMON_PHRASES
from core.knowledge.mining import MinedDomain
from core.knowledge.ranking import Cutoff, RankedPhrase
from webapp.components.jobs import show_jobs
from webapp.components.text import action, heading, notice, quiet, table
from webapp.navigation import empty_state
from webapp.views.model.knowledge_bases import show_bases

_BEFORE_SHOWN = 200
_OFFERED = 2000


def render(member: Member) -> None:
    is_busy = show_jobs(member, ("mine", "knowledge_base"), successes=False)
    sources = knowledge.list_sources(member)
    mined, bases = st.tabs(["Mined from your documents", "Knowledge bases"])
    with bases:
        show_bases(member, sources.bases)
    with mined:
        if not project_progress(member).documents:
            empty_state("Knowledge is mined from a domain's documents, and there are none yet.", go_to="Data")
            return
        if not sources.mined:
            notice("Nothing has been mined yet. Mining reads the unlabelled and training documents, never dev or test.")
        elif sources.outdated:
            notice("Documents have been imported since the last mining.", "warning")
        if not sources.mined or sources.outdated:
            st.button(
                "Mine", type="primary", on_click=action(partial(knowledge.start_mining, member)), disabled=is_busy
            )
        if sources.mined:
            _explore(member, sources.mined)


def _explore(member: Member, domains: dict[str, str]) -> None:
    first, second = st.columns(2)
    domain = first.selectbox("Domain", domains, format_func=lambda name: f"{name} ({domains[name]})")
    with knowledge.mined_domain(member, domain) as mined:
        _look_up(member, domain, mined, second)


def _look_up(member: Member, domain: str, mined: MinedDomain, second: DeltaGenerator) -> None:
    common = [word for word, _ in mined.frequent_words(12)]
    mention = second.text_input("Mention", common[0] if common else "", key=f"mention-{domain}")
    quiet(f"Common here: {', '.join(common)}")
    cutoff, edits = _cutoff(member), knowledge.list_edits(member)
    selection = select(mined.rank(mention), mention, domain, cutoff, edits)
    if selection.kept or selection.dropped:
        _phrases(selection)
        _examples(member, domain, mined, [*selection.kept, *selection.dropped][:_OFFERED])
    else:
        notice(f"No word of “{mention}” occurs in the mined documents. You can still add phrases for it.")
    _edits(
        member,
        domain,
        next(iter(mined.mention_words(mention)), mention),
        [edit for edit in edits if edit.domain == domain],
    )


def _cutoff(member: Member) -> Cutoff:
    saved = knowledge.read_cutoff(member)
    top, least, threshold, save = st.columns(4, vertical_alignment="bottom")
    cutoff = Cutoff(
        top.slider("Keep the best", 0, 100, saved.top_k or 0, help="0 keeps all that pass the other two.") or None,
        least.slider("Minimum count", 1, 20, saved.min_count),
        threshold.slider(
            "Minimum tf-idf", 0.0, 7.0, saved.threshold, 0.05, help="The paper's 5.0 keeps almost nothing."
        ),
    )
    keep = action(partial(knowledge.save_cutoff, member, cutoff), "New runs will use this cut-off.")
    save.button("Use for training", on_click=keep, disabled=cutoff == saved)
    return cutoff


def _phrases(selection: Selection) -> None:
    def cells(row: RankedPhrase) -> tuple[object, ...]:
        return row.phrase + " (kind of)" * row.kind_of, row.count, f"{row.tf:.2f}", f"{row.idf:.2f}", f"{row.score:.2f}"

    columns, kept = ["Phrase", "Count", "tf", "idf", "tf-idf"], set(selection.kept)
    everything = sorted([*selection.kept, *selection.dropped], key=lambda row: (-row.count, row.phrase))
    before, after = st.columns(2, gap="large")
    with before:
        heading(f"Before filtering: {len(everything):,} phrases")
        table(
            [*columns, ""], [(*cells(row), "kept" if row in kept else "dropped") for row in everything[:_BEFORE_SHOWN]]
        )
        quiet(f"The most frequent first, up to {_BEFORE_SHOWN}.")
        if len(everything) >= COMMON_PHRASES:
            quiet(
                f"For a very common word this page knows the {COMMON_PHRASES:,} most frequent. A run weighs them all."
            )
    with after:
        heading(f"After filtering: {len(kept) + len(selection.added):,} phrases")
        table(
            columns,
            [
                *map(cells, selection.kept[:_OFFERED]),
                *((f"{phrase} (added)", "", "", "", "") for phrase in selection.added),
            ],
        )
        quiet("Kind-of links come from the parse, and are kept whatever their score.")


def _examples(member: Member, domain: str, mined: MinedDomain, rows: list[RankedPhrase]) -> None:
    chooser, pin, block = st.columns([4, 1, 1], vertical_alignment="bottom")
    row = chooser.selectbox("Example sentences for", rows, format_func=lambda row: row.phrase)
    pin.button("Pin", on_click=action(lambda: knowledge.save_edit(member, Edit(domain, row.word, row.phrase, "pin"))))
    block.button(
        "Block", on_click=action(lambda: knowledge.save_edit(member, Edit(domain, row.word, row.phrase, "block")))
    )
    table(["Document", "Sentence"], mined.examples(row))


def _edits(member: Member, domain: str, word: str, edits: list[Edit]) -> None:
    state = st.session_state
    with st.form("add-phrase", border=False):
        words, phrase, add = st.columns([2, 3, 1], vertical_alignment="bottom")
        words.text_input("Word", word, key=f"word-{word}")
        phrase.text_input("A phrase to add", key="new-phrase")
        save = action(
            lambda: knowledge.save_edit(
                member, Edit(domain, state[f"word-{word}"].strip(), state["new-phrase"].strip(), "add")
            )
        )
        add.form_submit_button("Add", on_click=save)
    if edits:
        chooser, undo = st.columns([5, 1], vertical_alignment="bottom")
        edit = chooser.selectbox(
            f"Edits in this domain: {len(edits)}",
            edits[::-1],
            format_func=lambda e: f"{e.action} “{e.phrase}” for “{e.word}”",
        )
        undo.button("Undo", on_click=action(partial(knowledge.undo_edit, member, edit)))
