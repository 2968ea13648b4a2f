"""The model-labelled reviews and threads under $COREFDESK_DATA, parsed, for the benchmarks of proposals and rules."""

import os
import sys
from collections.abc import Collection
from itertools import tee
from pathlib import Path

from core.documents import Document
from core.formats.reading import read_documents
from core.knowledge.lookup import Knowledge, build_knowledge
from core.knowledge.mining import may_feed_mining
from core.text.parses import Parse
from core.text.parsing import parse_documents

REVIEWS = ("alarm", "camera", "cellphone", "laptop")
THREADS = ("news", "support")

Parsed = list[tuple[Document, Parse]]


def data_folder() -> Path:
    folder = os.environ.get("COREFDESK_DATA")
    if not folder or not Path(folder).is_dir():
        sys.exit("Set COREFDESK_DATA to the folder of corpora.")
    return Path(folder)


def labelled(domain: str, splits: Collection[str]) -> Parsed:
    path = data_folder() / ("reviews" if domain in REVIEWS else "threads") / f"{domain}.jsonl"
    documents = [document for document in read_documents(path) if document.split in splits]
    return list(zip(documents, parse_documents(documents), strict=True))


def review_knowledge() -> Knowledge:
    """Mined from the four domains' training and unlabelled reviews."""
    names = [f"{domain}{ending}" for domain in REVIEWS for ending in (".jsonl", ".unlabelled.jsonl.gz")]
    documents, to_parse = tee(filter(may_feed_mining, read_documents([data_folder() / "reviews" / n for n in names])))
    return build_knowledge(documents, parse_documents(to_parse))
