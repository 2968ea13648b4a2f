"""CSV with a row for each pair, judgement or prediction. Each reads back as any table of pairs does."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO

from core.documents import Document, Judgement, Pair
from core.formats.io.problems import Tally
from core.formats.io.rows import write_table
from core.formats.registry import Format
from core.formats.tables.table_documents import read

_ABOUT = ("domain", "genre", "split", "conversation")
_SPANS = ("mention", "mention_start", "mention_end", "anaphor", "anaphor_start", "anaphor_end")
# A longer text is on its document's first row only, or the file would grow with the square of its length.
_REPEATED_CHARACTERS = 10_000

_Rows = Callable[[Document], Iterable[tuple[Pair | Judgement, tuple[object, ...]]]]


def _write(
    columns: tuple[str, ...], rows_of: _Rows, documents: Iterable[Document], stream: IO[str], left_out: Tally
) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for document in documents:
            document_rows = list(rows_of(document))
            left_out.add("Documents with nothing to put in a row", document.id, not document_rows)
            for number, (item, cells) in enumerate(document_rows):
                text = "" if number and len(document.text) > _REPEATED_CHARACTERS else document.text
                spans = (cell for span in (item.mention, item.anaphor) for cell in (span.of(document.text), *span))
                yield document.id, *spans, *cells, text, *(getattr(document, name) for name in _ABOUT)

    write_table(stream, ("document_id", *_SPANS, *columns, "text", *_ABOUT), rows())


def _pairs(document: Document) -> Iterator[tuple[Pair, tuple[object, ...]]]:
    return ((pair, (pair.label,)) for pair in document.pairs)


def _predictions(document: Document) -> Iterator[tuple[Pair, tuple[object, ...]]]:
    return ((pair, (pair.label, pair.probability)) for pair in document.pairs)


def _judgements(document: Document) -> Iterator[tuple[Judgement, tuple[object, ...]]]:
    for one in document.judgements:
        yield one, (one.annotator, one.answer, one.note, int(one.hinted), one.time, one.basis, int(one.check))


def _format(name: str, columns: tuple[str, ...], rows_of: _Rows, extension: str, *holds: str) -> Format:
    write = partial(_write, columns, rows_of)
    return Format(name, f"CSV of {name}", lambda _: False, read, write, (extension,), frozenset({*holds, *_ABOUT}), 8)


_JUDGEMENT_COLUMNS = ("annotator", "label", "note", "hinted", "time", "basis", "check")
FORMATS = (
    _format("pairs", ("label",), _pairs, ".csv", "pairs"),
    _format("judgements", _JUDGEMENT_COLUMNS, _judgements, ".judgements.csv", "judgements"),
    _format("predictions", ("label", "probability"), _predictions, ".predictions.csv", "pairs", "probability"),
)
