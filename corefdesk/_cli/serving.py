"""`corefdesk serve`, `worker` and `migrate`: the processes of a deployment."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from core.errors import SetupError
from corefdesk._cli.console import say

app = typer.Typer()

# Found and not imported, as the command may not depend on the pages. A wheel has them inside the package.
_PACKAGE = Path(__file__).resolve().parent.parent
_APP = (_PACKAGE / "_webapp" if (_PACKAGE / "_webapp").is_dir() else _PACKAGE.with_name("webapp")) / "Home.py"


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="PORT", min=1, max=65535)] = 8501,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Run the web app.

    Example: corefdesk serve --port 8080
    """
    migrate()
    script = str(_APP)
    options = [f"--server.address={host}", f"--server.port={port}"]
    if not browser:
        options.append("--server.headless=true")
    if host not in ("0.0.0.0", "::"):
        options.append(f"--browser.serverAddress={host}")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", script, *options])


@app.command()
def worker(lane: Annotated[Literal["quick", "training"] | None, typer.Option(help="Only this lane.")] = None) -> None:
    """Do queued jobs. The app starts its own worker unless COREFDESK_LOCAL_WORKER is false.

    Example: corefdesk worker --lane training
    """
    from annotations.jobs.lanes import LANES
    from annotations.jobs.local_workers import WORKER_COMMAND

    migrate()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    def start(name: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen([*WORKER_COMMAND, name, "--attached"], stdin=subprocess.PIPE)

    processes = {name: start(name) for name in ([lane] if lane else LANES)}
    try:
        while True:
            time.sleep(1)
            for name, process in processes.items():
                if (status := process.poll()) is not None and status > 0:
                    raise SetupError(f"The {name} lane's process has failed. Run `corefdesk doctor`.")
                if status is not None:  # The other lane may be hours into a run, so it is left alone.
                    say(f"The {name} lane's process was stopped or killed, perhaps for its memory. Starting another.")
                    processes[name] = start(name)
    finally:
        for process in processes.values():
            process.terminate()
        for process in processes.values():
            process.wait()


@app.command()
def migrate() -> None:
    """Create the workspace, or bring it to this release's format. Every command that opens it does so too.

    Example: corefdesk migrate
    """
    from annotations.storage.workspace import Workspace

    say(f"The workspace is {Workspace().home}")
