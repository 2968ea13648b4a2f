"""The brackets that CoNLL-2012 and CorefUD put on a mention's first and last token."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from core.formats.corpora.token_offsets import TokenSpan
from core.formats.io.problems import Tally
from core.formats.io.sources import LineError


class Brackets:
    """Matches brackets as they are read. `chains` are in the order of their first opening bracket.

    `heads` has the head's place within each mention whose opening bracket gave one.
    """

    def __init__(self) -> None:
        self.chains: dict[str, list[TokenSpan]] = {}
        self.heads: dict[tuple[str, TokenSpan], int] = {}
        self._open: dict[str, list[tuple[int, int, int | None]]] = defaultdict(list)

    def open(self, chain: str, token: int, line: int, head: int | None = None) -> None:
        self.chains.setdefault(chain, [])
        self._open[chain].append((token, line, head))

    def close(self, chain: str, token: int, line: int) -> None:
        if not self._open[chain]:
            raise LineError(line, f"A mention of chain {chain} is closed here, but was never opened.")
        first, _, head = self._open[chain].pop()
        self.chains[chain].append(span := TokenSpan(first, token))
        if head is not None:
            self.heads[chain, span] = head

    def check_closed(self) -> None:
        for chain, starts in self._open.items():
            if starts:
                raise LineError(starts[0][1], f"A mention of chain {chain} is opened here, but never closed.")


def without_crossing(chains: Sequence[Sequence[TokenSpan]], name: str, left_out: Tally) -> list[list[TokenSpan]]:
    """Brackets of one chain can nest but not cross. Of two that cross, the later is left out."""
    kept: list[list[TokenSpan]] = []
    for chain in chains:
        kept.append([])
        around: list[int] = []
        for span in sorted(chain, key=lambda span: (span.first, -span.last)):
            while around and around[-1] < span.first:
                around.pop()
            if around and around[-1] < span.last:
                left_out.add("Mentions that cross another of the same chain", name)
            else:
                around.append(span.last)
                kept[-1].append(span)
    return kept


def bracket_marks(
    chains: Sequence[Sequence[TokenSpan]], opening: Callable[[int, TokenSpan], str], closing: Callable[[int], str]
) -> dict[int, list[str]]:
    """The brackets on each token. `opening` and `closing` give the label for a chain's index and a mention.

    No closing bracket follows an opening one, so they can be joined without a bar.
    """
    opens, singles, closes = (defaultdict[int, list[str]](list) for _ in range(3))
    mentions = sorted((span.first, -span.last, index) for index, chain in enumerate(chains) for span in chain)
    for first, minus_last, index in mentions:
        label = opening(index, TokenSpan(first, -minus_last))
        if first == -minus_last:
            singles[first].append(f"({label})")
        else:
            opens[first].append(f"({label}")
            closes[-minus_last].append(f"{closing(index)})")
    return {
        token: closes[token][::-1] + opens[token] + singles[token]
        if opens[token]
        else singles[token] + closes[token][::-1]
        for token in {*opens, *singles, *closes}
    }
