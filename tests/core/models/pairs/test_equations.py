"""The network's shortcuts against the paper's equations, written out term by term."""

from dataclasses import replace

import pytest
import torch
from torch import nn

from core.documents import Pair
from core.knowledge.lookup import Knowledge
from core.models.pairs.collating import collate
from core.models.pairs.datasets import Example
from core.models.pairs.neural import NeuralScorer
from core.models.pairs.variants import VARIANTS
from tests.core.parsed import review, span


def ffn(affinity, x, v):
    """With the bias and the weights on v that the network leaves out."""
    return torch.cat([affinity.own, torch.ones_like(v), affinity.product]) @ torch.cat([x, v, x * v]) + 0.7


def scored(scorer, example):
    """The scores of a short document, with the scene that the parts saw."""
    scenes = []
    hook = scorer.network.parts["F_C"].register_forward_pre_hook(lambda _, arguments: scenes.append(arguments[0]))
    batch = collate(scorer.prepare(example), "cpu")
    scores = scorer(batch, scorer.encode(batch))
    hook.remove()
    return scores, scenes[0]


@pytest.fixture(scope="module")
def example():
    document, parse = review("I bought a kettle of a very red steel. It boils water and the lid feels solid.")
    long, it, lid = (span(document, words) for words in ("a kettle of a very red steel", "It", "the lid"))
    return Example(document, parse, [Pair(long, it), Pair(long, lid), Pair(it, lid)])


@pytest.fixture(scope="module")
def scorer(config, knowledge):
    torch.manual_seed(0)
    scorer = NeuralScorer(config, knowledge, "cpu")
    for name, weight in scorer.network.named_parameters():
        if "affinity" in name:
            nn.init.normal_(weight, std=0.3)
    return scorer


def test_span_attention_halves_with_each_step_from_the_head_and_ends_at_the_window(scorer, example):
    scores, scene = scored(scorer, example)
    words = scene.tokens[2:9]
    # a <- kettle -> of -> steel -> (a, red -> very)
    steps = [1, 0, 1, 3, 4, 3, 2]
    affinity = scorer.network.span_vectors.affinity
    a = torch.stack([ffn(affinity, x, words[1]).exp() / 2**n * (n <= 2) for x, n in zip(words, steps, strict=True)])
    assert torch.allclose(scores.span_weights[0], a / a.sum(), atol=1e-5)


def test_context_score_is_equations_10_to_12(scorer, example):
    scores, scene = scored(scorer, example)
    part = scorer.network.parts["F_C"]
    m, p = (
        torch.stack([ffn(part.affinity, t, v) for t in scene.tokens]).softmax(0)[:, None] * scene.tokens
        for v in (scene.mentions[0], scene.anaphors[0])
    )
    expected = part.score(torch.cat([m, p, m * p], dim=1).sum(0, keepdim=True))
    assert torch.allclose(scores.parts["F_C"].score[0], expected, atol=1e-5)


def test_knowledge_and_phrase_scores_are_equations_13_to_19(scorer, example):
    scores, scene = scored(scorer, example)
    phrases = scorer.phrases.vectors(scene.inputs.phrases)[
        [row for row in scene.inputs.knowledge[0].tolist() if row >= 0]
    ]
    part, m, p = scorer.network.parts["F_K"], scene.mentions[0], scene.anaphors[0]
    known = torch.stack([ffn(part.affinity, phrase, m) for phrase in phrases]).softmax(0) @ phrases
    expected = part.score(torch.cat([m, p, m * p, known, known * m, known * p])[None])
    assert torch.allclose(scores.parts["F_K"].score[0], expected, atol=1e-5)

    part, root = scorer.network.parts["F_SK"], len(m) ** 0.5
    related = (scene.spans[rows[rows >= 0]] for rows in scene.inputs.related[:2])
    of_m, of_p = ((own @ phrases.T / root).softmax(1) @ phrases for own in related)
    cells = part.cell((of_m @ of_p.T / root).reshape(-1, 1))
    expected = part.score(torch.cat([cells.mean(0), cells.amax(0)])[None])
    assert torch.allclose(scores.parts["F_SK"].score[0], expected, atol=1e-5)
    assert torch.allclose(scores.total, sum(part.score for part in scores.parts.values()))


def test_link_features_are_the_attention_from_each_head_word_to_the_other_span(scorer, example):
    _, scene = scored(scorer, example)
    maps = torch.cat(scorer.encoder.read_padded([scene.inputs.passages[0].ids])[1], dim=1)[0]
    kettle, it = 3, 10
    expected = torch.cat([maps[:, kettle, it], maps[:, it, 2:9].sum(1)])
    assert torch.allclose(torch.expm1(scene.links[0]) / 1000, expected, atol=1e-5)


def test_a_mention_without_knowledge_scores_exactly_zero_on_both_knowledge_parts(scorer, config, example):
    for own, pairs in ((scorer, slice(2, 3)), (NeuralScorer(config, Knowledge(), "cpu"), slice(0, 3))):
        scores, _ = scored(own, example)
        assert not scores.parts["F_K"].score[pairs].any()
        assert not scores.parts["F_SK"].score[pairs].any()


@pytest.mark.parametrize("name", [name for name, own in VARIANTS.items() if own.parts and own.name != "no-knowledge"])
def test_every_parameter_gets_a_gradient(name, config, knowledge, example):
    scorer = NeuralScorer(replace(config, variant=name), knowledge.without(*VARIANTS[name].without), "cpu").train()
    batch = collate(scorer.prepare(example), "cpu")
    scorer(batch, scorer.encode(batch)).total.sum().backward()
    for label, weight in scorer.network.named_parameters():
        assert weight.grad is not None, label
        assert weight.grad.isfinite().all(), label
        assert weight.grad.any(), label


def test_half_precision_gives_nearly_the_same_scores(scorer, example):
    full, _ = scored(scorer, example)
    scorer.phrases.forget_vectors()
    with torch.autocast("cpu", torch.bfloat16):
        half, _ = scored(scorer, example)
    scorer.phrases.forget_vectors()
    assert torch.allclose(full.total, half.total, atol=0.1)


def test_scores_do_not_depend_on_the_rest_of_the_batch(scorer, example, corpus):
    other = Example(corpus[0][0], corpus[1][0], corpus[0][0].pairs)
    alone, together = scorer.score([example], False)[0], scorer.score([other, example], False)[1]
    assert [score for score, _ in together] == pytest.approx([score for score, _ in alone], abs=1e-4)
