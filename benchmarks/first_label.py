"""From the last parsed document of an import to the first one with suggestions, beside an import a hundredth its size.

python -m benchmarks.first_label [DOCUMENTS]

The documents are 200 short real reviews, repeated under new ids, and each is parsed once. The time holds all that the
worker then does for the first documents in the queue. The large import goes first, and so loads the model.
"""

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from annotations.worker import importing
from annotations.worker.storing import Prepared, prepare_all
from benchmarks.labelled_corpora import data_folder
from core.documents import Document
from core.formats.reading import read_documents
from tests.projects import finish_jobs, new_project, open_workspace, take


def seconds_to_first_label(home: Path, prepared: list[Prepared], size: int) -> float:
    by_text = {one.document.text: one for one in prepared}

    def remembered(documents: Iterable[Document]) -> Iterator[Prepared]:
        return (replace(by_text[document.text], document=document) for document in documents)

    admin, times = new_project(open_workspace(home), assisted=True), []
    copies = (replace(one.document, id=f"r{n}") for n, one in enumerate(islice(cycle(prepared), size)))
    with patch.object(importing, "prepare_all", remembered):
        report = importing.Imported()
        importing.store_corpus(admin, "Reviews", copies, size, True, report, lambda *_: times.append(time.monotonic()))
    finish_jobs(admin, "suggest")
    assert take(admin, mode="document")["suggestions"]
    return time.monotonic() - times[-1]


def main(size: int, folder: Path) -> None:
    reviews = read_documents(data_folder() / "reviews" / "camera.unlabelled.jsonl.gz")
    prepared = list(prepare_all(islice((review for review in reviews if 150 < len(review.text) < 400), 200)))
    for documents in (size, size // 100):
        seconds = seconds_to_first_label(folder / str(documents), prepared, documents)
        print(f"{documents:,} documents: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(int(sys.argv[1]) if sys.argv[1:] else 50_000, Path(temporary))
