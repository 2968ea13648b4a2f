"""The chain scorer beside scorch, on OntoGUM against a copy with errors put in.

python -m venv scorch && scorch/bin/pip install scorch
python -m benchmarks.scoring scorch/bin/python
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.labelled_corpora import data_folder
from core.documents import Chain, Document, Span
from core.evaluation.metrics.chain_metrics import ChainCounts, count_chains
from core.formats.reading import read_documents
from core.formats.writing import write_documents

_REPEATS = 3
# Runs in scorch's environment: its five metrics on chains that are already in memory.
_SCORCH_METRICS = """
import json, sys, time
from scorch.main import METRICS
documents = [[[set(chain) for chain in side] for side in sides] for sides in json.load(sys.stdin)]
start = time.process_time()
for key, response in documents:
    for metric in METRICS.values():
        metric(key, response)
print(time.process_time() - start)
"""


def with_errors(document: Document, chance: random.Random) -> Document:
    """Misses 15% of the mentions, moves 20% to another chain, and adds 15% that are not in the key."""
    chains: list[list[Span]] = [[] for _ in document.chains or ()]
    gold = {mention: number for number, chain in enumerate(document.chains or ()) for mention in chain.mentions}
    for mention, number in gold.items():
        if (draw := chance.random()) > 0.15:
            chains[number if draw > 0.35 else chance.randrange(len(chains))].append(mention)
    for token in chance.sample([token for token in document.tokens or () if token not in gold], len(gold) * 15 // 100):
        chance.choice(chains).append(token)
    return replace(document, chains=tuple(Chain(tuple(sorted(chain))) for chain in chains if chain))


def command_seconds(*commands: list[str | Path]) -> float:
    """Processor time, so that other work on the machine does not count."""
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def metric_seconds(python: str, keys: list[Document], responses: list[Document]) -> tuple[float, float]:
    chains = [
        [[[f"{start}-{end}" for start, end in chain.mentions] for chain in side.chains or ()] for side in sides]
        for sides in zip(keys, responses, strict=True)
    ]
    start = time.process_time()
    sum((count_chains(*sides) for sides in chains), ChainCounts())
    ours = time.process_time() - start
    scorch = subprocess.run(
        [python, "-c", _SCORCH_METRICS], input=json.dumps(chains), capture_output=True, text=True, check=True
    )
    return ours, float(scorch.stdout)


def file_seconds(python: str, key: Path, response: Path) -> tuple[float, float]:
    """scorch reads JSON, so its own converter runs first."""
    folders = [path.with_suffix("") for path in (key, response)]
    for folder in folders:
        folder.mkdir(exist_ok=True)
    converters: list[list[str | Path]] = [
        [python, "-m", "scorch.conll", f"{folder}.conll", folder] for folder in folders
    ]
    ours = command_seconds([Path(sys.executable).with_name("corefdesk"), "score", key, response, "--json"])
    return ours, command_seconds(*converters, [Path(python).with_name("scorch"), *folders])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    python, chance = sys.argv[1], random.Random(0)
    keys = list(read_documents(data_folder() / "gum" / "ontogum"))
    responses = [with_errors(key, chance) for key in keys]
    with tempfile.TemporaryDirectory() as scratch:
        key, response, small = (Path(scratch, f"{name}.conll") for name in ("key", "response", "small"))
        for documents, path in ((keys, key), (responses, response), (keys[:1], small)):
            write_documents(documents, path)
        for title, runs in (
            ("metrics alone", [metric_seconds(python, keys, responses) for _ in range(_REPEATS)]),
            ("whole command, from CoNLL files", [file_seconds(python, key, response) for _ in range(_REPEATS)]),
            ("whole command, one document", [file_seconds(python, small, small) for _ in range(_REPEATS)]),
        ):
            ours, theirs = map(min, zip(*runs, strict=True))
            print(f"{title:32} Corefdesk {ours:6.2f} s   scorch {theirs:6.2f} s   {theirs / ours:5.1f} times as fast")


if __name__ == "__main__":
    main()
