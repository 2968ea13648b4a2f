"""Train the built-in opinion head: `python -m benchmarks.opinion_training CACHE [--output FILE] [--with-dev]`.

CACHE is a folder outside the project, for the encoder's states. No test split and no review of Hu and Liu's second set
is read.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from benchmarks.opinion_examples import UNKNOWN, Example, training_examples
from core.opinions.learnt.network import LONGEST_PHRASE, SIGNS, OpinionNetwork
from core.opinions.learnt.triplets import WEIGHTS

_BATCH = 24
_RATE = 2.5e-3
# How much an example teaches the other convention's outputs. It is how the triplets' outputs see plain sentences.
_ACROSS_CONVENTIONS = 0.15


def loss_of(network: OpinionNetwork, batch: Sequence[Example]) -> Tensor:
    sentences = [example.sentence for example in batch]
    words = network(*(pad_sequence([sentence[part] for sentence in sentences], batch_first=True) for part in (1, 2, 3)))
    classes = pad_sequence([torch.tensor(example.classes) for example in batch], True, UNKNOWN)  # [sentences, words]
    scores = network.target_classes(words).permute(0, 3, 1, 2)  # [sentences, classes, words, conventions]
    weights = torch.full((len(batch), 1, 2), _ACROSS_CONVENTIONS)
    weights[range(len(batch)), 0, [example.convention for example in batch]] = 1
    loss = (weights * cross_entropy(scores, classes[..., None].expand(-1, -1, 2), reduction="none")).sum()
    if any(example.triplets for example in batch):
        loss = loss + _link_loss(network, words, batch) + _phrase_loss(network, words, batch)
    return loss / len(batch)


def _link_loss(network: OpinionNetwork, words: Tensor, batch: Sequence[Example]) -> Tensor:
    links: dict[tuple[int, int], Tensor] = {}
    for row, example in enumerate(batch):
        for target, opinion, polarity, _ in example.triplets:
            classes = links.setdefault((row, target[-1]), torch.zeros(len(example.classes), dtype=torch.long))
            classes[opinion[-1]] = 1 + SIGNS.index(polarity)
    rows, targets = torch.tensor(list(links)).T
    paths = pad_sequence([batch[row].sentence.paths[target] for row, target in links], batch_first=True)
    scores = network.link_classes(words[:, : paths.shape[1]], rows, targets, paths)
    return cross_entropy(scores.transpose(1, 2), pad_sequence(list(links.values()), True, UNKNOWN), reduction="sum")


def _phrase_loss(network: OpinionNetwork, words: Tensor, batch: Sequence[Example]) -> Tensor:
    loss = torch.zeros(())
    for part, scorer in enumerate((network.target_start, network.opinion_start)):
        phrases = {(row, triplet[part]) for row, example in enumerate(batch) for triplet in example.triplets}
        places = sorted((row, phrase[-1], min(len(phrase), LONGEST_PHRASE) - 1) for row, phrase in phrases)
        rows, lasts, lengths = torch.tensor(places).T
        loss = loss + cross_entropy(scorer(words, rows, lasts), lengths, reduction="sum")
    return loss


def epoch_batches(examples: Sequence[Example], shuffler: random.Random) -> Iterator[list[Example]]:
    """All the triplets and half of the aspects, in batches of like length."""
    aspects = [example for example in examples if example.convention]
    chosen = [example for example in examples if not example.convention] + shuffler.sample(aspects, len(aspects) // 2)
    chosen.sort(key=lambda example: len(example.classes) + 2 * shuffler.random())
    starts = range(0, len(chosen), _BATCH)
    return (chosen[start : start + _BATCH] for start in shuffler.sample(starts, len(starts)))


def train(examples: Sequence[Example], epochs: int, seed: int = 0) -> torch.nn.Module:
    """Return a running average of the weights."""
    torch.manual_seed(seed)
    network, shuffler = OpinionNetwork(), random.Random(seed)
    states = torch.cat([example.sentence.states for example in examples])
    network.centre, network.spread = states.mean(0), states.std(0)
    steps = epochs * sum(1 for _ in epoch_batches(examples, shuffler))
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, steps, pct_start=0.1, anneal_strategy="linear")
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 8 / steps))
    for epoch in range(epochs):
        losses = []
        for batch in epoch_batches(examples, shuffler):
            optimiser.zero_grad()
            (loss := loss_of(network, batch)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimiser.step()
            schedule.step()
            average.update_parameters(network)
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {sum(losses) / len(losses):.3f}", flush=True)
    return average.module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=14)
    parser.add_argument("--with-dev", action="store_true", help="also learn from the dev sets, once all is tuned")
    arguments = parser.parse_args()
    splits = ("train", "dev") if arguments.with_dev else ("train",)
    examples = [example for split in splits for example in training_examples(split, arguments.cache)]
    print(f"{len(examples):,} sentences, {sum(len(example.triplets) for example in examples):,} triplets")
    weights = train(examples, arguments.epochs).state_dict()
    save_file({name: tensor.half().contiguous() for name, tensor in weights.items()}, arguments.output)


if __name__ == "__main__":
    main()
