"""What a format is, and the list of them: every module here that has a `FORMATS` tuple."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import IO

from core import formats as package
from core.documents import Document
from core.errors import InputError
from core.formats.io.problems import Tally
from core.formats.io.sources import Source
from core.formats.social.conversations import Post
from core.formats.tools.versions import Version

# Each with the line where it starts. Once every file has been read, posts are joined into threads, and annotators'
# versions into documents.
Items = Iterator[tuple[int, Document | Post | Version]]


@dataclass(frozen=True)
class Format:
    """`extensions` choose the format for writing. Detection asks formats in order of `rank`, the vaguest last.

    `write` tallies what it had to leave out. `holds` names the fields of a document that it keeps.
    With `mentions_whole`, no mention may run across the end of a sentence.
    """

    name: str
    title: str
    detect: Callable[[Source], bool]
    read: Callable[[Source], Items]
    write: Callable[[Iterable[Document], IO[str], Tally], None] | None = None
    extensions: tuple[str, ...] = ()
    holds: frozenset[str] = frozenset()
    rank: int = 0
    mentions_whole: bool = False

    @property
    def counts_tokens(self) -> bool:
        """Whether mentions are written as tokens, so that a key and a response must be cut alike."""
        return "tokens" in self.holds and "extra" not in self.holds

    @property
    def extension(self) -> str:
        return self.extensions[0]


@cache
def all_formats() -> tuple[Format, ...]:
    names = (module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."))
    modules = map(importlib.import_module, names)
    formats = (format for module in modules for format in getattr(module, "FORMATS", ()))
    return tuple(sorted(formats, key=lambda format: format.rank))


def named_format(name: str, among: Iterable[Format]) -> Format:
    """By its name or one of its extensions."""
    formats, wanted = list(among), name.lower().strip()
    matches = [format for format in formats if format.name == wanted]
    matches += [format for format in formats if f".{wanted}" in format.extensions]
    if not matches:
        raise InputError(f"{name!r} is not one of the formats. Choose from: {', '.join(f.name for f in formats)}.")
    return matches[0]
