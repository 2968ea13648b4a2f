"""What a format is, and the list of them: every module here that has a `FORMATS` tuple."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import IO

import core.formats
from core.documents import Document
from core.errors import InputError
from core.formats.io.report import Tally
from core.formats.io.sources import Source
from core.formats.social.conversations import Post

# Each with the line where it starts. Posts are joined into threads once every file has been read.
Items = Iterator[tuple[int, Document | Post]]


@dataclass(frozen=True)
class Format:
    """`extensions` choose the format for writing. Detection asks formats in order of `rank`, the vaguest last.

    `write` tallies what it had to leave out. `holds` names the fields of a document that it keeps.
    """

    name: str
    title: str
    detect: Callable[[Source], bool]
    read: Callable[[Source], Items]
    write: Callable[[Iterable[Document], IO[str], Tally], None] | None = None
    extensions: tuple[str, ...] = ()
    holds: frozenset[str] = frozenset()
    rank: int = 0

    @property
    def extension(self) -> str:
        return self.extensions[0]


@cache
def all_formats() -> tuple[Format, ...]:
    names = (module.name for module in pkgutil.walk_packages(core.formats.__path__, f"{core.formats.__name__}."))
    modules = map(importlib.import_module, names)
    return tuple(
        sorted((found for module in modules for found in getattr(module, "FORMATS", ())), key=lambda f: f.rank)
    )


def named_format(name: str, among: Iterable[Format]) -> Format:
    """By its name or one of its extensions."""
    formats, wanted = list(among), name.lower().strip()
    matches = [found for found in formats if found.name == wanted]
    matches += [found for found in formats if f".{wanted}" in found.extensions]
    if not matches:
        raise InputError(f"{name!r} is not one of the formats. Choose from: {', '.join(f.name for f in formats)}.")
    return matches[0]
