"""What adapting the built-in model gains on LitBank, and costs on reviews: `python -m benchmarks.builtin_adapting`.

LitBank's first ten documents are for adapting, the next five for tuning, and the last ten for this report. The time is
the whole command's, in processor seconds.
"""

import resource
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.builtin_accuracy import conll, resolve
from benchmarks.builtin_corpora import reviews, with_parses
from benchmarks.labelled_corpora import Parsed, data_folder
from core.documents import Document
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from core.models.folds.shared_states import sharing_states
from core.models.loading import load_model

_COMMAND = [sys.executable, "-c", "from corefdesk._cli.main import main; main()", "train", "chains"]


def _adapt(title: str, documents: Sequence[Document], test: Parsed) -> None:
    with TemporaryDirectory() as folder:
        labelled, run = Path(folder, "labelled.jsonl"), Path(folder, "run")
        write_documents([replace(document, split="train") for document in documents], labelled)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        flags = ["--start", "builtin", "--preset", "adapt", "--device", "cpu", "--output", str(run)]
        subprocess.run([*_COMMAND, str(labelled), *flags], check=True, capture_output=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{title}: CoNLL {conll(resolve(load_model(run, 'cpu'), test))}, {seconds:.0f} s", flush=True)


def main() -> None:
    novels = list(read_documents(sorted((data_folder() / "litbank").glob("*.gz"))))
    test = with_parses(novels[-10:])
    print(f"LitBank, 0 documents: CoNLL {conll(resolve(load_model('builtin', 'cpu'), test))}", flush=True)
    for count in (5, 10):
        _adapt(f"LitBank, {count} documents", novels[:count], test)
    test = with_parses([one for one in reviews() if one.split == "test"])
    unseen = [one for one in reviews() if one.split == "dev"]
    print(f"Reviews, 0 documents: CoNLL {conll(resolve(load_model('builtin', 'cpu'), test))}")
    _adapt("Reviews, 5 documents", unseen[::8], test)
    _adapt("Reviews, the pairs alone of 40 documents", [replace(one, chains=None) for one in unseen], test)


if __name__ == "__main__":
    with sharing_states():
        main()
