"""A knowledge phrase as the model reads it."""

from typing import Literal, NamedTuple

from core.text.words import word_set

PhraseSource = Literal["domain", "kind-of", "general", "user"]

_PREPOSITIONS = word_set(
    "about against around as at away back by down for from in inside into of off on onto out over through to under up "
    "with without"
)


class Phrase(NamedTuple):
    """`distances` has each word's dependency distance to the phrase's head: l in eq. 5."""

    text: str
    source: PhraseSource
    distances: tuple[int, ...]

    @property
    def words(self) -> list[str]:
        return self.text.split()

    @property
    def head(self) -> int:
        return self.distances.index(0)


def head_distances(text: str, verbal: bool = False) -> tuple[int, ...]:
    """Distances in a phrase that has no sentence to be parsed in.

    The head of a verb phrase is its first word, and of a noun phrase the last word before any preposition. An object
    hangs from the verb or preposition before it, and its modifiers hang from the object.
    """
    words = text.lower().split()
    distances: list[int] = []
    depth, run = 0, 0
    for position, word in enumerate(words):
        governs = verbal if position == 0 else word in _PREPOSITIONS
        if not governs:
            run += 1
            continue
        if run:
            distances += [depth + 1] * (run - 1) + [depth]
            depth, run = 1, 0
        distances.append(depth)
        depth += 1
    if run:
        distances += [depth + 1] * (run - 1) + [depth]
    return tuple(distances)
