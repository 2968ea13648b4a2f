"""What a release's data card says about the day on which it was frozen. None of it names a person."""

from collections.abc import Callable
from typing import Any

from annotations.people.rights import Member


def facts_today(member: Member) -> dict[str, Any]:
    return {}


def origins(member: Member) -> Callable[[str], str]:
    return lambda name: "blind"
