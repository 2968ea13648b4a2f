"""Campaign's view of the documents that annotators have flagged or skipped."""

from collections import defaultdict
from functools import partial

import streamlit as st

from annotations.campaigns import aside
from annotations.campaigns.assigning import set_queued
from annotations.campaigns.campaign import Campaign
from annotations.people.rights import Member
from webapp.components.buttons import button
from webapp.components.text import counted, heading, moment, quiet, safe, shortened
from webapp.navigation import document_anchor

_FLAGS_SHOWN = 50
_CHARACTERS_SHOWN = 240


def show_flags(member: Member, _campaign: Campaign) -> None:
    by_document = defaultdict(list)
    for flag in aside.list_flags(member, limit=_FLAGS_SHOWN):
        by_document[flag.document_id, flag.document].append(flag)
    if not by_document:
        quiet("No document is flagged. Annotators can flag one as not English, spam or unclear.")
    elif (total := aside.count_flags(member)) > len(by_document):
        quiet(f"These are the latest {len(by_document)} of {total:,} flagged documents.")
    for (key, name), flags in by_document.items():
        with st.container(border=True):
            words, keep, remove = st.columns([5, 2, 2], vertical_alignment="center")
            start = f'<div class="cd-caption" dir="auto">{safe(shortened(flags[0].text, _CHARACTERS_SHOWN))}</div>'
            words.html(document_anchor(name) + start + "".join(map(_described, flags)))
            with keep:
                dismiss = partial(aside.dismiss_flags, member, [key])
                button("Dismiss the flag", dismiss, f"dismiss-{key}", f"The flag on {name} is dismissed.")
            with remove:
                button(
                    "Take out of the queue",
                    partial(_remove, member, key),
                    f"unqueue-{key}",
                    f"{name} is out of the queue.",
                )
    if skipped := aside.skipped_documents(member):
        heading("Skipped")
        quiet(f"People have skipped or flagged {counted(len(skipped), 'document')} that others have yet to label.")
        again = partial(aside.offer_again, member, skipped)
        button(
            "Offer them again to those who skipped them",
            again,
            f"again-{hash(tuple(skipped))}",
            "They are offered again.",
        )


def _described(flag: aside.Flag) -> str:
    note = f'<div class="cd-words">{safe(flag.note)}</div>' if flag.note else ""
    return (
        f"<div><b>{aside.FLAG_REASONS[flag.reason]}</b>, says {safe(flag.person)} ({moment(flag.created)})</div>{note}"
    )


def _remove(member: Member, document_id: int) -> None:
    set_queued(member, [document_id], False)
    aside.dismiss_flags(member, [document_id])
