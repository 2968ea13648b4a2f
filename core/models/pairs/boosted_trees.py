"""The Review CR baseline: boosted trees on linguistic and opinion features, stored as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from sklearn.ensemble import GradientBoostingClassifier

from core.knowledge.lookup import Knowledge
from core.models.pairs.datasets import Example, labels_of
from core.models.pairs.inputs import example_cues
from core.models.pairs.neural import Scored
from core.models.pairs.opinion_features import opinion_features
from core.models.pairs.word_pair_cues import CUE_VALUES
from core.models.progress import OnProgress, Progress
from core.predictions import Explanation

_FILE = "trees.safetensors"
_TREES, _DEPTH, _RATE = 200, 4, 0.1


@dataclass(frozen=True)
class TreeScorer:
    """`nodes` holds all trees end to end: feature, threshold, left, right and value by node, and each tree's root."""

    nodes: dict[str, np.ndarray]
    knowledge: Knowledge

    @classmethod
    def fit(cls, train: Sequence[Example], knowledge: Knowledge, seed: int, on_progress: OnProgress) -> "TreeScorer":
        features = []
        for done, example in enumerate(train):
            on_progress(Progress("Preparing documents", done, len(train)))
            features.append(review_features(example, knowledge))
        model = GradientBoostingClassifier(
            n_estimators=_TREES, max_depth=_DEPTH, learning_rate=_RATE, subsample=0.8, init="zero", random_state=seed
        )
        model.fit(
            np.concatenate(features),
            labels_of(train),
            monitor=lambda done, *_: on_progress(Progress("Growing trees", done + 1, _TREES)),
        )
        return cls(tree_arrays(model), knowledge)

    @classmethod
    def load(cls, folder: Path, knowledge: Knowledge) -> "TreeScorer":
        return cls(load_file(folder / _FILE), knowledge)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        save_file(self.nodes, folder / _FILE)

    def score(self, examples: Sequence[Example], explain: bool) -> list[list[Scored]]:
        scores = [tree_scores(self.nodes, review_features(example, self.knowledge)).tolist() for example in examples]
        return [[(score, Explanation({"features": score}) if explain else None) for score in row] for row in scores]

    def knowing(self, knowledge: Knowledge) -> "TreeScorer":
        return replace(self, knowledge=knowledge)

    def score_under(self, example: Example, views: Sequence[Knowledge]) -> list[Scored]:
        return [self.knowing(view).score([example], explain=True)[0][0] for view in views]


def review_features(example: Example, knowledge: Knowledge) -> NDArray[np.float32]:
    """Each cue both as a number, for its order, and as one column a value."""
    cues = example_cues(example)
    values = np.zeros((len(cues), CUE_VALUES), np.float32)
    np.put_along_axis(values, cues, 1, axis=1)
    return np.concatenate([cues, values, opinion_features(example, knowledge)], axis=1, dtype=np.float32)


def tree_arrays(model: GradientBoostingClassifier) -> dict[str, np.ndarray]:
    """A leaf is its own child, so that every path takes the same number of steps."""
    trees = [estimator.tree_ for estimator in model.estimators_[:, 0]]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
    columns: dict[str, list[np.ndarray]] = {"feature": [], "threshold": [], "left": [], "right": [], "value": []}
    for root, tree in zip(roots, trees, strict=True):
        for side, children in (("left", tree.children_left), ("right", tree.children_right)):
            columns[side].append(root + np.where(children < 0, np.arange(tree.node_count), children))
        columns["feature"].append(tree.feature.clip(min=0))
        columns["threshold"].append(tree.threshold)
        columns["value"].append(model.learning_rate * tree.value[:, 0, 0])
    return {name: np.concatenate(parts) for name, parts in columns.items()} | {"roots": roots}


def tree_scores(nodes: dict[str, np.ndarray], features: NDArray[np.float32]) -> np.ndarray:
    at = np.tile(nodes["roots"], (len(features), 1))  # [pairs, trees]
    for _ in range(_DEPTH):
        goes_left = np.take_along_axis(features, nodes["feature"][at], axis=1) <= nodes["threshold"][at]
        at = np.where(goes_left, nodes["left"][at], nodes["right"][at])
    return nodes["value"][at].sum(axis=1)
