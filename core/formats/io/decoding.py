"""Telling a file's encoding, and keeping out the characters that UTF-8 or a database cannot hold."""

import codecs
import re

import chardet

from core.errors import InputError

SAMPLE_BYTES = 2**24
# What editors and spreadsheets write. With more to choose from, English with a few accents is often misjudged.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "mac-roman", "cp1251", "cp932", "gb18030"),
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Stands for bytes that did not decode. No strict decoder yields a lone surrogate, so it cannot be the file's own.
UNDECODABLE = "\udcff"
NOT_DECODED = "Some bytes are not in the file's encoding. Save the file as UTF-8, or name its encoding (--encoding)."
MARK_UNDECODABLE = "corefdesk.mark"
codecs.register_error(MARK_UNDECODABLE, lambda error: (UNDECODABLE, getattr(error, "end", 0)))


def storable(text: str) -> str:
    """NUL and halves of surrogate pairs become U+FFFD, one for one, so offsets stay true."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def checked_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding called {name!r}. Common ones are utf-8, utf-16 and cp1252.") from None
    return name


def detect_encoding(sample: bytes) -> str:
    """UTF-8 for ASCII, and for bytes that look like no text."""
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=SAMPLE_BYTES, include_encodings=_ENCODINGS, compat_names=False
    )
    # A lone "café" fits several encodings equally well, and Excel on Windows is by far the likeliest source.
    best = max(guesses, key=lambda guess: (round(guess["confidence"], 6), guess["encoding"] == "cp1252"))
    return "utf-8" if best["encoding"] in (None, "ascii") else str(best["encoding"])
