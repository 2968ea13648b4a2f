"""What the web process holds for as long as it runs, and whom it takes a visitor to be."""

import gc
import importlib
import ipaddress
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from urllib.parse import urlsplit

import streamlit as st

from annotations.jobs.local_workers import local_workers
from annotations.people.rights import Person
from annotations.people.sign_in import identify
from annotations.storage.workspace import Workspace
from core.errors import CorefdeskError

COOKIE = "corefdesk"
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


@cache
def workspace() -> Workspace:
    return Workspace()


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    try:
        opened = workspace()
    except CorefdeskError as error:  # Every page says the same, and tries again.
        sys.stderr.write(f"Error: {error}\n")
        yield
        return
    importlib.import_module("pandas")  # Streamlit would load it for the first table drawn, while a visitor waits.
    gc.freeze()  # Or each full collection would walk all that the libraries have loaded, while annotators wait.
    with local_workers(opened):
        yield


def visitor(headers: Mapping[str, str], cookies: Mapping[str, str]) -> Person | None:
    return identify(workspace(), cookies.get(COOKIE), _is_local(headers))


def _is_local(headers: Mapping[str, str]) -> bool:
    """Only this machine can connect, no proxy passes visitors on, and no other site's name leads here."""
    try:
        host = urlsplit(f"//{headers.get('host', '')}").hostname
    except ValueError:
        return False
    is_proxied = any(name in headers for name in _PROXY_HEADERS)
    return _is_loopback(st.get_option("server.address")) and _is_loopback(host) and not is_proxied


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
