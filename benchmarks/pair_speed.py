"""A trained pair model against its bare encoder: `OMP_NUM_THREADS=1 python -m benchmarks.pair_speed RUN`.

In CPU time, on every fourth test review, with parses and knowledge vectors cached. The ways of scoring take turns on
each review, so that a change in the machine's load falls on all of them.
"""

import sys
from collections import Counter
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.labelled_corpora import REVIEWS, labelled
from benchmarks.mining_speed import timed
from core.models.pairs.resolver import load_resolver
from core.models.runs import model_folder

_ROUNDS = 3


def main() -> None:
    run = Path(sys.argv[1])
    resolver, folder = load_resolver(run, "cpu"), model_folder(run, 0) / "encoder"
    tokenizer, encoder = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()
    reviews = [review for domain in REVIEWS for review in labelled(domain, ["test"]) if review[0].pairs][::4]
    seconds: Counter[str] = Counter()
    for document, parse in reviews:
        with timed(seconds, "all pairs, nothing cached"):
            resolver.predict(document, parse, document.pairs)
        tokens = tokenizer(document.text, return_tensors="pt")
        rounds: Counter[str] = Counter()
        for _ in range(_ROUNDS):
            with timed(rounds, "bare encoder"), torch.inference_mode():
                encoder(**tokens)
            with timed(rounds, "all pairs"):
                resolver.predict(document, parse, document.pairs)
            with timed(rounds, "all pairs, explained"):
                resolver.predict(document, parse, document.pairs, explain=True)
        seconds.update({name: total / _ROUNDS for name, total in rounds.items()})
        with timed(seconds, "pair by pair"):
            for pair in document.pairs:
                resolver.predict(document, parse, [pair])
    pairs = sum(len(document.pairs) for document, _ in reviews)
    print(f"{len(reviews)} reviews, {pairs} pairs, {torch.get_num_threads()} thread(s)")
    for name, total in sorted(seconds.items(), key=lambda item: item[1]):
        print(
            f"{name:<26}{1000 * total / len(reviews):>8.0f} ms a review{total / seconds['bare encoder']:>7.2f} x bare"
        )
    print(f"All pairs at once are {seconds['pair by pair'] / seconds['all pairs']:.1f} times as fast as pair by pair.")


if __name__ == "__main__":
    main()
