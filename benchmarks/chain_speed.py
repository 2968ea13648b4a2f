"""A trained chain resolver beside its bare encoder and beside fastcoref, on OntoGUM's and the threads' test splits.

python -m venv fastcoref && fastcoref/bin/pip install fastcoref 'transformers<5'
OMP_NUM_THREADS=1 python -m benchmarks.chain_speed RUN fastcoref/bin/python

In processor time. All take turns on each batch of documents, so that a change in the machine's load falls on all.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.labelled_corpora import THREADS, data_folder
from benchmarks.mining_speed import timed
from core.documents import Document
from core.formats.reading import ReadOptions, read_documents
from core.models.chains.resolver import ChainResolver, load_chain_resolver
from core.models.runs import model_folder
from core.text.parsing import parse_documents

_RESOLVING, _PARSING = "Corefdesk, resolving", "Corefdesk, parsing"
_WINDOW = 512
# Runs in fastcoref's environment: F-coref's published shape on our encoder, with an untrained head.
_FASTCOREF = """
import json, logging, sys, tempfile, time
import datasets, spacy
from fastcoref import FCoref
from fastcoref.coref_models.modeling_fcoref import FCorefModel
from transformers import AutoConfig, AutoModel, AutoTokenizer

logging.disable(logging.CRITICAL)
datasets.disable_progress_bars()
source, name, layers = sys.argv[1:]
head = dict(max_span_length=30, top_lambda=0.25, ffnn_size=1024, dropout_prob=0.3, max_segment_len=512)
config = AutoConfig.from_pretrained(source, num_hidden_layers=int(layers))
config.coref_head = head
model = FCorefModel(config)
model.base_model.load_state_dict(AutoModel.from_pretrained(source, num_hidden_layers=int(layers)).state_dict())
with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    resolver = FCoref(folder, device="cpu", nlp=spacy.blank("en"), enable_progress_bar=False)
    for line in sys.stdin:
        start = time.process_time()
        resolver.predict(json.loads(line))
        print(time.process_time() - start, flush=True)
"""

_Timer = Callable[[Sequence[str]], float]


@contextmanager
def _fastcoref(python: str, encoder: Path, name: str, layers: int) -> Iterator[_Timer]:
    command = [python, "-W", "ignore", "-c", _FASTCOREF, str(encoder), name, str(layers)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def seconds(texts: Sequence[str]) -> float:
            print(json.dumps(texts), file=process.stdin, flush=True)
            return float(next(process.stdout))

        yield seconds


def _bare(folder: Path, layers: int) -> _Timer:
    """One window at a time and unpadded, which is the fastest on a CPU."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoder = AutoModel.from_pretrained(folder, num_hidden_layers=layers).eval()

    def seconds(texts: Sequence[str]) -> float:
        spent: Counter[str] = Counter()
        with timed(spent, "all"), torch.inference_mode():
            cut = tokenizer(list(texts), max_length=_WINDOW, truncation=True, return_overflowing_tokens=True)
            for ids in cut["input_ids"]:
                encoder(torch.tensor([ids]))
        return spent["all"]

    return seconds


def _measure(resolver: ChainResolver, others: dict[str, _Timer], batches: Sequence[list[Document]]) -> Counter[str]:
    seconds: Counter[str] = Counter()
    for batch in batches:
        with timed(seconds, _PARSING):
            parsed = list(zip(batch, parse_documents(batch), strict=True))
        with timed(seconds, _RESOLVING):
            list(resolver.resolve_many(parsed))
        seconds.update({name: timer([document.text for document in batch]) for name, timer in others.items()})
    return seconds


def _batches() -> dict[str, list[list[Document]]]:
    gum = read_documents(data_folder() / "gum" / "ontogum", ReadOptions(splits=data_folder() / "gum" / "documents.tsv"))
    threads = read_documents([data_folder() / "threads" / f"{name}.jsonl" for name in THREADS])
    long, short = ([Document(d.id, d.text, turns=d.turns) for d in own if d.split == "test"] for own in (gum, threads))
    return {"OntoGUM": [long[::6][:2], long[::6][2:]], "Threads": [short[::2], short[1::2]]}


def main(run: Path, python: str) -> None:
    resolver, folder, batches = load_chain_resolver(run, "cpu"), model_folder(run, 0) / "encoder", _batches()
    used, depth, name = resolver.model.height, resolver.model.encoder.depth, resolver.model.config.encoder
    with _fastcoref(python, folder, name, depth) as whole, _fastcoref(python, folder, name, used) as cut:
        others = {
            f"Bare encoder, all {depth} layers": _bare(folder, depth),
            f"Bare encoder, the {used} layers used": _bare(folder, used),
            f"fastcoref, all {depth} layers": whole,
            f"fastcoref, the {used} layers used": cut,
        }
        _measure(resolver, others, [batches["Threads"][0][:1]])  # Warms everything up.
        for corpus, own in batches.items():
            seconds = _measure(resolver, others, own)
            print(f"{corpus}, {sum(map(len, own))} documents, {torch.get_num_threads()} thread(s)")
            for title, spent in seconds.items():
                print(f"  {title:<36}{spent:7.2f} s{spent / seconds[_RESOLVING]:7.2f} times resolving")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
