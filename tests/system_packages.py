"""Finds the programs that the tests drive. Run as a module, it installs the missing ones where it can."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# Chromium without its windows, which starts pages in half the time.
BROWSER = "chromium-headless-shell"


def find_browser():
    """None means the Chromium that Playwright downloads."""
    names = (os.environ.get("COREFDESK_BROWSER"), BROWSER, "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


def find_postgres():
    """The folder with `initdb`, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


if __name__ == "__main__":
    missing = [name for name, find in ((BROWSER, find_browser), ("postgresql", find_postgres)) if not find()]
    if missing and is_root() and shutil.which("apt-get"):
        quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", *missing], check=True, env=quietly)
    elif BROWSER in missing:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
