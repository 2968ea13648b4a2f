"""The labelled sentences of ASTE-Data-V2, and a cache of the parses and encoder states of any documents."""

import ast
import pickle
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.labelled_corpora import data_folder
from core.documents import Document, Span
from core.models.builtin.states import word_states
from core.text.parses import Parse
from core.text.parsing import parse_documents

ASTE_DOMAINS = {"laptop": "14lap", "restaurant": "14res"}

_SIGNS = {"POS": 1, "NEU": 0, "NEG": -1}
_JOINS_BACK = re.compile(r"[.,!?;:)%]+|n't|'(?:s|m|d|re|ve|ll)", re.IGNORECASE)


class Labelled(NamedTuple):
    """A triplet by its characters."""

    target: Span
    opinion: Span
    polarity: int


Encoded = tuple[Parse, NDArray[np.float16]]


def read_aste(domain: str, split: str) -> list[tuple[Document, list[Labelled]]]:
    """The tokens are joined again as people type them, so that the sentences are read as any other raw text."""
    path, sentences = data_folder() / "aste" / ASTE_DOMAINS[domain] / f"{split}_triplets.txt", []
    for number, line in enumerate(path.read_text("utf-8").splitlines()):
        tokens, _, labels = line.partition("####")
        text, spans = "", list[Span]()
        for token in tokens.split():
            if text and not _JOINS_BACK.fullmatch(token) and not text.endswith(("(", "$")):
                text += " "
            spans.append(Span(len(text), len(text) + len(token)))
            text += token
        triplets = [
            Labelled(_covering(spans, target), _covering(spans, opinion), _SIGNS[sign])
            for target, opinion, sign in ast.literal_eval(labels)
        ]
        sentences.append((Document(f"{domain}-{split}-{number}", text), triplets))
    return sentences


def _covering(spans: Sequence[Span], numbers: Sequence[int]) -> Span:
    return Span(spans[min(numbers)].start, spans[max(numbers)].end)


def encode(documents: Sequence[Document], cache: Path | None) -> list[Encoded]:
    """Parse and encode the documents, unless the file `cache` has them from an earlier run."""
    known: dict[str, Encoded] = pickle.loads(cache.read_bytes()) if cache and cache.exists() else {}
    if missing := [document for document in documents if document.text not in known]:
        parses = list(parse_documents(missing))
        for parse, states in zip(parses, word_states(parses), strict=True):
            known[parse.text] = Parse(parse.text, parse.tokens, parse.chunks), states.astype(np.float16)
        if cache:
            cache.parent.mkdir(parents=True, exist_ok=True)
            cache.write_bytes(pickle.dumps(known))
    return [known[document.text] for document in documents]
