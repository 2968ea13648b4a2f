"""Documents that a program passes as values, and not in a file."""

from collections.abc import Iterable, Iterator, Mapping

from core.documents import Document
from core.errors import InputError
from core.formats.native import from_record


def from_records(records: Iterable[object]) -> Iterator[Document]:
    """Each is a text or a native record. An error says which one is wrong, counting from 0."""
    for number, given in enumerate(records):
        record = {"text": given} if isinstance(given, str) else given
        if not isinstance(record, Mapping):
            raise InputError(f"Item {number} is of type {type(given).__name__}. Give a text, or a record that has one.")
        try:
            yield from_record(record)
        except InputError as error:
            raise InputError(f"Item {number}: {error}") from None
