"""Predicting for a stream of documents, in this process or on a Dask cluster."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from core.cluster import spread
from core.documents import Document
from core.models.contract import Model
from core.models.loading import load_folder, load_named, name_of
from core.models.manifest import finished_run
from core.models.predicting import predict_documents


def predict_in_bulk(
    run: Path, documents: Iterable[Document], device: str, cluster: str | None, **options: bool
) -> Iterator[Document]:
    """A run's folder is sent to the cluster's workers. A resolver with a name must be installed on them."""
    name = name_of(run)
    if name is None:
        finished_run(run)
    work = partial(_predict, name, device, cluster is not None, options)
    return spread(work, documents, cluster, None if name else run)


def _predict(
    name: str | None, device: str, keep: bool, options: dict[str, bool], documents: Iterable[Document], *folder: Path
) -> Iterator[Document]:
    model = (_load_once if keep else _load)(name or folder[0], device)
    return (document for document, _ in predict_documents(model, documents, **options))


def _load(source: str | Path, device: str) -> Model:
    return load_named(source, device) if isinstance(source, str) else load_folder(source, device)


# A cluster's worker gets many chunks for one run, whose copy there never changes.
_load_once = lru_cache(maxsize=1)(_load)
