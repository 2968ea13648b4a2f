"""Which labels a run trains on, selects on and is tested on."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.documents import SPLITS, Document, Pair, Span, Split
from core.errors import InputError
from core.formats.io.values import text_digest
from core.models.pairs.config import PairConfig
from core.models.pairs.variants import VARIANTS
from core.proposals.candidates import labelled_pairs
from core.text.parses import Parse

LEAST_LABELS = 5
NO_DEV = "There are too few labels for a dev split, so the last epoch is kept and nothing is calibrated."
_STEADY_DEV = 30
_NEAREST_IMPLIED = 20
_HELD_OUT, _MOST_HELD_OUT = 0.1, 0.25


class Example(NamedTuple):
    """A document with the pairs to learn from or to score."""

    document: Document
    parse: Parse
    pairs: Sequence[Pair]


Examples = dict[Split, list[Example]]


def check_trainable(documents: Iterable[Document], config: PairConfig | None = None) -> list[str]:
    """Raises InputError on too few labels. Returns what the user should know before training."""
    return choose_splits(documents, config or PairConfig())[1]


def choose_splits(documents: Iterable[Document], config: PairConfig) -> tuple[list[Document], list[str]]:
    """The same documents, with some of train moved to dev where dev is too small to select on, and notes on that."""
    listed = list(documents)
    if VARIANTS[config.variant].method == "rules":
        return listed, []
    models: defaultdict[str | None, list[Document]] = defaultdict(list)
    for document in listed:
        if document.is_labelled:
            models[document.domain_name if config.per_domain else None].append(document)
    moved: set[int] = set()
    notes = []
    for domain, labelled in (models or {None: []}).items():
        train = [document for document in labelled if config.split == "paper" or (document.split or "train") == "train"]
        require_labels(*_count(train), domain)
        if config.split == "document":
            held, note = _hold_out(train, [document for document in labelled if document.split == "dev"])
            moved.update(map(id, held))
            notes += [domain_note(domain, note)] if note else []
    if config.split == "paper":
        notes.append("Pairs are split at random, so a document is in train and in test. Expect too high a score.")
    return [replace(document, split="dev") if id(document) in moved else document for document in listed], notes


def domain_note(domain: str | None, note: str) -> str:
    return f"Domain {domain}: {note}" if domain else note


def has_enough_labels(examples: Iterable[Example]) -> bool:
    labels = labels_of(examples)
    return min(sum(labels), labels.count(0)) >= LEAST_LABELS


def require_labels(yes: int, no: int, domain: str | None) -> None:
    if min(yes, no) < LEAST_LABELS:
        where = f" of domain {domain}" if domain else ""
        other_way = ", or train one model for all domains" if domain else ""
        raise InputError(
            f"Too few labels to train: the training documents{where} have {yes:,} yes and {no:,} no, and at least "
            f"{LEAST_LABELS} of each are needed. Dev and test documents do not count. Label more pairs{other_way}."
        )


def split_examples(documents: Sequence[Document], parses: Iterable[Parse], split_kind: str) -> Examples:
    examples: Examples = {split: [] for split in SPLITS}
    for document, parse in zip(documents, parses, strict=True):
        by_split: defaultdict[Split, list[Pair]] = defaultdict(list)
        for pair in labelled_pairs(document, parse) if parse.tokens else ():
            by_split[pair_split(document, pair) if split_kind == "paper" else document.split or "train"].append(pair)
        for split, pairs in by_split.items():
            examples[split].append(Example(document, parse, pairs))
    return examples


def implied_pairs(example: Example) -> list[Pair]:
    """Further pairs among the entities that the example's pairs are about, such as a pronoun with a pronoun."""
    given = {frozenset(pair.spans) for pair in example.pairs}
    asked_about = set[Span]().union(*given)
    entities: defaultdict[Span, set[int]] = defaultdict(set)
    for number, chain in enumerate(example.document.chains or ()):
        if not asked_about.isdisjoint(chain.mentions):
            for mention in chain.mentions:
                entities[mention].add(number)
    mentions = sorted(entities)
    return [
        Pair(mention, anaphor, label=int(bool(entities[mention] & entities[anaphor])))
        for position, anaphor in enumerate(mentions)
        for mention in mentions[max(position - _NEAREST_IMPLIED, 0) : position]
        if frozenset((mention, anaphor)) not in given
    ]


def labels_of(examples: Iterable[Example]) -> list[int]:
    return [int(bool(pair.label)) for example in examples for pair in example.pairs]


def data_hash(examples: Examples) -> str:
    digest = hashlib.sha256()
    for split, of_split in examples.items():
        for document, _, pairs in of_split:
            turns = [(turn.span, turn.speaker) for turn in document.turns]
            labels = [(pair.spans, pair.label) for pair in pairs]
            chains = [chain.mentions for chain in document.chains or ()]
            digest.update(
                json.dumps([split, document.id, document.domain, document.text, turns, labels, chains]).encode()
            )
    return digest.hexdigest()[:16]


def pair_split(document: Document, pair: Pair) -> Split:
    tenth = int(hashlib.sha256(json.dumps([document.text, pair.spans]).encode()).hexdigest(), 16) % 10
    return "train" if tenth < 8 else "dev" if tenth == 8 else "test"


def _count(documents: Iterable[Document]) -> tuple[int, int]:
    """Yes and no. The pairs that chains imply are not known before parsing, so their links stand in for them."""
    yes = no = 0
    for document in documents:
        if labels := [pair.label for pair in document.pairs if pair.label is not None]:
            yes, no = yes + sum(labels), no + labels.count(0)
        elif sizes := [len(chain.mentions) for chain in document.chains or ()]:
            yes, no = yes + sum(sizes) - len(sizes), no + sum(sizes) - max(sizes)
    return yes, no


def _hold_out(train: list[Document], dev: list[Document]) -> tuple[list[Document], str | None]:
    yes, no = _count(dev)
    if min(yes, no) >= _STEADY_DEV:
        return [], None
    if min(yes, no) >= LEAST_LABELS:
        return [], f"Dev has only {yes:,} yes and {no:,} no, so the chosen epoch and threshold are rough."
    groups: defaultdict[str, list[Document]] = defaultdict(list)
    for document in train:
        groups[text_digest(document.conversation or document.text)].append(document)
    held: list[Document] = []
    all_yes, all_no = _count(train)
    held_yes = held_no = 0
    for key in sorted(groups):
        held += groups[key]
        more_yes, more_no = _count(groups[key])
        held_yes, held_no = held_yes + more_yes, held_no + more_no
        if len(held) > _MOST_HELD_OUT * len(train) or min(all_yes - held_yes, all_no - held_no) < 2 * LEAST_LABELS:
            break
        if len(held) >= _HELD_OUT * len(train) and min(yes + held_yes, no + held_no) >= LEAST_LABELS:
            return held, f"Dev has too few labels, so {len(held):,} of {len(train):,} training documents are held out."
    return [], NO_DEV
