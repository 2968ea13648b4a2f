"""The built-in model's speed on one CPU thread, from raw text, beside float32, fastcoref and the rules' start-up.

python -m venv fastcoref && fastcoref/bin/pip install fastcoref 'transformers<5'
OMP_NUM_THREADS=1 python -m benchmarks.builtin_speed fastcoref/bin/python

In processor time. All take turns on each batch of documents, so that a change in the machine's load falls on all.
"""

import json
import resource
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from time import process_time

from benchmarks.builtin_corpora import ontogum, raw, reviews, threads
from core.documents import Document
from core.models.chains.config import ChainConfig
from core.models.chains.neural import ChainModel
from core.models.chains.pair_answers import ChainAnswers
from core.models.chains.resolver import ChainResolver
from core.models.contract import Model
from core.models.loading import load_model
from core.models.predicting import predict_documents

_BUILTIN = "The built-in model"
_BATCHES, _STARTS = 4, 3
# Runs in fastcoref's environment: F-coref's published shape, with an untrained head.
_FASTCOREF = """
import json, logging, sys, tempfile, time
import datasets, spacy
from fastcoref import FCoref
from fastcoref.coref_models.modeling_fcoref import FCorefModel
from transformers import AutoConfig, AutoModel, AutoTokenizer

logging.disable(logging.CRITICAL)
datasets.disable_progress_bars()
name = "distilbert/distilroberta-base"
config = AutoConfig.from_pretrained(name)
config.coref_head = dict(max_span_length=30, top_lambda=0.25, ffnn_size=1024, dropout_prob=0.3, max_segment_len=512)
model = FCorefModel(config)
model.base_model.load_state_dict(AutoModel.from_pretrained(name).state_dict())
with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    resolver = FCoref(folder, device="cpu", nlp=spacy.blank("en"), enable_progress_bar=False)
    for line in sys.stdin:
        start = time.process_time()
        resolver.predict(json.loads(line))
        print(time.process_time() - start, flush=True)
"""

_Timer = Callable[[Sequence[Document]], float]


@contextmanager
def _fastcoref(python: str) -> Iterator[_Timer]:
    command = [python, "-W", "ignore", "-c", _FASTCOREF]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def seconds(documents: Sequence[Document]) -> float:
            print(json.dumps([document.text for document in documents]), file=process.stdin, flush=True)
            return float(next(process.stdout))

        yield seconds


def _timer(model: Model) -> _Timer:
    def seconds(documents: Sequence[Document]) -> float:
        start = process_time()
        list(predict_documents(model, documents, own_pairs=False, links=False))
        return process_time() - start

    return seconds


def _start_up(run: str | None) -> float:
    def children() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = children()
    script = f"import corefdesk; corefdesk.load({run!r}).resolve('I bought a kettle. It leaks.')"
    subprocess.run([sys.executable, "-c", script], check=True)
    return children() - before


def main(python: str) -> None:
    corpora = {"OntoGUM": (ontogum(), 8), "Reviews": (reviews(), 2), "Threads": (threads(), 1)}
    # Training does not change what a pass costs, so the default preset's shape is timed untrained.
    default = ChainAnswers(ChainResolver(ChainModel(ChainConfig(), "cpu")))
    with _fastcoref(python) as fastcoref:
        timers = {
            _BUILTIN: _timer(load_model("builtin", "cpu")),
            "The default preset, float32": _timer(default),
            "fastcoref": fastcoref,
        }
        for timer in timers.values():
            timer([Document("warm", "I bought a kettle. It leaks.")])
        for name, (documents, every) in corpora.items():
            test, seconds = [raw(one) for one in documents if one.split == "test"][::every], Counter[str]()
            for number in range(_BATCHES):
                # Whoever parses a text first fills spaCy's vocabulary for the next, so they swap places.
                for title in list(timers)[:: -1 if number % 2 else 1]:
                    seconds[title] += timers[title](test[number::_BATCHES])
            print(f"{name}: {len(test)} documents, {sum(len(one.text.split()) for one in test):,} words")
            for title, spent in seconds.items():
                print(f"  {title:<30}{spent:7.2f} s{spent / seconds[_BUILTIN]:7.2f} times the built-in model")
    rules, builtin = map(median, zip(*((_start_up(None), _start_up("builtin")) for _ in range(_STARTS)), strict=True))
    print(f"A new process and one text: the rules {rules:.2f} s, built-in {builtin:.2f} s, {builtin / rules:.2f} times")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
