"""How many corrections turn suggested chains into a person's."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from core.documents import Chain, Span


class Corrections(NamedTuple):
    """`mentions` counts those of the corrected chains."""

    made: int = 0
    mentions: int = 0

    @property
    def per_hundred(self) -> float | None:
        return 100 * self.made / self.mentions if self.mentions else None

    def plus(self, other: "Corrections") -> "Corrections":
        return Corrections(self.made + other.made, self.mentions + other.mentions)


def count_corrections(suggested: Iterable[Chain], corrected: Iterable[Chain]) -> Corrections:
    """One for each mention that was added, removed, or moved to another entity. Kinds are not counted.

    Entities are paired off by the mentions that they share, most first. A lone mention counts only if it has a kind.
    """
    before, after = _entity_of(suggested), _entity_of(corrected)
    shared = Counter((before[span], after[span]) for span in sorted(before.keys() & after.keys()))
    kept, paired_before, paired_after = 0, set(), set()
    for (old, new), mentions in shared.most_common():
        if old not in paired_before and new not in paired_after:
            kept += mentions
            paired_before.add(old)
            paired_after.add(new)
    return Corrections(len(before.keys() | after.keys()) - kept, len(after))


def _entity_of(chains: Iterable[Chain]) -> dict[Span, int]:
    counted = (chain for chain in chains if len(chain.mentions) > 1 or chain.kind)
    return {span: number for number, chain in enumerate(counted) for span in chain.mentions}
