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
    weights = np.stack([targets.is_complete, _SINGLETON_WEIGHT * targets.has_singletons][:columns], axis=1)
    is_mention, weights = (torch.as_tensor(a, dtype=torch.float32, device=device) for a in (is_mention, weights))
    loss = nn.functional.binary_cross_entropy_with_logits(scores.mentions, is_mention, weights, reduction="sum")
    if scores.kinds is not None:
        kinds = torch.as_tensor(targets.kind[scores.kept], device=device)
        loss = loss + _KIND_WEIGHT * nn.functional.cross_entropy(
            scores.kinds, kinds, ignore_index=NO_KIND, reduction="sum"
        )
    for coarse in scores.coarse:
        loss = loss + _COARSE_WEIGHT * antecedent_loss(coarse, scores, targets)
    return loss + antecedent_loss(scores.fine, scores, targets)


def antecedent_loss(choices: Choices, scores: ChainScores, targets: Targets) -> Tensor:
    """Having no antecedent is right only if no other is. An unjudged pair is neither right nor wrong.

    A span with a right antecedent should prefer it to the wrong ones and to none. Any other should avoid the wrong.
    """
    device, is_real = choices.scores.device, choices.scores > IMPOSSIBLE / 2
    chains = torch.as_tensor(targets.chain[scores.kept], device=device)
    later, earlier = chains[choices.later, None], chains[choices.earlier]
    is_right = (later == earlier) & (later != NO_CHAIN) & is_real
    is_known = torch.as_tensor(targets.is_complete[scores.kept[choices.later], None], device=device)
    if len(targets.apart):
        # The last row and column, which NO_CHAIN reads, stay empty.
        apart = np.zeros([2 + max(targets.apart.max(), targets.chain.max())] * 2, dtype=bool)
        apart[*targets.apart.T] = apart[*targets.apart.T[::-1]] = True
        is_known = is_known | torch.as_tensor(apart, device=device)[later, earlier]
    is_open = is_real & ~is_right & ~is_known
    has_right = is_right.any(dim=1, keepdim=True)
    wanted = torch.cat([~has_right, is_right | (is_open & ~has_right)], dim=1)
    weighed = with_no_antecedent(choices.scores.masked_fill(is_open & has_right, IMPOSSIBLE))
    return (weighed.logsumexp(dim=1) - weighed.masked_fill(~wanted, IMPOSSIBLE).logsumexp(dim=1)).sum()
