import json
import shutil
import zipfile

import pytest
from sqlalchemy import text

from annotations import backups, knowledge
from annotations.campaigns.progress import project_progress
from annotations.documents.exports import Contents, export_project
from annotations.jobs.requests import recent_jobs
from annotations.people.accounts import add_account, operator
from annotations.people.sign_in import sign_in
from annotations.projects import list_projects, open_project
from annotations.storage import archive, schema
from annotations.storage.workspace import Workspace
from core.errors import InputError, SetupError
from core.settings import Settings
from tests.annotations.derived import assert_summaries_are_true
from tests.projects import (
    add_documents,
    chains_for,
    colleague,
    finish_jobs,
    label_next,
    new_project,
    one_pair_documents,
    open_workspace,
    send,
    take,
)

NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "throwaway", "{latest}"


def upgrade():
    rebuilt = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("document", recreate=rebuilt) as document:
        document.add_column(sa.Column("colour", sa.String()))
    {ending}
"""


def at_work(workspace):
    admin = new_project(workspace, [*one_pair_documents(3), {"id": "odd", "text": '🔋 null\r\n\\ "It" died.'}])
    label_next(colleague(admin, "ann"), "yes", note="Schön \\ 🔋")
    label_next(ben := colleague(admin, "ben"), "no")
    send(ben, chains_for(take(ben), [[0, 6], [16, 18]]))
    knowledge.start_mining(admin)
    finish_jobs(admin, "mine")
    return admin


def reopened(workspace):
    return open_project(operator(workspace, "admin"), "Kettles")


def contents(admin, tmp_path):
    export_project(admin, tmp_path / "all.jsonl", None, Contents(judgements=True, unlabelled=True))
    with knowledge.mined_domain(admin, "general") as mined:
        return (tmp_path / "all.jsonl").read_text(), mined.frequent_words(), project_progress(admin)


def assert_work_goes_on(admin):
    add_documents(admin, one_pair_documents(4)[3:])
    assert label_next(colleague(admin, "cat"), "no")["name"] == "d1"
    assert_summaries_are_true(admin)


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def install(ending=""):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        source = NEXT_REVISION.format(latest=schema.latest_revision(), ending=ending)
        (folder / "versions" / "throwaway.py").write_text(source)
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return install


def test_a_backup_restores_to_the_other_database_and_the_other_kind_of_store(postgres_url, tmp_path):
    admin = at_work(open_workspace(tmp_path / "laptop"))
    add_account(admin.person, "ann", "a long password", admin=True)
    before = contents(admin, tmp_path)
    remote = Settings(home=tmp_path / "server", DATABASE_URL=postgres_url, artefacts_url=f"memory://{tmp_path.name}")
    workspaces = [admin.workspace, Workspace(remote), open_workspace(tmp_path / "back")]
    for source, target in (workspaces[:2], workspaces[1:]):
        source.artefacts.clear_cache()
        assert backups.back_up(source, tmp_path / "backup.zip") == []
        assert backups.restore(target, tmp_path / "backup.zip") == []
        assert contents(reopened(target), tmp_path) == before
        assert sign_in(target, "ann", "a long password")
    for workspace in workspaces[1:]:
        assert_work_goes_on(reopened(workspace))
        workspace.engine.dispose()


def test_a_backup_of_a_workspace_in_use_shows_one_moment(workspace, tmp_path, monkeypatch):
    admin, add_table, moments = at_work(workspace), archive._add_table, []

    def while_people_work(file, connection, table):
        if table.name == "document" and not moments:
            moments.append(label_next(colleague(admin, "cat"), "yes"))
            knowledge.start_mining(admin)
            finish_jobs(admin, "mine")  # It replaces the artefact that the backup is about to copy.
            knowledge.start_mining(admin)
            moments.append(contents(admin, tmp_path))
        elif table.name == "document":
            label_next(colleague(admin, "dan"), "yes")
        return add_table(file, connection, table)

    monkeypatch.setattr(archive, "_add_table", while_people_work)
    assert backups.back_up(workspace, tmp_path / "backup.zip") == []
    restored = open_workspace(tmp_path / "restored")
    assert backups.restore(restored, tmp_path / "backup.zip") == []
    assert contents(reopened(restored), tmp_path) == moments[1] != contents(admin, tmp_path)
    (job,) = recent_jobs(reopened(restored), ["mine"])
    assert (job.state, "Start it again" in job.message) == ("failed", True)


def test_a_restore_that_cannot_succeed_changes_nothing(tmp_path):
    admin, path, empty = at_work(open_workspace(tmp_path / "a")), tmp_path / "good.zip", open_workspace(tmp_path / "b")
    backups.back_up(admin.workspace, path)

    def altered(name, change):
        with zipfile.ZipFile(path) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
            for own in good.namelist():
                bad.writestr(own, change(good.read(own)) if own == name else good.read(own))
        return tmp_path / "bad.zip"

    def with_manifest(**fields):
        return altered("manifest.json", lambda content: json.dumps(json.loads(content) | fields))

    with pytest.raises(InputError, match="already has projects"):
        backups.restore(admin.workspace, path)
    for newer in ({"revision": "9999"}, {"format_version": 2}):
        with pytest.raises(SetupError, match="newer Corefdesk"):
            backups.restore(empty, with_manifest(**newer))
    with pytest.raises(InputError, match="outside the workspace"):
        backups.restore(empty, with_manifest(artefacts=["../elsewhere"]))
    with pytest.raises(InputError, match="not a whole backup"):
        backups.restore(empty, altered("tables/judgement.jsonl", lambda content: content.split(b"\n", 1)[1]))
    (tmp_path / "cut.zip").write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="not a whole backup"):
        backups.restore(empty, tmp_path / "cut.zip")
    assert list_projects(operator(empty)) == []
    assert backups.restore(empty, path) == []


def test_an_upgrade_takes_a_backup_first_and_keeps_every_row(workspace, tmp_path, next_release):
    before = contents(at_work(workspace), tmp_path)
    next_release()
    upgraded, restored = Workspace(workspace.settings), open_workspace(tmp_path / "restored")
    (backup,) = workspace.home.glob("artefacts/backups/*/*/database.zip")
    assert b"colour" not in zipfile.ZipFile(backup).read("manifest.json")
    assert len(backups.restore(restored, backup)) == 1  # The mined knowledge, which is still in the first workspace.
    shutil.copytree(workspace.home / "artefacts", restored.home / "artefacts", dirs_exist_ok=True)
    for migrated in (upgraded, restored):
        with migrated.reading() as session:
            assert session.exec(text("SELECT count(*) FROM document WHERE colour IS NULL")).one() == (4,)
        assert contents(reopened(migrated), tmp_path) == before
        assert_work_goes_on(reopened(migrated))
        migrated.engine.dispose()


def test_an_upgrade_that_fails_leaves_the_old_format_whole(workspace, tmp_path, next_release, monkeypatch):
    admin = new_project(workspace, one_pair_documents(1))
    next_release("raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        Workspace(workspace.settings)
    monkeypatch.undo()
    label_next(admin, "yes")
    assert_summaries_are_true(admin)
    with workspace.reading() as session:
        assert schema.current_revision(session.connection()) == schema.latest_revision()


def test_the_commands_back_up_restore_and_move_to_postgresql(command, postgres_url, tmp_path, monkeypatch):
    before = contents(at_work(open_workspace(tmp_path / "first")), tmp_path)
    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path / "first"))
    command.ok("backup", tmp_path / "backup.zip")
    monkeypatch.setenv("COREFDESK_HOME", str(tmp_path / "second"))
    command.ok("restore", tmp_path / "backup.zip")
    command.ok("move-database", postgres_url)
    moved = open_workspace(tmp_path / "second", postgres_url)
    assert contents(reopened(moved), tmp_path) == before
    assert_work_goes_on(reopened(moved))
    with pytest.raises(InputError, match="already has projects"):
        backups.move_database(open_workspace(tmp_path / "first"), postgres_url)
    moved.engine.dispose()
