import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import func, select

from annotations.projects import artefact_key, create_project, delete_project, list_projects
from annotations.storage.artefacts import Artefacts
from annotations.storage.tables.labels import JudgementRow
from annotations.storage.tables.projects import ProjectRow
from annotations.storage.workspace import StorageError, Workspace
from core.errors import InputError, SetupError
from tests.projects import label_next, new_project, one_pair_documents, open_workspace


def test_the_migrations_build_the_tables_that_the_code_declares(workspace):
    with workspace.reading() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), ProjectRow.metadata) == []


def test_a_workspace_from_a_newer_release_is_refused(workspace):
    with workspace.writing() as session:
        session.exec(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer Corefdesk"):
        Workspace(workspace.settings)


def test_a_database_that_cannot_be_reached_is_named_as_the_cause(tmp_path):
    with pytest.raises(StorageError, match="The database failed"):
        open_workspace(tmp_path, f"postgresql://test@/none?host={tmp_path}")


def test_deleting_a_project_takes_its_labels_and_files_and_nothing_else(workspace):
    doomed, kept = (new_project(workspace, one_pair_documents(1), name) for name in ("Doomed", "Kept"))
    label_next(doomed, "yes"), label_next(kept, "no")
    key = artefact_key(doomed, "runs", 1)
    workspace.artefacts.publish(key)
    with pytest.raises(InputError, match="Nothing was deleted"):
        delete_project(doomed, "Kept")
    delete_project(doomed, "Doomed")
    with workspace.reading() as session:
        assert session.exec(select(func.count(JudgementRow.id))).one() == 1
    assert [project.name for project in list_projects(kept.person)] == ["Kept"]
    assert not workspace.artefacts.exists(key)


@pytest.mark.parametrize(("name", "message"), [("  ", "Give a name"), ("Kettles", "already a project")])
def test_a_project_needs_a_name_of_its_own(workspace, name, message):
    with pytest.raises(InputError, match=message):
        create_project(new_project(workspace).person, name)


def test_an_artefact_at_a_url_reaches_another_machine_only_once_published(tmp_path):
    here, there = (Artefacts(f"memory://{tmp_path.name}", tmp_path / name) for name in ("here", "there"))
    (here.draft("runs/1") / "inner").mkdir()
    (here.draft("runs/1") / "inner" / "weights").write_text("0.5")
    assert not there.exists("runs/1")
    here.publish("runs/1")
    assert (there.fetch("runs/1") / "inner" / "weights").read_text() == "0.5"
    there.delete("runs/1")
    assert not there.exists("runs/1")
