"""The marginal likelihood of the gold antecedents, with two terms that teach the pruning steps directly."""

import torch
from torch import Tensor, nn

from core.models.chains.antecedents import IMPOSSIBLE, with_no_antecedent
from core.models.chains.inputs import NO_CHAIN
from core.models.chains.network import Scores

_MENTION_WEIGHT = 1.0
_COARSE_WEIGHT = 0.3


def chain_loss(scores: Scores, gold: Tensor) -> Tensor:
    """Summed over a document. `gold` [spans] is each candidate's chain."""
    is_mention = (gold != NO_CHAIN).float()
    loss = _MENTION_WEIGHT * nn.functional.binary_cross_entropy_with_logits(
        scores.mentions, is_mention, reduction="sum"
    )
    chains = gold[scores.kept]
    for coarse in scores.coarse:
        earlier = chains[: coarse.shape[1]]
        loss = loss + _COARSE_WEIGHT * _marginal_loss(coarse, earlier[-len(coarse) :], earlier)
    return loss + _marginal_loss(scores.antecedents, chains, chains[scores.earlier])


def _marginal_loss(scores: Tensor, own: Tensor, theirs: Tensor) -> Tensor:
    """Scores [later, antecedents], with the chains of the two sides. No antecedent is right only if none other is."""
    is_right = (own[:, None] == theirs) & (own[:, None] != NO_CHAIN) & (scores > IMPOSSIBLE / 2)
    is_right = torch.cat([~is_right.any(dim=1, keepdim=True), is_right], dim=1)
    scores = with_no_antecedent(scores)
    return (scores.logsumexp(dim=1) - scores.masked_fill(~is_right, IMPOSSIBLE).logsumexp(dim=1)).sum()
