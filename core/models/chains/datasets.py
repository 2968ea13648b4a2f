"""Which documents a chain run learns from, and in what portions. Needs no torch."""

import hashlib
import json
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.documents import Document, Span
from core.errors import InputError
from core.formats.io.values import text_digest
from core.text.mention_traits import is_verb
from core.text.parses import Parse

_LEAST_LINKS = 5
# Training compares every kept span with every earlier one, so a longer text is learnt in parts.
_LONGEST_PART = 2500
# Short texts are learnt together up to about this many words, so that every step weighs about the same.
_LESSON_WORDS = 500
_LEAST_LESSONS = 128
_HELD_OUT, _LEAST_TO_HOLD_OUT = 0.1, 20


class Example(NamedTuple):
    document: Document
    parse: Parse


def choose_splits(documents: Iterable[Document], from_pairs: bool = False) -> tuple[list[Document], list[str]]:
    """Gives the documents to use, some of train moved to dev if that is empty, and notes on both.

    A run that starts from another may learn `from_pairs` too, and holds nothing out.
    Raises InputError if there is too little to learn from.
    """
    listed = [replace(document, split=document.split or "train") for document in documents]
    usable = [one for one in listed if (one.is_labelled if from_pairs else one.chains is not None) and one.text.strip()]
    train = [document for document in usable if document.split == "train"]
    require_links(len(train), _links(train), from_pairs)
    notes = []
    if len(usable) < len(listed):
        lacking = "labels" if from_pairs else "complete chains"
        notes.append(f"Documents without {lacking} are left out: {len(listed) - len(usable):,}.")
    if not _links(document for document in usable if document.split == "dev" and document.chains):
        held = set() if from_pairs else _hold_out(train)
        usable = [replace(one, split="dev") if one.split == "train" and _group(one) in held else one for one in usable]
        count = sum(_group(document) in held for document in train)
        outcome = f"{count:,} of {len(train):,} training documents are held out" if held else "the last epoch is kept"
        notes.append(f"The dev split has no chains, so {outcome}.")
    return usable, notes


def require_links(documents: int, links: int, from_pairs: bool = False) -> None:
    if from_pairs and not links:
        raise InputError(
            f"The train split has {documents:,} labelled documents, and they hold no link between two mentions. "
            "Label a few more."
        )
    if not from_pairs and links < _LEAST_LINKS:
        raise InputError(
            f"The train split has {documents:,} documents with complete chains, which hold {links:,} links; a chain "
            f"model needs at least {_LEAST_LINKS}. Label whole documents, or import a corpus with chains. Labelled "
            "pairs alone train a pair model, or adapt the built-in one."
        )


def lessons(train: Sequence[Example], most_repeats: int, seed: int) -> tuple[list[Example], list[list[int]]]:
    """The texts to learn from, and an epoch's lessons as lists of their numbers.

    A small domain is repeated by the square root of how much smaller than the largest it is, up to `most_repeats`.
    """
    parts = [part for example in train for part in _parts(example)]
    sizes = [len(part.parse.tokens) for part in parts]
    words = Counter[str]()
    for part, size in zip(parts, sizes, strict=True):
        words[part.document.domain_name] += size
    repeats = {name: min(most_repeats, round(math.sqrt(max(words.values()) / size))) for name, size in words.items()}
    order = [number for number, part in enumerate(parts) for _ in range(repeats[part.document.domain_name])]
    random.Random(seed).shuffle(order)
    enough = min(_LESSON_WORDS, sum(sizes) // _LEAST_LESSONS)
    epoch = [[number] for number in order if sizes[number] >= enough]
    filled = enough
    for number in (number for number in order if sizes[number] < enough):
        if filled >= enough:
            epoch.append([])
            filled = 0
        epoch[-1].append(number)
        filled += sizes[number]
    return parts, epoch


def without_verbs(example: Example) -> Example:
    """OntoNotes marks a verb that a noun phrase refers to. The threads' schemes do not."""
    document, parse = example
    return Example(_keeping(document, lambda span: not is_verb(parse, span), drop_broken=True), parse)


def data_hash(documents: Iterable[Document]) -> str:
    digest = hashlib.sha256()
    for one in documents:
        labels = [(turn.span, turn.speaker) for turn in one.turns], [chain.mentions for chain in one.chains or ()]
        digest.update(json.dumps([one.split, one.id, one.domain, one.genre, one.text, labels]).encode())
        if one.chains is None:
            digest.update(json.dumps([(*pair.spans, pair.label) for pair in one.pairs]).encode())
    return digest.hexdigest()[:16]


def _links(documents: Iterable[Document]) -> int:
    return sum(
        sum(pair.label == 1 for pair in document.pairs)
        if document.chains is None
        else sum(len(chain.mentions) - 1 for chain in document.chains)
        for document in documents
    )


def _keeping(document: Document, keep: Callable[[Span], bool], drop_broken: bool = False) -> Document:
    """With `drop_broken`, a chain that is left with one mention of several goes too."""
    pairs = tuple(pair for pair in document.pairs if all(map(keep, pair.spans)))
    if document.chains is None:
        return replace(document, pairs=pairs)
    chains = []
    for chain in document.chains:
        mentions = tuple(filter(keep, chain.mentions))
        if len(mentions) >= min(len(chain.mentions), 1 + drop_broken):
            chains.append(replace(chain, mentions=mentions))
    return replace(document, chains=tuple(chains), pairs=pairs)


def _group(document: Document) -> str:
    return text_digest(document.conversation or document.text)


def _hold_out(train: Sequence[Document]) -> set[str]:
    groups = sorted(set(map(_group, train)))
    held = set(groups[: int(_HELD_OUT * len(groups))] if len(groups) >= _LEAST_TO_HOLD_OUT else ())
    sides = ([document for document in train if (_group(document) in held) == side] for side in (True, False))
    return held if min(map(_links, sides)) >= _LEAST_LINKS else set()


def _parts(example: Example) -> Iterator[Example]:
    """Whole sentences. Offsets stay those of the whole text."""
    document, parse = example
    if len(parse.tokens) <= _LONGEST_PART:
        yield example
        return
    size, start = len(parse.tokens) / math.ceil(len(parse.tokens) / _LONGEST_PART), 0
    for sentence in parse.sentences:
        if sentence.stop - start >= size or sentence.stop == len(parse.tokens):
            tokens = tuple(token._replace(head=token.head - start) for token in parse.tokens[start : sentence.stop])
            is_inside = Span(tokens[0].start, tokens[-1].end).contains
            chunks = tuple(filter(is_inside, parse.chunks))
            yield Example(_keeping(document, is_inside), Parse(parse.text, tokens, chunks))
            start = sentence.stop
