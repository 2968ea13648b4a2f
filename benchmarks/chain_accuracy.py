"""A chain run's test scores with intervals, on OntoGUM and the threads: `python -m benchmarks.chain_accuracy RUN`.

A corpus that the run was tested on is scored from its manifest, and another is resolved now.
"""

import sys
from pathlib import Path

from benchmarks.labelled_corpora import THREADS, data_folder
from core.formats.reading import ReadOptions, read_documents
from core.models.chains.experiments import results_table
from core.models.chains.measuring import split_record
from core.models.resolving import load_run, resolve_documents
from core.models.runs import read_manifest


def main(run: Path, data: Path) -> None:
    metrics = read_manifest(run)["metrics"]
    print(f"Epoch {metrics['epoch']}, {metrics['cpu_seconds'] / 60:.1f} minutes of processor time")
    counted = {own["id"]: own for own in metrics["test"]["documents"]}
    corpora = {
        "OntoGUM": read_documents(data / "gum" / "ontogum", ReadOptions(splits=data / "gum" / "documents.tsv")),
        "Threads": read_documents([data / "threads" / f"{name}.jsonl" for name in THREADS]),
    }
    for name, documents in corpora.items():
        test = [document for document in documents if document.split == "test"]
        if new := [document for document in test if document.id not in counted]:
            found = [document.chains for document, _ in resolve_documents(load_run(run), new)]
            counted |= {own["id"]: own for own in split_record(new, found)["documents"]}
        rows = results_table({("A", True): {"test": {"documents": [counted[document.id] for document in test]}}})
        print(name, len(test), *(f"{row.metric} {row.cells('all')[2]}" for row in rows), sep="   ")


if __name__ == "__main__":
    main(Path(sys.argv[1]), data_folder())
