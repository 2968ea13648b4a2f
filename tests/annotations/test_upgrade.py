"""A released backup is migrated on its way into PostgreSQL. tests/released does the same for SQLite."""

import pytest

from annotations import backups
from core.formats.reading import read_documents
from tests.projects import open_workspace
from tests.released.reading import export
from tests.released.test_formats import SETS


@pytest.mark.parametrize("released", SETS, ids=lambda folder: folder.name)
def test_it_exports_on_postgresql_what_its_own_release_did(released, tmp_path, postgres_url):
    workspace = open_workspace(tmp_path / "home", postgres_url)
    assert backups.restore(workspace, released / "backup.zip") == []
    export(workspace, tmp_path / "export.jsonl")
    assert list(read_documents(tmp_path / "export.jsonl")) == list(read_documents(released / "export.jsonl"))
    workspace.engine.dispose()
