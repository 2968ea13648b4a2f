"""A GPU is kept busy only if a larger batch means larger operations, and not more of them."""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from core.errors import SetupError
from core.models.encoders.transformer import Encoder
from core.models.pairs.datasets import Example
from core.models.pairs.neural import NeuralScorer
from core.models.pairs.objective import PairObjective
from core.models.pairs.variants import VARIANTS
from core.proposals.candidates import propose_pairs
from tests.core.parsed import review

NETWORKS = [name for name, variant in VARIANTS.items() if variant.parts and variant.table != 4]


class Counting(TorchDispatchMode):
    operations = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.operations += 1
        return function(*args, **kwargs or {})


@pytest.fixture(scope="module")
def examples(corpus):
    """Of many lengths, with many numbers of pairs and of phrases."""
    reviews = [review(document.text[: 48 + 6 * n], document.domain) for n, document in enumerate(corpus[0][:16])]
    return [
        Example(document, parse, [replace(pair, label=n % 2) for n, pair in enumerate(propose_pairs(document, parse))])
        for document, parse in reviews
    ]


def step(objective, groups):
    objective.zero_grad()
    with Counting() as counting:
        losses = [objective(group) for group in groups]
        sum(losses).backward()
    weights = [weight for weight in objective.parameters() if weight.grad is not None]
    return counting.operations, sum(losses).item(), torch.cat([weight.grad.flatten() for weight in weights])


@pytest.mark.parametrize("tuned", ["nothing", "documents", "phrases too"])
@pytest.mark.parametrize("variant", NETWORKS)
def test_a_step_at_batch_16_makes_at_most_twice_the_operations_of_one_at_batch_1(
    variant, tuned, config, knowledge, examples
):
    torch.manual_seed(0)
    config = replace(config, variant=variant, dropout=0.0, phrase_layers=2 if tuned == "phrases too" else 1)
    scorer = NeuralScorer(config, knowledge.without(*VARIANTS[variant].without), "cpu")
    objective = PairObjective(scorer, examples, [], config, lambda _: None)
    objective.start_epoch(frozen=tuned == "nothing")
    for weight in objective.encoder_weights:
        weight.requires_grad_(tuned != "nothing")
    objective.train()
    scorer.encoder.eval()  # Its dropout would differ.
    one_by_one, loss, gradient = step(objective, [[item] for item in range(16)])
    together, batched_loss, batched_gradient = step(objective, [range(16)])
    assert together <= 2 * step(objective, [[0]])[0]
    assert together <= one_by_one / 8
    assert batched_loss == pytest.approx(loss, rel=1e-5)
    assert torch.allclose(batched_gradient, gradient, atol=1e-4 * gradient.abs().max().item())


@pytest.mark.parametrize("variant", ["default", "knowledge-bert"])
def test_a_pair_is_explained_the_same_in_a_batch(variant, config, knowledge, examples):
    scorer = NeuralScorer(replace(config, variant=variant), knowledge, "cpu")
    scorer.budget = 10_000
    for example, together in zip(examples, scorer.score(examples, True), strict=True):
        for (_, alone), (_, batched) in zip(scorer.score([example], True)[0], together, strict=True):
            for name in ("mention_words", "anaphor_words", "anaphor_context", "knowledge"):
                first, second = ({item[:2]: item.weight for item in getattr(why, name)} for why in (alone, batched))
                assert second == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize("damage", [lambda maps: [], lambda maps: [layer * 0 for layer in maps]])
def test_an_encoder_that_gives_no_attention_is_refused(damage, config, knowledge, monkeypatch):
    def without_attention(encoder, sequences, read=Encoder.read_padded):
        states, maps = read(encoder, sequences)
        return states, damage(maps)

    monkeypatch.setattr(Encoder, "read_padded", without_attention)
    with pytest.raises(SetupError, match="no attention"):
        NeuralScorer(config, knowledge, "cpu")
    NeuralScorer(replace(config, variant="paper"), knowledge, "cpu")
