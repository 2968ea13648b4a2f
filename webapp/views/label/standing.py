"""Campaign's first view: how far the work is, who holds what, and how much people have to correct."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from html import escape

import plotly.graph_objects as go
import streamlit as st

from annotations.campaigns import assigning
from annotations.campaigns.aside import count_flags
from annotations.campaigns.assigning import Holding
from annotations.campaigns.campaign import Campaign
from annotations.campaigns.effort import Stretch, effort_over_time
from annotations.campaigns.progress import project_progress
from annotations.campaigns.queue import count_without_pairs
from annotations.people.rights import Member
from webapp.components import charts
from webapp.components.buttons import button
from webapp.components.progress import show_people
from webapp.components.text import Html, counted, heading, moment, notice, quiet, safe
from webapp.navigation import anchor, document_anchor
from webapp.views.label.assistance import show_model_problems

_NAMES_SHOWN = 12


def show_standing(member: Member, campaign: Campaign) -> None:
    _overview(member)
    show_model_problems(member, campaign)
    show_people(member)
    heading("Corrections per 100 mentions")
    _effort(effort_over_time(member), campaign)
    heading("Who holds what")
    _holdings(member)


def _overview(member: Member) -> None:
    progress = project_progress(member)
    if progress.passes_wanted:
        st.progress(progress.passes_done / progress.passes_wanted)
        quiet(
            f"The queue has {counted(progress.for_labelling, 'document')}. With the overlap, they need "
            f"{counted(progress.passes_wanted, 'labelling')}, of which annotators have finished "
            f"{progress.passes_done:,}."
        )
    else:
        notice(Html(f"The queue is empty. {anchor('Data', 'Import documents')} that have no labels yet."))
    if flagged := count_flags(member):
        notice(
            Html(f"Annotators have flagged {anchor('Campaign', counted(flagged, 'document'), view='flags')}."),
            "warning",
        )
    with member.reading("admin") as session:
        if without_pairs := count_without_pairs(session, member):
            quiet(f"No pair was proposed for {counted(without_pairs, 'document')}. Label those by document.")
    if left_out := assigning.left_out(member):
        notice(f"The queue leaves out {counted(len(left_out), 'document')} with no labels.")
        queue = partial(assigning.set_queued, member, left_out, True)
        button("Add them to the queue", queue, f"queue-{hash(tuple(left_out))}", "They are in the queue now.")


def _effort(stretches: Sequence[Stretch], campaign: Campaign) -> None:
    stretches = [stretch for stretch in stretches if stretch.corrections.mentions]
    if not stretches:
        if campaign.assisted:
            quiet("This appears once someone has finished a document that had suggestions.")
        else:
            quiet(Html(f"This appears when people correct {anchor('Campaign', 'suggestions', view='model-help')}."))
        return
    made = sum(stretch.corrections.made for stretch in stretches)
    mentions = sum(stretch.corrections.mentions for stretch in stretches)
    quiet(
        f"So far {counted(made, 'correction')} for {counted(mentions, 'mention')} in "
        f"{counted(sum(stretch.documents for stretch in stretches), 'document')}, which is {100 * made / mentions:.0f} "
        "per 100. A correction is a mention that someone added, removed or moved to another entity."
    )
    line = go.Scatter(
        x=[stretch.finished for stretch in stretches],
        y=[stretch.corrections.per_hundred for stretch in stretches],
        mode="lines+markers",
        line_color=charts.BLUE,
        hoverinfo="text",
        hovertext=[
            f"{one.corrections.made:,} for {counted(one.corrections.mentions, 'mention')}<br>{escape(one.model)}"
            for one in stretches
        ],
    )
    figure = go.Figure(line).update_yaxes(
        rangemode="tozero", title_text="Corrections per 100 mentions", fixedrange=True
    )
    figure.update_xaxes(rangemode="tozero", title_text="Documents finished with suggestions", fixedrange=True)
    charts.show(figure.update_xaxes(dtick=1 if stretches[-1].finished < 10 else None), "effort")


def _holdings(member: Member) -> None:
    by_holder: dict[tuple[str, bool], list[Holding]] = defaultdict(list)
    for holding in assigning.holdings(member):
        by_holder[holding.person, holding.expires is None].append(holding)
    if not by_holder:
        quiet("Nobody holds a document.")
    for (person, was_given), held in by_holder.items():
        how = "was assigned" if was_given else "is looking at" if all(one.is_looking for one in held) else "holds"
        until = "" if was_given else f", until {moment(max(one.expires or 0 for one in held))}"
        names = ", ".join(document_anchor(one.document) for one in held[:_NAMES_SHOWN])
        more = f" and {len(held) - _NAMES_SHOWN:,} more" if len(held) > _NAMES_SHOWN else ""
        words, release = st.columns([5, 1], vertical_alignment="center")
        words.html(f"<b>{safe(person)}</b> {how} {counted(len(held), 'document')}{until}: {names}{more}")
        with release:
            keys = tuple((one.document_id, person) for one in held)
            done = "Others can take them now. The labels given so far are kept."
            button("Take back", partial(assigning.release, member, keys), f"release-{hash(keys)}", done)
