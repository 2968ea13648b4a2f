"""What a release stored is migrated on PostgreSQL. tests/released does the same for SQLite."""

import pytest

from annotations import backups
from annotations.storage import schema
from annotations.storage.archive import open_archive
from core.formats.reading import read_documents
from tests.projects import colleague, label_next, open_workspace
from tests.released.reading import export, signed_in
from tests.released.test_formats import SETS


def fill_without_migrating(workspace, backup):
    """Leaves the database as the backup's own release had it. Returns that revision."""
    with open_archive(backup) as archive, workspace.engine.begin() as connection:
        archive.copy_artefacts(workspace.artefacts)
        schema.drop_tables(connection)
        schema.upgrade(connection, archive.revision)
        for table in schema.tables_at(archive.revision):
            archive.copy_table(connection, table)
    workspace.engine.dispose()
    return archive.revision


@pytest.mark.parametrize("released", SETS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("stored_as", ["database", "backup"])
def test_it_exports_on_postgresql_what_its_own_release_did(released, stored_as, tmp_path, postgres_url):
    workspace = open_workspace(tmp_path / "home", postgres_url)
    if stored_as == "backup":
        assert backups.restore(workspace, released / "backup.zip") == []
    else:
        revision = fill_without_migrating(workspace, released / "backup.zip")
        workspace = open_workspace(tmp_path / "home", postgres_url)
        kept = list(workspace.home.glob(f"artefacts/backups/before-upgrades/format-{revision}-*/database.zip"))
        assert len(kept) == (revision != schema.latest_revision())
    export(workspace, tmp_path / "export.jsonl")
    assert list(read_documents(tmp_path / "export.jsonl")) == list(read_documents(released / "export.jsonl"))
    assert label_next(colleague(signed_in(workspace), "cat"), "no")["name"] == "d1"
    workspace.engine.dispose()
