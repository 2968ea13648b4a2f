"""The scores of the neural baselines of Table 3, each made a pair classifier as in the paper."""

import torch
from torch import Tensor, nn

from core.models.layers import masked_softmax, rows, weighted_sum
from core.models.pairs.layers import Affinity, feed_forward, interact
from core.models.pairs.links import one_hot
from core.models.pairs.opinion_features import OPINION_FEATURES
from core.models.pairs.scene import Part, Scene
from core.models.pairs.selectional_preference import FACTS
from core.models.pairs.word_pair_cues import CUE_VALUES, CUES

_C2F_CUES = [list(CUES).index(name) for name in ("word gap", "speakers")]
_CUE_WIDTH = 20


class FeatureScore(nn.Module):
    """Review CR's features, to stand beside F_C."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = feed_forward(CUE_VALUES + len(OPINION_FEATURES), width)

    def forward(self, scene: Scene) -> Part:
        assert scene.inputs.opinions is not None
        return Part(self.score(torch.cat([one_hot(scene.inputs.cues), scene.inputs.opinions], dim=1)))


class MentionScore(nn.Module):
    """How much each of the two spans looks like a mention (Lee et al., 2018)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = feed_forward(width, width)

    def forward(self, scene: Scene) -> Part:
        return Part(self.score(scene.mentions) + self.score(scene.anaphors))


class CoarseScore(nn.Module):
    """The bilinear antecedent score (Lee et al., 2018)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(width, width, bias=False)

    def forward(self, scene: Scene) -> Part:
        return Part((self.bilinear(scene.anaphors) * scene.mentions).sum(dim=1) / scene.mentions.shape[1] ** 0.5)


class FineScore(nn.Module):
    """The feed-forward antecedent score, with distance and speaker features (Lee et al., 2018)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cues = nn.Embedding(CUE_VALUES, _CUE_WIDTH)
        self.score = feed_forward(3 * width + len(_C2F_CUES) * _CUE_WIDTH, width)

    def forward(self, scene: Scene) -> Part:
        cues = self.cues(scene.inputs.cues[:, _C2F_CUES]).flatten(1)
        return Part(self.score(torch.cat([interact(scene.mentions, scene.anaphors), cues], dim=1)))


class GeneralScore(nn.Module):
    """Each span attends over its own general and linguistic knowledge, in the light of both (Zhang et al., 2019)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.facts = nn.Embedding(len(FACTS), width)
        self.query = nn.Linear(2 * width, width)
        self.affinity = Affinity(width)
        self.score = feed_forward(6 * width, width)

    def forward(self, scene: Scene) -> Part:
        inputs = scene.inputs
        assert inputs.facts is not None
        mention, weights = self._enrich(scene, inputs.mentions, scene.anaphors, inputs.facts[:, 0])
        anaphor, _ = self._enrich(scene, inputs.anaphors, scene.mentions, inputs.facts[:, 1])
        return Part(self.score(interact(mention, anaphor)), knowledge=weights)

    def _enrich(self, scene: Scene, sides: Tensor, other: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        span = rows(scene.spans, sides)
        knowledge = torch.cat([rows(scene.knowledge, sides), torch.tanh(self.facts(facts))], dim=1)
        known = torch.cat([scene.inputs.knowledge[sides] >= 0, facts >= 0], dim=1)
        weights = masked_softmax(self.affinity(knowledge, self.query(torch.cat([span, other], dim=1))), known)
        return torch.cat([span, weighted_sum(knowledge, weights)], dim=1), weights
