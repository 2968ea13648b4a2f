"""A user's own resolver: a function, registered through an entry point, from a native record to one with chains."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from typing import Any

from core.documents import Chain, Document
from core.errors import InputError, SetupError
from core.formats.native import from_record, to_record
from core.knowledge.lookup import Knowledge
from core.models.contract import Parsed
from core.models.names import PLUGIN_GROUP
from core.predictions import Resolved, without_labels
from core.proposals.mentions import propose_mentions
from core.text.parses import Parse


@dataclass(frozen=True)
class Plugin:
    name: str
    function: Callable[[dict[str, Any]], object]

    def resolve_many(
        self, parsed: Iterable[Parsed], knowledge: Knowledge | None = None, states: bool = False
    ) -> Iterator[Resolved]:
        for document, parse in parsed:
            chains = sorted(self._chains(document, _record(document, parse, knowledge)), key=lambda c: c.mentions)
            yield Resolved(
                chains=tuple(chain for chain in chains if len(chain.mentions) > 1),
                singletons=tuple(chain for chain in chains if len(chain.mentions) == 1),
            )

    def _chains(self, document: Document, record: dict[str, Any]) -> tuple[Chain, ...]:
        failure = f"The resolver {self.name} failed on document {document.id}"
        try:
            answer = self.function(record)
        except Exception as error:  # It is another package's code, and may raise anything.
            raise InputError(f"{failure}: {type(error).__name__}: {error}") from error
        if not isinstance(answer, Mapping) or answer.get("chains") is None:
            raise InputError(f'{failure}: it must return a record that has "chains".')
        if answer.get("text", document.text) != document.text:
            raise InputError(f"{failure}: it changed the text, so its offsets cannot be trusted.")
        try:
            return from_record({"text": document.text, "chains": answer["chains"]}).chains or ()
        except InputError as error:
            raise InputError(f"{failure}: {error}") from None


def load_plugin(name: str) -> Plugin:
    entry = entry_points(group=PLUGIN_GROUP)[name]
    try:
        return Plugin(name, entry.load())
    except Exception as error:  # As above.
        raise SetupError(f"The resolver {name} ({entry.value}) cannot be loaded: {error}") from error


def _record(document: Document, parse: Parse, knowledge: Knowledge | None) -> dict[str, Any]:
    record = to_record(replace(without_labels(document), pairs=()))
    if knowledge is not None and knowledge.sources:
        known = {span: knowledge.phrases(document.domain, parse, span) for span in propose_mentions(document, parse)}
        record["knowledge"] = [
            {"mention": list(span), "phrases": [phrase.text for phrase in phrases]}
            for span, phrases in known.items()
            if phrases
        ]
    return record
