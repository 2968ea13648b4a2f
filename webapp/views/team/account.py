"""Signing in, accepting an invitation, choosing a password, and the sidebar's word on who is at work."""

import streamlit as st

from annotations.people import members, new_passwords
from annotations.people.accounts import UNNAMED, accounts_exist
from annotations.people.passwords import SHORTEST_PASSWORD
from annotations.people.rights import Person
from annotations.people.sign_in import sign_in_with_oidc
from webapp import server
from webapp.components import address
from webapp.components.browser import name_field, new_password_fields, password_field, route_form
from webapp.components.buttons import button
from webapp.components.text import notice, quiet, shown_errors

_PASSWORD_RULE = f"Choose a password of at least {SHORTEST_PASSWORD} characters."
_CHANGED = "The password is changed."


def render(person: Person | None) -> None:
    st.header("Corefdesk", anchor=False)
    with shown_errors():
        if not accounts_exist(server.workspace()):
            notice(
                "This server can be reached from other machines, so it needs accounts, and it has none yet.\n"
                "On the server, run: corefdesk users add YOUR-NAME\nThen reload this page."
            )
        elif token := st.query_params.get("reset"):
            _reset(token)
        elif person is None and st.user.get("is_logged_in"):
            _finish_oidc()
        elif token := st.query_params.get("invitation"):
            _invitation(person, token)
        else:
            _sign_in()
            quiet("If you have no account, or have forgotten your password, ask an admin for a link.")
    if "reset" in st.query_params or "invitation" in st.query_params:  # The link may have been used already.
        st.html('<a class="cd-link" href="/">Go to Corefdesk</a>')


def sidebar(person: Person) -> None:
    if person.trust == "account":
        quiet(f"Signed in as {person.name}")
        if new_passwords.has_password(person) and st.button("Change my password", type="tertiary"):
            _change_password()
        route_form("/sign-out", "Sign out", then="/auth/logout" if st.user.get("is_logged_in") else "/")
    elif person.name != UNNAMED:
        quiet(f"Working as {person.name}")
        route_form("/sign-out", "Change name")


def first_admin(person: Person) -> None:
    notice(
        "This workspace has no accounts, so whoever sits at this machine can do everything, under any name.\n"
        "To work as a team, create the first admin's account. From then on everyone has to sign in."
    )
    quiet(f"Keep your name to keep your labels. {_PASSWORD_RULE}")
    name = "" if person.name == UNNAMED else person.name
    route_form("/first-admin", "Create the admin account", [name_field(name), *new_password_fields()])


@st.dialog("Change my password")
def _change_password() -> None:
    quiet(f"{_PASSWORD_RULE} This signs you out in other browsers and revokes your API tokens.")
    fields = [password_field("Current password", "current"), *new_password_fields("New password")]
    route_form("/password", "Change the password", fields, done=_CHANGED)


def _reset(token: str) -> None:
    notice(f"Choose a new password for {new_passwords.reset_name(server.workspace(), token)}.")
    quiet(f"It needs at least {SHORTEST_PASSWORD} characters.")
    route_form("/reset", "Set the password", new_password_fields(), {"token": token}, then="/", done=_CHANGED)


def _sign_in() -> None:
    route_form("/sign-in", "Sign in", [name_field(), password_field()])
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
    notice(f"You are invited to the project “{invitation.project}”, as {invitation.role}.")
    if person is not None:

        def join() -> None:
            members.accept(person, token)
            st.query_params.from_dict({"project": str(invitation.project_id)})
            st.session_state["open_project"] = invitation.project_id

        quiet(f"You are signed in as {person.name}.")
        button("Join the project", join, key="join", type="primary")
    elif address.view(["I am new here", "I have an account"]) == "I am new here":
        quiet(_PASSWORD_RULE)
        name = name_field(invitation.name or "") | ({"readonly": ""} if invitation.name else {})
        fields = [name, *new_password_fields()]
        route_form("/join", "Create my account", fields, {"token": token}, then=f"/?project={invitation.project_id}")
    else:
        _sign_in()
