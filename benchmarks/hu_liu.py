"""Reading Hu and Liu's customer reviews, in which each sentence is `aspect[+2][p], ...##text`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from core.documents import Document, Span

# A file that has lost its review markers is cut into pieces of about a review's length.
_SENTENCES_WITHOUT_MARKERS = 15
_ASPECT = re.compile(r"([^,\[\]{}]+)[\[{]([+-])\d?[\]}]?((?:\[\w+\])*)")
# The first set is tokenised. Joined again, it is closer to what people type.
_LOOSE = re.compile(r" (?=[.,!?;:)]|n't\b|'(?:s|t|m|d|re|ve|ll)\b)|(?<=\() ")


class Aspect(NamedTuple):
    sentence: Span
    name: str
    polarity: int
    needs_pronoun: bool


def read_reviews(path: Path) -> Iterator[tuple[Document, list[Aspect]]]:
    """Titles are left out, as they were not labelled."""
    parts = re.split(r"^\[t\].*$", path.read_text("latin-1"), flags=re.MULTILINE)
    reviews = [[line for line in part.splitlines() if "##" in line] for part in parts]
    if len(reviews) <= 2:
        lines, step = [line for review in reviews for line in review], _SENTENCES_WITHOUT_MARKERS
        reviews = [lines[start : start + step] for start in range(0, len(lines), step)]
    for number, lines in enumerate(filter(None, reviews)):
        text, aspects = "", []
        for line in lines:
            labels, _, sentence = line.partition("##")
            start, text = len(text), f"{text}{_LOOSE.sub('', sentence.strip())} "
            aspects += [
                Aspect(Span(start, len(text)), name.strip(), 1 if sign == "+" else -1, "[p]" in marks)
                for name, sign, marks in _ASPECT.findall(labels)
            ]
        yield Document(f"{path.stem}-{number}", text), aspects
