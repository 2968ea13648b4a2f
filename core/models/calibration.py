"""From scores to probabilities and labels, both set on dev."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import precision_recall_curve

_LEAST_SLOPE = 0.05


@dataclass(frozen=True)
class Calibration:
    """probability = sigmoid(slope * score + bias), and the label is 1 from `threshold` up."""

    slope: float = 1.0
    bias: float = 0.0
    threshold: float = 0.5

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        return expit(self.slope * np.asarray(scores, dtype=float) + self.bias).tolist()


def calibrate(scores: Sequence[float], labels: Sequence[int]) -> Calibration:
    """Platt scaling, drawn towards the model's own probabilities so that a small dev set cannot make it extreme.

    For calibrated probabilities, F1 is highest at a threshold of half the best F1. That is far steadier than the
    threshold at which dev's own F1 happens to peak.
    """
    score, label = np.asarray(scores, dtype=float), np.asarray(labels)

    def loss(line: np.ndarray) -> float:
        logits = line[0] * score + line[1]
        return np.sum(np.logaddexp(0, logits) - label * logits) + ((line[0] - 1) ** 2 + line[1] ** 2) / 2

    slope, bias = minimize(loss, [1.0, 0.0], bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return Calibration(float(slope), float(bias), best_f1(scores, labels) / 2)


def best_f1(scores: Sequence[float], labels: Sequence[int]) -> float:
    """Over all thresholds. The labels must hold a positive."""
    precision, recall, _ = precision_recall_curve(labels, scores)
    has_hits = recall > 0
    return float(np.max(2 * precision[has_hits] * recall[has_hits] / (precision[has_hits] + recall[has_hits])))
