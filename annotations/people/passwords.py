"""Hashing passwords and checking them."""

import secrets
import threading
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from core.errors import InputError
from core.formats.io.decoding import storable

SHORTEST_PASSWORD = 10

# Each hash takes 64 MB, so a crowd that signs in at once takes turns.
_turns = threading.BoundedSemaphore(2)


def hash_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    with _turns:
        return PasswordHasher().hash(storable(password))


def matches(password_hash: str | None, password: str) -> bool:
    """An unknown name takes as long to refuse as a wrong password."""
    password_hash = password_hash or _decoy_hash()
    try:
        with _turns:
            return PasswordHasher().verify(password_hash, storable(password))
    except VerificationError:
        return False


@cache
def _decoy_hash() -> str:
    return hash_password(secrets.token_hex())
