"""A frozen encoder's output, kept so that every fold and seed of a cross-validation reads a text only once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

_Encoded = TypeVar("_Encoded")

# Beyond this, texts are encoded afresh.
_MOST_BYTES = 2_000_000_000


@dataclass
class _Store:
    encoded: dict[Hashable, Any] = field(default_factory=dict)
    room: int = _MOST_BYTES


_store: ContextVar[_Store | None] = ContextVar("shared_states", default=None)


@contextmanager
def sharing_states() -> Iterator[None]:
    """Lets `encoded_once` remember its results until the outermost such block ends."""
    token = _store.set(_store.get() or _Store())
    try:
        yield
    finally:
        _store.reset(token)


def encoded_once(keys: Sequence[Hashable], encode: Callable[[list[int]], Sequence[_Encoded]]) -> list[_Encoded]:
    """Gives each key's result, and calls `encode` with the positions of the keys that have none yet.

    A key must hold all that its result depends on. A result is a tensor or a tuple of them, and is never changed.
    """
    store = _store.get()
    if store is None:
        return list(encode(list(range(len(keys)))))
    missing = [position for position, key in enumerate(keys) if key not in store.encoded]
    fresh = dict(zip(missing, encode(missing), strict=True)) if missing else {}
    for position, encoded in fresh.items():
        if store.room > 0:
            store.encoded[keys[position]] = kept = _copy(encoded)
            store.room -= sum(part.nbytes for part in (kept if isinstance(kept, tuple) else [kept]) if part is not None)
    return [fresh[position] if position in fresh else store.encoded[key] for position, key in enumerate(keys)]


def _copy(encoded: Any) -> Any:
    """Frees it from its padded batch, and from inference mode, whose tensors the next fold could not learn from."""
    import torch

    if isinstance(encoded, tuple):
        return getattr(type(encoded), "_make", tuple)(map(_copy, encoded))
    with torch.inference_mode(False):
        return None if encoded is None else encoded.detach().clone()
