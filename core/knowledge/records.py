"""The version stamp on every stored form of knowledge."""

from collections.abc import Mapping
from typing import Any

from core.errors import InputError

_FORMAT_VERSION = 1


def stamp(kind: str, **fields: Any) -> dict[str, Any]:
    return {"format": kind, "format_version": _FORMAT_VERSION, **fields}


def check_stamp(kind: str, record: Mapping[str, Any]) -> None:
    stamped = record.get("format"), record.get("format_version")
    if stamped != (kind, _FORMAT_VERSION):
        raise InputError(
            f"Expected {kind} in format version {_FORMAT_VERSION}, and found {stamped[0]} in version {stamped[1]}. "
            "Use the release of Corefdesk that wrote it, or build it again."
        )
