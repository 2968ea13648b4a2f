"""The cleaned view of a text that the parser and the encoders read, and the mapping of offsets to and from it.

Entities are decoded, line-break tags end a paragraph, curly quotes are straight, and glued sentences stand apart.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html.entities import html5
from typing import NamedTuple

from core.documents import Span

# Only with its semicolon: "AT&T" and "?a=1&copy=2" hold no entity.
_ENTITY_NAME = r"(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_LINE_BREAK = r"</?[bB][rR] {0,3}/? ?>"
_MARKUP = re.compile(rf"(?P<line>{_LINE_BREAK})|&(?P<entity>{_ENTITY_NAME})")
# Some sites escape a text twice.
_IN_WORD = rf"&(?:amp;){{0,3}}(?P<entity>{_ENTITY_NAME})|(?P<tick>`)(?=(?i:[stmd]|ll|re|ve)\b)"
_UNTIDY_WORD = re.compile(_IN_WORD)
_UNTIDY = re.compile(
    rf"(?=[<&`.!?])(?:(?P<line>{_LINE_BREAK}|&lt;br ?/?&gt;)|{_IN_WORD}"
    r"|(?P<glued>[!?](?=[A-Za-z])|(?:(?<=[^\s.(][A-Za-z])|(?<=[\d)\"”%]))\.(?=[A-Za-z]{2}|[Iia](?![.\w]))))"
)
_QUOTES = "‘’‚‛´ʼ\x91\x92“”„‟\x93\x94"
_STRAIGHT = str.maketrans(_QUOTES, "'" * 8 + '"' * 6)
_CURLY = re.compile(f"[{_QUOTES}]")
# A full stop inside an address, a handle or a file's name ends no sentence.
_ADDRESS = re.compile(
    r"://|www\.|@|\.[a-z]+/\w|\.(?:com?|org|net|edu|gov|info|biz|io|ai|"
    r"uk|de|fr|ca|au|eu|tv|fm|ly|gg|app|html?|php|aspx?|js|py|exe|dll|ini|sys|bin|dmg|apk|iso|zip|rar|pdf|txt|csv|xml|"
    r"json|docx?|xlsx?|pptx?|jpe?g|png|gif|mp[34eg]g?|m4[av]|wav|wm[av]|avi|mov|mkv|ogg|flac)\b",
    re.IGNORECASE,
)
_ADDRESS_REACH = 200
_SPACE = re.compile(r"\s|<br")


class _Edit(NamedTuple):
    typed: Span
    shown: Span


@dataclass(frozen=True)
class CleanView:
    """A span that cuts through a replaced stretch grows to hold all of it, in either direction."""

    text: str
    _edits: tuple[_Edit, ...] = ()

    def source(self, span: tuple[int, int]) -> Span:
        """Where a span of this view stands in the text as typed."""
        return _carry(span, self._edits, lambda edit: edit.shown, lambda edit: edit.typed)

    def place(self, span: tuple[int, int]) -> Span:
        """Where a span of the text as typed stands in this view."""
        return _carry(span, self._edits, lambda edit: edit.typed, lambda edit: edit.shown)


def clean(text: str) -> CleanView:
    return _replace(text, _UNTIDY.finditer(text))


def clean_word(word: str) -> str:
    """One token as the parser reads it. A corpus's own token is never split, nor left blank."""
    cleaned = _replace(word, _UNTIDY_WORD.finditer(word)).text
    return cleaned if cleaned.strip() else word


def decode_markup(text: str) -> str:
    """Decode entities once and turn line-break tags into line ends, for a text that is about to be stored."""
    return _MARKUP.sub(lambda match: "\n" if match["line"] else _character(match["entity"]) or match[0], text)


def _replace(text: str, matches: Iterable[re.Match[str]]) -> CleanView:
    parts: list[str] = []
    edits: list[_Edit] = []
    done = shift = 0
    for match in matches:
        replacement = _replacement(match)
        if replacement is None:
            continue
        start, end = (match.end(), match.end()) if match.lastgroup == "glued" else match.span()
        parts += [text[done:start], replacement]
        edits.append(_Edit(Span(start, end), Span(start + shift, start + shift + len(replacement))))
        done, shift = end, shift + len(replacement) - (end - start)
    cleaned = "".join([*parts, text[done:]])
    return CleanView(cleaned.translate(_STRAIGHT) if _CURLY.search(cleaned) else cleaned, tuple(edits))


def _replacement(match: re.Match[str]) -> str | None:
    if match.lastgroup == "line":
        return "\n\n"
    if match.lastgroup == "tick":
        return "'"
    if match.lastgroup == "entity":
        return _character(match["entity"])
    return None if _is_in_address(match.string, match.start()) else " "


def _character(entity: str) -> str | None:
    """None for an unknown name or a number that is no character."""
    character = html.unescape(f"&{entity}") if entity[0] == "#" else html5.get(entity, "")
    return character if len(character) == 1 and character != "\ufffd" else None


def _is_in_address(text: str, offset: int) -> bool:
    before = _SPACE.split(text[max(offset - _ADDRESS_REACH, 0) : offset])[-1]
    after = _SPACE.split(text[offset : offset + _ADDRESS_REACH], maxsplit=1)[0]
    return _ADDRESS.search(before + after) is not None


def _carry(
    span: tuple[int, int], edits: tuple[_Edit, ...], here: Callable[[_Edit], Span], there: Callable[[_Edit], Span]
) -> Span:
    start, end = span
    if not edits:
        return Span(start, end)
    if before := bisect_right(edits, start, key=lambda edit: here(edit).start):
        old, new = here(edits[before - 1]), there(edits[before - 1])
        start = new.start if start < old.end else new.end + start - old.end
    if before := bisect_left(edits, end, key=lambda edit: here(edit).start):
        old, new = here(edits[before - 1]), there(edits[before - 1])
        end = new.end + max(end - old.end, 0)
    return Span(start, max(start, end))
