"""Weights for the rule-based resolver's cues, from the training split: `python -m benchmarks.rule_weights`.

They maximise the chance that each mention picks an antecedent in its own chain, or none when it has none.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from benchmarks.labelled_corpora import REVIEWS, THREADS, Parsed, labelled, review_knowledge
from core.knowledge.lookup import Knowledge
from core.models.rules.resolver import gather_choices
from core.models.rules.rule_cues import CUES
from core.proposals.candidates import labelled_pairs

_PENALTY = 1.0


def fit(documents: Parsed, knowledge: Knowledge) -> dict[str, float]:
    column = {name: number for number, name in enumerate(CUES)}
    options: list[list[str]] = []
    chooser, correct = [], []
    for document, parse in documents:
        chain = {parse.head(m): n for n, gold in enumerate(document.chains or ()) for m in gold.mentions}
        mentions, cues = gather_choices(document, parse, labelled_pairs(document, parse), knowledge)
        for anaphor, antecedents in zip(mentions, cues, strict=True):
            right = [chain.get(mentions[index].head, -1) == chain.get(anaphor.head) for index in antecedents]
            chooser += [len(options)] * (len(right) + 1)
            options += [*antecedents.values(), []]
            correct += [*right, not any(right)]
    rows, columns = zip(*((row, column[name]) for row, names in enumerate(options) for name in names), strict=True)
    held = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(options), len(column)))
    group, is_correct = np.unique(chooser, return_inverse=True)[1], np.array(correct)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(held @ weights)
        total, good = np.bincount(group, odds), np.bincount(group, odds * is_correct)
        gradient = held.T @ (odds / total[group] - odds * is_correct / good[group])
        return np.log(total / good).sum() + _PENALTY * weights @ weights / 2, gradient + _PENALTY * weights

    best = optimize.minimize(loss, np.zeros(len(column)), jac=True, method="L-BFGS-B")
    return {name: round(float(weight), 1) for name, weight in zip(CUES, best.x, strict=True)}


def main() -> None:
    documents = [item for domain in (*REVIEWS, *THREADS) for item in labelled(domain, ["train"])]
    print(f"{'cue':<24}{'fitted':>8}{'in use':>8}")
    for name, weight in fit(documents, review_knowledge()).items():
        print(f"{name:<24}{weight:>8.1f}{CUES[name].weight:>8.1f}")


if __name__ == "__main__":
    main()
