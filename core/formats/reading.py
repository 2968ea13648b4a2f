"""Reading documents from files, whatever their format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from core.documents import Document, Span, Split
from core.errors import InputError
from core.formats.io import limits
from core.formats.io.folders import find_sources
from core.formats.io.options import ReadOptions
from core.formats.io.problems import BadRow, BadRowError, Report, quote
from core.formats.io.sources import Source
from core.formats.native import check_length
from core.formats.registry import Format, all_formats, named_format
from core.formats.social.conversations import Post, ReplyTrees
from core.formats.tables.side_table import SideTable
from core.formats.tables.table_documents import NoTextColumnError, open_table
from core.formats.tables.table_documents import read as read_table_documents
from core.formats.tools.versions import Version, Versions
from core.formats.typed_digests import typed_digest
from core.formats.unread_labels import label_fields

__all__ = [
    "BadRow",
    "BadRowError",
    "Preview",
    "ReadOptions",
    "Report",
    "all_formats",
    "distinct_mentions",
    "preview",
    "read_corpora",
    "read_documents",
]

_DEFAULTS = ReadOptions()
_PREVIEW_ROWS = 2000
_PREVIEW_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Preview:
    """The start of a file, or of the first file in a folder or zip.

    For a table, `columns` are its columns and `roles` has a column or None for each role. `error` says why reading
    cannot go on as the options stand, such as there being no text column; the user can then choose one.
    """

    format: str
    title: str
    columns: tuple[str, ...] = ()
    roles: Mapping[str, str | None] = field(default_factory=dict)
    documents: tuple[Document, ...] = ()
    report: Report = field(default_factory=Report)
    error: str | None = None


def read_documents(
    paths: Iterable[Path | str] | Path | str, options: ReadOptions = _DEFAULTS, report: Report | None = None
) -> Iterator[Document]:
    """The documents in files, folders and zips, each with an id of its own. Threads cut from posts come last.

    Raises InputError, possibly after some documents; `report` is complete once the last has been taken.
    """
    named = [Path(path) for path in ([paths] if isinstance(paths, Path | str) else dict.fromkeys(paths))]
    return (document for _, document in _read([named], options, report or Report()))


def read_corpora(paths: Sequence[Path], options: ReadOptions, report: Report) -> Iterator[tuple[Path, Document]]:
    """As `read_documents`, with the path that each came from. No thread joins posts of two paths."""
    return (
        (group[0], document) for group, document in _read([[path] for path in dict.fromkeys(paths)], options, report)
    )


def preview(paths: Sequence[Path] | Path, options: ReadOptions = _DEFAULTS, limit: int = 20) -> Preview:
    """Raises InputError only if the files cannot be opened or are in no known format.

    A web process calls `previews.guarded_preview`, which runs this within limits.
    """
    paths, options = [paths] if isinstance(paths, Path) else list(paths), replace(options, skip_bad_rows=True)
    shown, documents = _first_readable(paths, options), list[Document]()
    try:
        for _, document in islice(_read([paths], options, shown.report, _PREVIEW_ROWS), limit):
            documents.append(document)
            if sum(len(document.text) for document in documents) > _PREVIEW_CHARACTERS:
                break
    except InputError as error:
        shown = replace(shown, error=str(error))
    return replace(shown, documents=tuple(documents))


def _first_readable(paths: list[Path], options: ReadOptions) -> Preview:
    """A table with no text column is shown only if there is nothing else."""
    textless = None
    for source in find_sources(paths, options, Report(), _PREVIEW_ROWS):
        if not (format := _format_of(source)):
            continue
        if format.read is not read_table_documents:
            return Preview(format.name, format.title)
        try:
            table, roles = open_table(source)
        except InputError:  # Reading the documents meets it again and reports it.
            return Preview(format.name, format.title)
        shown = Preview(format.name, format.title, table.columns[: limits.COLUMNS], roles)
        if roles["text"]:
            return shown
        textless = textless or shown
    if not textless:
        raise InputError(f"{', '.join(path.name for path in paths)} holds no file in a format that Corefdesk reads.")
    return textless


def _format_of(source: Source) -> Format | None:
    """None for a file that is passed over: one in a folder or zip that is empty or in no known format."""
    if not source.is_binary and not source.head.strip() and not any(line.strip() for _, line in source.lines()):
        problem = "is empty."
    elif source.options.format:
        if not (source.in_folder and source.is_binary and not source.is_workbook):
            return named_format(source.options.format, all_formats())
        problem = ""
    elif detected := next((format for format in all_formats() if format.detect(source)), None):
        return detected
    elif source.is_markup:
        problem = "is XML or HTML, which Corefdesk does not read. Save its texts as a table, with a row for each."
    else:
        names = ", ".join(format.name for format in all_formats())
        problem = f"is not in a format that Corefdesk recognises. If it is one of these, name it (--from): {names}."
    if not source.in_folder:
        raise InputError(f"{source.name} {problem}")
    source.report.warn("Files passed over, being empty or in no known format", source.name)
    return None


def _read(
    groups: list[list[Path]], options: ReadOptions, report: Report, row_limit: int | None = None
) -> Iterator[tuple[list[Path], Document]]:
    side_table = SideTable(options.splits, report) if options.splits else None
    corpus = _Corpus(options, report)
    for paths in groups:
        count = 0
        for file, line, document in _placed_documents(paths, options, report, row_limit):
            try:
                admitted = corpus.admit(side_table.apply(document, file) if side_table else document, file, line)
            except InputError as error:
                report.reject(BadRow(file, line, str(error)), options.skip_bad_rows)
                continue
            if admitted:
                count += 1
                yield paths, admitted
        if not count:
            reasons, names = [*map(str, report.bad_rows), *report.warnings][:1], ", ".join(path.name for path in paths)
            raise InputError(" ".join([f"No documents were found in {names}.", *reasons]))
    if side_table:
        side_table.check_used()


def _placed_documents(
    paths: list[Path], options: ReadOptions, report: Report, row_limit: int | None
) -> Iterator[tuple[str, int, Document]]:
    trees, versions = ReplyTrees(options, report), Versions(report)
    for source, line, item in _items(paths, options, report, row_limit):
        if isinstance(item, Post):
            trees.add(item, source.name, line)
        elif isinstance(item, Version):
            versions.add(item, source.name, line)
        else:
            yield source.name, line, item
        if len(trees) + len(versions) == row_limit:
            break
    yield from versions.documents()
    yield from trees.threads()


def _items(
    paths: list[Path], options: ReadOptions, report: Report, row_limit: int | None
) -> Iterator[tuple[Source, int, Document | Post | Version]]:
    for source in find_sources(paths, options, report, row_limit):
        format = _format_of(source)
        try:
            yield from ((source, line, item) for line, item in (format.read(source) if format else ()))
        except NoTextColumnError:
            if not source.in_folder:
                raise
            report.warn("Tables passed over, having no text column", source.name)


class _Seen(NamedTuple):
    file: str
    line: int
    fingerprint: int


class _Corpus:
    """Remembers a few numbers about each document, to find repeats without keeping the documents."""

    def __init__(self, options: ReadOptions, report: Report) -> None:
        self._options, self._report = options, report
        self._ids: dict[str, _Seen] = {}
        self._unnamed: Counter[str] = Counter()
        self._texts: dict[str, Split | None] = {}
        self._conversations: dict[str, Split] = {}

    def admit(self, document: Document, file: str, line: int) -> Document | None:
        check_length(document.text)
        place, digest = f"{file}, line {line}", typed_digest(document)
        seen = _Seen(file, line, hash(document))
        name = self._free_id(document.id, seen) if document.id else self._content_id(digest)
        if name is None:
            self._report.warn("Documents given twice, read once", place)
            return None
        self._ids[name] = seen
        self._note_repeats(document, digest, place)
        for label_field in label_fields(document):
            self._report.warn(f"Documents with labels in {label_field!r}, kept as a field but not read", place)
        return replace(
            distinct_mentions(document, self._report, place),
            id=name,
            domain=document.domain or self._options.domain,
            genre=document.genre or self._options.genre,
        )

    def _content_id(self, digest: str) -> str:
        while True:
            self._unnamed[digest] += 1
            name = digest if self._unnamed[digest] == 1 else f"{digest}-{self._unnamed[digest]}"
            if name not in self._ids:
                return name

    def _free_id(self, name: str, seen: _Seen) -> str | None:
        """Two files may well both number their documents from 1; one file may not use an id twice."""
        while earlier := self._ids.get(name):
            if earlier.fingerprint == seen.fingerprint:
                return None
            if earlier.file == seen.file:
                raise InputError(f"The id {quote(name)} is also on line {earlier.line}, for a different document.")
            name = f"{seen.file}/{name}"
            self._report.warn("Ids that an earlier file also uses, so the file's name is put in front", name)
        return name

    def _note_repeats(self, document: Document, digest: str, place: str) -> None:
        split = document.split
        if digest in self._texts:
            self._report.warn("Documents that repeat an earlier text, all kept", place)
            if split and self._texts[digest] not in (None, split):
                self._report.warn("Repeated texts that the files put in different splits", place)
        self._texts[digest] = self._texts.get(digest) or split
        if split and document.conversation and self._conversations.setdefault(document.conversation, split) != split:
            self._report.warn("Threads of one conversation that the files put in different splits", place)


def distinct_mentions(document: Document, report: Report, place: str) -> Document:
    """Warns of mentions that a document's chains repeat, and keeps each once in a chain."""
    if not document.chains:
        return document
    kept, spans = [], set[Span]()
    for chain in document.chains:
        mentions = tuple(dict.fromkeys(chain.mentions))
        report.warn("Mentions listed twice in a chain, counted once", place, len(chain.mentions) - len(mentions))
        report.warn("Mentions that are in more than one chain", place, len(spans.intersection(mentions)))
        spans.update(mentions)
        if mentions:
            kept.append(replace(chain, mentions=mentions))
    return replace(document, chains=tuple(kept))
