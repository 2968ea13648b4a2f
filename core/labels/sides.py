"""Whose versions of a document an adjudicator compares."""

from collections.abc import Mapping

from core.documents import Chain, Document
from core.labels.differences import Comparison, compare
from core.labels.gold import Gold, corrections_to_chains, keeps_singletons, with_answers
from core.labels.labelling import Labelling
from core.labels.partition import HeadFinder

# The name of the version that is imported or decided. No person has it.
DECIDED = ""


def compare_sides(
    document: Document, labellings: Mapping[str, Labelling], gold: Gold, head: HeadFinder
) -> tuple[list[str], Comparison]:
    """The names of the versions, and their comparison. Decisions about pairs are already made in each."""
    versions = _versions(document, labellings, gold, head)
    if corrections := corrections_to_chains(document, gold.pairs):
        versions = {name: with_answers(document, chains, corrections, head) for name, chains in versions.items()}
    settled = {said.anaphor for said in corrections}
    unsure = {name: labellings[name].doubted - settled for name in versions if name != DECIDED}
    return list(versions), compare(versions, head, unsure, keeps_singletons(document))


def _versions(
    document: Document, labellings: Mapping[str, Labelling], gold: Gold, head: HeadFinder
) -> dict[str, tuple[Chain, ...]]:
    """Someone who has not finished is taken to agree with a complete version wherever they have not said otherwise."""
    versions = {} if gold.decided is None else {DECIDED: gold.decided}
    complete = next(iter((versions | dict(gold.versions)).values()), None)
    for name, labelling in labellings.items():
        if name in gold.versions:
            versions[name] = gold.versions[name]
        elif complete is None and not labelling.check and (labelling.answers or labelling.chains):
            versions[name] = labelling.chains
        elif complete is not None and not labelling.check and labelling.answers:
            answers = sorted(labelling.answers.values(), key=lambda said: said.answer == "yes")
            versions[name] = with_answers(document, complete, answers, head)
    return versions
