"""The choices that a user can make about reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is detected.

    `columns` maps a role (`core.formats.io.columns.ROLES`) to a table's column, or to None for "there is none".
    `domain` and `genre` go to documents that have none. `splits` is a side table of ids and splits.
    `decode_markup` decodes entities and line-break tags in unlabelled tables and social exports. `relations` names
    the relations of an annotation tool's export that mean coreference. `file_columns` has the `columns` of single
    files, folders or zips, by their path as it is passed.
    """

    format: str | None = None
    columns: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    domain: str | None = None
    genre: str | None = None
    splits: Path | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    decode_markup: bool = False
    file_columns: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict, hash=False)
    relations: Sequence[str] = field(default=(), hash=False)
