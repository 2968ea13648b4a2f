import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from core.documents import Chain, Pair
from core.models.chains.adapting import completed
from core.models.chains.antecedents import IMPOSSIBLE, Choices
from core.models.chains.batch import Batch
from core.models.chains.datasets import Example
from core.models.chains.loss import antecedent_loss
from core.models.chains.network import ChainScores
from core.models.chains.neural import ChainModel
from core.models.chains.objective import ChainObjective
from core.models.chains.targets import Targets
from core.predictions import Resolved
from tests.core.parsed import review, span

EVERYTHING = {"higher_order": 1, "read_layers": 2, "context_layers": 1, "kinds": True, "knowledge": True}


def objective_of(config, examples, frozen):
    objective = ChainObjective(ChainModel(config, "cpu"), examples, [], True, lambda _: None)
    for weight in objective.encoder_weights:
        weight.requires_grad_(not frozen)
    objective.start_epoch(frozen)
    return objective


def scores_of(antecedents, kept=None, mentions=None):
    rows = len(antecedents)
    fine = Choices(slice(0, rows), torch.arange(rows - 1).repeat(rows, 1), torch.tensor(antecedents))
    return ChainScores(mentions, np.arange(rows) if kept is None else kept, fine, [])


def test_every_weight_gets_a_gradient(config, data_set):
    examples = [
        Example(replace(one, chains=tuple(replace(c, kind=str(n)) for n, c in enumerate(one.chains))), parse)
        for one, parse in list(zip(*data_set, strict=True))[:3]
    ]
    objective = objective_of(replace(config, **EVERYTHING), examples, frozen=False)
    objective.train()([0, 1, 2]).backward()
    weights = [*objective.head_weights, *objective.encoder_weights]
    assert len(objective.encoder_weights) == 16
    assert all(weight.grad is not None and weight.grad.isfinite().all() and weight.grad.any() for weight in weights)


class Operations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, function, types, arguments=(), named=None):
        self.count += 1
        return function(*arguments, **named or {})


@pytest.mark.parametrize(("frozen", "tuned_layers"), [(True, 1), (False, 1), (False, None)])
def test_a_batch_of_16_gives_its_lessons_loss_in_at_most_twice_the_operations_of_one(
    config, data_set, frozen, tuned_layers
):
    examples = list(map(Example, *data_set))[:16]
    objective = objective_of(replace(config, tuned_layers=tuned_layers, kinds=True), examples, frozen).eval()
    alone = sum(objective([item]) for item in range(16))
    assert objective(range(16)).item() == pytest.approx(alone.item(), rel=1e-4)
    counts = []
    for items in ([0], range(16)):
        with Operations() as operations:
            objective.train()(items).backward()
        counts.append(operations.count)
    assert counts[1] <= 2 * counts[0]


def test_the_loss_is_the_marginal_likelihood_of_the_gold_antecedents():
    """Three mentions of one entity: the first has no antecedent, and the last has two that are right."""
    scores = scores_of([[IMPOSSIBLE, IMPOSSIBLE], [1.0, IMPOSSIBLE], [2.0, -1.0]])
    targets = Targets(np.zeros(3, int), None, None, None)
    likelihood = math.e / (1 + math.e) * (math.e**2 + 1 / math.e) / (1 + math.e**2 + 1 / math.e)
    assert antecedent_loss(scores.fine, scores, targets).item() == pytest.approx(-math.log(likelihood), abs=1e-5)


def test_labelled_pairs_change_the_models_own_chains_only_where_they_must():
    document, parse = review("The lamp has a cord. It works and I like the light. My lamp is on.")
    lamp, cord, it, i, light, my = (
        span(document, one) for one in ("The lamp", "a cord", "It", "I like", "light", "My")
    )
    i, the_light = i._replace(end=i.start + 1), span(document, "the light")
    resolved = Resolved((Chain((cord, it)), Chain((i, my))), singletons=(Chain((the_light,)),))
    pairs = Pair(lamp, it, 1), Pair(cord, it, 0), Pair(lamp, light, 1), Pair(cord, light)
    chains = completed(replace(document, pairs=pairs), parse, resolved).chains
    assert {chain.mentions for chain in chains} == {(lamp, it, the_light), (cord,), (i, my)}


def decoded(config, text, places, mentions, antecedents):
    document, parse = review(text)
    model = ChainModel(config, "cpu")
    inputs = model.prepare(document, parse)
    kept, scores = inputs.spans.numbers(places), torch.zeros(len(inputs.spans.first), 1)
    scores[kept, 0] = torch.tensor(mentions)
    (resolved,) = model.decode(Batch([inputs]), scores_of(antecedents, kept, scores))
    return [[span.of(text) for span in chain.mentions] for chain in resolved.chains], resolved.choices


def test_of_two_spans_with_one_head_in_one_chain_the_better_mention_stays(config):
    antecedents = [[IMPOSSIBLE, IMPOSSIBLE], [1.0, IMPOSSIBLE], [-1.0, 2.0]]
    chains, choices = decoded(config, "The lamp came. It works.", [(0, 1), (1, 1), (4, 4)], [3.0, 1, 2], antecedents)
    assert chains == [["The lamp", "It"]]
    assert [antecedent.score for antecedent in choices[2].antecedents] == [2, -1]


@pytest.mark.parametrize(("by_entity", "size"), [(False, 2), (True, 3)])
def test_an_entity_can_win_by_the_sum_of_its_mentions(config, by_entity, size):
    antecedents = [[IMPOSSIBLE, IMPOSSIBLE], [5.0, IMPOSSIBLE], [-0.2, -0.2]]
    text, places = "The lamp came. It works. It glows.", [(0, 1), (4, 4), (7, 7)]
    chains, _ = decoded(replace(config, by_entity=by_entity), text, places, [1.0, 1, 1], antecedents)
    assert chains == [["The lamp", "It", "It"][:size]]


@pytest.mark.parametrize(
    ("text", "places", "apart"),
    [
        ("Mr. Hale came. She smiled. He left.", [(0, 1), (4, 4), (7, 7)], "She"),
        ("The man came. They smiled. He left.", [(0, 1), (4, 4), (7, 7)], "They"),
        ("Jane Smith came. Mary Jones smiled. Jane left.", [(0, 1), (4, 5), (8, 8)], "Mary Jones"),
    ],
)
def test_the_weaker_of_two_links_that_disagree_is_refused(config, text, places, apart):
    antecedents = [[IMPOSSIBLE, IMPOSSIBLE], [1.0, IMPOSSIBLE], [5.0, -1.0]]
    (merged,), _ = decoded(config, text, places, [1.0, 1, 1], antecedents)
    (chain,), _ = decoded(replace(config, agreement=True), text, places, [1.0, 1, 1], antecedents)
    assert merged.pop(1) == apart
    assert chain == merged


def test_a_refused_link_gives_way_to_the_next_likeliest_entity(config):
    antecedents = [[IMPOSSIBLE, IMPOSSIBLE], [-5.0, IMPOSSIBLE], [1.0, 2.0]]
    text, places = "My mother met my father. She smiled.", [(0, 1), (3, 4), (6, 6)]
    chains, _ = decoded(replace(config, agreement=True), text, places, [1.0, 1, 1], antecedents)
    assert chains == [["My mother", "She"]]
