"""Train, dev and test by document: a file's own split wins, and the rest get a stable one from a hash (80/10/10)."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from core.documents import SPLITS, Document, Split
from core.formats.io.values import text_digest
from core.formats.typed_digests import typed_digest


def assign_split(document: Document) -> Split:
    """Depends on this document alone, so it works on a stream and never changes as a corpus grows.

    A thread goes by its conversation or, where that is not known, by its first post; anything else by its text.
    """
    return document.split or _hashed(_key(document))


def with_splits(documents: Iterable[Document]) -> list[Document]:
    """Gives every labelled document a split.

    Documents linked by an equal text, first post or conversation, directly or through others, go to one side: that of
    one that already has a split (test before dev before train, so that nothing held out is learnt), or else a hashed
    one. An unlabelled document gets a split only from such a link, which keeps held-out text out of mined knowledge.
    """
    listed = list(documents)
    groups = leak_groups(listed)
    given: dict[str, Split] = {}
    keys: dict[str, str] = {}
    for group, document in zip(groups, listed, strict=True):
        if document.split:
            given[group] = max(given.get(group, "train"), document.split, key=SPLITS.index)
        elif document.is_labelled:
            key = _key(document)
            keys[group] = min(keys.get(group, key), key)
    splits = {group: _hashed(key) for group, key in keys.items()} | given
    return [
        document if document.split or group not in splits else replace(document, split=splits[group])
        for group, document in zip(groups, listed, strict=True)
    ]


def _key(document: Document) -> str:
    if document.conversation:
        return f"conversation {document.conversation}"
    if document.turns:
        return text_digest(document.turns[0].span.of(document.text).casefold())
    return typed_digest(document, folded=True)


def _hashed(key: str) -> Split:
    tenth = int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) % 10
    return "train" if tenth < 8 else "dev" if tenth == 8 else "test"


def leak_groups(documents: list[Document]) -> list[str]:
    """For each document, the name of the group that must stay on one side of a split."""
    from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and most commands never get here.

    links = [(_key(document), typed_digest(document, folded=True)) for document in documents]
    linked = DisjointSet(name for link in links for name in link)
    for key, digest in links:
        linked.merge(key, digest)
    return [linked[key] for key, _ in links]
