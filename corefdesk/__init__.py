"""Corefdesk's Python API, which docs/api.md describes. Importing it loads no parser and no model."""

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
