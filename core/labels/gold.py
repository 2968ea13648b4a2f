"""Gold: one function of a document's imported labels, its labellings and the decisions about it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.documents import Adjudication, Chain, ChainJudgement, Document, Judgement, Pair, Spans
from core.labels.folding import fold
from core.labels.labelling import Labelling
from core.labels.links import contradictions, labels_by_heads, labels_from_chains
from core.labels.partition import HeadFinder, no_heads

Status = Literal[
    "unlabelled",
    "imported",
    "adjudicated",
    "unanimous",
    "disagreement",
    "unsure",
    "reopened",
    "contradiction",
    "sent back",
]
# In the order in which they are given as a document's reason.
HELD_BACK: tuple[Status, ...] = ("reopened", "disagreement", "unsure", "contradiction")
NEEDS_DECISION: tuple[Status, ...] = (*HELD_BACK, "sent back")
LABELS = {"yes": 1, "no": 0}


@dataclass(frozen=True)
class PairState:
    """`label` is the gold label, if there is one. `answers` holds each annotator's, and `decision` the last made."""

    status: Status
    label: int | None
    answers: Mapping[str, Judgement]
    decision: Adjudication | None = None


@dataclass(frozen=True)
class Gold:
    """`versions` are the chains of the complete labellings. `decided` are the imported or decided ones, even if they
    are held back. `following` are the pairs whose labels follow from a decision about another pair. A contradiction
    is a "no" and the path of "yes" against it.
    """

    pairs: Mapping[Spans, PairState]
    chains: tuple[Chain, ...] | None
    chain_status: Status
    versions: Mapping[str, tuple[Chain, ...]]
    contradictions: tuple[tuple[tuple[Spans, int], ...], ...] = ()
    decided: tuple[Chain, ...] | None = None
    following: tuple[Spans, ...] = ()

    @property
    def open_pairs(self) -> list[Spans]:
        return [spans for spans, state in self.pairs.items() if state.status in NEEDS_DECISION]

    @property
    def held_back(self) -> Status | None:
        """Why some of what was labelled is not gold."""
        statuses = {self.chain_status, *(state.status for state in self.pairs.values())}
        return next((status for status in HELD_BACK if status in statuses), None)

    def after_review(self) -> "Gold":
        """For a campaign in which unanimous labels wait until an adjudicator accepts them."""
        pairs = {at: replace(s, label=None) if s.status == "unanimous" else s for at, s in self.pairs.items()}
        return replace(self, pairs=pairs, chains=None if self.chain_status == "unanimous" else self.chains)


def derive_gold(document: Document, labellings: Iterable[Labelling], head: HeadFinder = no_heads) -> Gold:
    """A standing decision wins, then an imported label, then what everyone said who said anything.

    A decision about a pair also corrects the chains, and the other pairs follow those. Check items play no part.
    """
    counted = [labelling for labelling in labellings if not labelling.check]
    answers: dict[Spans, dict[str, Judgement]] = defaultdict(dict)
    for labelling in counted:
        for spans, said in labelling.answers.items():
            answers[spans][labelling.annotator] = said
    decisions = {(decision.mention, decision.anaphor): decision for decision in document.adjudications}
    pairs = {pair.spans: _pair_state(pair, answers[pair.spans], decisions.get(pair.spans)) for pair in document.pairs}
    versions = {labelling.annotator: labelling.chains for labelling in counted if labelling.complete}

    status, chains = _chain_state(document, counted, versions, pairs)
    following: dict[Spans, PairState] = {}
    if chains is not None and (corrections := corrections_to_chains(document, pairs)):
        corrected = with_answers(document, chains, corrections, head)
        if corrected != chains:
            following = _following_pairs(pairs, chains, corrected, corrections, head)
            pairs |= following
            status, chains = "adjudicated" if status == "imported" else status, corrected
    cycles = _mark_contradictions(pairs)

    decided = chains if document.chain_adjudications or document.chains is not None else None
    if status == "reopened":
        chains = None
    elif chains is not None and (document.chains is None or document.chain_adjudications) and _oppose(chains, pairs):
        status, chains = "contradiction", None
    return Gold(
        pairs, chains, status, versions, cycles, decided, tuple(at for at in following if pairs[at].label is not None)
    )


def with_gold(document: Document, gold: Gold) -> Document:
    """Pairs without gold stay as candidates."""
    pairs = tuple(replace(pair, label=gold.pairs[pair.spans].label) for pair in document.pairs)
    return replace(document, pairs=pairs, chains=gold.chains)


def keeps_singletons(document: Document) -> bool:
    """Whether a lone mention without a kind is a label here, as it is in some corpora."""
    if document.singletons is not None:
        return document.singletons
    return any(len(chain.mentions) == 1 and not chain.kind for chain in document.chains or ())


