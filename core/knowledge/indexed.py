"""A mined domain, or general knowledge, as a file in which one word can be looked up without loading the rest."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import copy
from heapq import nlargest
from pathlib import Path
from typing import Any

from core.knowledge.general import GeneralKnowledge, GeneralPhrase
from core.knowledge.kinds import Clue
from core.knowledge.mining import Example, MinedDomain, Sentence
from core.knowledge.ranking import RankedPhrase
from core.knowledge.records import check_stamp, stamp
from core.text.words import fold

# A word in more sentences than this is ranked ahead, and only its most frequent phrases are kept.
COMMON_SENTENCES, COMMON_PHRASES = 5000, 10_000

_FORMAT = "indexed knowledge"
_FREQUENT_WORDS = 100
_SENTENCES_FOR_EXAMPLES = 2000
# The tables of a MinedDomain that its lookups read.
_BY_NUMBER = ("documents", "sentences", "_phrases")
_BY_WORD = ("passing", "_postings", "_spelling", "_containing", "_idf", "_kinds", "_forms")


def write_index(mined: MinedDomain, path: Path) -> None:
    common = [key for key, sentences in mined._postings.items() if len(sentences) > COMMON_SENTENCES and " " not in key]
    tables = {name: enumerate(getattr(mined, name)) for name in _BY_NUMBER} | {
        **{name: getattr(mined, name).items() for name in _BY_WORD},
        "nouns": mined.usage.nouns.items(),
        "ranked": ((key, _most_frequent(mined.rank_word(key))) for key in common),
        "about": {"stamp": stamp(_FORMAT), "frequent": mined.frequent_words(_FREQUENT_WORDS)}.items(),
    }
    _write(tables, path)


def write_general_index(general: GeneralKnowledge, path: Path) -> None:
    _write({"phrases": general.by_word.items()}, path)


@contextmanager
def open_index(path: Path) -> Iterator[MinedDomain]:
    """It answers `mention_words`, `rank`, `examples` and `frequent_words`."""
    with _reading(path) as connection:
        yield _IndexedDomain(connection)


def read_general_index(path: Path, keys: Iterable[str]) -> dict[str, list[GeneralPhrase]]:
    """Gives `GeneralKnowledge.by_word` for these folded words."""
    with _reading(path) as connection:
        phrases = _Table(connection, "phrases", missing=[])
        return {key: list(map(GeneralPhrase._make, phrases[key])) for key in keys}


def _write(tables: Mapping[str, Iterable[tuple[Any, Any]]], path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA journal_mode = OFF")
        for name, entries in tables.items():
            connection.execute(f"CREATE TABLE {name} (key PRIMARY KEY, value) WITHOUT ROWID")
            connection.executemany(f"INSERT INTO {name} VALUES (?, ?)", ((k, json.dumps(v)) for k, v in entries))


def _reading(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True))


def _most_frequent(rows: list[RankedPhrase]) -> list[RankedPhrase]:
    return nlargest(COMMON_PHRASES, rows, key=lambda row: (row.kind_of, row.count, row.score))


class _Table(Mapping[Any, Any]):
    def __init__(
        self, connection: sqlite3.Connection, name: str, read: Callable[[Any], Any] | None = None, missing: Any = None
    ) -> None:
        self._connection, self._name, self._read, self._missing = connection, name, read, missing

    def __getitem__(self, key: Any) -> Any:
        row = self._connection.execute(f"SELECT value FROM {self._name} WHERE key = ?", (key,)).fetchone()
        if row is None and self._missing is None:
            raise KeyError(key)
        value = self._missing if row is None else json.loads(row[0])
        return self._read(value) if self._read else value

    def __iter__(self) -> Iterator[Any]:
        return (key for (key,) in self._connection.execute(f"SELECT key FROM {self._name}"))

    def __len__(self) -> int:
        return int(self._connection.execute(f"SELECT count(*) FROM {self._name}").fetchone()[0])


class _IndexedDomain(MinedDomain):
    """The same lookups, over tables that are read an entry at a time."""

    _about: _Table
    _ranked: _Table

    def __init__(self, connection: sqlite3.Connection) -> None:
        nouns: Any = _Table(connection, "nouns", missing=0)
        vars(self).update(
            {name: _Table(connection, name) for name in (*_BY_NUMBER, *_BY_WORD)},
            sentences=_Table(
                connection, "sentences", lambda row: Sentence._make([*row[:3], tuple(map(Clue._make, row[3]))])
            ),
            passing=_Table(connection, "passing", missing=0),
            usage=MinedDomain().usage._replace(nouns=nouns),
            _about=_Table(connection, "about"),
            _ranked=_Table(connection, "ranked"),
        )
        check_stamp(_FORMAT, self._about["stamp"])

    def rank_word(self, word: str, min_count: int = 1) -> list[RankedPhrase]:
        ranked = self._ranked.get(word if word in self._postings else fold(word))
        if ranked is None:
            return super().rank_word(word, min_count)
        rows = (RankedPhrase(word, *row[1:]) for row in ranked)
        return [row for row in rows if row.count >= min_count or row.kind_of]

    def examples(self, row: RankedPhrase, limit: int = 3) -> list[Example]:
        word, phrase = fold(row.word), " ".join(map(fold, row.phrase.split()))
        both = sorted(set(self._postings.get(word, ())).intersection(self._postings.get(phrase, ())))
        narrowed = copy(self)
        vars(narrowed)["_postings"] = {word: both[:_SENTENCES_FOR_EXAMPLES]}
        return MinedDomain.examples(narrowed, row, limit)

    def frequent_words(self, limit: int = 30) -> list[tuple[str, int]]:
        return [(word, count) for word, count in self._about["frequent"][:limit]]
