"""Opinions counted by product and attribute, and the tables that are exported."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.formats.io.rows import write_table
from core.formats.writing import replacing
from core.opinions.findings import Findings, Opinion

POLARITIES = {1: "positive", 0: "neutral", -1: "negative"}
ALL_PRODUCTS = "(all products)"
TABLES = {
    "summary.csv": "Counts by product and attribute",
    "opinions.csv": "Every opinion with its sentence",
    "rewritten.csv": "Texts with pronouns replaced",
}

_ROW_COLUMNS = ("product", "attribute", *POLARITIES.values(), "through_coreference", "opinion_words")
_OPINION_COLUMNS = (
    "document_id",
    "product",
    "attribute",
    "opinion_words",
    "polarity",
    "basis",
    "refers_to",
    "sentence",
)
_WORDS_SHOWN = 5


@dataclass(frozen=True)
class Row:
    """All that is said of one attribute of one product."""

    product: str
    attribute: str
    opinions: tuple[Opinion, ...]

    def count(self, polarity: int) -> int:
        return sum(opinion.polarity == polarity for opinion in self.opinions)

    @property
    def through_coreference(self) -> int:
        return sum(opinion.basis == "coreference" for opinion in self.opinions)

    def to_record(self) -> dict[str, object]:
        counts = [*map(self.count, POLARITIES), self.through_coreference]
        return row_record(self.product, self.attribute, counts, Counter(opinion.words for opinion in self.opinions))


def row_record(product: str, attribute: str, counts: Sequence[int], words: Counter[str]) -> dict[str, object]:
    """`counts` are by polarity, then through coreference. The commonest opinion words are given with their counts."""
    common = ", ".join(f"{said} ({count})" if count > 1 else said for said, count in words.most_common(_WORDS_SHOWN))
    return dict(zip(_ROW_COLUMNS, (product, attribute, *counts, common), strict=True))


def summarise(opinions: Iterable[Opinion], by_product: bool = True) -> list[Row]:
    """The most talked about first."""
    groups = defaultdict(list)
    for opinion in opinions:
        groups[opinion.product if by_product else ALL_PRODUCTS, opinion.attribute].append(opinion)
    rows = (Row(*key, tuple(group)) for key, group in groups.items())
    return sorted(rows, key=lambda row: (-len(row.opinions), row.product, row.attribute))


def write_tables(findings: Findings, folder: Path) -> None:
    """The files of TABLES. Corefdesk reads the rewritten texts back as documents."""
    summary, opinions, rewritten = (folder / name for name in TABLES)
    _write(summary, _ROW_COLUMNS, (list(row.to_record().values()) for row in summarise(findings.opinions)))
    _write(opinions, _OPINION_COLUMNS, _opinion_rows(findings))
    _write(rewritten, ("document_id", "text"), findings.rewritten.items())


def _opinion_rows(findings: Findings) -> Iterator[Sequence[str]]:
    for opinion in findings.opinions:
        text = findings.texts[opinion.document]
        said = (opinion.product, opinion.attribute, opinion.words, POLARITIES[opinion.polarity], opinion.basis)
        antecedent = opinion.antecedent.of(text) if opinion.antecedent else ""
        yield opinion.document, *said, antecedent, opinion.sentence.of(text)


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as file, io.TextIOWrapper(file, "utf-8", "replace", newline="") as stream:
        write_table(stream, columns, rows)
