"""Rounds: start one, follow it, change its people or guidelines, and close it."""

from functools import partial

import streamlit as st

from annotations.campaigns import rounds
from annotations.campaigns.assigning import assignable_people
from annotations.campaigns.guidelines import guideline_versions
from annotations.campaigns.rounds import Round
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.buttons import button, submit
from webapp.components.text import Html, bar, counted, heading, moment, notice, quiet, table
from webapp.navigation import anchor

_NEW, _ALL = "New round", "All rounds"
_PILOT_DOCUMENTS, _LATER_DOCUMENTS = 20, 100


def render(member: Member) -> None:
    listed = rounds.list_rounds(member)
    quiet(
        "A round gives a set of documents to chosen people, under one version of the guidelines. While it is open, "
        "they get no other documents from the queue, and nobody else gets these."
    )
    versions = {one.version: f"Version {one.version}, {moment(one.created)}" for one in guideline_versions(member)}
    if address.view([_ALL, _NEW], default=_ALL if listed else _NEW, resets=("round",)) == _NEW:
        _new_round(member, listed, versions)
    elif not listed:
        notice("There is no round yet. A small pilot that everyone labels shows whether the guidelines are clear.")
    else:
        _table(listed)
        by_id = {one.id: one for one in reversed(listed)}
        chosen = address.choose("Round", "round", {key: one.name for key, one in by_id.items()})
        _one_round(member, by_id[chosen], versions)


def _table(listed: list[Round]) -> None:
    table(
        ["Round", "State", "People", "Documents", "Overlap", "Guidelines", "Labellings finished", ""],
        [
            (
                anchor("Rounds", one.name, round=one.id),
                "Closed" if not one.is_open else "Open" if one.done < one.wanted else "Open, all finished",
                ", ".join(one.people),
                f"{one.documents:,}",
                f"{one.overlap:.0%}, by {one.annotators} people" if one.overlap else "None",
                f"Version {one.guidelines_version}",
                f"{one.done:,} of {one.wanted:,}",
                bar(one.done / one.wanted if one.wanted else 0),
            )
            for one in listed
        ],
    )


def _one_round(member: Member, chosen: Round, versions: dict[int, str]) -> None:
    links = (
        anchor("Documents", "its documents", round=chosen.id),
        anchor("Agreement", "its agreement", round=chosen.id),
        anchor("Campaign", "its guidelines", view="guidelines", version=chosen.guidelines_version),
    )
    quiet(Html(f"It was started on {moment(chosen.created)}. See {links[0]}, {links[1]} and {links[2]}."))
    if not chosen.is_open:
        return
    key, people = f"round-{chosen.id}-{hash((*chosen.people, chosen.guidelines_version))}", assignable_people(member)
    with st.form("round"):
        first, second = st.columns(2)
        first.multiselect(
            "People", people, [name for name in chosen.people if name in people], key=f"{key}-people", wrap=True
        )
        place = list(versions).index(chosen.guidelines_version)
        second.selectbox("Guidelines", versions, place, versions.__getitem__, key=f"{key}-version")

        def change() -> None:
            rounds.change_round(
                member, chosen.id, st.session_state[f"{key}-people"], st.session_state[f"{key}-version"]
            )

        submit("Save the round", change, f"save-round-{chosen.id}", "Saved.")
    heading("Close the round")
    quiet("Its people go back to the common queue, and so do the documents that nobody has finished. This is final.")
    button("Close the round", partial(_close, member, chosen), f"close-round-{chosen.id}")


def _close(member: Member, chosen: Round) -> str:
    returned = rounds.close_round(member, chosen.id)
    rest = f" {counted(returned, 'document')} went back to the queue." if returned else ""
    return f"The round “{chosen.name}” is closed.{rest}"


def _new_round(member: Member, listed: list[Round], versions: dict[int, str]) -> None:
    if not (fresh := rounds.count_fresh(member)):
        notice(Html(f"No queued document is left for a round. {anchor('Data', 'Import more documents')} first."))
        return
    people, key = assignable_people(member), f"new-round-{member.project_id}-{len(listed)}"
    earlier = [name for name in (listed[-1].people if listed else people) if name in people]
    with st.form("new-round"):
        first, second = st.columns(2)
        first.text_input("Name", f"Round {len(listed) + 1}" if listed else "Pilot", key=f"{key}-name")
        second.multiselect("People", people, earlier, key=f"{key}-people", wrap=True)
        size = min(fresh, _LATER_DOCUMENTS if listed else _PILOT_DOCUMENTS)
        first, second = st.columns(2)
        first.number_input("Documents", 1, None, size, key=f"{key}-size")
        second.selectbox("Guidelines", versions, format_func=versions.__getitem__, key=f"{key}-guidelines_version")
        overlap = 0 if len(earlier) < 2 else 20 if listed else 100
        first, second = st.columns(2)
        first.number_input("Documents labelled by several people (%)", 0, 100, overlap, 5, key=f"{key}-overlap")
        second.number_input("People for each of those", 2, 100, 2, key=f"{key}-annotators")
        st.checkbox("Pick the documents at random, and not from the front of the queue", True, key=f"{key}-at_random")
        quiet(f"It can draw on {counted(fresh, 'queued document')} that nobody has begun.")
        submit("Start the round", partial(_start, member, key), key, type="primary")


def _start(member: Member, key: str) -> str:
    fields = ("name", "people", "size", "guidelines_version", "overlap", "annotators", "at_random")
    form = {name: st.session_state[f"{key}-{name}"] for name in fields}
    address.put(view=None, round=rounds.start_round(member, **form | {"overlap": form["overlap"] / 100}))
    return f"The round “{form['name'].strip()}” has started."
