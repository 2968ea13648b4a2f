"""Parses and knowledge for the two papers' questions, so that their trainings need neither spaCy nor the corpora.

`python -m benchmarks.question_data DATA`
"""

import gzip
import json
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from core.documents import Document
from core.formats.native import from_record, to_record
from core.text.parses import Parse

# As many as the review paper mines in its largest domain.
_MINED_PER_DOMAIN = 900


def read_parsed(folder: Path, name: str) -> tuple[list[Document], list[Parse]]:
    with gzip.open(folder / f"{name}.jsonl.gz") as file:
        records = list(map(json.loads, file))
    documents = [from_record(record["document"]) for record in records]
    return documents, [Parse.from_record(d.text, r["parse"]) for d, r in zip(documents, records, strict=True)]


def _write_parsed(folder: Path, name: str, documents: Iterable[Document]) -> None:
    from core.text.parsing import parse_documents

    listed = list(documents)
    with gzip.open(folder / f"{name}.jsonl.gz", "wt", encoding="utf-8") as file:
        for document, parse in zip(listed, parse_documents(listed), strict=True):
            print(json.dumps({"document": to_record(document), "parse": parse.to_record()}), file=file)


def main(folder: Path) -> None:
    from benchmarks.labelled_corpora import REVIEWS, THREADS, data_folder
    from core.formats.reading import ReadOptions, read_documents
    from core.knowledge.lookup import bundle_knowledge
    from core.knowledge.readers import read_affect, read_general
    from core.knowledge.shards import mine_documents
    from core.models.folds.knowledge import outside_folds

    data = data_folder()
    folder.mkdir(parents=True, exist_ok=True)
    reviews = list(read_documents([data / "reviews" / f"{domain}.jsonl" for domain in REVIEWS]))
    _write_parsed(folder, "reviews", reviews)
    _write_parsed(folder, "threads", read_documents([data / "threads" / f"{domain}.jsonl" for domain in THREADS]))
    ontogum = read_documents(data / "gum" / "ontogum", ReadOptions(splits=data / "gum" / "documents.tsv"))
    _write_parsed(folder, "ontogum", (d for d in ontogum if d.split == "train"))
    paths = (data / "reviews" / f"{domain}.unlabelled.jsonl.gz" for domain in REVIEWS)
    unlabelled = [document for path in paths for document in islice(read_documents(path), _MINED_PER_DOMAIN)]
    apart = zip(unlabelled, outside_folds(unlabelled, reviews), strict=True)
    mined = mine_documents([document for document, is_apart in apart if is_apart], None)
    general = read_general(data / "conceptnet-omcs" / "omcs-100k.tsv")
    bundle_knowledge(mined, general, read_affect(data / "senticnet4" / "senticnet4.tsv")).save(folder)
    print(f"Mined {sum(len(domain.documents) for domain in mined.values()):,} unlabelled reviews")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
