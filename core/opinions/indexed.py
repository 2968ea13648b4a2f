"""Findings as a SQLite file that can be counted and read a page at a time. The user's edits apply as it is read."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from core.formats.io.values import text_digest
from core.opinions.breakdowns import PRODUCT, review_groups
from core.opinions.findings import UNNAMED, WHOLE, Findings, Opinion, opinion_from_record
from core.opinions.grouping import NO_EDITS, Edits, name_attributes
from core.opinions.shares import Verdict

_VERSION = 2
# Reviews with the same text share an `original`, so counting those counts duplicates once.
_TABLES = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA user_version = {_VERSION};
    CREATE TABLE text (document PRIMARY KEY, text);
    CREATE TABLE review (number INTEGER PRIMARY KEY, document, original, digest);
    CREATE TABLE cell (field, value, review, original, PRIMARY KEY (field, review)) WITHOUT ROWID;
    CREATE TABLE opinion (
        number INTEGER PRIMARY KEY, review, original, product, wording, rival, linked, polarity, words,
        merit, fingerprint
    );
    CREATE TABLE record (number INTEGER PRIMARY KEY, record);
"""
_INDEXES = """
    CREATE INDEX by_wording ON opinion (wording, rival, original, polarity, linked, review, product);
    CREATE INDEX by_digest ON review (digest);
    CREATE INDEX by_fingerprint ON opinion (fingerprint);
    CREATE TABLE wording AS SELECT wording, count(*) AS n FROM opinion GROUP BY 1;
    CREATE TABLE size AS SELECT field, value, count(DISTINCT original) AS n FROM cell GROUP BY 1, 2;
"""
_EDITED = """
    CREATE TEMP TABLE naming (wording PRIMARY KEY, attribute);
    CREATE INDEX by_attribute ON naming (attribute);
    CREATE TEMP TABLE rejected (number INTEGER PRIMARY KEY);
    CREATE TEMP VIEW listed AS SELECT * FROM naming JOIN opinion USING (wording);
    CREATE TEMP VIEW said AS SELECT * FROM listed WHERE number NOT IN rejected;
"""
_REVIEWS = """
    count(DISTINCT said.original),
    count(DISTINCT CASE polarity WHEN 1 THEN said.original END),
    count(DISTINCT CASE polarity WHEN -1 THEN said.original END)
"""
_TESTS = {
    "of_whole": "(attribute = :whole) = :of_whole",
    "group": "said.review IN (SELECT review FROM cell WHERE field = :field AND value = :value)",
}
_QUOTABLE_CHARACTERS = range(20, 180)


class Among(NamedTuple):
    """Which opinions; None means any. `linked` ones were found only through coreference. `group` is a column and one
    of its values. Rejected opinions are left out, unless `with_rejected`."""

    product: str | None = None
    attribute: str | None = None
    rival: bool | None = None
    linked: bool | None = None
    polarity: int | None = None
    of_whole: bool | None = None
    group: tuple[str, str] | None = None
    with_rejected: bool = False


class Quoted(NamedTuple):
    """An opinion under its attribute's name, with its review's text."""

    opinion: Opinion
    text: str
    number: int

    @property
    def fingerprint(self) -> str:
        return text_digest(f"{text_digest(self.text)} {_place(self.opinion, self.text)}")


class Tally(NamedTuple):
    """All that is said of one attribute of one product. The counts are of opinions, but for those of `verdict`."""

    product: str
    attribute: str
    positive: int
    neutral: int
    negative: int
    through_coreference: int
    words: Counter[str]
    verdict: Verdict


def _place(opinion: Opinion, text: str) -> str:
    """What identifies an opinion in a review without offsets, which another copy of the review may not share."""
    target = opinion.target.of(text) if opinion.target else ""
    return f"{opinion.sentence.of(text)} {target} {opinion.cue[-1].of(text)} {opinion.polarity}"


