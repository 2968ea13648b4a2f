"""People: accounts, roles and invitations."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

from annotations.people import members
from annotations.people.accounts import SHORTEST_PASSWORD, UNNAMED, list_accounts
from annotations.people.rights import ROLES, Member
from annotations.projects import can_create_projects
from webapp.components.browser import name_field, password_field, route_form
from webapp.components.erasing import person_form
from webapp.components.text import action, moment, notice, quiet, shown_errors, table

_RIGHTS = "Annotators label. Adjudicators also see all labels, decide, train and export. Admins do the rest."


def render(member: Member) -> None:
    _first_admin(member) if member.person.trust == "local" else _team(member)
    if can_create_projects(member.person):
        person_form(member, [found.name for found in list_accounts(member.person) if found.name != member.person.name])


def _first_admin(member: Member) -> None:
    notice(
        "This workspace has no accounts, so whoever sits at this machine can do everything, under any name.\n"
        "To work as a team, create the first admin's account. From then on everyone has to sign in."
    )
    quiet(f"Keep your name to keep your labels. The password needs at least {SHORTEST_PASSWORD} characters.")
    name = "" if member.person.name == UNNAMED else member.person.name
    route_form("/first-admin", "Create the admin account", [name_field(name), password_field(is_new=True)])


def _team(member: Member) -> None:
    quiet(_RIGHTS)
    current, invitations = st.columns(2, gap="large")
    with current:
        _members(member)
    with invitations:
        _invitations(member)


def _members(member: Member) -> None:
    st.subheader("Members", anchor=False)
    table(["Name", "Role"], members.list_members(member).items())
    quiet("Admins of the workspace are admins of every project without being listed.")
    state = st.session_state
    with st.form("role"):
        st.text_input("Name of an account", key="member-name")
        st.selectbox(
            "New role",
            [*ROLES, None],
            format_func=lambda role: role or "none: remove from the project",
            key="member-role",
        )
        st.form_submit_button(
            "Set the role",
            on_click=action(lambda: members.set_role(member, state["member-name"], state["member-role"]), "Saved."),
        )


def _invitations(member: Member) -> None:
    st.subheader("Invitations", anchor=False)
    accounts = list_accounts(member.person) if can_create_projects(member.person) else []
    names = [account.name for account in accounts if not account.can_sign_in]
    with st.form("invite"):
        role = st.selectbox("Role", ROLES)
        name = (
            st.selectbox("Hand over a name and its labels", names, None, placeholder="No, a new person")
            if names
            else None
        )
        if st.form_submit_button("Create an invitation link"):
            with shown_errors():
                address = urljoin(st.context.url or "/", f"/?invitation={members.invite(member, role, name)}")
                st.code(address, None, wrap_lines=True)
                quiet(f"Send this now: it is not shown again. It works once, for {members.INVITATION_DAYS} days.")
    for invitation in members.open_invitations(member):
        words, button = st.columns([3, 1], vertical_alignment="center")
        with words:
            quiet(f"{invitation.name or 'A new person'} as {invitation.role}, until {moment(invitation.expires)}")
        button.button(
            "Withdraw",
            f"withdraw-{invitation.id}",
            on_click=action(partial(members.withdraw_invitation, member, invitation.id)),
        )
