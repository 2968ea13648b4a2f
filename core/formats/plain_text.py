"""Plain text: a document a file, named after it, or a document a line."""

from core.documents import Document
from core.errors import InputError
from core.formats.io import limits
from core.formats.io.decoding import storable
from core.formats.io.sources import Source, check_decoded
from core.formats.registry import Format, Items

_MAY_BE_A_LIST = (
    "Files read as one document that may hold one on each line; if so, choose the format 'lines' (--from lines), or "
    "give a table a header"
)


def whole_text(source: Source) -> str:
    """With "\\n" for every line end. Raises InputError for a text that is too long or does not decode."""
    with source.open_text() as stream:
        text = stream.read(limits.DOCUMENT_CHARACTERS + 1)
    if len(text) > limits.DOCUMENT_CHARACTERS:
        limit = f"The text is longer than the limit of {limits.DOCUMENT_CHARACTERS:,} characters."
        raise InputError(f"{limit} If each line is a document, read it as the format 'lines' (--from lines).")
    for line, part in enumerate(text.split("\n"), 1):
        check_decoded(line, part)
    return storable(text)


def read(source: Source) -> Items:
    with source.row(1):
        text = whole_text(source)
        if not source.options.format and _seems_a_list(text, source.in_folder):
            source.warn(_MAY_BE_A_LIST, 1)
        yield 1, Document(source.stem, text.rstrip())


def _seems_a_list(text: str, in_folder: bool) -> bool:
    """Several lines with the same number of tabs or, in a file on its own, several that each end a sentence."""
    lines = [line for line in text.split("\n", 200)[:200] if line.strip()]
    if len(lines) < 3:
        return False
    is_table = len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0].strip()
    return is_table or (
        not in_folder
        and "\n\n" not in text.strip()
        and 2 * sum(line.rstrip()[-1] in ".!?" for line in lines) > len(lines)
    )


def read_lines(source: Source) -> Items:
    for line, text in source.lines():
        with source.row(line):
            check_decoded(line, text)
            if text.strip():
                yield line, Document("", text.strip())


def _detect(source: Source) -> bool:
    return not source.is_binary and not source.is_markup and source.suffix in (".txt", ".text", ".md", "")


FORMATS = (
    Format("text", "Plain text, a document a file", _detect, read, extensions=(".txt",), rank=9),
    Format("lines", "Plain text, a document a line", lambda _: False, read_lines, rank=9),
)
