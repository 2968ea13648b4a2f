"""Tokens: letting a program use the REST API with one's own rights."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

from annotations.people.rights import Member
from annotations.people.tokens import create_token, list_tokens, revoke_token
from webapp.components.text import action, moment, quiet, shown_errors


def render(member: Member) -> None:
    person, address = member.person, urljoin(st.context.url or "/", "/api/v1")
    st.write(
        "A token lets a program import, export, follow jobs and resolve texts with your rights, in all your projects. "
        "The routes are described in [OpenAPI](/api/v1/openapi.json)."
    )
    if person.trust == "local":
        quiet("Tokens made now end when the workspace gets its first account.")
    with st.form("token", clear_on_submit=True):
        name = st.text_input("What the token is for", placeholder="such as nightly export")
        if st.form_submit_button("Create a token"):
            with shown_errors():
                token = create_token(person, name)
                st.code(token, None, wrap_lines=True)
                quiet("Copy it now: it is not shown again. To try it:")
                st.code(f'curl -H "Authorization: Bearer {token}" {address}/projects', None, wrap_lines=True)
    for found in list_tokens(person):
        words, button = st.columns([4, 1], vertical_alignment="center")
        with words:
            quiet(f"{found.name}, created {moment(found.created)}")
        revoke = action(partial(revoke_token, person, found.name), "The token no longer works.")
        button.button("Revoke", f"revoke-{found.created}-{found.name}", on_click=revoke)
