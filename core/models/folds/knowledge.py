"""Each fold's knowledge, mined from nothing that the fold selects or is tested on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from core.corpora.splits import leak_groups
from core.documents import Document
from core.knowledge.affect import Affect
from core.knowledge.curation import Edit
from core.knowledge.general import GeneralKnowledge
from core.knowledge.lookup import Knowledge, bundle_knowledge
from core.knowledge.mining import MinedDomain, add_shards, may_feed_mining, mine_domains
from core.knowledge.ranking import Cutoff
from core.text.parses import Parse


@dataclass(frozen=True, eq=False)
class FoldKnowledge:
    """`background` is mined once, from the documents that `outside_folds` allows. Each fold adds its train split."""

    background: Mapping[str, MinedDomain]
    general: GeneralKnowledge | None = None
    affect: Affect | None = None
    curation: Sequence[Edit] = ()
    cutoff: Cutoff | None = None
    _bundled: dict[tuple[tuple[str, str], ...], Knowledge] = field(default_factory=dict, init=False, repr=False)

    def __call__(self, documents: Sequence[Document], parses: Sequence[Parse]) -> Knowledge:
        key = tuple((document.id, document.text) for document in documents if may_feed_mining(document))
        if key not in self._bundled:
            mined = add_shards([self.background, mine_domains(documents, parses)])
            self._bundled[key] = bundle_knowledge(mined, self.general, self.affect, self.curation, self.cutoff)
        return self._bundled[key]


def outside_folds(documents: Sequence[Document], folded: Iterable[Document]) -> list[bool]:
    """Says of each document whether it shares neither its text nor its conversation with one of the `folded`."""
    groups = leak_groups([*documents, *folded])
    taken = set(groups[len(documents) :])
    return [group not in taken for group in groups[: len(documents)]]
