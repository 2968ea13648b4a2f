"""What the knowledge says about two head words, such as "Kestrel" and "kettle"."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.knowledge.phrases import head_distances
from core.text.words import fold


class Tie(NamedTuple):
    """From a word to another.

    `kind_of` says that the word is a kind of the other. `association` is the other's tf-idf as a share of the word's
    best phrase's, and 1 for a kind or a user's phrase. `general` says that an uploaded triple links the two, and
    `by_user` that a person pinned or added the link.
    """

    kind_of: bool = False
    association: float = 0.0
    general: bool = False
    by_user: bool = False


def head_key(phrase: str, verbal: bool = False) -> str:
    """Gives the folded head word of a knowledge phrase."""
    return fold(phrase.split()[head_distances(phrase, verbal).index(0)])


def collect_ties(
    mined: Sequence[tuple[str, float]],
    kinds: Iterable[str],
    chosen: Iterable[str],
    general: Iterable[tuple[str, bool]],
) -> dict[str, Tie]:
    """Merges one word's phrases from every source, by their head words."""
    best = max((score for _, score in mined), default=0) or 1
    ties = [
        *((head_key(phrase), Tie(association=score / best)) for phrase, score in mined),
        *((head_key(phrase), Tie(kind_of=True, association=1.0)) for phrase in kinds),
        *((head_key(phrase), Tie(association=1.0, by_user=True)) for phrase in chosen),
        *((head_key(phrase, verbal), Tie(general=True)) for phrase, verbal in general),
    ]
    merged: dict[str, Tie] = {}
    for head, tie in ties:
        merged[head] = Tie._make(map(max, tie, merged.get(head, tie)))
    return merged
