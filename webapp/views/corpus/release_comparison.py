"""What changed between two releases, and in one of their documents."""

from collections import Counter
from collections.abc import Mapping

import streamlit as st

from annotations.documents.release_changes import changed_names, changes_between, released_version
from annotations.documents.releases import Release
from annotations.documents.search import own_columns
from annotations.people.rights import Member
from core.documents import Document
from webapp.components import address
from webapp.components.documents import chains_html
from webapp.components.text import counted, heading, notice, table
from webapp.navigation import anchor, document_anchor
from webapp.views.corpus.document_rows import one_page, pager

_KINDS = {"Added": "It had no gold before.", "Dropped": "It no longer has gold."}
_LABELS = {None: "not labelled", 0: "no", 1: "yes"}


def show_comparison(member: Member, release: Release, releases: Mapping[int, Release]) -> None:
    others = {key: other.name for key, other in releases.items() if key != release.id}
    if not others:
        notice("There is no other release to compare this one with.")
        return
    previous = max((key for key in others if key < release.id), default=None)
    earlier = releases[address.choose("Compared with", "since", others, previous, ("document", "page"))]
    compared = changes_between(member, earlier.id, release.id)
    kinds = Counter(change.kind for change in compared.changes)
    notice(
        f"From {earlier.name} to {release.name}: {counted(kinds['Added'], 'document')} added, {kinds['Changed']:,} "
        f"changed, {kinds['Dropped']:,} dropped and {compared.unchanged:,} the same."
    )
    if name := address.get("document"):
        _show_document(member, name, earlier, release)
    shown = list(one_page(compared.changes))
    names, rows = changed_names(member, shown), []
    for change in (change for change in shown if change.document_id in names):
        name, here = names[change.document_id], st.query_params.to_dict()
        side_by_side = anchor("Releases", "Side by side", **here | {"document": name}) if change.parts else ""
        rows.append(
            (document_anchor(name), change.kind, _KINDS.get(change.kind) or "; ".join(change.parts), side_by_side)
        )
    if rows:
        table(["Document", "Change", "What", ""], rows)
    pager(len(compared.changes))


def _show_document(member: Member, name: str, earlier: Release, later: Release) -> None:
    before, after = (released_version(member, release.id, name) for release in (earlier, later))
    if before is None or after is None:
        raise address.UnknownAddressError("document", name)
    with st.container(border=True):
        heading(name)
        said = [_statements(version) for version in (before, after)]
        rows = [
            (key[0], *(version.get(key, "none") for version in said))
            for key in said[0] | said[1]
            if said[0].get(key) != said[1].get(key)
        ]
        chains = [sorted(sorted(chain.mentions) for chain in version.chains or ()) for version in (before, after)]
        if chains[0] != chains[1]:
            st.html(chains_html(after, dict(zip((earlier.name, later.name), chains, strict=True)), (), whole=True))
        if rows:
            table(["What", earlier.name, later.name], rows)


def _statements(document: Document) -> dict[tuple[str, object], str]:
    """All that a document says besides its chains' mentions. Each key starts with its title."""
    text = document.text
    fields = {"Split": document.split, "Domain": document.domain_name} | own_columns(document)
    return (
        {(title, None): str(value) for title, value in fields.items()}
        | {(f"Kind of “{min(c.mentions).of(text)}”", min(c.mentions)): c.kind for c in document.chains or () if c.kind}
        | {
            (f"Does “{pair.anaphor.of(text)}” refer to “{pair.mention.of(text)}”?", pair.spans): _LABELS[pair.label]
            for pair in document.pairs
        }
    )
