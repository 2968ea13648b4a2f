"""Corefdesk's Python API, which docs/api.md describes. Importing it loads no parser and no model."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from core.errors import CorefdeskError
    from corefdesk._measuring import Kappa, Score, Scores, kappa, score
    from corefdesk._resolving import Mention, Pair, Resolution, Resolver, load

__all__ = [
    "CorefdeskError",
    "Kappa",
    "Mention",
    "Pair",
    "Resolution",
    "Resolver",
    "Score",
    "Scores",
    "kappa",
    "load",
    "score",
]


def __getattr__(name: str) -> Any:
    """spaCy imports this package whenever it makes any pipeline, so nothing is loaded until it is used."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from core import errors
    from corefdesk import _measuring, _resolving

    return next(vars(module)[name] for module in (errors, _resolving, _measuring) if name in vars(module))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
