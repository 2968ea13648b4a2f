"""Signing in, accepting an invitation, and the sidebar's word on who is at work."""

import streamlit as st

from annotations.people import members
from annotations.people.accounts import SHORTEST_PASSWORD, UNNAMED, accounts_exist
from annotations.people.rights import Person
from annotations.people.sign_in import sign_in_with_oidc
from webapp import server
from webapp.components.browser import name_field, password_field, route_form
from webapp.components.text import action, notice, quiet, show_outcome, shown_errors


def render(person: Person | None) -> None:
    st.header("Corefdesk", anchor=False)
    show_outcome()
    with shown_errors():
        if not accounts_exist(server.workspace()):
            notice(
                "This server can be reached from other machines, so it needs accounts, and it has none yet.\n"
                "On the server, run: corefdesk users add YOUR-NAME\nThen reload this page."
            )
        elif person is None and st.user.get("is_logged_in"):
            _finish_oidc()
        elif token := st.query_params.get("invitation"):
            _invitation(person, token)
        else:
            _sign_in()


def sidebar(person: Person) -> None:
    if person.trust == "account":
        quiet(f"Signed in as {person.name}")
        route_form("/sign-out", "Sign out", then="/auth/logout" if st.user.get("is_logged_in") else "/")
    elif person.name != UNNAMED:
        quiet(f"Working as {person.name}")
        route_form("/sign-out", "Change name")


def _sign_in() -> None:
    route_form("/sign-in", "Sign in", [name_field(), password_field(is_new=False)])
    if st.secrets.load_if_toml_exists() and "auth" in st.secrets:
        st.button("Sign in with your organisation", on_click=st.login)


def _finish_oidc() -> None:
    if "oidc_token" not in st.session_state:
        name = st.user.get("preferred_username") or st.user.get("email") or st.user.get("name") or st.user["sub"]
        claims = str(st.user["iss"]), str(st.user["sub"]), str(name)
        st.session_state["oidc_token"] = sign_in_with_oidc(server.workspace(), *claims)
    route_form("/sign-in/token", None, hidden={"token": st.session_state["oidc_token"]})


def _invitation(person: Person | None, token: str) -> None:
    invitation = members.read_invitation(server.workspace(), token)
    notice(f"You are invited to the project {invitation.project}, as {invitation.role}.")
    if person is not None:

        def join() -> None:
            members.accept(person, token)
            st.query_params.from_dict({"project": str(invitation.project_id)})
            st.session_state["open_project"] = invitation.project_id

        quiet(f"You are signed in as {person.name}.")
        st.button("Join the project", type="primary", on_click=action(join))
        return
    new, known = st.tabs(["I am new here", "I have an account"])
    with new:
        quiet(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
        name = name_field(invitation.name or "") | ({"readonly": ""} if invitation.name else {})
        fields = [name, password_field(is_new=True)]
        route_form("/join", "Create my account", fields, {"token": token}, then=f"/?project={invitation.project_id}")
    with known:
        _sign_in()
