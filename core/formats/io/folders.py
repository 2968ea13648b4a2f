"""The files in folders and zips."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from core.errors import InputError
from core.formats.io import limits
from core.formats.io.decoding import storable
from core.formats.io.options import ReadOptions
from core.formats.io.problems import Report
from core.formats.io.sources import GZIP, Source, check_in_memory, check_unpacked, file_source, read_whole

_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_NOT_DATA = re.compile(r"[.~].*|__macosx|thumbs\.db|desktop\.ini|(readme|licen[cs]e|copying)(\.\w+)?|source\.md", re.I)
_ARCHIVE_TWEETS = re.compile(r"((?:.*/)?)data/(?:tweets?(?:-part\d+)?|note-tweet)\.js")
_BRAT_SETTINGS = re.compile(r"(annotation|visual|tools|kb_shortcuts)\.conf")


def find_sources(
    paths: Sequence[Path], options: ReadOptions, report: Report, row_limit: int | None
) -> Iterator[Source]:
    """The files that `paths` stand for, each once, in a fixed order. Paths that share a name are known in full."""
    seen = {options.splits.resolve()} if options.splits else set()
    counts = Counter(path.resolve().name for path in paths)
    named = {path.name: path for path in paths if counts[path.resolve().name] == 1 and path.is_file()}

    def opened(file: Path, name: str, file_options: ReadOptions, in_folder: bool) -> Source:
        def beside(other: str) -> Source | None:
            """Uploads that belong together each lie in a folder of their own."""
            sibling = file.with_name(other) if in_folder else named.get(other, file.with_name(other))
            return opened(sibling, _sibling(name, other), file_options, in_folder) if sibling.is_file() else None

        source = file_source(file, file_options, report)
        return replace(source, name=name, in_folder=in_folder, row_limit=row_limit, beside=beside)

    for path in paths:
        inside = path.is_dir()
        if not inside and _is_companion(path.name, named):
            continue
        path_options = replace(options, columns=options.file_columns.get(str(path), options.columns))
        shown = path if counts[path.resolve().name] > 1 else Path(path.resolve().name if inside else path.name)
        for file in _files_in(path) if inside else [path]:
            if inside and file.resolve() in seen:
                continue
            seen.add(file.resolve())
            name = storable((shown / file.relative_to(path)).as_posix())
            yield from _unzipped(opened(file, name, path_options, inside))


def _sibling(name: str, other: str) -> str:
    return posixpath.join(posixpath.dirname(name), other)


def _is_companion(name: str, names: Container[str]) -> bool:
    """Whether the file is read along with another of `names`."""
    if posixpath.basename(name) == "note-tweet.js":
        return _sibling(name, "tweets.js") in names or _sibling(name, "tweet.js") in names
    return name.endswith(".ann") and f"{name.removesuffix('.ann')}.txt" in names


def _wanted(names: Iterable[str]) -> list[str]:
    """The files worth reading in a folder or zip. A Twitter archive also holds private messages and its own pages."""
    data = {name for name in names if not any(map(_NOT_DATA.fullmatch, name.split("/")))}
    archives = tuple({match[1] for name in data if (match := _ARCHIVE_TWEETS.fullmatch(name))})
    return [
        name
        for name in sorted(data)
        if (_ARCHIVE_TWEETS.fullmatch(name) or not name.startswith(archives))
        and not _is_companion(name, data)
        and not _BRAT_SETTINGS.fullmatch(posixpath.basename(name))
    ]


def _files_in(folder: Path) -> list[Path]:
    names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return [folder / name for name in _wanted(names)]


def _unzipped(source: Source) -> Iterator[Source]:
    if not source.is_workbook or source.suffix == ".xls":
        yield source
        return
    with source.opener() as file:
        packed = file.read(2) == GZIP
        try:
            archive = zipfile.ZipFile(io.BytesIO(read_whole(source)) if packed else file)
        except zipfile.BadZipFile:
            raise InputError(
                f"{source.name} is damaged, cut short or protected by a password. Save it again."
            ) from None
        members = archive.infolist()
        unpacked_bytes = sum(member.file_size for member in members)
        check_unpacked(source.name, unpacked_bytes, source.packed_bytes)
        if _OFFICE_PARTS & set(archive.namelist()):
            check_in_memory(source, unpacked_bytes)
            yield source
            return
        if len(members) > limits.ARCHIVE_FILES:
            raise InputError(f"{source.name} holds more than the limit of {limits.ARCHIVE_FILES:,} files. Split it up.")
        for name in _wanted(member.filename for member in members if not member.is_dir()):
            yield _member(source, archive, name)


def _member(source: Source, archive: zipfile.ZipFile, path: str) -> Source:
    def beside(other: str) -> Source | None:
        try:
            return _member(source, archive, _sibling(path, other))
        except KeyError:
            return None

    member, name = archive.getinfo(path), storable(f"{source.name}/{path}")
    opener = partial(_open_member, archive, member, name)
    return replace(source, name=name, opener=opener, packed_bytes=member.compress_size, in_folder=True, beside=beside)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError:
        raise InputError(f"{name} has a password or an unusual compression. Unpack it and read the files.") from None
