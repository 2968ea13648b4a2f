"""Whether mined knowledge helps the chain resolver in a new domain: `python -m benchmarks.chain_knowledge`.

Each of the four review domains is left out in turn. The built-in model's shape is trained from nothing on the other
three, with and without kind-of links and associations mined from unlabelled reviews, and scored on the left-out
domain's train and dev splits. Test is not read.
"""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.labelled_corpora import REVIEWS, Parsed, data_folder, labelled
from core.evaluation.analysis.chain_errors import metric_scores
from core.evaluation.resampling import interval, resample
from core.evaluation.tables import points
from core.formats.reading import read_documents
from core.knowledge.lookup import Knowledge, build_knowledge
from core.models.chains.config import BUILTIN_CONFIG
from core.models.chains.training import train
from core.models.folds.shared_states import sharing_states
from core.text.parsing import parse_documents

_MINED_PER_DOMAIN = 400
_CONFIG = replace(BUILTIN_CONFIG, frozen_epochs=5, batch_size=1)


def _left_out_counts(domains: dict[str, Parsed], knowledge: Knowledge | None) -> np.ndarray:
    """[documents, 3 metrics, 4 counts]"""
    counts = []
    parsed = [one for name in REVIEWS for one in domains[name]]
    for left_out in REVIEWS:
        documents = [replace(one, split="test") if one.domain == left_out else one for one, _ in parsed]
        config = replace(_CONFIG, knowledge=knowledge is not None)
        with TemporaryDirectory() as folder:
            metrics = train(documents, [parse for _, parse in parsed], config, Path(folder), knowledge=knowledge)
        counts += [document["all"] for document in metrics["test"]["documents"]]
    return np.array(counts, float)


def main() -> None:
    domains = {name: labelled(name, ("train", "dev")) for name in REVIEWS}
    files = (data_folder() / "reviews" / f"{name}.unlabelled.jsonl.gz" for name in REVIEWS)
    unlabelled = [document for path in files for document in islice(read_documents(path), _MINED_PER_DOMAIN)]
    knowledge = build_knowledge(unlabelled, parse_documents(unlabelled))
    with sharing_states():
        counts = [_left_out_counts(domains, known) for known in (None, knowledge)]
    without, with_it = (metric_scores(resample(side))[..., 2].mean(axis=1) for side in counts)
    for title, scores in (("Without knowledge", without), ("With it", with_it), ("Difference", with_it - without)):
        print(f"{title}: CoNLL {points(interval(scores, len(counts[0])))} on {len(counts[0])} reviews")


if __name__ == "__main__":
    main()
