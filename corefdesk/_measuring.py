"""Scores and agreement. An undefined value is None."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from core.documents import Document
from core.errors import InputError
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


def score(key: Documents, response: Documents, *, singletons: bool = True) -> Scores:
    """Score a response against gold. Each is a path in any format that Corefdesk reads, or records or resolutions."""
    from core.evaluation.metrics.chain_scoring import score_documents

    warnings: list[str] = []
    scores = score_documents(_read(key, warnings), _read(response, warnings), singletons=singletons)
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
    found = agreement.Kappa(cells)
    warnings = [found.why_undefined] if found.why_undefined else found.warnings
    return Kappa(found.kappa, found.interval, found.observed, found.n, tuple(warnings))


def _is_given(label: Hashable) -> bool:
    try:
        return label is not None and bool(label == label)  # NaN is not equal to itself.
    except TypeError:  # pandas' NA is neither true nor false.
        return False


def _read(documents: Documents, warnings: list[str]) -> list[Document]:
    from core.formats.reading import Report, read_documents
    from core.formats.records import from_records

    if isinstance(documents, Mapping | Resolution):
        documents = [documents]
    if not isinstance(documents, str | PathLike):
        return list(from_records(item.to_record() if isinstance(item, Resolution) else item for item in documents))
    report = Report()
    read = list(read_documents(Path(documents), report=report))
    warnings += report.warnings
    return read
