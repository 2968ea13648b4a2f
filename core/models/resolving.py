"""Former names, until their last users have moved to `loading` and `predicting`."""

from collections.abc import Iterable, Iterator

from core.documents import Document
from core.models.contract import Model, Parsed
from core.models.loading import load_model
from core.models.names import RULES, name_title
from core.models.predicting import predict_documents, predict_parsed

__all__ = ["RULES_TITLE", "Parsed", "load_run", "resolve_documents", "resolve_parsed"]

RULES_TITLE = name_title(RULES)
load_run = load_model


def resolve_parsed(model: Model | None, parsed: Iterable[Parsed], own_pairs: bool = False) -> Iterator[Parsed]:
    return predict_parsed(model or load_model(), parsed, own_pairs=own_pairs)


def resolve_documents(model: Model | None, documents: Iterable[Document], own_pairs: bool = False) -> Iterator[Parsed]:
    return predict_documents(model or load_model(), documents, own_pairs=own_pairs)
