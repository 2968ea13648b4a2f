"""Which documents a chain run learns from, and in what portions. Needs no torch."""

import hashlib
import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.documents import Chain, Document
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


def choose_splits(documents: Iterable[Document]) -> tuple[list[Document], list[str]]:
    """The documents with complete chains, some of train moved to dev if that is empty, and notes on both.

    Raises InputError if there is too little to learn from.
    """
    listed = list(documents)
    usable = [replace(one, split=one.split or "train") for one in listed if one.chains is not None and one.text.strip()]
    train = [document for document in usable if document.split == "train"]
    require_links(len(train), _links(train))
    notes = []
    if len(usable) < len(listed):
        notes.append(f"Documents without complete chains are left out: {len(listed) - len(usable):,}.")
    if not _links(document for document in usable if document.split == "dev"):
        held = _hold_out(train)
        usable = [replace(one, split="dev") if one.split == "train" and _group(one) in held else one for one in usable]
        count = sum(_group(document) in held for document in train)
        outcome = f"{count:,} of {len(train):,} training documents are held out" if held else "the last epoch is kept"
        notes.append(f"The dev split has no chains, so {outcome}.")
    return usable, notes


def require_links(documents: int, links: int) -> None:
    if links < _LEAST_LINKS:
        raise InputError(
            f"The train split has {documents:,} documents with complete chains, which hold {links:,} links; a chain "
            f"model needs at least {_LEAST_LINKS}. Label whole documents, or import a corpus with chains. Labelled "
            "pairs alone train only a pair model."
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
    repeats = {name: min(most_repeats, round(math.sqrt(max(words.values()) / own))) for name, own in words.items()}
    order = [number for number, part in enumerate(parts) for _ in range(repeats[part.document.domain_name])]
    random.Random(seed).shuffle(order)
    enough = min(_LESSON_WORDS, sum(sizes) // _LEAST_LESSONS)
    found = [[number] for number in order if sizes[number] >= enough]
    filled = enough
    for number in (number for number in order if sizes[number] < enough):
        if filled >= enough:
            found.append([])
            filled = 0
        found[-1].append(number)
        filled += sizes[number]
    return parts, found


def without_verbs(example: Example) -> Example:
    """OntoNotes marks a verb that a noun phrase refers to. The threads' schemes do not."""
    document, parse = example
    chains = (tuple(span for span in own.mentions if not is_verb(parse, span)) for own in document.chains or ())
    return Example(replace(document, chains=tuple(Chain(own) for own in chains if len(own) > 1)), parse)


def data_hash(documents: Iterable[Document]) -> str:
    digest = hashlib.sha256()
    for one in documents:
        labels = [(turn.span, turn.speaker) for turn in one.turns], [chain.mentions for chain in one.chains or ()]
        digest.update(json.dumps([one.split, one.id, one.domain, one.genre, one.text, labels]).encode())
    return digest.hexdigest()[:16]


def _links(documents: Iterable[Document]) -> int:
    return sum(len(chain.mentions) - 1 for document in documents for chain in document.chains or ())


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
            low, high = tokens[0].start, tokens[-1].end
            inside = (tuple(m for m in own.mentions if low <= m.start < high) for own in document.chains or ())
            chunks = tuple(chunk for chunk in parse.chunks if low <= chunk.start < high)
            yield Example(replace(document, chains=tuple(map(Chain, inside))), Parse(parse.text, tokens, chunks))
            start = sentence.stop
