"""Findings as a file that can be counted and read a page at a time, however many there are."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from core.opinions.findings import WHOLE, Findings, Opinion, opinion_from_record
from core.opinions.tables import ALL_PRODUCTS, POLARITIES, row_record

_COUNTED = "rival, linked, polarity, words"
_TABLES = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE text (document PRIMARY KEY, text);
    CREATE TABLE opinion (product, attribute, {_COUNTED}, document, record);
"""
_INDEXES = f"""
    CREATE INDEX by_product ON opinion (product, attribute, {_COUNTED});
    CREATE INDEX by_attribute ON opinion (attribute, {_COUNTED});
    CREATE TABLE tally AS
        SELECT product, attribute, rival, linked, polarity, count(*) AS n FROM opinion GROUP BY 1, 2, 3, 4, 5;
"""
_KINDS = [(polarity, linked) for polarity in POLARITIES for linked in (False, True)]
_SUMS = ", ".join(f"sum(n * (polarity = {polarity} AND linked = {linked:d}))" for polarity, linked in _KINDS)


class Among(NamedTuple):
    """Which opinions; None means any. `linked` ones were found only through coreference."""

    product: str | None = None
    attribute: str | None = None
    rival: bool | None = None
    linked: bool | None = None
    polarity: int | None = None
    of_whole: bool | None = None


class Topic(NamedTuple):
    """Some opinions, counted by their polarity and by whether they are linked."""

    among: Among
    counts: Counter[tuple[int, bool]]

    @property
    def product(self) -> str:
        return ALL_PRODUCTS if self.among.product is None else self.among.product

    @property
    def through_coreference(self) -> int:
        return sum(self.counts[polarity, True] for polarity in POLARITIES)

    def of_polarity(self, polarity: int) -> int:
        return self.counts[polarity, False] + self.counts[polarity, True]


def write_index(findings: Findings, path: Path) -> None:
    rows = (
        (o.product, o.attribute, o.rival, o.basis == "coreference", o.polarity, o.words, o.document, json.dumps(o))
        for o in findings.opinions
    )
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(_TABLES)
        connection.executemany("INSERT INTO text VALUES (?, ?)", findings.texts.items())
        connection.executemany("INSERT INTO opinion VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        connection.executescript(_INDEXES)


class OpinionIndex:
    """Use `open_index`. Lists have the most talked about first."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def products(self, among: Among, limit: int) -> dict[str, int]:
        return dict(self._select("product, sum(n)", "tally", among, f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit:d}"))

    def total(self, among: Among) -> Topic:
        return _topic(among, next(self._select(_SUMS, "tally", among)))

    def topics(self, among: Among, limit: int, by_product: bool = True) -> list[Topic]:
        by = "product, attribute" if by_product else "attribute"
        rows = self._select(
            f"{by}, {_SUMS}", "tally", among, f"GROUP BY {by} ORDER BY sum(n) DESC, {by} LIMIT {limit:d}"
        )
        names = by.split(", ")
        return [_topic(among._replace(**dict(zip(names, row, strict=False))), row[len(names) :]) for row in rows]

    def table_row(self, topic: Topic) -> dict[str, object]:
        words = Counter(dict(self._select("words, count(*)", "opinion", topic.among, "GROUP BY 1 ORDER BY min(rowid)")))
        counts = [*map(topic.of_polarity, POLARITIES), topic.through_coreference]
        return row_record(topic.product, topic.among.attribute or "", counts, words)

    def opinions(self, among: Among, start: int, limit: int) -> list[tuple[Opinion, str]]:
        """In the documents' order, each with its document's text."""
        numbers = self._select(
            "rowid", "opinion", among, f"ORDER BY rowid + 0 LIMIT {limit:d} OFFSET {start:d}"
        ).fetchall()
        query = "SELECT record, text FROM opinion JOIN text USING (document) WHERE opinion.rowid = ?"
        rows = (self._connection.execute(query, number).fetchone() for number in numbers)
        return [(opinion_from_record(json.loads(record)), text) for record, text in rows]

    def has_document(self, name: str) -> bool:
        return self._connection.execute("SELECT 1 FROM text WHERE document = ?", (name,)).fetchone() is not None

    def _select(self, columns: str, table: str, among: Among, rest: str = "") -> sqlite3.Cursor:
        given = {name: value for name, value in among._asdict().items() if value is not None}
        tests = ("(attribute = :whole) = :of_whole" if name == "of_whole" else f"{name} = :{name}" for name in given)
        query = f"SELECT {columns} FROM {table} WHERE {' AND '.join(tests) or 1} {rest}"
        return self._connection.execute(query, given | {"whole": WHOLE})


@contextmanager
def open_index(path: Path) -> Iterator[OpinionIndex]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        yield OpinionIndex(connection)


def _topic(among: Among, sums: Any) -> Topic:
    return Topic(among, Counter({kind: count or 0 for kind, count in zip(_KINDS, sums, strict=True)}))
