"""What the built-in model learns from, and what it is scored on. The real texts lie under $COREFDESK_DATA."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.labelled_corpora import REVIEWS, THREADS, Parsed, data_folder
from core.documents import Document
from core.formats.reading import ReadOptions, read_documents
from core.text.parsing import parse_documents


def raw(document: Document) -> Document:
    """Leaves the tokens and sentences to the parser."""
    return replace(document, tokens=None, sentences=None)


def ontogum() -> list[Document]:
    folder = data_folder() / "gum"
    return list(read_documents(folder / "ontogum", ReadOptions(splits=folder / "documents.tsv")))


def reviews() -> list[Document]:
    return list(read_documents([data_folder() / "reviews" / f"{name}.jsonl" for name in REVIEWS]))


def threads() -> list[Document]:
    return list(read_documents([data_folder() / "threads" / f"{name}.jsonl" for name in THREADS]))


def invented() -> list[Document]:
    """Reviews, threads and stories that a language model wrote and labelled. No person has checked them."""
    return list(read_documents(Path(__file__).with_name("invented.jsonl.gz")))


def with_parses(documents: Sequence[Document]) -> Parsed:
    return list(zip(documents, parse_documents(documents), strict=True))
