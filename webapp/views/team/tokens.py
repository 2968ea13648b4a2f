"""Tokens: letting a program use the REST API with one's own rights."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

from annotations.people.rights import Member
from annotations.people.tokens import create_token, list_tokens, revoke_token
from webapp.components.buttons import button, submit
from webapp.components.text import moment, quiet


def render(member: Member) -> None:
    person, address = member.person, urljoin(st.context.url or "/", "/api/v1")
    st.write(
        "A token lets a program import, export, follow jobs and resolve texts with your rights, in all your projects. "
        "The routes are described in [OpenAPI](/api/v1/openapi.json)."
    )
    if person.trust == "local":
        quiet("Tokens made now end when the workspace gets its first account.")
    state = st.session_state
    with st.form("token", clear_on_submit=True):
        st.text_input("What the token is for", placeholder="such as nightly export", key="token-name")
        submit("Create a token", lambda: state.update({"new-token": create_token(person, state["token-name"])}))
        if secret := state.pop("new-token", None):
            st.code(secret, None, wrap_lines=True)
            quiet("Copy it now: it is not shown again. To try it:")
            st.code(f'curl -H "Authorization: Bearer {secret}" {address}/projects', None, wrap_lines=True)
    for token in list_tokens(person):
        words, beside = st.columns([4, 1], vertical_alignment="center")
        with words:
            quiet(f"{token.name}, created {moment(token.created)}")
        with beside:
            revoke = partial(revoke_token, person, token.name)
            button("Revoke", revoke, f"revoke-{token.created}-{token.name}", "The token no longer works.")
