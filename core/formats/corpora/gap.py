"""GAP: a context, a pronoun and two names, each labelled. A row is a document with two pairs."""

from collections.abc import Mapping

from core.documents import Document, Pair, Split
from core.formats.io.columns import column_key, find_column
from core.formats.io.rows import source_table
from core.formats.io.sources import Source
from core.formats.io.values import parse_cell_id, parse_label
from core.formats.registry import Format, Items
from core.formats.tables.pair_rows import cell_span

_NEEDED = ("Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "B", "B-offset")
_OPTIONAL = ("ID", "A-coref", "B-coref", "URL")
# GAP's "development" set is the one to learn from, and its "validation" set the one to tune on.
_SPLITS: dict[str, Split] = {"development": "train", "validation": "dev", "test": "test"}


def _document(row: Mapping[str, str]) -> Document:
    text, name = row["Text"], parse_cell_id(row.get("ID", "")) or ""
    pronoun = cell_span(text, "pronoun", row["Pronoun"], row["Pronoun-offset"])
    pairs = tuple(
        Pair(
            cell_span(text, f"name {side}", row[side], row[f"{side}-offset"]),
            pronoun,
            parse_label(row.get(f"{side}-coref")),
        )
        for side in "AB"
    )
    extra = {"url": row["URL"]} if row.get("URL") else {}
    return Document(name, text, split=_SPLITS.get(name.partition("-")[0].lower()), pairs=pairs, extra=extra)


def read(source: Source) -> Items:
    table = source_table(source, _NEEDED)
    columns = {name: table.column(name) for name in _NEEDED}
    columns |= {name: column for name in _OPTIONAL if (column := find_column(table.columns, name))}
    for line, cells, _ in table.rows:
        with source.row(line):
            yield line, _document({name: cells[column] for name, column in columns.items()})


def _detect(source: Source) -> bool:
    lines = source.head.splitlines()[:20] if not source.is_workbook else ["".join(source_table(source.quiet()).columns)]
    keys = (column_key(line) for line in lines if len(line) < 500)
    return not source.first_records and any("pronounoffset" in key and "boffset" in key for key in keys)


FORMATS = (Format("gap", "GAP", _detect, read),)
