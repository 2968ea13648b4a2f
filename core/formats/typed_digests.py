"""A document whose markup was decoded is still known by its text as typed, so its id and split do not change."""

from dataclasses import replace

from core.documents import Document
from core.formats.io.values import text_digest

TYPED_DIGESTS = "typed_digests"
MARKUP_DECODED = "Texts whose HTML entities or line-break tags were decoded; they can be kept as typed (--keep-markup)"


def noting_typed(document: Document, typed: str) -> Document:
    """Records the digests of `typed` where it differs from the document's text."""
    if typed == document.text:
        return document
    return replace(
        document, extra={**document.extra, TYPED_DIGESTS: [text_digest(typed), text_digest(typed.casefold())]}
    )


def typed_digest(document: Document, *, folded: bool = False) -> str:
    """The digest of the text as its file had it. A `folded` one ignores letter case."""
    digests = document.extra.get(TYPED_DIGESTS)
    if isinstance(digests, list) and len(digests) == 2:
        return str(digests[folded])
    return text_digest(document.text.casefold() if folded else document.text)
