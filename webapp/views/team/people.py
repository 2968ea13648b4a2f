"""People: accounts, roles, invitations and reset links."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urljoin

import streamlit as st

from annotations.people import members, new_passwords
from annotations.people.accounts import Account, list_accounts
from annotations.people.rights import ROLES, Member
from annotations.projects import can_create_projects
from webapp.components.buttons import button, submit
from webapp.components.erasing import person_form
from webapp.components.text import moment, quiet, table
from webapp.views.team.account import first_admin

_RIGHTS = "Annotators label. Adjudicators also see all labels, decide, train and export. Admins do the rest."


def render(member: Member) -> None:
    is_workspace_admin = can_create_projects(member.person)
    accounts = list_accounts(member.person) if is_workspace_admin else []
    if member.person.trust == "local":
        first_admin(member.person)
    else:
        quiet(_RIGHTS)
        left, right = st.columns(2, gap="large")
        with left:
            _members(member)
        with right:
            _invitations(member, accounts)
            if is_workspace_admin:
                _reset_links(member, accounts)
    if is_workspace_admin:
        person_form(member, [account.name for account in accounts if account.name != member.person.name])


def _members(member: Member) -> None:
    st.subheader("Members", anchor=False)
    if roles := members.list_members(member):
        table(["Name", "Role"], roles.items())
    else:
        quiet("Nobody has joined this project yet.")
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
        submit(
            "Set the role", lambda: members.set_role(member, state["member-name"], state["member-role"]), done="Saved."
        )


def _invitations(member: Member, accounts: list[Account]) -> None:
    st.subheader("Invitations", anchor=False)
    state = st.session_state
    with st.form("invite"):
        st.selectbox("Role", ROLES, key="invite-role")
        if names := [account.name for account in accounts if not account.can_sign_in]:
            st.selectbox(
                "Hand over a name and its labels", names, None, key="invite-name", placeholder="No, a new person"
            )
        _link_button(
            "Create an invitation link",
            "invitation",
            lambda: members.invite(member, state["invite-role"], state.get("invite-name")),
            f"{members.INVITATION_DAYS} days",
        )
    for invitation in members.open_invitations(member):
        words, beside = st.columns([3, 1], vertical_alignment="center")
        with words:
            quiet(f"{invitation.name or 'A new person'} as {invitation.role}, until {moment(invitation.expires)}")
        with beside:
            withdraw = partial(members.withdraw_invitation, member, invitation.id)
            button("Withdraw", withdraw, f"withdraw-{invitation.id}", "The link no longer works.")


def _reset_links(member: Member, accounts: list[Account]) -> None:
    st.subheader("A forgotten password", anchor=False)
    with st.form("reset"):
        st.selectbox("Whose", [account.name for account in accounts if account.can_sign_in], key="reset-name")
        _link_button(
            "Create a reset link",
            "reset",
            lambda: new_passwords.issue_reset(member.person, st.session_state["reset-name"]),
            f"{new_passwords.RESET_HOURS} hours",
        )


def _link_button(label: str, parameter: str, make_token: Callable[[], str], lifetime: str) -> None:
    made = f"new-{parameter}-token"
    submit(label, lambda: st.session_state.update({made: make_token()}))
    if token := st.session_state.pop(made, None):
        st.code(urljoin(st.context.url or "/", f"/?{parameter}={token}"), None, wrap_lines=True)
        quiet(f"Send this now: it is not shown again. It works once, for {lifetime}.")
