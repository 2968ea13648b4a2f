"""What a what-if answer costs, beside predicting again from scratch for every phrase.

python -m benchmarks.what_if RUN_FOLDER FILE
"""

import sys
import time
from pathlib import Path
from statistics import median

from core.formats.reading import read_documents
from core.models.pairs.resolver import load_resolver
from core.proposals.candidates import propose_pairs
from core.text.parsing import parse_document


def main(folder: str, file: str) -> None:
    resolver, rows = load_resolver(Path(folder), "cpu"), []
    for document in (document for document in read_documents(Path(file)) if document.split == "test"):
        started = time.process_time()
        parse = parse_document(document)
        parsed = time.process_time()
        if pairs := propose_pairs(document, parse):
            pair = max(pairs, key=lambda one: len(resolver.knowledge.phrases(document.domain, parse, one.mention)))
            asked = time.process_time()
            phrases = len(resolver.probe(document, parse, pair, frozenset()).effects)
            probed = time.process_time()
            resolver.predict(document, parse, [pair])
            rows.append((parsed - started + probed - asked, (1 + phrases) * (time.process_time() - probed), phrases))
    answers, from_scratch, phrases_each = zip(*rows[1:], strict=True)  # The first warms the model.
    print(f"{len(answers)} test documents, a median of {median(phrases_each):.0f} phrases. CPU seconds:")
    print(f"Parse and answer: median {median(answers):.2f}, most {max(answers):.2f}")
    print(
        f"From scratch for each phrase: median {median(from_scratch):.2f}, {sum(from_scratch) / sum(answers):.1f} times"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
