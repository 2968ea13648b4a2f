"""What the built-in model learns from, and what it is scored on. All of it lies under $COREFDESK_DATA."""

import multiprocessing
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from benchmarks.labelled_corpora import REVIEWS, THREADS, Parsed, data_folder
from core.documents import Document
from core.formats.reading import ReadOptions, read_documents
from core.text.parses import Parse
from core.text.parsing import parse_documents

_PER_DOMAIN, _OF_OTHER_PRODUCTS, _LONGEST_CHARACTERS = 900, 2500, 2500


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


def labelled_documents() -> list[Document]:
    """OntoGUM's train split comes twice: as raw text, and with its own tokens and sentences."""
    gum = ontogum()
    as_given = [replace(one, id=f"{one.id} as given") for one in gum if one.split == "train"]
    return [*map(raw, gum), *as_given, *reviews(), *threads()]


def unlabelled_documents() -> list[Document]:
    """A sample of reviews, and the threads, that share no text or post with a labelled document."""
    folder, taken = data_folder(), {key for one in (*reviews(), *threads()) for key in _post_keys(one)}
    sources = [
        *((f"reviews/{name}.unlabelled.jsonl.gz", "review", _PER_DOMAIN) for name in REVIEWS),
        ("reviews/other-domains.jsonl.gz", "review", _OF_OTHER_PRODUCTS),
        ("threads/support-as-found.csv", "tweet", None),
        ("threads/unlabelled.jsonl.gz", "tweet", None),
    ]
    chosen = []
    for name, genre, most in sources:
        documents = (one for one in read_documents(folder / name) if len(one.text) <= _LONGEST_CHARACTERS)
        unseen = [replace(one, genre=genre, split="train") for one in documents if taken.isdisjoint(_post_keys(one))]
        chosen += random.Random(0).sample(unseen, min(len(unseen), most or len(unseen)))
    return chosen


def parse_in_parallel(documents: Sequence[Document]) -> Parsed:
    with multiprocessing.Pool() as pool:
        shares = pool.map(_parse, [documents[start : start + 20] for start in range(0, len(documents), 20)], 1)
    return list(zip(documents, (parse for share in shares for parse in share), strict=True))


def _parse(documents: Iterable[Document]) -> list[Parse]:
    return list(parse_documents(documents))


def _post_keys(document: Document) -> set[str]:
    """How each post begins, in letters and without its usernames, as the labelled threads have links replaced."""
    posts = [turn.span.of(document.text) for turn in document.turns] or [document.text]
    words = ([word for word in post.lower().split() if word.isalpha()] for post in posts)
    return {"".join(post)[:60] for post in words} - {""}
