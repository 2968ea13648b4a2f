"""Writing documents to a file, and saying what the format could not hold."""

import gzip
import io
import re
import secrets
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from core.documents import Chain, Document, Pair, Turn
from core.errors import InputError
from core.formats.corpora.conll2012 import CONLL2012
from core.formats.corpora.heads import HEADS, given_heads, needs_parse, with_heads
from core.formats.corpora.key_tokens import in_key_tokens
from core.formats.corpora.trees import CONLLU
from core.formats.io.problems import Tally
from core.formats.registry import Format, all_formats, named_format
from core.formats.typed_digests import TYPED_DIGESTS
from core.text.parses import Parse

# The fields of a document's `extra` that Corefdesk's readers fill, and that are no user's data.
OWN_EXTRA = frozenset({CONLLU, CONLL2012, TYPED_DIGESTS})


class Export(NamedTuple):
    """A document with what a scorer's format needs beside it, both of the same text.

    `parse` gives the heads that the corpus does not. The document is written in the tokens and sentences of `key`.
    """

    document: Document
    parse: Parse | None = None
    key: Document | None = None


def _count_extra(document: Document) -> int:
    parts: list[Document | Turn | Chain | Pair] = [document, *document.turns, *(document.chains or ()), *document.pairs]
    return sum(len(part.extra.keys() - OWN_EXTRA - {HEADS}) for part in parts)


# What a document can have that a format may not hold: the name in `Format.holds`, in the message, and how many.
_CONTENTS: tuple[tuple[str, str, Callable[[Document], int]], ...] = (
    ("chains", "Chains", lambda document: len(document.chains or ())),
    ("kind", "Chains' kinds", lambda document: sum(bool(chain.kind) for chain in document.chains or ())),
    ("pairs", "Pairs", lambda document: len(document.pairs)),
    ("probability", "Probabilities", lambda document: sum(pair.probability is not None for pair in document.pairs)),
    ("judgements", "Annotators' judgements", lambda document: len(document.judgements)),
    ("adjudications", "Adjudications", lambda document: len(document.adjudications)),
    ("chain_judgements", "Annotators' chains", lambda document: len(document.chain_judgements)),
    ("chain_adjudications", "Adjudications of chains", lambda document: len(document.chain_adjudications)),
    ("turns", "Turns and speakers", lambda document: len(document.turns)),
    ("tokens", "Documents' own tokens", lambda document: bool(document.tokens)),
    (HEADS, "Mentions' heads", lambda document: sum(len(given_heads(chain)) for chain in document.chains or ())),
    (CONLLU, "Documents' sentence ids, trees and CoNLL-U columns", lambda document: CONLLU in document.extra),
    (CONLL2012, "Documents' own CoNLL-2012 headers and columns", lambda document: CONLL2012 in document.extra),
    ("domain", "Domains", lambda document: bool(document.domain)),
    ("genre", "Genres", lambda document: bool(document.genre)),
    ("split", "Splits", lambda document: bool(document.split)),
    ("conversation", "Conversation ids", lambda document: bool(document.conversation)),
    ("extra", "Other fields", _count_extra),
)


def writable_formats() -> list[Format]:
    """Each has a `name`, a `title` and an `extension`. The native format is first."""
    return sorted((target for target in all_formats() if target.write), key=lambda target: target.name != "native")


def output_format(path: Path, name: str | None = None) -> Format:
    """The format called `name`, or else the one that the file's extension stands for."""
    formats = writable_formats()
    if name:
        return named_format(name, formats)
    file = path.name.lower().removesuffix(".gz")
    fits = [(len(ending), target) for target in formats for ending in target.extensions if file.endswith(ending)]
    if not fits:
        choices = ", ".join(f"{target.extension} ({target.name})" for target in formats)
        raise InputError(f"The name {path.name} does not tell the format. Name one (--to), or end it in: {choices}.")
    return max(fits, key=lambda fit: fit[0])[1]


def write_documents(documents: Iterable[Document | Export], path: Path, format: str | None = None) -> list[str]:
    """Returns a line for each kind of thing that was left out. A failure leaves `path` as it was."""
    target, left_out = output_format(path, format), Tally()
    tallied = _tallied((_prepared(item, target, left_out) for item in documents), target, left_out)
    with replacing(path) as file:
        if path.suffix.lower() == ".zip":
            _write_zip(tallied, file, target, left_out)
        elif path.suffix.lower() == ".gz":
            _write_text(tallied, gzip.GzipFile("", "wb", 6, file, mtime=0), target, left_out)
        else:
            _write_text(tallied, file, target, left_out)
    return left_out.lines()


def _prepared(item: Document | Export, target: Format, left_out: Tally) -> Document:
    document, parse, key = item if isinstance(item, Export) else Export(item)
    if HEADS in target.holds:
        left_out.add(
            "Heads of documents that have no parse; first words stand in",
            document.id,
            not parse and needs_parse(document),
        )
        document = with_heads(document, parse)
    return document if key is None else in_key_tokens(key, document, left_out, mentions_whole=target.mentions_whole)


def _write_text(documents: Iterable[Document], file: Any, target: Format, left_out: Tally) -> None:
    assert target.write
    with io.TextIOWrapper(file, "utf-8", "replace", newline="") as stream:
        target.write(documents, stream, left_out)


def _write_zip(documents: Iterable[Document], file: IO[bytes], target: Format, left_out: Tally) -> None:
    """A file for each document. The number keeps their order and keeps their names apart."""
    extension = next(extension for extension in target.extensions if extension != ".zip")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, document in enumerate(documents, 1):
            name = re.sub(r"[^\w.-]+", "_", document.id)[:80]
            _write_text([document], archive.open(f"{number:06d}-{name}{extension}", "w"), target, left_out)


def _tallied(documents: Iterable[Document], target: Format, left_out: Tally) -> Iterator[Document]:
    holds = target.holds | OWN_EXTRA | {HEADS} if "extra" in target.holds else target.holds
    missing = [(title, count) for name, title, count in _CONTENTS if name not in holds]
    for document in documents:
        for title, count in missing:
            left_out.add(title, document.id, int(count(document)))
        yield document


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file to write.")
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    partial = real.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(real)
    except OSError as error:
        if error.filename != str(partial):
            raise
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    finally:
        partial.unlink(missing_ok=True)
