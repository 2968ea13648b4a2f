"""Ids, splits, labels, offsets and probabilities, as people and their tools spell them."""

import hashlib
import re
import unicodedata
from typing import Any

from core.documents import Answer, Span, Split
from core.errors import InputError
from core.formats.io.decoding import storable
from core.formats.io.problems import quote

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "test2"), "test"),
}
_ANSWERS: dict[str, Answer] = {
    **dict.fromkeys(("1", "1.0", "1,0", "1.00", "yes", "y", "true", "t", "positive", "coreferent"), "yes"),
    **dict.fromkeys(("0", "0.0", "0,0", "0.00", "no", "n", "false", "f", "negative", "not coreferent"), "no"),
    **dict.fromkeys(("unsure", "not sure", "maybe", "?"), "unsure"),
}
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:[,. \u00a0\u202f']\d{3})+")


def is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def parse_name(value: Any, what: str) -> str | None:
    """An id, a speaker or a domain. It is text, even where it was written as a number."""
    if is_blank(value):
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"The {what} is {quote(value)}, but must be text.")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else storable(str(value))


def parse_cell_id(cell: str) -> str | None:
    """A column with gaps comes out of pandas as floats: `3.0` is the id 3."""
    cell = cell.strip()
    return (cell[:-2] if re.fullmatch(r"\d+\.0", cell) else cell) or None


def parse_split(value: Any) -> Split | None:
    if is_blank(value):
        return None
    if (split := _SPLITS.get(str(value).strip().lower())) is None:
        raise InputError(f"The split is {quote(value)}, but must be train, dev or test.")
    return split


def is_split(value: str) -> bool:
    return value.strip().lower() in _SPLITS


def parse_answer(value: Any) -> Answer | None:
    if is_blank(value):
        return None
    if (answer := _ANSWERS.get(str(value).strip().lower())) is None:
        raise InputError(f"The label is {quote(value)}, but must be 1 or 0, or yes or no.")
    return answer


def parse_label(value: Any) -> int | None:
    answer = parse_answer(value)
    if answer == "unsure":
        raise InputError(f"The label is {quote(value)}, but must be 1 or 0. Leave it out if the pair is undecided.")
    return None if answer is None else int(answer == "yes")


def parse_probability(value: Any) -> float | None:
    if is_blank(value):
        return None
    text = str(value).strip().replace(",", ".")
    try:
        probability = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        probability = -1
    if not 0 <= probability <= 1:
        raise InputError(f"The probability is {quote(value)}, but must be a number from 0 to 1.")
    return probability


def parse_offset(value: Any, what: str) -> int:
    if type(value) is int:
        return value
    text = str(value).strip()
    if _GROUPED_NUMBER.fullmatch(text) and not text.startswith("0"):
        text = re.sub(r"\D", "", text)
    elif whole := _WHOLE_NUMBER.fullmatch(text):
        text = whole[1]
    if not re.fullmatch(r"-?\d{1,18}", text):
        raise InputError(f"An offset of the {what} is {quote(value)}, but must be a whole number.")
    return int(text)


def checked_span(start: int, end: int, text: str, what: str) -> Span:
    if 0 <= start < end <= len(text):
        return Span(start, end)
    if start < 0:
        fault = "starts before the text"
    elif end > len(text):
        fault = f"ends past the text ({len(text):,} characters)"
    else:
        fault = "does not end after its start"
    raise InputError(f"The {what} {start}-{end} {fault}. Offsets count characters from 0, and the end is not included.")


def text_digest(text: str) -> str:
    """The same for texts that differ only as saving a file can make them: in spacing, line ends or Unicode form."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(plain.encode("utf-8", "replace"), digest_size=8).hexdigest()
