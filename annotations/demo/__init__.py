"""The demo's texts, written for it by a language model, and that model's two readings of them.

In `texts.txt` a header line `## id domain split` starts a document, and `@name: ` at the start of a line a turn.
`[1 words]` is a mention of entity 1 in both readings. `[1/2 words]` belongs to entity 1 in the first reading and to
2 in the second; 0 is no entity, and `?` after a number means unsure. `{first note|second note}` may follow the numbers.
A document without marks is unlabelled.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import cast

from core.documents import Answer, Chain, ChainJudgement, Document, Judgement, Span, Split, Turn
from core.labels.links import labels_from_chains
from core.proposals.candidates import propose_pairs
from core.text.parses import Parse

LABELLERS = ("model-labelled A", "model-labelled B")
_MARK = re.compile(r"\[(\d+\??)(?:/(\d+\??))?(?:\{(.*?)\|(.*?)\})? |\]")


@dataclass(frozen=True)
class _Reading:
    entity: int
    unsure: bool
    note: str


@dataclass(frozen=True)
class DemoText:
    document: Document
    marks: dict[Span, tuple[_Reading, _Reading]]


def read_texts() -> list[DemoText]:
    source = (files(__name__) / "texts.txt").read_text(encoding="utf-8")
    return [_read(*block.strip().split("\n")) for block in source.split("## ")[1:]]


def with_labels(text: DemoText, parse: Parse) -> Document:
    """Each reading's chains, and its answers to the pairs that Corefdesk proposes."""
    if not text.marks:
        return text.document
    pairs = propose_pairs(text.document, parse)
    answers, edits = [], []
    for side, labeller in enumerate(LABELLERS):
        entities = defaultdict(list)
        for span, readings in sorted(text.marks.items()):
            entities[readings[side].entity].append(span)
        chains = tuple(Chain(tuple(spans)) for entity, spans in entities.items() if entity)
        edits.append(ChainJudgement(labeller, chains))
        for pair, label in zip(pairs, labels_from_chains(chains, [pair.spans for pair in pairs], parse), strict=True):
            reading = text.marks[pair.anaphor][side] if pair.anaphor in text.marks else _Reading(0, False, "")
            answer: Answer = "no" if not label else "unsure" if reading.unsure else "yes"
            answers.append(Judgement(labeller, *pair.spans, answer, reading.note, basis="chains"))
    return replace(text.document, pairs=pairs, judgements=tuple(answers), chain_judgements=tuple(edits))


def _read(header: str, *lines: str) -> DemoText:
    name, domain, split = header.split()
    text, turns, marks = "", [], {}
    for line in lines:
        speaker, post = line[1:].split(": ", 1) if line.startswith("@") else (None, line)
        text += "\n" * bool(text)
        start, position, opened = len(text), 0, []
        for mark in _MARK.finditer(post):
            text, position = text + post[position : mark.start()], mark.end()
            if mark[1]:
                opened.append((len(text), _readings(mark)))
            else:
                begin, readings = opened.pop()
                marks[Span(begin, len(text))] = readings
        text += post[position:]
        if speaker:
            turns.append(Turn(start, len(text), speaker))
    genre = "tweet" if turns else "review"
    return DemoText(Document(name, text, domain, genre, cast(Split, split), tuple(turns)), marks)


def _readings(mark: re.Match[str]) -> tuple[_Reading, _Reading]:
    first, second = (
        _Reading(int(entity.rstrip("?")), entity.endswith("?"), note or "")
        for entity, note in ((mark[1], mark[3]), (mark[2] or mark[1], mark[4]))
    )
    return first, second
