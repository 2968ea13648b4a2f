"""The tables that are exported."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from core.formats.io.rows import write_table
from core.formats.writing import replacing
from core.opinions.findings import POLARITIES
from core.opinions.indexed import Among, OpinionIndex, Tally

SUMMARY, OPINIONS, REWRITTEN = "summary.csv", "opinions.csv", "rewritten.csv"

_SUMMARY_COLUMNS = (
    *("product", "attribute", *POLARITIES.values(), "through_coreference", "opinion_words"),
    *("reviews", "positive_reviews", "negative_reviews", "product_reviews"),
)
_OPINION_COLUMNS = (
    *("document_id", "product", "attribute", "opinion_words", "polarity", "basis", "refers_to", "sentence"),
    "attribute_words",
)
_WORDS_SHOWN = 5


def summary_record(tally: Tally) -> dict[str, object]:
    """A row of the summary. The commonest opinion words are given with their counts."""
    common = (f"{said} ({count})" if count > 1 else said for said, count in tally.words.most_common(_WORDS_SHOWN))
    n, *reviews = tally.verdict
    return dict(zip(_SUMMARY_COLUMNS, (*tally[:6], ", ".join(common), *reviews, n), strict=True))


def write_summary(index: OpinionIndex, path: Path) -> None:
    _write(path, _SUMMARY_COLUMNS, (list(summary_record(tally).values()) for tally in index.tallies()))


def write_opinions(index: OpinionIndex, path: Path) -> None:
    _write(path, _OPINION_COLUMNS, _opinion_rows(index))


def write_rewritten(texts: Mapping[str, str], path: Path) -> None:
    """Corefdesk reads the file back as documents."""
    _write(path, ("document_id", "text"), texts.items())


def _opinion_rows(index: OpinionIndex) -> Iterator[Sequence[str]]:
    for opinion, text, _ in index.opinions(Among()):
        said = (opinion.product, opinion.attribute, opinion.words, POLARITIES[opinion.polarity], opinion.basis)
        spans = (opinion.antecedent, opinion.sentence, opinion.naming)
        yield opinion.document, *said, *(span.of(text) if span else "" for span in spans)


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as file, io.TextIOWrapper(file, "utf-8", "replace", newline="") as stream:
        write_table(stream, columns, rows)
