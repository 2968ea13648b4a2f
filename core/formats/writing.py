"""Writing documents to a file, and saying what the format could not hold."""

import gzip
import io
import re
import secrets
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from core.documents import Chain, Document, Pair, Turn
from core.errors import InputError
from core.formats.io.report import Tally
from core.formats.registry import Format, all_formats, named_format


def _count_extra(document: Document) -> int:
    parts: list[Document | Turn | Chain | Pair] = [document, *document.turns, *(document.chains or ()), *document.pairs]
    return sum(len(part.extra) for part in parts)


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
    ("domain", "Domains", lambda document: bool(document.domain)),
    ("genre", "Genres", lambda document: bool(document.genre)),
    ("split", "Splits", lambda document: bool(document.split)),
    ("conversation", "Conversation ids", lambda document: bool(document.conversation)),
    ("extra", "Other fields", _count_extra),
)


def writable_formats() -> list[Format]:
    """Each has a `name`, a `title` and an `extension`. The native format is first."""
    return sorted((found for found in all_formats() if found.write), key=lambda found: found.name != "native")


def output_format(path: Path, name: str | None = None) -> Format:
    """The format called `name`, or else the one that the file's extension stands for."""
    formats = writable_formats()
    if name:
        return named_format(name, formats)
    file = path.name.lower().removesuffix(".gz")
    fits = [(len(ending), found) for found in formats for ending in found.extensions if file.endswith(ending)]
    if not fits:
        choices = ", ".join(f"{found.extension} ({found.name})" for found in formats)
        raise InputError(f"The name {path.name} does not tell the format. Name one (--to), or end it in: {choices}.")
    return max(fits, key=lambda fit: fit[0])[1]


def write_documents(documents: Iterable[Document], path: Path, format: str | None = None) -> list[str]:
    """Returns a line for each kind of thing that was left out. A failure leaves `path` as it was."""
    found, left_out = output_format(path, format), Tally()
    tallied = _tallied(documents, found, left_out)
    with replacing(path) as file:
        if path.suffix.lower() == ".zip":
            _write_zip(tallied, file, found, left_out)
        elif path.suffix.lower() == ".gz":
            _write_text(tallied, gzip.GzipFile("", "wb", 6, file, mtime=0), found, left_out)
        else:
            _write_text(tallied, file, found, left_out)
    return left_out.lines()


def _write_text(documents: Iterable[Document], file: Any, found: Format, left_out: Tally) -> None:
    assert found.write
    with io.TextIOWrapper(file, "utf-8", "replace", newline="") as stream:
        found.write(documents, stream, left_out)


def _write_zip(documents: Iterable[Document], file: IO[bytes], found: Format, left_out: Tally) -> None:
    """A file for each document. The number keeps their order and keeps their names apart."""
    extension = next(extension for extension in found.extensions if extension != ".zip")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, document in enumerate(documents, 1):
            name = re.sub(r"[^\w.-]+", "_", document.id)[:80]
            _write_text([document], archive.open(f"{number:06d}-{name}{extension}", "w"), found, left_out)


def _tallied(documents: Iterable[Document], found: Format, left_out: Tally) -> Iterator[Document]:
    missing = [(title, count) for name, title, count in _CONTENTS if name not in found.holds]
    for document in documents:
        for title, count in missing:
            left_out.add(title, document.id, int(count(document)))
        yield document


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file to write.")
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        if error.filename != str(partial):
            raise
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    finally:
        partial.unlink(missing_ok=True)
