"""Groups that grow by joining two members at a time (union-find)."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

_Member = TypeVar("_Member", bound=Hashable)


class DisjointSets(Generic[_Member]):
    def __init__(self) -> None:
        self._above: dict[_Member, _Member] = {}

    def leader(self, member: _Member) -> _Member:
        while member in self._above:
            above = self._above[member]
            self._above[member] = self._above.get(above, above)
            member = above
        return member

    def join(self, one: _Member, other: _Member) -> None:
        one, other = self.leader(one), self.leader(other)
        if one != other:
            self._above[one] = other

    def groups(self, members: Iterable[_Member]) -> list[list[_Member]]:
        """In the order of `members`."""
        groups: dict[_Member, list[_Member]] = {}
        for member in members:
            groups.setdefault(self.leader(member), []).append(member)
        return list(groups.values())
