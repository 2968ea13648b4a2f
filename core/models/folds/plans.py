"""Which documents each fold learns from, selects on and is tested on. Needs no torch."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from core.corpora.splits import leak_groups
from core.documents import Document
from core.errors import InputError
from core.formats.io.values import text_digest

# Of the conversations that a fold is not tested on, one in so many is its dev split.
_DEV_EVERY = 8


@dataclass(frozen=True)
class FoldPlan:
    """With no `folds`, the documents keep their splits. Each fold is trained once for each of the `seeds`."""

    folds: int | None = None
    seeds: int = 1

    def __post_init__(self) -> None:
        if self.folds is not None and self.folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        if self.seeds < 1:
            raise InputError(f"Training needs at least 1 seed, not {self.seeds}.")

    @property
    def trainings(self) -> int:
        return (self.folds or 1) * self.seeds

    @property
    def title(self) -> str:
        """Such as "5 folds, 3 seeds"; empty for one ordinary training."""
        sizes = {"folds": self.folds or 1, "seeds": self.seeds}
        return ", ".join(f"{size} {name}" for name, size in sizes.items() if size > 1)


def deal_folds(
    documents: Sequence[Document], folds: int | None, rotates: Callable[[Document], bool] | None = None
) -> list[list[Document]]:
    """Gives the documents, in order, once for each fold, with the splits that they have in it.

    Every document is tested in exactly one fold, together with the rest of its conversation and its copies, and each
    domain is spread evenly. The deal depends on neither the seed nor the order. A document that `rotates` refuses is
    trained on in every fold, unless it is linked to one that rotates.
    """
    if folds is None:
        return [list(documents)]
    groups = leak_groups(list(documents))
    members: defaultdict[str, list[Document]] = defaultdict(list)
    for group, document in zip(groups, documents, strict=True):
        if rotates is None or rotates(document):
            members[group].append(document)
    if len(members) < folds:
        raise InputError(
            f"{folds} folds need at least {folds} separate labelled reviews or conversations, and there are "
            f"{len(members)}. Choose fewer folds, or label more documents."
        )
    order = sorted(members, key=lambda group: min((d.domain_name, text_digest(d.text)) for d in members[group]))
    fold_of, sizes = {}, Counter(dict.fromkeys(range(folds), 0))
    for group in order:
        fold_of[group] = min(sizes, key=sizes.__getitem__)
        sizes[fold_of[group]] += len(members[group])
    dealt = []
    for fold in range(folds):
        dev = set([group for group in order if fold_of[group] != fold][_DEV_EVERY - 1 :: _DEV_EVERY])
        dealt.append(
            [
                replace(document, split="test" if fold_of.get(group) == fold else "dev" if group in dev else "train")
                for group, document in zip(groups, documents, strict=True)
            ]
        )
    return dealt
