"""The unit tests of the browser's scripts, which are in scripts/."""

import shutil
import subprocess

import pytest

from tests.conftest import ROOT


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "scripts").glob("*.test.js")), ids=lambda path: path.name)
def test_the_scripts_pass_their_unit_tests(path):
    result = subprocess.run(["node", "--test", path], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
