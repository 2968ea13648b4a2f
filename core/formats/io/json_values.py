"""JSON in every layout: a value a line, one array, or values printed over many lines. All of it is streamed."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, Literal

from core.errors import InputError
from core.formats.io import limits
from core.formats.io.decoding import NOT_DECODED, UNDECODABLE, storable

# What a fault costs: one value, the unfinished last line, or the rest of the file.
Damage = Literal["value", "last line", "rest"]
OnError = Callable[[int, str, Damage], None]

# A Twitter archive assigns its array to a JavaScript variable.
_START = re.compile(r'\s*(?P<script>(?:window\.[\w.]+|Grailbird\.[\w.]+)\s*=\s*)?(?=\{\s*["}]|\[\s*(?:[\[{"\]]|$))')
_BETWEEN = re.compile(r"[\s,;]*")
_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 2**16


def looks_like_json(head: str) -> bool:
    return _START.match(head) is not None or _is_json_lines(head)


def read_values(stream: IO[str], head: str, on_error: OnError) -> Iterator[tuple[int, Any]]:
    """Each value with its line. An array at the top stands for its items. `head` is the start of `stream`."""
    values = _by_line(stream, on_error) if _is_json_lines(head) else _Scanner(stream, on_error).values(head)
    for line, value in values:
        for item in value if isinstance(value, list) else [value]:
            yield line, item


def storable_value(value: Any, depth: int = 0) -> Any:
    """A JSON value that can be written again: see `storable`. NaN and infinity become null."""
    if depth > limits.JSON_DEPTH:
        raise InputError(f"A field is nested more than {limits.JSON_DEPTH} levels deep. Flatten or remove it.")
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {storable(str(key)): storable_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable_value(item, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _is_json_lines(head: str) -> bool:
    """Judged on several lines, so that a damaged first line is a bad row like any other."""
    lines = [line.strip(" \t\ufeff") for line in re.split(r"[\r\n]+", head.strip(), maxsplit=5)[:5]]
    if lines[0].startswith("{"):
        return lines[0].endswith("}") or (len(lines) > 1 and re.match(r'\{\s*"', lines[1]) is not None)
    whole = [line.startswith('{"') and line.endswith("}") for line in lines[1:]]
    return not _START.match(head) and bool(whole) and whole[0] and sum(whole) >= len(whole) - 1


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"This is not valid JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})."
    return "This JSON is nested too deeply." if isinstance(error, RecursionError) else "A number is too long."


def _too_long() -> str:
    return f"One JSON value is longer than the limit of {limits.RECORD_CHARACTERS:,} characters. Split it up."


def _by_line(stream: IO[str], on_error: OnError) -> Iterator[tuple[int, Any]]:
    for number, raw in enumerate(iter(lambda: stream.readline(limits.RECORD_CHARACTERS), ""), 1):
        if len(raw) == limits.RECORD_CHARACTERS:
            on_error(number, _too_long(), "rest")
        # Files that were joined end to end have a byte-order mark at each seam.
        if not (line := raw.strip().lstrip("\ufeff").removesuffix(",")):
            continue
        if UNDECODABLE in line:
            on_error(number, NOT_DECODED, "value")
            continue
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            on_error(number, _reason(error), "value" if raw.endswith("\n") else "last line")
        else:
            yield number, value


class _Scanner:
    """Decodes one value after another from a buffer that doubles until the next value fits."""

    def __init__(self, stream: IO[str], on_error: OnError) -> None:
        self._stream, self._on_error = stream, on_error
        self._buffer, self._at, self._line = stream.read(_CHUNK), 0, 1

    def values(self, head: str) -> Iterator[tuple[int, Any]]:
        start = _START.match(head)
        self._advance(min(start.end(), len(self._buffer)) if start else 0)
        in_array = False
        while character := self._peek():
            if character == ("]" if in_array else "["):
                in_array = not in_array
                self._advance(self._at + 1)
                continue
            decoded = self._decode()
            if decoded is None:
                return
            value, end = decoded
            if self._buffer.find(UNDECODABLE, self._at, end) < 0:
                yield self._line, value
            else:
                self._on_error(self._line, NOT_DECODED, "value")
            self._advance(end)
        if in_array:
            self._on_error(self._line, "The file ends before its JSON array is closed; it may be cut short.", "value")

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _extend(self) -> bool:
        rest = self._buffer[self._at :]
        if len(rest) >= limits.RECORD_CHARACTERS:
            self._on_error(self._line, _too_long(), "rest")
        if more := self._stream.read(max(_CHUNK, 3 * len(rest))):
            self._buffer, self._at = rest + more, 0
        return bool(more)

    def _peek(self) -> str:
        while True:
            if between := _BETWEEN.match(self._buffer, self._at):
                self._advance(between.end())
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def _decode(self) -> tuple[Any, int] | None:
        while True:
            try:
                return _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if cut and self._extend():
                    continue
                line = self._line + self._buffer.count("\n", self._at, error.pos)
                # A value that is cut short is the last one, so skipping it loses no other.
                self._on_error(line, _reason(error), "value" if cut else "rest")
            except (ValueError, RecursionError) as error:
                self._on_error(self._line, _reason(error), "rest")
            return None
