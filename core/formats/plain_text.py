"""Plain text: a document a file, named after it, or a document a line."""

from core.documents import Document
from core.formats.io import limits
from core.formats.io.decoding import storable
from core.formats.io.sources import Source, check_decoded
from core.formats.registry import Format, Items


def read(source: Source) -> Items:
    with source.open_text() as stream:
        text = stream.read(limits.DOCUMENT_CHARACTERS + 1)
    if len(text) > limits.DOCUMENT_CHARACTERS:
        limit = f"The text is longer than the limit of {limits.DOCUMENT_CHARACTERS:,} characters."
        source.bad_row(1, f"{limit} If each line is a document, read it as the format 'lines' (--from lines).")
        return
    with source.row(1):
        for line, part in enumerate(text.split("\n"), 1):
            check_decoded(line, part)
        yield 1, Document(source.stem, storable(text.rstrip()))


def read_lines(source: Source) -> Items:
    for line, text in source.lines():
        with source.row(line):
            check_decoded(line, text)
            if text.strip():
                yield line, Document("", text.strip())


def _detect(source: Source) -> bool:
    return not source.is_binary and source.suffix in (".txt", ".text", ".md", "")


FORMATS = (
    Format("text", "Plain text, a document a file", _detect, read, extensions=(".txt",), rank=9),
    Format("lines", "Plain text, a document a line", lambda _: False, read_lines, rank=9),
)
