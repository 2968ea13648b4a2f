"""A document's histories: everyone's labellings from them, and the entries that let a file hold those labellings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from core.documents import ChainJudgement, Document, Judgement
from core.labels.folding import Folding
from core.labels.labelling import Labelling, Operation
from core.labels.partition import HeadFinder, no_heads


def has_histories(document: Document) -> bool:
    return any((document.judgements, document.adjudications, document.chain_judgements, document.chain_adjudications))


def without_histories(document: Document) -> Document:
    return replace(document, judgements=(), adjudications=(), chain_judgements=(), chain_adjudications=())


def operations_of(document: Document) -> list[Judgement | ChainJudgement]:
    """Oldest first. Whole chains come after the answers that have their time, or none."""
    operations: list[Judgement | ChainJudgement] = [*document.judgements, *document.chain_judgements]
    return sorted(operations, key=lambda operation: operation.time or "")


def fold_histories(
    document: Document, operations: Iterable[Operation], head: HeadFinder = no_heads
) -> tuple[Document, dict[str, Labelling]]:
    """Everyone's labelling by name, and the document with these operations as its histories.

    Edits are not listed one by one. Where they have taken a person beyond what is listed, the histories end with that
    person's chains and the answers that follow from them, so that folding the histories gives the same labellings.
    """
    foldings: defaultdict[str, Folding] = defaultdict(lambda: Folding(head))
    answers, versions = [], []
    for operation in operations:
        foldings[operation.annotator].add(operation)
        if isinstance(operation, Judgement):
            answers.append(operation)
        elif isinstance(operation, ChainJudgement):
            versions.append(operation)
    pairs = [pair.spans for pair in document.pairs]
    labellings = {name: foldings[name].labelling(pairs) for name in sorted(foldings)}
    if moved_on := [labelling for name, labelling in labellings.items() if foldings[name].has_moved_on]:
        listed = {(said.annotator, said.mention, said.anaphor): said.answer for said in answers}
        for labelling in moved_on:
            name = labelling.annotator
            answers += [said for at, said in labelling.answers.items() if listed.get((name, *at)) != said.answer]
            versions.append(_as_whole_chains(labelling))
    return replace(document, judgements=tuple(answers), chain_judgements=tuple(versions)), labellings


def _as_whole_chains(labelling: Labelling) -> ChainJudgement:
    return ChainJudgement(
        labelling.annotator,
        labelling.all_chains,
        labelling.complete,
        labelling.hinted,
        labelling.changed,
        labelling.check,
        labelling.suggested_by,
        labelling.unsure,
        labelling.note,
    )
