"""Releases: freeze gold under a name, read its data card, compare it, download it or train on it."""

import streamlit as st

from annotations.campaigns.guidelines import as_html
from annotations.documents.data_card import data_card, prepare_release
from annotations.documents.releases import Release, create_release, delete_release, list_releases
from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.buttons import button, submit
from webapp.components.held_back import show_held_back
from webapp.components.text import counted, moment, notice, quiet
from webapp.navigation import link
from webapp.views.corpus.downloads import download_button, format_titles
from webapp.views.corpus.release_comparison import show_comparison

_ABOUT_ONE = ("since", "document", "page")


def render(member: Member) -> None:
    releases = {release.id: release for release in list_releases(member)}
    quiet("A release freezes today's gold labels under a name. Later labelling never changes it.")
    if member.can("admin"):
        with st.expander("New release", expanded=not releases, key=f"new-release-{len(releases)}"):
            _new_release(member)
    if not releases:
        if linked := address.get("release"):
            raise address.UnknownAddressError("release", linked)
        notice("There is no release yet." + ("" if member.can("admin") else " An admin can make one."))
        return
    titles = {key: f"{r.name} ({counted(r.documents, 'document')}, {moment(r.created)})" for key, r in releases.items()}
    release = releases[address.choose("Release", "release", titles, resets=_ABOUT_ONE)]
    with st.container(horizontal=True, vertical_alignment="center"):
        view = address.view(["Data card", "Changes", "Download"], resets=_ABOUT_ONE)
        st.space("stretch")
        _train_or_delete(member, release)
    if view == "Data card":
        st.html(f'<div class="cd-card cd-data-card">{as_html(data_card(member, release.id))}</div>')
    elif view == "Changes":
        show_comparison(member, release, releases)
    else:
        _download(member, release)


def _new_release(member: Member) -> None:
    def create() -> str:
        created = create_release(member, st.session_state["release-name"], st.session_state["release-note"])
        st.session_state.update({"release-name": "", "release-note": ""})
        address.put(**dict.fromkeys(("view", *_ABOUT_ONE)), release=created)
        return "The release is frozen."

    quiet(f"Gold labels are ready in {counted(sum(size.documents for size in split_sizes(member)), 'document')}.")
    show_held_back(member)
    with st.form("new-release", border=False):
        st.text_input("Name of the release", key="release-name", placeholder="such as 1.0")
        st.text_area(
            "Note for the data card",
            key="release-note",
            placeholder="Where the texts come from, their licence, who labelled them, and what is new",
        )
        submit("Freeze the release", create, type="primary")


def _download(member: Member, release: Release) -> None:
    quiet("A zip with the data card, and one file for each split.")
    format = address.choose("As", "format", format_titles())
    download_button(member, lambda: prepare_release(member, release.id, format))


def _train_or_delete(member: Member, release: Release) -> None:
    def delete() -> None:
        delete_release(member, release.id)
        address.put(release=None, view=None)

    link("Train", "Train a model on this release", release=release.id)
    if member.can("admin"):
        with st.popover("Delete this release"):
            quiet("It cannot be made again once the gold has changed. Documents, labels and runs stay.")
            button("Delete it for good", delete, f"delete-release-{release.id}", "The release is deleted.")
