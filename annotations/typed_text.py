"""Checks on the short texts that people type: names, notes and reasons."""

from core.errors import InputError
from core.formats.io.decoding import storable


def required(text: str, what: str, limit: int = 200) -> str:
    text = storable(text).strip()
    if not text:
        raise InputError(f"Give {what}.")
    if len(text) > limit:
        raise InputError(f"Give {what} of at most {limit:,} characters; this one has {len(text):,}.")
    return text
