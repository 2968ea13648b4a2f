"""Predicting for a stream of documents, in this process or on a Dask cluster."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from core.cluster import spread
from core.documents import Document
from core.models.resolving import load_run

# A cluster's worker gets many chunks for one run, whose copy there never changes.
_load_once = lru_cache(maxsize=1)(load_run)


def predict_documents(
    run: Path, documents: Iterable[Document], device: str, explain: bool, cluster: str | None
) -> Iterator[Document]:
    return spread(partial(_predict, device, explain, cluster is not None), documents, cluster, run)


def _predict(device: str, explain: bool, keep: bool, documents: Iterable[Document], run: Path) -> Iterator[Document]:
    from core.models.predicting import label_documents

    resolver = (_load_once if keep else load_run)(run, device)
    assert resolver is not None
    return label_documents(resolver, documents, explain)
