"""From the network's scores to triplets of target, opinion words and polarity."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor

from core.opinions.learnt.network import SIGNS, OpinionNetwork, Sentence

WEIGHTS = Path(__file__).with_name("head.safetensors")


class Triplet(NamedTuple):
    """`target` and `opinion` are token indices."""

    target: range
    opinion: range
    polarity: int
    confidence: float = 1.0


class Thresholds(NamedTuple):
    """Chosen on the dev sets. `aspects` is the weight of that convention's outputs against the other's."""

    target: float = 0.4
    first_opinion: float = 0.35
    further_opinion: float = 0.5
    aspects: float = 0.3


THRESHOLDS = Thresholds()


@cache
def load_head(path: Path = WEIGHTS) -> OpinionNetwork:
    network = OpinionNetwork()
    network.load_state_dict(load_file(path))
    return network.eval()


@torch.no_grad()
def find_triplets(network: OpinionNetwork, sentence: Sentence, thresholds: Thresholds = THRESHOLDS) -> list[Triplet]:
    """In the text's order. Of targets that overlap, the likeliest is kept."""
    words = network(sentence.states[None], sentence.tags[None], sentence.roles[None])
    weights = torch.tensor([1 - thresholds.aspects, thresholds.aspects])
    classes = (network.target_classes(words)[0].softmax(-1) * weights[:, None]).sum(1)  # [words, classes]
    chances, triplets, taken = 1 - classes[:, 0], list[Triplet](), set[int]()
    for last in chances.argsort(descending=True)[: int((chances > thresholds.target).sum())].tolist():
        target = _phrase(network.target_start, words, last)
        if taken.isdisjoint(target):
            taken.update(target)
            triplets += _opinions_on(network, sentence, words, target, classes[last], thresholds)
    return sorted(triplets, key=lambda triplet: (triplet.target.start, triplet.opinion.start))


def _opinions_on(
    network: OpinionNetwork, sentence: Sentence, words: Tensor, target: range, classes: Tensor, thresholds: Thresholds
) -> Iterator[Triplet]:
    last = torch.tensor([target[-1]])
    links = network.link_classes(words, torch.tensor([0]), last, sentence.paths[last])[0].softmax(
        -1
    )  # [words, classes]
    chances, taken, least = 1 - links[:, 0], set(target), thresholds.first_opinion
    for end in chances.argsort(descending=True).tolist():
        if chances[end] < least:
            return
        opinion = _phrase(network.opinion_start, words, end)
        if taken.isdisjoint(opinion):
            taken.update(opinion)
            least = thresholds.further_opinion
            # The target's own polarity counts for less: "tasty but cold" has one target and two signs.
            sign = SIGNS[int((links[end, 1:] * classes[1:].sqrt()).argmax())]
            in_parse = (sentence.words[part.start : part.stop] for part in (target, opinion))
            yield Triplet(next(in_parse), next(in_parse), sign, float((1 - classes[0]) * chances[end]))


def _phrase(scorer: torch.nn.Module, words: Tensor, last: int) -> range:
    return range(last - int(scorer(words, torch.tensor([0]), torch.tensor([last])).argmax()), last + 1)