def with_answers(
    document: Document, chains: tuple[Chain, ...], answers: Iterable[Judgement], head: HeadFinder
) -> tuple[Chain, ...]:
    """The chains as these answers would change a person's. The same chains if they change nothing."""
    whole = ChainJudgement("", chains)
    before, after = fold([whole], (), head), fold([whole, *answers], (), head)
    if before.all_chains == after.all_chains:
        return chains
    keeps_all, unchanged = keeps_singletons(document), set(chains)
    return tuple(
        chain
        for chain in after.all_chains
        if len(chain.mentions) > 1
        or keeps_all
        or chain in unchanged
        or (chain.kind and document.singletons is not False)
    )


def _is_after(time: str | None, other: str | None) -> bool:
    return (time or "") > (other or "")


def _pair_state(pair: Pair, answers: Mapping[str, Judgement], decision: Adjudication | None) -> PairState:
    given = {LABELS.get(judgement.answer) for judgement in answers.values()}
    if decision is not None:
        if not any(_is_after(judgement.time, decision.time) for judgement in answers.values()):
            return PairState("adjudicated", decision.label, answers, decision)
        return PairState("reopened", None, answers, decision)
    if pair.label is not None:
        return PairState("imported", pair.label, answers)
    if not given:
        return PairState("unlabelled", None, answers)
    if given >= {0, 1}:
        return PairState("disagreement", None, answers)
    return PairState("unsure", None, answers) if None in given else PairState("unanimous", given.pop(), answers)


def _chain_state(
    document: Document,
    labellings: Sequence[Labelling],
    versions: Mapping[str, tuple[Chain, ...]],
    pairs: Mapping[Spans, PairState],
) -> tuple[Status, tuple[Chain, ...] | None]:
    if document.chain_adjudications:
        decision = document.chain_adjudications[-1]
        is_reopened = any(_is_after(labelling.changed, decision.time) for labelling in labellings)
        return "reopened" if is_reopened else "adjudicated", decision.chains
    if document.chains is not None:
        return "imported", document.chains
    if not versions:
        return "unlabelled", None
    if len(set(versions.values())) > 1:
        return "disagreement", None
    if unsure := {span for labelling in labellings if labelling.complete for span in labelling.unsure}:
        settled = {anaphor for (_, anaphor), state in pairs.items() if state.status == "adjudicated"}
        if unsure - settled:
            return "unsure", None
    return "unanimous", next(iter(versions.values()))


def corrections_to_chains(document: Document, pairs: Mapping[Spans, PairState]) -> list[Judgement]:
    """The standing decisions about pairs that were made after the last one about chains, oldest first."""
    whole = document.chain_adjudications[-1] if document.chain_adjudications else None
    return [
        Judgement(made.adjudicator, made.mention, made.anaphor, "yes" if made.label else "no")
        for made in document.adjudications
        if (state := pairs.get((made.mention, made.anaphor))) and state.status == "adjudicated"
        if whole is None or _is_after(made.time, whole.time)
    ]


def _following_pairs(
    pairs: Mapping[Spans, PairState],
    before: Sequence[Chain],
    after: Sequence[Chain],
    corrections: Sequence[Judgement],
    head: HeadFinder,
) -> dict[Spans, PairState]:
    decided = {(said.mention, said.anaphor) for said in corrections}
    old, new = (labels_by_heads(chains, list(pairs), head) for chains in (before, after))
    return {
        spans: replace(state, status="adjudicated", label=label)
        for (spans, state), was, label in zip(pairs.items(), old, new, strict=True)
        if (label != was or (spans in decided and label != state.label)) and state.status != "reopened"
    }


def _mark_contradictions(pairs: dict[Spans, PairState]) -> tuple[tuple[tuple[Spans, int], ...], ...]:
    """Takes the labels off the pairs that cannot all be right, except imported ones, and returns those cycles."""
    labels = {spans: state.label for spans, state in pairs.items() if state.label is not None}
    ours = {spans for spans in labels if pairs[spans].status != "imported"}
    cycles = [cycle for cycle in contradictions(labels) if ours.intersection(cycle)] if ours else []
    for spans in ours.intersection(spans for cycle in cycles for spans in cycle):
        pairs[spans] = replace(pairs[spans], status="contradiction", label=None)
    return tuple(tuple((spans, labels[spans]) for spans in cycle) for cycle in cycles)


def _oppose(chains: tuple[Chain, ...], pairs: Mapping[Spans, PairState]) -> bool:
    """Chains say something about every pair, so they are gold only when no pair is in doubt or says otherwise."""
    if any(state.status in NEEDS_DECISION for state in pairs.values()):
        return True
    mentions = {span for chain in chains for span in chain.mentions}
    inside = [spans for spans, state in pairs.items() if state.label is not None and mentions.issuperset(spans)]
    return [pairs[spans].label for spans in inside] != labels_from_chains(chains, inside)
