import math
from dataclasses import replace

import pytest
import torch

from core.models.chains.antecedents import IMPOSSIBLE
from core.models.chains.datasets import Example
from core.models.chains.decoding import decode
from core.models.chains.loss import chain_loss
from core.models.chains.network import Scores
from core.models.chains.neural import ChainModel
from core.models.chains.objective import ChainObjective
from tests.core.parsed import review


def test_every_weight_gets_a_gradient(config, data_set):
    model = ChainModel(replace(config, higher_order=1), "cpu")
    objective = ChainObjective(model, list(map(Example, *data_set))[:3], [], True, lambda _: None)
    weights = [weight.requires_grad_() for weight in (*objective.head_weights, *objective.encoder_weights)]
    objective.start_epoch(frozen=False)
    objective.train()([0, 1, 2]).backward()
    assert len(objective.encoder_weights) == 16
    assert all(weight.grad is not None and weight.grad.isfinite().all() and weight.grad.any() for weight in weights)


def test_the_loss_is_the_marginal_likelihood_of_the_gold_antecedents():
    """Three mentions of one entity: the first has no antecedent, and the last has two that are right."""
    antecedents = torch.tensor([[IMPOSSIBLE, IMPOSSIBLE], [1.0, IMPOSSIBLE], [2.0, -1.0]])
    scores = Scores(torch.full([3], 30.0), torch.arange(3), torch.tensor([[0, 1]] * 3), antecedents, [])
    likelihood = math.e / (1 + math.e) * (math.e**2 + 1 / math.e) / (1 + math.e**2 + 1 / math.e)
    assert chain_loss(scores, torch.zeros(3)).item() == pytest.approx(-math.log(likelihood), abs=1e-5)


def test_of_two_spans_with_one_head_in_one_chain_the_better_mention_stays(config):
    document, parse = review("The lamp came. It works.")
    inputs = ChainModel(config, "cpu").prepare(document, parse)
    kept = torch.as_tensor(inputs.spans.numbers([(0, 1), (1, 1), (4, 4)]))
    mentions = torch.zeros(len(inputs.spans.first)).index_put([kept], torch.tensor([3.0, 1.0, 2.0]))
    antecedents = torch.tensor([[IMPOSSIBLE, IMPOSSIBLE], [1.0, IMPOSSIBLE], [-1.0, 2.0]])
    resolved = decode(inputs, Scores(mentions, kept, torch.tensor([[0, 1]] * 3), antecedents, []))
    assert [[span.of(document.text) for span in chain.mentions] for chain in resolved.chains] == [["The lamp", "It"]]
    assert [own.score for own in resolved.choices[2].antecedents] == [2, -1]
