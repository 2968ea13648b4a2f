"""Corefdesk installed from a wheel and from a git URL, where the checkout cannot be seen."""

import os
import shutil
import subprocess
import sysconfig
import venv
from contextlib import contextmanager, suppress

import psutil
import pytest

from annotations.jobs.requests import ACTIVE, find_job
from annotations.runs.resolve_requests import start_resolving
from core.text.pipeline import require_pipeline
from tests.conftest import BIN, ROOT
from tests.projects import new_project, one_pair_documents, open_workspace
from tests.webapp.driving import answers, free_port, go, saved, sees, start_labelling, wait_until

PACKAGES = ("annotations", "core", "corefdesk", "webapp")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
SCRIPT = """
import annotations.load, core, corefdesk, webapp
assert annotations.load.MINE and core.MINE and webapp.MINE
assert corefdesk.kappa(["y", "n"], ["y", "n"]).kappa == 1
"""


def run(*command, cwd):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True, env=os.environ | {"PYTHONPATH": ""})


def files_of(folder):
    """By their places in a wheel."""
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    names = (
        path.relative_to(folder).as_posix() for path in paths if path.is_file() and "__pycache__" not in path.parts
    )
    return {name if name.startswith("corefdesk/") else f"corefdesk/_{name}" for name in names}


def users_folder(folder):
    """With modules of their own that are named as the checkout's packages are."""
    (folder / "annotations").mkdir(parents=True)
    for name in ("core.py", "webapp.py", "annotations/load.py"):
        (folder / name).write_text("MINE = True")
    return folder


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of what git would take from the checkout."""
    folder = tmp_path_factory.mktemp("source")
    for name in (*PACKAGES, ".gitignore", "pyproject.toml", "setup.py", "Procfile", "README.md", "LICENSE"):
        (shutil.copytree if name in PACKAGES else shutil.copy)(ROOT / name, folder / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Copy"), ("clean", "-qfdx")):
        run("git", *author, *step, cwd=folder)
    return folder


def borrowing_environment(folder):
    """A new one with this one's libraries, but not its link to the checkout."""
    venv.create(folder / "venv", symlinks=True)
    (packages,) = (folder / "venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


@contextmanager
def started(command, folder, settings):
    process = psutil.Popen(command, cwd=folder, env=os.environ | settings)
    try:
        yield process
    finally:
        for one in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                one.kill()


def resolved(admin, model):
    job = start_resolving(admin, [{"text": "I bought a kettle. It leaks."}], model)
    wait_until(lambda: find_job(admin, job)[0].state not in ACTIVE)
    return find_job(admin, job)[0].state


def install(what, folder):
    packages = borrowing_environment(folder)
    run(folder / "venv/bin/python", "-m", "pip", "install", *OFFLINE, "--no-compile", "-I", what, cwd=folder)
    return packages


def test_a_git_url_installs_every_file_and_the_command(source, tmp_path):
    packages = install(f"git+{source.as_uri()}", tmp_path)
    assert files_of(packages) == files_of(source)
    assert [path.name for path in packages.iterdir() if path.name in PACKAGES] == ["corefdesk"]
    run(tmp_path / "venv/bin/corefdesk", "migrate", cwd=tmp_path)
    script = users_folder(tmp_path / "work") / "script.py"
    script.write_text(SCRIPT)
    run(tmp_path / "venv/bin/python", script, cwd=script.parent)


def test_an_editable_install_leaves_a_script_that_only_uses_spacy_alone(tmp_path):
    run(BIN / "python", "-c", "import spacy; spacy.blank('en'); import core; core.MINE", cwd=users_folder(tmp_path))


def test_the_procfile_starts_in_a_checkout_that_is_not_installed(source, tmp_path):
    python = borrowing_environment(tmp_path).parents[2] / "bin"
    settings = {"PATH": f"{python}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": "", "PORT": str(port := free_port())}
    settings |= {"COREFDESK_HOME": str(tmp_path / "home"), "COREFDESK_SPACY_MODEL": require_pipeline()}
    admin = new_project(open_workspace(tmp_path / "home"), one_pair_documents(1))
    with started([BIN / "honcho", "start", "web", "worker"], source, settings):
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/_stcore/health"))
        assert resolved(admin, "rules") == "done"


def test_an_installed_wheel_serves_the_app_and_finishes_a_job_beside_a_users_own_modules(source, tmp_path, visit):
    run(BIN / "python", "-m", "pip", "wheel", *OFFLINE, source, cwd=tmp_path)
    packages = install(next(tmp_path.glob("*.whl")), tmp_path)
    assert files_of(packages) == files_of(source)

    admin = new_project(open_workspace(tmp_path / "home"), one_pair_documents(1))
    url = f"http://127.0.0.1:{(port := free_port())}"
    settings = {"COREFDESK_HOME": str(tmp_path / "home"), "PORT": str(port), "PYTHONPATH": ""}
    settings["COREFDESK_SPACY_MODEL"] = require_pipeline()
    command = [tmp_path / "venv/bin/python", "-m", "corefdesk", "serve", "--no-browser"]
    with started(command, users_folder(tmp_path / "work"), settings) as server:
        wait_until(lambda: server.poll() is not None or answers(f"{url}/_stcore/health"))
        assert str(packages / "corefdesk" / "_webapp" / "Home.py") in server.cmdline()
        page = visit(url)
        start_labelling(page, "ann")
        page.keyboard.type("y")
        saved(page)
        go(page, "Data")
        sees(page, "1GB per file")  # Streamlit's own limit is 200 MB.
        assert resolved(admin, "builtin") == "done"
