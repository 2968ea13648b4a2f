"""Corefdesk installed from a wheel and from a git URL, where the checkout cannot be seen."""

import os
import shutil
import subprocess
import sysconfig
import venv

import psutil
import pytest

from tests.conftest import BIN, ROOT
from tests.projects import new_project, one_pair_documents, open_workspace
from tests.webapp.driving import answers, free_port, go, saved, sees, start_labelling, wait_until

PACKAGES = ("annotations", "core", "corefdesk", "webapp")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*command, cwd):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


def files_of(folder):
    found = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {path.relative_to(folder) for path in found if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of what git would take from the checkout."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*PACKAGES, ".gitignore", "pyproject.toml", "README.md", "LICENSE"):
        (shutil.copytree if name in PACKAGES else shutil.copy)(ROOT / name, folder / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Copy"), ("clean", "-qfdx")):
        run("git", *author, *step, cwd=folder)
    return folder


def install(what, folder):
    """Into a new environment that borrows this one's libraries, but not its link to the checkout."""
    venv.create(folder / "venv", symlinks=True)
    (packages,) = (folder / "venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(folder / "venv/bin/python", "-m", "pip", "install", *OFFLINE, "--no-compile", "-I", what, cwd=folder)
    return packages


def test_a_git_url_installs_every_file_and_the_command(source, tmp_path):
    assert files_of(install(f"git+{source.as_uri()}", tmp_path)) == files_of(source)
    run(tmp_path / "venv/bin/corefdesk", "migrate", cwd=tmp_path)


@pytest.mark.slow
def test_an_installed_wheel_serves_the_app_with_its_components_and_settings(source, tmp_path, visit):
    run(BIN / "python", "-m", "pip", "wheel", *OFFLINE, source, cwd=tmp_path)
    packages = install(next(tmp_path.glob("*.whl")), tmp_path)
    assert files_of(packages) == files_of(source)

    new_project(open_workspace(tmp_path / "home"), one_pair_documents(1))
    url = f"http://127.0.0.1:{(port := free_port())}"
    own = {"COREFDESK_HOME": str(tmp_path / "home"), "PORT": str(port)}
    command = [tmp_path / "venv/bin/corefdesk", "serve", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own) as server:
        try:
            wait_until(lambda: server.poll() is not None or answers(f"{url}/_stcore/health"))
            assert str(packages / "webapp" / "Home.py") in psutil.Process(server.pid).cmdline()
            page = visit(url)
            start_labelling(page, "ann")
            page.keyboard.type("y")
            saved(page)
            go(page, "Data")
            sees(page, "1GB per file")  # Streamlit's own limit is 200 MB.
        finally:
            server.kill()
