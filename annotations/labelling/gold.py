"""Gold, derived from imported labels, judgements and adjudications. Only counts of it are stored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from annotations.documents.stored import Spans, StoredDocument
from core.documents import Adjudication, Chain, ChainJudgement, Document, Judgement, Pair
from core.labels.links import contradictions, labels_from_chains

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
NEEDS_DECISION: tuple[Status, ...] = ("disagreement", "unsure", "reopened", "contradiction", "sent back")
LABELS = {"yes": 1, "no": 0}


@dataclass(frozen=True)
class PairState:
    """`label` is the gold label, if there is one. `answers` holds each annotator's latest."""

    status: Status
    label: int | None
    answers: Mapping[str, Judgement]


@dataclass(frozen=True)
class Gold:
    """`versions` are the annotators' finished chains. A contradiction is a "no" and the path of "yes" against it."""

    pairs: Mapping[Spans, PairState]
    chains: tuple[Chain, ...] | None
    chain_status: Status
    versions: Mapping[str, tuple[Chain, ...]]
    contradictions: tuple[tuple[tuple[Spans, int], ...], ...]

    @property
    def open_pairs(self) -> list[Spans]:
        return [spans for spans, state in self.pairs.items() if state.status in NEEDS_DECISION]


def derive_gold(document: Document, needs_review: bool = False) -> Gold:
    """A standing decision wins, then an imported label, then the answer of everyone who gave one.

    With `needs_review`, that last kind waits until an adjudicator accepts it. Answers to check items play no part.
    """
    answers: dict[Spans, dict[str, Judgement]] = defaultdict(dict)
    for judgement in document.judgements:
        if not judgement.check:
            answers[judgement.mention, judgement.anaphor][judgement.annotator] = judgement
    decisions = {(decision.mention, decision.anaphor): decision for decision in document.adjudications}
    pairs = {pair.spans: _pair_state(pair, answers[pair.spans], decisions.get(pair.spans)) for pair in document.pairs}

    labels = {spans: state.label for spans, state in pairs.items() if state.label is not None}
    ours = {spans for spans in labels if pairs[spans].status != "imported"}
    cycles = [cycle for cycle in contradictions(labels) if ours.intersection(cycle)] if ours else []
    for spans in ours.intersection(spans for cycle in cycles for spans in cycle):
        pairs[spans] = replace(pairs[spans], status="contradiction", label=None)

    versions = finished_chains(edit for edit in document.chain_judgements if not edit.check)
    chain_status, chains = _chain_state(document, versions, pairs)
    if needs_review:
        pairs = {
            at: replace(state, label=None) if state.status == "unanimous" else state for at, state in pairs.items()
        }
        chains = None if chain_status == "unanimous" else chains
    found = tuple(tuple((spans, labels[spans]) for spans in cycle) for cycle in cycles)
    return Gold(pairs, chains, chain_status, versions, found)


def gold_document(stored: StoredDocument, needs_review: bool) -> Document:
    """The document with gold labels and chains in place. Pairs without gold stay as candidates."""
    document = stored.document
    gold = derive_gold(document, needs_review)
    return replace(
        document,
        pairs=tuple(replace(pair, label=gold.pairs[pair.spans].label) for pair in document.pairs),
        chains=gold.chains,
        split=stored.split if document.is_labelled or has_histories(document) else document.split,
    )


def has_histories(document: Document) -> bool:
    return any((document.judgements, document.adjudications, document.chain_judgements, document.chain_adjudications))


def without_histories(document: Document) -> Document:
    return replace(document, judgements=(), adjudications=(), chain_judgements=(), chain_adjudications=())


def finished_chains(edits: Iterable[ChainJudgement]) -> dict[str, tuple[Chain, ...]]:
    """The chains of those annotators whose latest edit finished the document."""
    latest = {edit.annotator: edit for edit in edits}
    return {annotator: entities(edit.chains) for annotator, edit in latest.items() if edit.finished}


def entities(chains: Iterable[Chain]) -> tuple[Chain, ...]:
    """In text order, without the lone mentions that nobody gave a kind: those are proposals left unused."""
    kept = (
        Chain(tuple(sorted(chain.mentions)), chain.kind) for chain in chains if len(chain.mentions) > 1 or chain.kind
    )
    return tuple(sorted(kept, key=lambda chain: chain.mentions))


def _is_after(time: str | None, other: str | None) -> bool:
    return (time or "") > (other or "")


def _pair_state(pair: Pair, answers: Mapping[str, Judgement], decision: Adjudication | None) -> PairState:
    given = {LABELS.get(judgement.answer) for judgement in answers.values()}
    if decision is not None:
        if not any(_is_after(judgement.time, decision.time) for judgement in answers.values()):
            return PairState("adjudicated", decision.label, answers)
        return PairState("reopened", None, answers)
    if pair.label is not None:
        return PairState("imported", pair.label, answers)
    if not given:
        return PairState("unlabelled", None, answers)
    if given >= {0, 1}:
        return PairState("disagreement", None, answers)
    return PairState("unsure", None, answers) if None in given else PairState("unanimous", given.pop(), answers)


def _chain_state(
    document: Document, versions: Mapping[str, tuple[Chain, ...]], pairs: Mapping[Spans, PairState]
) -> tuple[Status, tuple[Chain, ...] | None]:
    status: Status
    if document.chain_adjudications:
        decision = document.chain_adjudications[-1]
        later: tuple[Judgement | ChainJudgement, ...] = (*document.judgements, *document.chain_judgements)
        if any(_is_after(judgement.time, decision.time) and not judgement.check for judgement in later):
            return "reopened", None
        status, chains = "adjudicated", decision.chains
    elif document.chains is not None:
        return "imported", document.chains
    elif not versions:
        return "unlabelled", None
    elif len(set(versions.values())) > 1:
        return "disagreement", None
    else:
        status, chains = "unanimous", next(iter(versions.values()))
    return ("contradiction", None) if _pairs_oppose(chains, pairs) else (status, chains)


def _pairs_oppose(chains: tuple[Chain, ...], pairs: Mapping[Spans, PairState]) -> bool:
    """Chains say something about every pair, so they are gold only when no pair is in doubt or says otherwise."""
    if any(state.status in NEEDS_DECISION for state in pairs.values()):
        return True
    mentions = {span for chain in chains for span in chain.mentions}
    inside = [spans for spans, state in pairs.items() if state.label is not None and mentions.issuperset(spans)]
    return [pairs[spans].label for spans in inside] != labels_from_chains(chains, inside)
