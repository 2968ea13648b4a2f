"""What imported files say differently about known documents, with the offer to apply it."""

from functools import partial

import streamlit as st

from annotations.documents.differences import apply_offer, discard_offer, list_offers
from annotations.people.rights import Member
from webapp.components.buttons import button
from webapp.components.text import counted, heading, quiet, table
from webapp.navigation import document_anchor


def show_offers(member: Member) -> None:
    for offer in list_offers(member):
        with st.container(border=True):
            heading(f"{offer.name} differs on {counted(offer.documents, 'known document')}")
            parts = ", ".join(f"{part} ({number:,})" for part, number in offer.parts.items())
            quiet(
                f"What differs: {parts}. Nothing has been changed yet. Applying the file keeps what people have "
                "labelled and decided here, and whatever the file does not give."
            )
            with st.container(horizontal=True):
                button(
                    "Apply the file",
                    partial(apply_offer, member, offer.job_id),
                    f"apply-{offer.job_id}",
                    type="primary",
                )
                button(
                    "Keep the project as it is", partial(discard_offer, member, offer.job_id), f"keep-{offer.job_id}"
                )
            rows = [(document_anchor(name), *rest) for name, *rest in offer.examples]
            table(["Document", "What", "In the project", "In the file"], rows)
            if len(rows) < sum(offer.parts.values()):
                quiet(f"These are the first {len(rows):,} of {sum(offer.parts.values()):,} differences.")
