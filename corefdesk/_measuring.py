"""Scores and agreement. An undefined value is None."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from core.documents import Document
from core.errors import InputError
from core.text.parses import Parse
from corefdesk._resolving import Resolution

Documents = str | PathLike[str] | Iterable[Mapping[str, Any] | Resolution]


@dataclass(frozen=True)
class Score:
    recall: float | None
    precision: float | None
    f1: float | None


@dataclass(frozen=True)
class Scores:
    """`conll` is the mean F1 of the first three. `warnings` say what was odd or could not be scored."""

    muc: Score
    bcub: Score
    ceafe: Score
    lea: Score
    pairs: Score
    conll: float | None
    documents: int
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Kappa:
    """`n` counts the items that both labelled, and `observed` is the share of them on which they agree.

    `interval` is the 95% one. `warnings` say why `kappa` is undefined or should not be trusted.
    """

    kappa: float | None
    interval: tuple[float, float] | None
    observed: float | None
    n: int
    warnings: tuple[str, ...]


def score(
    key: Documents, response: Documents, *, singletons: bool = True, match: Literal["exact", "head"] = "exact"
) -> Scores:
    """Score a response against gold. Each is a path in any format that Corefdesk reads, or records or resolutions.

    Mentions match by their exact span, or by their head word as in the CorefUD scorer.
    """
    from core.evaluation.metrics.chain_scoring import score_documents

    if match not in ("exact", "head"):
        raise InputError(f'match is {match!r}, but must be "exact" or "head".')
    warnings: list[str] = []
    by_head = parse_for_heads if match == "head" else None
    scores = score_documents(_read(key, warnings), _read(response, warnings), singletons=singletons, by_head=by_head)
    record = scores.to_record()
    parts = {
        name: Score(record[name]["recall"], record[name]["precision"], record[name]["f1"])
        for name in ("muc", "bcub", "ceafe", "lea", "pairs")
    }
    return Scores(**parts, conll=record["conll"], documents=scores.documents, warnings=(*warnings, *scores.notes))


def kappa(first: Iterable[Hashable], second: Iterable[Hashable]) -> Kappa:
    """Cohen's kappa of two annotators' labels for the same items. None or NaN marks an item that one left out."""
    from core.evaluation.metrics import agreement

    first, second = list(first), list(second)
    if len(first) != len(second):
        raise InputError(f"One annotator has {len(first)} labels and the other {len(second)}. Put None in each gap.")
    names: dict[Hashable, str] = {}
    cells = Counter(
        (names.setdefault(a, str(len(names))), names.setdefault(b, str(len(names))))
        for a, b in zip(first, second, strict=True)
        if _is_given(a) and _is_given(b)
    )
    measured = agreement.Kappa(cells)
    warnings = [measured.why_undefined] if measured.why_undefined else measured.warnings
    return Kappa(measured.kappa, measured.interval, measured.observed, measured.n, tuple(warnings))


def parse_for_heads(document: Document) -> Parse:
    """Loads spaCy only once a head is wanted that no file gives."""
    from core.text.parsing import parse_document

    return parse_document(document)


def _is_given(label: Hashable) -> bool:
    try:
        return label is not None and bool(label == label)  # NaN is not equal to itself.
    except TypeError:  # pandas' NA is neither true nor false.
        return False


def _read(documents: Documents, warnings: list[str]) -> list[Document]:
    from core.formats.reading import Report, distinct_mentions, read_documents
    from core.formats.records import from_records

    if isinstance(documents, Mapping | Resolution):
        documents = [documents]
    report = Report()
    if isinstance(documents, str | PathLike):
        read = list(read_documents(Path(documents), report=report))
    else:
        given = from_records(item.to_record() if isinstance(item, Resolution) else item for item in documents)
        read = [distinct_mentions(document, report, document.id) for document in given]
    warnings += report.warnings
    return read
