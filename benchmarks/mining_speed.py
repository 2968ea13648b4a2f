"""Mining against spaCy's bare parse, in CPU time: `OMP_NUM_THREADS=1 python -m benchmarks.mining_speed`.

Mining here is all the work from raw text to a run's knowledge: parsing, counting, and ranking every word's phrases.
"""

import json
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from benchmarks.labelled_corpora import data_folder
from core.documents import DEFAULT_DOMAIN, Document
from core.formats.reading import read_documents
from core.knowledge.lookup import bundle_knowledge
from core.knowledge.mining import MinedDomain, mine_domains
from core.text.parses import Parse
from core.text.parsing import load_pipeline, parse_documents

_SHARDS = 10
_TURN = 190


@contextmanager
def timed(seconds: Counter[str], name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds[name] += time.process_time() - start  # type: ignore[assignment]


def mine(documents: Sequence[Document], seconds: Counter[str], compare: bool) -> tuple[MinedDomain, int]:
    """The two parsers take turns, so that a change in the machine's load falls on both."""
    tokens = 0

    def parses() -> Iterable[Parse]:
        nonlocal tokens
        for start in range(0, len(documents), _TURN):
            batch = documents[start : start + _TURN]
            if compare:
                with timed(seconds, "spaCy"):
                    deque(load_pipeline().pipe(document.text for document in batch), maxlen=0)
            with timed(seconds, "parse"):
                parsed = list(parse_documents(batch))
            tokens += sum(len(parse.tokens) for parse in parsed)
            yield from parsed

    with timed(seconds, "count"):
        mined = mine_domains(documents, parses())[DEFAULT_DOMAIN]
    seconds["count"] -= seconds["parse"] + seconds["spaCy"]
    with timed(seconds, "rank"):
        bundle_knowledge({DEFAULT_DOMAIN: mined})
    return mined, tokens


def main() -> None:
    # One domain, because one large index is the harder case.
    path = data_folder() / "reviews" / "other-domains.jsonl.gz"
    documents = [replace(document, domain=None) for document in read_documents(path)]
    deque(parse_documents(documents[:50]), maxlen=0)
    cost = []
    for sample, compare in ((documents[::_SHARDS], True), (documents, False)):
        seconds: Counter[str] = Counter()
        mined, tokens = mine(sample, seconds, compare)
        total = seconds["parse"] + seconds["count"] + seconds["rank"]
        cost.append(total / tokens)
        steps = ", ".join(f"{step} {1e6 * seconds[step] / tokens:.1f}" for step in ("parse", "count", "rank"))
        print(f"{len(sample):,} reviews, {tokens:,} tokens: {1e6 * cost[-1]:.1f} µs a token ({steps})")
        if compare:
            print(f"  spaCy alone {1e6 * seconds['spaCy'] / tokens:.1f} µs; ratio {total / seconds['spaCy']:.2f}")
        stored = json.dumps(mined.to_record())
        with timed(seconds, "load"):
            MinedDomain.from_record(json.loads(stored)).rank("battery")
        print(f"  stored {len(stored) / 1e6:.1f} MB; loaded and a first word ranked in {seconds['load']:.2f} s")
    print(f"Cost per token, large over small: {cost[1] / cost[0]:.2f}")


if __name__ == "__main__":
    main()