def write_index(findings: Findings, path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection:
        _fill(connection, findings)


def _fill(connection: sqlite3.Connection, findings: Findings) -> None:
    originals: dict[str, int] = {}
    reviews = {}
    connection.executescript(_TABLES)
    connection.executemany("INSERT INTO text VALUES (?, ?)", findings.texts.items())
    for number, (document, text) in enumerate(findings.texts.items()):
        digest = text_digest(text)
        reviews[document] = number, originals.setdefault(digest, number)
        connection.execute("INSERT INTO review VALUES (?, ?, ?, ?)", (number, document, originals[digest], digest))
    products = {opinion.document: opinion.product for opinion in findings.opinions if not opinion.rival}
    products |= findings.products
    cells = [(PRODUCT, products.get(document, UNNAMED), document) for document in reviews]
    connection.executemany(
        "INSERT OR IGNORE INTO cell VALUES (?, ?, ?, ?)",
        ((field, value, *reviews[document]) for field, value, document in (*cells, *review_groups(findings.columns))),
    )
    for number, opinion in enumerate(findings.opinions):
        fingerprint = Quoted(opinion, findings.texts[opinion.document], number).fingerprint
        about = opinion.product, opinion.attribute, opinion.rival, opinion.basis == "coreference"
        values = (
            number,
            *reviews[opinion.document],
            *about,
            opinion.polarity,
            opinion.words,
            _merit(opinion),
            fingerprint,
        )
        connection.execute("INSERT INTO opinion VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        connection.execute("INSERT INTO record VALUES (?, ?)", (number, json.dumps(opinion)))
    connection.executescript(_INDEXES)


def _merit(opinion: Opinion) -> float:
    """A good quotation is short, names what it is about, and is surely read right."""
    length = opinion.sentence.end - opinion.sentence.start
    return (length in _QUOTABLE_CHARACTERS) + (opinion.basis == "stated") / 2 + opinion.confidence


class OpinionIndex:
    """Use `open_index` or `index_in_memory`. Lists have the most talked about first.

    `counts` has each wording's number of opinions, and `names` gives each that is not hidden its attribute.
    """

    def __init__(self, connection: sqlite3.Connection, edits: Edits) -> None:
        self._connection, self.edits = connection, edits
        self.counts: dict[str, int] = dict(connection.execute("SELECT * FROM wording ORDER BY n DESC, 1"))
        self.names = name_attributes(self.counts, edits)
        connection.executescript(_EDITED)
        connection.executemany("INSERT INTO naming VALUES (?, ?)", self.names.items())
        rejected = ((fingerprint,) for fingerprint in edits.rejected)
        connection.executemany("INSERT INTO rejected SELECT number FROM opinion WHERE fingerprint = ?", rejected)

    def wordings(self, attribute: str) -> list[str]:
        return [wording for wording, name in self.names.items() if name == attribute]

    def rows_read(self) -> int:
        return self._value("SELECT count(*) FROM review")

    def reviews(self, group: tuple[str, str] | None = None) -> int:
        """The number of distinct reviews."""
        if group is None:
            return self._value("SELECT count(*) FROM review WHERE number = original")
        return self._value("SELECT coalesce(sum(n), 0) FROM size WHERE field = ? AND value = ?", *group)

    def fields(self) -> list[str]:
        """The columns that divide the reviews, the product first."""
        query = "SELECT field FROM size GROUP BY 1 HAVING count(*) > 1 ORDER BY field != ?, 1"
        return [field for (field,) in self._connection.execute(query, (PRODUCT,))]

    def groups(self, field: str, limit: int = -1) -> dict[str, int]:
        """A column's values, each with its number of distinct reviews."""
        query = "SELECT value, n FROM size WHERE field = ? ORDER BY n DESC, 1 LIMIT ?"
        return dict(self._connection.execute(query, (field, limit)))

    def products(self, among: Among, limit: int) -> dict[str, int]:
        """The number of opinions on each."""
        return dict(self._select("product, count(*)", among, f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit:d}"))

    def count(self, among: Among) -> int:
        return int(self._select("count(*)", among).fetchone()[0])

    def verdicts(self, group: tuple[str, str] | None = None) -> dict[str, Verdict]:
        """By attribute, WHOLE among them. Opinions on rivals are left out."""
        rows = self._select(f"attribute, {_REVIEWS}", Among(rival=False, group=group), "GROUP BY 1 ORDER BY 2 DESC, 1")
        n = self.reviews(group)
        return {attribute: Verdict(n, *counts) for attribute, *counts in rows}

    def across(self, attribute: str, field: str, values: Collection[str]) -> dict[str, Verdict]:
        """One attribute's verdict in each of those groups."""
        query = f"""
            SELECT value, {_REVIEWS} FROM said CROSS JOIN cell ON field = ? AND cell.review = said.review
            WHERE attribute = ? AND NOT rival GROUP BY 1
        """
        counts = {value: rest for value, *rest in self._connection.execute(query, (field, attribute))}
        sizes = self.groups(field)
        return {value: Verdict(sizes.get(value, 0), *counts.get(value, ())) for value in values}

    def tallies(self) -> list[Tally]:
        """By product and attribute. A rival has no reviews of its own, so its `n` is 0."""
        words: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for product, attribute, said in self._select("product, attribute, words", Among(), "ORDER BY number"):
            words[product, attribute][said] += 1
        columns = (
            f"product, attribute, sum(polarity = 1), sum(polarity = 0), sum(polarity = -1), sum(linked), {_REVIEWS}"
        )
        rows, sizes = self._select(columns, Among(), "GROUP BY 1, 2 ORDER BY count(*) DESC, 1, 2"), self.groups(PRODUCT)
        return [Tally._make((*row[:6], words[row[:2]], Verdict(sizes.get(row[0], 0), *row[6:]))) for row in rows]

    def opinions(self, among: Among, start: int = 0, limit: int = -1) -> Iterator[Quoted]:
        """In the documents' order."""
        rows = self._select("number, attribute", among, f"ORDER BY number + 0 LIMIT {limit:d} OFFSET {start:d}")
        return (self._quoted(*row) for row in rows.fetchall())

    def quotations(self, among: Among, limit: int) -> list[Quoted]:
        """The clearest opinions, each from another review."""
        rest = f"GROUP BY original ORDER BY 3 DESC, 1 LIMIT {limit:d}"
        return [self._quoted(*row[:2]) for row in self._select("number, attribute, max(merit)", among, rest).fetchall()]

    def rejected(self) -> list[Quoted]:
        """Those that the user rejected, duplicates once."""
        query = "SELECT min(number), wording FROM rejected JOIN opinion USING (number) GROUP BY fingerprint ORDER BY 1"
        rows = self._connection.execute(query).fetchall()
        return [self._quoted(number, self.names.get(wording, wording)) for number, wording in rows]

    def documents_with(self, digest: str) -> list[str]:
        """The ids of the reviews that have the text with this `text_digest`."""
        return [name for (name,) in self._connection.execute("SELECT document FROM review WHERE digest = ?", (digest,))]

    def _quoted(self, number: int, attribute: str) -> Quoted:
        opinion = opinion_from_record(json.loads(self._value("SELECT record FROM record WHERE number = ?", number)))
        text = self._value("SELECT text FROM text WHERE document = ?", opinion.document)
        return Quoted(opinion._replace(attribute=attribute), text, number)

    def _value(self, query: str, *parameters: object) -> Any:
        return self._connection.execute(query, parameters).fetchone()[0]

    def _select(self, columns: str, among: Among, rest: str = "") -> sqlite3.Cursor:
        given = {name: value for name, value in among._asdict().items() if value is not None}
        view = "listed" if given.pop("with_rejected") else "said"
        tests = " AND ".join(_TESTS.get(name, f"{name} = :{name}") for name in given)
        parameters = given | {"whole": WHOLE} | dict(zip(("field", "value"), among.group or (), strict=False))
        return self._connection.execute(f"SELECT {columns} FROM {view} AS said WHERE {tests or 1} {rest}", parameters)


@contextmanager
def index_in_memory(findings: Findings, edits: Edits = NO_EDITS) -> Iterator[OpinionIndex]:
    with closing(sqlite3.connect(":memory:")) as connection:
        _fill(connection, findings)
        yield OpinionIndex(connection, edits)


@contextmanager
def open_index(path: Path, edits: Edits = NO_EDITS) -> Iterator[OpinionIndex]:
    """A file of format 1 has no counts of reviews, and is indexed anew each time."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        if connection.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
            yield OpinionIndex(connection, edits)
            return
        records = connection.execute("SELECT record FROM opinion ORDER BY rowid")
        opinions = [opinion_from_record(json.loads(record)) for (record,) in records]
        texts = dict(connection.execute("SELECT document, text FROM text ORDER BY rowid"))
    with index_in_memory(Findings(opinions, texts, {}), edits) as index:
        yield index
