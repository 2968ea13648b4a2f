"""Telling a file's encoding, and keeping out the characters that UTF-8 or a database cannot hold."""

import codecs
import re
from typing import IO

from core.errors import InputError

_SAMPLE_BYTES = 2**18
# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Stands for bytes that did not decode. No strict decoder yields a lone surrogate, so it cannot be the file's own.
UNDECODABLE = "\udcff"
NOT_DECODED = "Some bytes are not in the file's encoding. Save the file as UTF-8, or name its encoding (--encoding)."
MARK_UNDECODABLE = "corefdesk.mark"
codecs.register_error(MARK_UNDECODABLE, lambda error: (UNDECODABLE, getattr(error, "end", 0)))

# What Excel writes on Windows and on a Mac. Statistics cannot tell them apart on English with a few accents and quotes.
_WESTERN = ("cp1252", "mac-roman")
_LIKELY = re.compile(
    r"(?<=[a-zA-Z])[àâäçèéêëîïñôöùûüáíóúãõåøß](?![A-Z])|(?<!\w)[àéÀÉÖÜÄÅ](?=[a-z ])|(?<=\w)’|(?<!\w)[“‘]\w|”(?!\w)"
    r"|(?<= )[–—•](?= )|(?<=[a-z])[—–](?=[a-z]{3})|…(?!\w)|[£€]\d|\d ?[€°½]|[®™](?!\w)"
)


def storable(text: str) -> str:
    """NUL and halves of surrogate pairs become U+FFFD, one for one, so offsets stay true."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def checked_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding called {name!r}. Common ones are utf-8, utf-16 and cp1252.") from None
    return name


def detect_encoding(stream: IO[bytes]) -> str:
    """Judged from the byte-order mark, or else from the first bytes that are not ASCII, wherever they are."""
    sample = stream.read(_SAMPLE_BYTES)
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    even, odd = sample[:2000:2], sample[1:2000:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    while sample and sample.isascii():
        sample = stream.read(_SAMPLE_BYTES)
    sample += stream.read(_SAMPLE_BYTES)
    text = codecs.getincrementaldecoder("utf-8")(MARK_UNDECODABLE).decode(sample, final=len(sample) < _SAMPLE_BYTES)
    broken = text.count(UNDECODABLE)
    valid = len(text) - len(text.encode("ascii", "ignore")) - broken
    # Other encodings are seldom valid UTF-8 by chance, so a mixture is UTF-8 with damaged rows.
    return "utf-8" if valid >= broken else _legacy_encoding(sample)


def _legacy_encoding(sample: bytes) -> str:
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_runs * 3 > len(re.findall(rb"[\x80-\xff]", sample)):  # Whole words: another script.
        from charset_normalizer import from_bytes

        if best := from_bytes(sample[: sample.rfind(b"\n") + 1] or sample).best():
            return best.encoding

    def likelihood(encoding: str) -> int:
        text = sample.decode(encoding, "replace")
        return len(_LIKELY.findall(text)) - text.count("\ufffd")

    return max(_WESTERN, key=likelihood)
