"""Using a trained chain run."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from core.knowledge.lookup import Knowledge
from core.models import builtin
from core.models.batching import filled_batches
from core.models.chains.batch import Batch
from core.models.chains.config import ChainConfig
from core.models.chains.neural import ChainModel
from core.models.contract import Parsed
from core.models.devices import choose_device, within_memory
from core.models.encoders.references import PINNED_ROBERTA
from core.models.manifest import finished_run
from core.models.runs import model_folder, reading_run
from core.predictions import Resolved

# How many words are read before any answer is handed back.
WORDS_AT_ONCE = {"cpu": 500, "mps": 5000, "cuda": 50_000}


class ChainResolver:
    def __init__(self, model: ChainModel, knowledge: Knowledge | None = None) -> None:
        """`knowledge` is what the run was trained with."""
        self.model, self.knowledge = model, knowledge

    def resolve_many(
        self, parsed: Iterable[Parsed], knowledge: Knowledge | None = None, states: bool = False
    ) -> Iterator[Resolved]:
        """One for each document, in order. Labels are never read. Only the built-in model's encoder gives `states`."""
        reader = self.model.reader
        states = states and reader.reference == PINNED_ROBERTA and reader.height == builtin.LAYERS
        if knowledge is None:
            knowledge = self.knowledge
        elif self.knowledge is not None and not knowledge.domains:
            knowledge = self.knowledge.with_edits_of(knowledge)
        for waiting in filled_batches(parsed, lambda one: len(one[1].tokens) + 1, WORDS_AT_ONCE[self.model.device]):
            resolved = iter(self._resolve([one for one in waiting if one[1].tokens], knowledge, states))
            yield from (next(resolved) if parse.tokens else Resolved() for _, parse in waiting)

    def _resolve(self, parsed: list[Parsed], knowledge: Knowledge | None, with_states: bool) -> list[Resolved]:
        model, resolved = self.model, list[Resolved]()
        documents = [model.prepare(document, parse, knowledge) for document, parse in parsed]

        def resolve_rest(at_once: int) -> None:
            while part := documents[len(resolved) : len(resolved) + at_once]:
                batch, states = Batch(part), model.reader.frozen_words([inputs.windows for inputs in part])
                answers = model.decode(batch, model.score(batch, states))
                if with_states:
                    top = (words[:, : model.reader.encoder.width].float().cpu().numpy() for words in states)
                    answers = [answer._replace(states=words) for answer, words in zip(answers, top, strict=True)]
                resolved.extend(answers)

        within_memory(resolve_rest, max(1, len(documents)))
        return resolved


def load_chain_resolver(folder: Path, device: str = "auto") -> ChainResolver:
    manifest = finished_run(folder, "chains")
    with reading_run(folder):
        model = ChainModel(ChainConfig.from_record(manifest.config), choose_device(device), model_folder(folder, 0))
    return ChainResolver(model, Knowledge.load(folder) if manifest.knowledge else None)
