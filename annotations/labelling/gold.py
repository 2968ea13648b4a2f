"""A stored document with its gold in place."""

from dataclasses import replace

from annotations.documents.stored import StoredDocument
from core.documents import Document
from core.labels.gold import with_gold
from core.labels.histories import has_histories


def gold_document(stored: StoredDocument, needs_review: bool) -> Document:
    """Pairs without gold stay as candidates."""
    document = with_gold(stored.document, stored.gold.after_review() if needs_review else stored.gold)
    return replace(document, split=stored.split) if stored.document.is_labelled or has_histories(document) else document
