"""The marginal likelihood of the gold antecedents, with terms that teach the pruning steps and the kinds directly."""

import numpy as np
import torch
from torch import Tensor, nn

from core.models.chains.antecedents import IMPOSSIBLE, Choices, with_no_antecedent
from core.models.chains.network import ChainScores
from core.models.chains.targets import NO_CHAIN, NO_KIND, Targets

_COARSE_WEIGHT = 0.3
_SINGLETON_WEIGHT = 0.5
_KIND_WEIGHT = 0.3


def chain_loss(scores: ChainScores, targets: Targets) -> Tensor:
    """Summed over a batch."""
    device, columns = scores.mentions.device, scores.mentions.shape[1]
    is_mention = np.stack([targets.chain != NO_CHAIN, targets.is_labelled][:columns], axis=1)
    weights = np.stack([np.ones(len(targets.chain)), _SINGLETON_WEIGHT * targets.has_singletons][:columns], axis=1)
    truth, counted = (torch.as_tensor(a, dtype=torch.float32, device=device) for a in (is_mention, weights))
    loss = nn.functional.binary_cross_entropy_with_logits(scores.mentions, truth, counted, reduction="sum")
    if scores.kinds is not None:
        kinds = torch.as_tensor(targets.kind[scores.kept], device=device)
        loss = loss + _KIND_WEIGHT * nn.functional.cross_entropy(
            scores.kinds, kinds, ignore_index=NO_KIND, reduction="sum"
        )
    for coarse in scores.coarse:
        loss = loss + _COARSE_WEIGHT * antecedent_loss(coarse, scores, targets)
    return loss + antecedent_loss(scores.fine, scores, targets)


def antecedent_loss(choices: Choices, scores: ChainScores, targets: Targets) -> Tensor:
    """Having no antecedent is right only if no other is."""
    chains = torch.as_tensor(targets.chain[scores.kept], device=choices.scores.device)
    later = chains[choices.later, None]
    is_right = (later == chains[choices.earlier]) & (later != NO_CHAIN) & (choices.scores > IMPOSSIBLE / 2)
    is_right = torch.cat([~is_right.any(dim=1, keepdim=True), is_right], dim=1)
    weighed = with_no_antecedent(choices.scores)
    return (weighed.logsumexp(dim=1) - weighed.masked_fill(~is_right, IMPOSSIBLE).logsumexp(dim=1)).sum()
