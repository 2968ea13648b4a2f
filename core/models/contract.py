"""What every kind of resolver does. Its callers never ask which kind they have."""

from collections.abc import Iterable, Iterator, Set
from typing import Protocol

from core.documents import Document, Pair
from core.evaluation.analysis.probes import Probe
from core.knowledge.lookup import Knowledge
from core.predictions import Resolved
from core.text.parses import Parse

Parsed = tuple[Document, Parse]


class Model(Protocol):
    def resolve(
        self, parsed: Iterable[Parsed], *, explain: bool = False, from_asked: bool = False, states: bool = False
    ) -> Iterator[Resolved]:
        """Gives each document's chains and an answer for each of its pairs, in order. Labels are never read.

        The chains do not depend on the pairs asked, which may give gold mentions away. With `from_asked`, a resolver
        that builds chains from pairs uses the document's, if it has any, and proposes none. `states` asks for the
        words' encoder states, from a resolver that has the built-in model's encoder.
        """

    def knowing(self, knowledge: Knowledge) -> "Model":
        """Gives the same weights with a project's knowledge. This one stays as it is."""

    def probe(self, document: Document, parse: Parse, pair: Pair, off: Set[str]) -> Probe:
        """Explains one answer without the phrases that are `off`, and switches each of the mention's in turn."""
