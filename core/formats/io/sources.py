"""Files as readers see them: unpacked within limits, decoded, and known by name."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from core.errors import InputError
from core.formats.io import limits
from core.formats.io.decoding import (
    MARK_UNDECODABLE,
    NOT_DECODED,
    SAMPLE_BYTES,
    UNDECODABLE,
    checked_encoding,
    detect_encoding,
    storable,
)
from core.formats.io.json_values import Damage, looks_like_json, read_values
from core.formats.io.options import ReadOptions
from core.formats.io.problems import BadRow, BadRowError, Report

_HEAD_CHARACTERS = 2**18
_FEWEST_RECORDS, _MOST_RECORDS = 5, 200
GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """One file. `in_folder` says that it was in a folder or zip, and not named by the user.

    A preview sets `row_limit`, for the readers that must otherwise see every row before they give a document.
    `beside` gives the file of a name that lies beside this one, for formats that take two.
    """

    name: str
    opener: Callable[[], IO[bytes]]
    packed_bytes: int
    options: ReadOptions
    report: Report
    in_folder: bool = False
    row_limit: int | None = None
    beside: Callable[[str], "Source | None"] = lambda _: None

    @property
    def stem(self) -> str:
        return self._unpacked_name.stem

    @property
    def suffix(self) -> str:
        return self._unpacked_name.suffix.lower()

    @property
    def _unpacked_name(self) -> PurePosixPath:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.name))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                stream: Any = stack.enter_context(self.opener())
                if stream.peek(2)[:2] == GZIP:
                    stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
                yield io.BufferedReader(_Capped(stream, self.name, self.packed_bytes), 2**16)
        except DAMAGED as error:
            raise InputError(f"{self.name} is damaged or cut short ({error}). Copy or download it again.") from None

    @contextmanager
    def open_text(self, newline: str | None = None) -> Iterator[IO[str]]:
        """Bytes that do not decode read as `UNDECODABLE`. `newline` is that of `open`."""
        encoding = "utf-8-sig" if self._encoding.lower() in ("utf-8", "utf8") else self._encoding
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, MARK_UNDECODABLE, newline)
            except UnicodeError as error:
                raise InputError(f"{self.name} is not in {self._encoding} ({error}). Name its encoding.") from None

    def lines(self, newline: str | None = None) -> Iterator[tuple[int, str]]:
        """Numbered lines, with their ends."""
        with self.open_text(newline) as stream:
            for number, line in enumerate(iter(partial(stream.readline, limits.RECORD_CHARACTERS), ""), 1):
                if len(line) == limits.RECORD_CHARACTERS:
                    raise InputError(
                        f"{self.place(number)}: the line is longer than the limit of {limits.RECORD_CHARACTERS:,} "
                        "characters. Split it up."
                    )
                yield number, line.replace("\0", "\ufffd")

    def records(self, *, may_be_cut: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
        """The JSON objects in the file, each with its line.

        A capture of a stream `may_be_cut` in the middle of its last record. That is a warning and not a bad row.
        """

        def on_error(line: int, reason: str, damage: Damage) -> None:
            if damage == "rest":
                raise InputError(f"{self.place(line)}: {reason} Nothing after it can be read until it is corrected.")
            if damage == "last line" and may_be_cut:
                self.warn("Files whose last line is cut short and was passed over", line)
            else:
                self.bad_row(line, reason)

        with self.open_text() as stream:
            for line, value in read_values(stream, self.head, on_error):
                if isinstance(value, dict):
                    yield line, value
                else:
                    self.bad_row(line, 'This is not a JSON object such as {"text": "…"}.')

    def quiet(self) -> "Source":
        """The same file, for a look ahead that reports nothing."""
        options = replace(self.options, encoding=self._likely_encoding, skip_bad_rows=True)
        return replace(self, options=options, report=Report())

    @cached_property
    def first_records(self) -> list[dict[str, Any]]:
        """Objects to tell the format by: a few, and any more that start within `head`. Empty unless it is JSON."""
        if self.is_binary or not looks_like_json(self.head):
            return []
        records: list[dict[str, Any]] = []
        last_line = self.head.count("\n") + 1
        with suppress(InputError):  # Reading proper reports it.
            for line, record in islice(self.quiet().records(), _MOST_RECORDS):
                records.append(record)
                if len(records) >= _FEWEST_RECORDS and line > last_line:
                    break
        return records

    @cached_property
    def head(self) -> str:
        """The start of the text, with its own line ends. Empty for a binary file."""
        if self.is_binary:
            return ""
        with self.open_text("") as stream:
            return stream.read(_HEAD_CHARACTERS)

    @cached_property
    def _start(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)

    @property
    def is_workbook(self) -> bool:
        return self._start.startswith((_ZIP, _OLD_EXCEL))

    @property
    def is_markup(self) -> bool:
        """Whether it is an XML or HTML file."""
        return re.match(r"(?i)\s*<(\?xml|!doctype|html)\b", self.head) is not None or self.suffix == ".xml"

    @cached_property
    def is_binary(self) -> bool:
        if self.is_workbook or self._start.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"BZh9", b"\xfd7zXZ")):
            return True
        wide = re.match(r"(?i)utf[-_]?(16|32)", self._likely_encoding)
        controls = len(re.findall(rb"[\x00-\x08\x0e-\x1a]", self._start))
        return not wide and controls > max(4, len(self._start) / 20)

    @cached_property
    def _likely_encoding(self) -> str:
        if self.options.encoding:
            return checked_encoding(self.options.encoding)
        with self.open() as stream:
            return detect_encoding(stream.read(SAMPLE_BYTES))

    @cached_property
    def _encoding(self) -> str:
        encoding = self._likely_encoding
        if not self.options.encoding and not encoding.startswith("utf"):
            self.report.warn(f"Files read as {encoding}; name another encoding if letters look wrong", self.name)
        return encoding

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def warn(self, kind: str, line: int, count: int = 1) -> None:
        self.report.warn(kind, self.place(line), count)

    def bad_row(self, line: int, message: str) -> None:
        self.report.reject(BadRow(self.name, line, storable(message)), self.options.skip_bad_rows)

    @contextmanager
    def row(self, line: int) -> Iterator[None]:
        """An InputError inside makes `line` a bad row."""
        try:
            yield
        except BadRowError:
            raise
        except InputError as error:
            self.bad_row(getattr(error, "line", line), str(error))


class LineError(InputError):
    """For `Source.row`, when the fault is on another line than the record's first."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def check_decoded(line: int, text: str) -> None:
    if UNDECODABLE in text:
        raise LineError(line, NOT_DECODED)


