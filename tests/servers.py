"""The servers that tests start for themselves, reachable from this machine only."""

import os
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.system_packages import find_postgres, find_rclone, is_root
from tests.webapp.driving import free_port, wait_until


def run_postgres(folder, program, *arguments):
    user = {"user": "postgres"} if is_root() else {}  # PostgreSQL refuses to run as root.
    command = [find_postgres() / program, "-D", f"{folder}/data", *arguments]
    subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **user)


def start_postgres(folder):
    run_postgres(folder, "pg_ctl", "-l", f"{folder}/log", "-w", "-o", f"-k {folder} -c listen_addresses='' -F", "start")


def stop_postgres(folder):
    """As a crash would."""
    run_postgres(folder, "pg_ctl", "-w", "-m", "immediate", "stop")


@contextmanager
def s3_server(folder):
    """Serves `folder`, with the bucket "lab". Gives the environment that leads a client there and nowhere else."""
    if (rclone := find_rclone()) is None:
        pytest.skip("rclone 1.65 or later is not installed")
    (folder / "lab").mkdir(parents=True)
    address = f"127.0.0.1:{free_port()}"
    command = [rclone, "serve", "s3", folder, "--addr", address, "--auth-key", "tester,test-secret", "--config", ""]

    def listens():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}", trust_env=False)

    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env={"HOME": str(folder.parent)}) as server:
        try:
            wait_until(listens)
            yield {
                "COREFDESK_ARTEFACTS_URL": "s3://lab/corefdesk",
                "AWS_ENDPOINT_URL": f"http://{address}",
                "AWS_ENDPOINT_URL_S3": f"http://{address}",
                "AWS_ACCESS_KEY_ID": "tester",
                "AWS_SECRET_ACCESS_KEY": "test-secret",
                "AWS_SESSION_TOKEN": "",
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
                "AWS_CONFIG_FILE": os.devnull,
                "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
                "no_proxy": ",".join(filter(None, ("127.0.0.1", os.environ.get("no_proxy")))),
            }
        finally:
            server.kill()
