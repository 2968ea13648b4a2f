"""Knowledge: what a word's phrases are, where the cut-off falls, people's edits, and knowledge bases."""

from contextlib import nullcontext
from functools import partial

import streamlit as st

from annotations import knowledge
from annotations.people.rights import Member
from core.knowledge.mining import MinedDomain
from webapp.components import address
from webapp.components.buttons import button
from webapp.components.jobs import show_jobs
from webapp.components.text import notice, quiet
from webapp.navigation import empty_state
from webapp.views.model.knowledge_bases import show_bases
from webapp.views.model.knowledge_edits import add_edit, show_edits
from webapp.views.model.knowledge_phrases import show_phrases


def render(member: Member) -> None:
    sources, view = knowledge.list_sources(member), address.view(["Phrases", "Edits", "Knowledge bases"])
    if view == "Knowledge bases":
        show_bases(member, sources.bases)
        return
    if not sources.domains:
        empty_state("Knowledge is mined from a domain's documents, and there are none yet.", go_to="Data")
        return
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        domain = address.choose(
            "Domain", "domain", sources.domains, next(iter(sources.mined), None), ("mention", "phrase")
        )
    if view == "Edits":
        add_edit(member, domain, "")
        show_edits(member, domain)
        return
    with knowledge.mined_domain(member, domain) if domain in sources.mined else nullcontext(MinedDomain()) as mined:
        common = [word for word, _ in mined.frequent_words(8)]
        with controls:
            typed = address.text("Mention", "mention", ["phrase"], placeholder=next(iter(common), "A word or a name"))
            label, start = "Mine again" if sources.mined else "Mine", partial(knowledge.start_mining, member)
            button(label, start, "mine", type="secondary" if domain in sources.mined else "primary")
        if not show_jobs(member, ("mine",), successes=not sources.mined):
            _say_if_behind(sources, domain)
        if common:
            quiet(f"Mined from {sources.mined[domain]}. Common words: {', '.join(common)}.")
        if mention := typed.strip() or next(iter(common), ""):
            show_phrases(member, domain, mined, mention)
        add_edit(member, domain, next(iter(mined.mention_words(mention)), mention))


def _say_if_behind(sources: knowledge.Sources, domain: str) -> None:
    if domain not in sources.mined:
        notice("This domain has not been mined. Mining reads its unlabelled and training documents, never dev or test.")
    elif sources.outdated:
        notice("Documents have been imported since the last mining. Mine again to include them.", "warning")