def check_unpacked(name: str, unpacked_bytes: int, packed_bytes: int) -> None:
    allowed = min(limits.UNPACKED_BYTES, max(limits.UNPACK_ALLOWANCE_BYTES, packed_bytes * limits.UNPACK_RATIO))
    if unpacked_bytes > allowed:
        raise InputError(
            f"{name} unpacks to more than {limits.size(allowed)}, the limit for a file of its size. "
            "If it is real data, unpack it and read the parts."
        )


class _Capped(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, name: str, packed_bytes: int) -> None:
        self._stream, self._name, self._packed_bytes, self._count = stream, name, packed_bytes, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._count += count
        check_unpacked(self._name, self._count, self._packed_bytes)
        return count


def file_source(path: Path, options: ReadOptions, report: Report) -> Source:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Save the data to a file, and name that.")
    if (size := path.stat().st_size) > limits.FILE_BYTES:
        raise InputError(
            f"{path.name} has {limits.size(size)}; the limit is {limits.size(limits.FILE_BYTES)}. Split it up."
        )
    return Source(storable(path.name), lambda: path.open("rb"), size, options, report)


def read_whole(source: Source) -> bytes:
    with source.open() as stream:
        parts: list[bytes] = []
        while part := stream.read(2**20):
            parts.append(part)
            check_in_memory(source, len(parts) * 2**20)
    return b"".join(parts)


def check_in_memory(source: Source, count: int) -> None:
    if count > limits.WORKBOOK_BYTES:
        raise InputError(
            f"{source.name} unpacks to more than {limits.size(limits.WORKBOOK_BYTES)}, the limit for a workbook. "
            "Save it as CSV."
        )
