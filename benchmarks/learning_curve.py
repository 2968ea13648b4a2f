"""Test F1 against the number of labelled pairs, with the queue in uncertainty order and in random order.

python -m benchmarks.learning_curve [VARIANT] [SEEDS]

Both orders begin with the same random documents. The model is trained again at each size, and ranks what is left.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.labelled_corpora import REVIEWS, Parsed, labelled
from core.evaluation.uncertainty import uncertainty
from core.knowledge.lookup import Knowledge
from core.models.pairs.config import PRESETS, PairConfig
from core.models.pairs.resolver import load_resolver
from core.models.pairs.training import train

_BUDGETS = (300, 600, 1200, 2400, 4800)


def _curve(pool: Parsed, held_out: Parsed, config: PairConfig, by_uncertainty: bool) -> list[float]:
    waiting, done, scores = random.Random(config.seed).sample(pool, len(pool)), [], []
    for budget in _BUDGETS:
        while sum(len(document.pairs) for document, _ in done) < budget:
            done.append(waiting.pop(0))
        with TemporaryDirectory() as folder:
            documents, parses = zip(*done, *held_out, strict=True)
            scores.append(train(documents, parses, config, Path(folder), Knowledge())["test"]["f1"])
            if by_uncertainty and budget != _BUDGETS[-1]:
                predicted = load_resolver(Path(folder)).predict_many((d, parse, d.pairs) for d, parse in waiting)
                doubts = [uncertainty([prediction.probability for prediction in answers]) for answers in predicted]
                waiting = [waiting[n] for n in sorted(range(len(waiting)), key=doubts.__getitem__, reverse=True)]
    return scores


def main(variant: str = "review-cr", seeds: str = "3") -> None:
    pool = [item for domain in REVIEWS for item in labelled(domain, ["train"]) if item[0].pairs]
    held_out = [item for domain in REVIEWS for item in labelled(domain, ["dev", "test"])]
    configs = [replace(PRESETS["quick"].config, variant=variant, seed=seed) for seed in range(int(seeds))]
    for order in ("random", "uncertainty"):
        curves = [_curve(pool, held_out, config, order == "uncertainty") for config in configs]
        for budget, scores in zip(_BUDGETS, zip(*curves, strict=True), strict=True):
            spread = f"{100 * min(scores):.1f} to {100 * max(scores):.1f}"
            print(f"{order:12} {budget:5} pairs: F1 {100 * fmean(scores):.1f} ({spread})", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
