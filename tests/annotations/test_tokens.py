import pytest
from sqlalchemy import text
from typer.testing import CliRunner

from annotations.people.accounts import add_account, operator, reset_password
from annotations.people.members import set_role
from annotations.people.rights import Member
from annotations.people.sign_in import identify
from annotations.people.tokens import create_token, list_tokens, revoke_token, token_holder, token_owner
from core.errors import InputError, NotAllowedError
from corefdesk._cli.main import app
from tests.projects import new_project, open_workspace

PASSWORD = "a long enough one"


def test_a_token_has_its_owners_rights_of_the_moment_until_it_is_revoked(workspace):
    admin = new_project(workspace)
    for name in ("admin", "bo"):
        add_account(admin.person, name, PASSWORD, admin=False)
    owner = token_owner(workspace, "bo")
    token = create_token(owner, "nightly")
    with workspace.reading() as session:
        assert token not in str(session.connection().execute(text("SELECT * FROM api_token")).all())
    program = Member(token_holder(workspace, token), admin.project_id)
    assert not program.can("annotator")
    set_role(admin, "bo", "adjudicator")
    assert (program.can("adjudicator"), program.can("admin")) == (True, False)
    assert identify(workspace, token, is_local=True) is None
    with pytest.raises(NotAllowedError, match="cannot manage"):
        create_token(program.person, "another")
    with pytest.raises(InputError, match="already a token"):
        create_token(owner, "nightly")
    with pytest.raises(InputError, match="no token"):
        revoke_token(admin.person, "nightly")
    revoke_token(owner, "nightly")
    assert (token_holder(workspace, token), program.can("annotator"), list_tokens(owner)) == (None, False, [])


def test_the_first_account_ends_every_token_and_a_new_password_its_owners(tmp_path):
    workspace = open_workspace(tmp_path)
    early = create_token(token_owner(workspace, None), "early")
    assert Member(token_holder(workspace, early), new_project(workspace).project_id).can("admin")
    for name in ("ann", "bo"):
        add_account(operator(workspace), name, PASSWORD, admin=False)
    anns, bos = (create_token(token_owner(workspace, name), "late") for name in ("ann", "bo"))
    reset_password(operator(workspace), "ann", PASSWORD)
    assert [bool(token_holder(workspace, token)) for token in (early, anns, bos)] == [False, False, True]
    for name in (None, "nobody"):
        with pytest.raises(InputError, match="--user"):
            token_owner(workspace, name)


def test_tokens_are_managed_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path))

    def tokens(*arguments):
        return CliRunner().invoke(app, ["tokens", *arguments], catch_exceptions=False).stdout.strip()

    token = tokens("create", "nightly")
    assert token_holder(open_workspace(tmp_path), token)
    assert "nightly" in tokens("list")
    tokens("revoke", "nightly")
    assert token_holder(open_workspace(tmp_path), token) is None
