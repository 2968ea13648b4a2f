"""Whatever a release stored still opens, whole."""

import json
import shutil
from pathlib import Path

import pytest

from annotations import backups
from core.formats.reading import read_documents
from tests.projects import colleague, label_next, open_workspace
from tests.released.reading import export, observe, signed_in

SETS = sorted(Path(__file__).parent.glob("format-*"))


def test_there_is_a_set():
    assert SETS


@pytest.mark.parametrize("released", SETS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("stored_as", ["workspace", "backup"])
def test_it_opens_with_its_labels_knowledge_and_runs_and_work_goes_on(released, stored_as, tmp_path):
    if stored_as == "workspace":
        shutil.unpack_archive(released / "workspace.zip", tmp_path / "home")
    workspace = open_workspace(tmp_path / "home")
    if stored_as == "backup":
        assert backups.restore(workspace, released / "backup.zip") == []
    seen, expected = observe(workspace), json.loads((released / "expected.json").read_text())
    assert {name: seen[name] for name in expected} == {
        name: pytest.approx(value, abs=1e-3) for name, value in expected.items()
    }
    export(workspace, tmp_path / "export.jsonl")
    assert list(read_documents(tmp_path / "export.jsonl")) == list(read_documents(released / "export.jsonl"))
    assert label_next(colleague(signed_in(workspace), "cat"), "no")["name"] == "d1"
