"""Finds the programs that the tests drive. Run as a module, it installs the missing ones where it can."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# Chromium without its windows, which starts pages in half the time.
BROWSER = "chromium-headless-shell"
_RCLONE = Path(sys.prefix) / "share" / "corefdesk" / "rclone"


def find_browser():
    """None means the Chromium that Playwright downloads."""
    names = (os.environ.get("COREFDESK_BROWSER"), BROWSER, "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


def find_postgres():
    """The folder with `initdb`, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def find_rclone():
    """The tests' S3 server. Debian 12's rclone is too old to be one."""
    found = shutil.which("rclone", path=_RCLONE / "bin") or shutil.which("rclone")
    serves = found and subprocess.run([found, "serve", "s3", "--help"], capture_output=True, check=False).stdout
    return found if serves and b"--auth-key" in serves else None


def is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


if __name__ == "__main__":
    missing = [name for name, find in ((BROWSER, find_browser), ("postgresql", find_postgres)) if not find()]
    if missing and is_root() and shutil.which("apt-get"):
        quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        missing += ["fonts-liberation"] * (BROWSER in missing)
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(
            ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing], check=True, env=quietly
        )
    elif BROWSER in missing:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    if not find_rclone() and shutil.which("micromamba"):
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", _RCLONE, "--channel", "conda-forge"]
        subprocess.run([*create, "--no-deps", "rclone>=1.65"], check=True)
