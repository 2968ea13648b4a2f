"""The built-in model's scores from raw text: `python -m benchmarks.builtin_accuracy [PART...] [--run RUN]`.

The parts are chains (with kinds, singletons and calibration), float32 (the chains again, without int8), rules and gap.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.builtin_corpora import ontogum, raw, reviews, threads, with_parses
from benchmarks.labelled_corpora import Parsed, data_folder
from core.documents import Document
from core.evaluation.analysis.chain_errors import metric_scores
from core.evaluation.metrics.pair_metrics import count_pairs
from core.evaluation.resampling import interval, resample
from core.evaluation.tables import points
from core.formats.reading import read_documents
from core.models.chains.config import ChainConfig
from core.models.chains.measuring import split_record
from core.models.chains.neural import ChainModel
from core.models.chains.pair_answers import ChainAnswers
from core.models.chains.resolver import ChainResolver
from core.models.contract import Model
from core.models.loading import load_model, run_folder
from core.models.manifest import finished_run
from core.models.runs import model_folder
from core.predictions import Resolved

_Scored = Sequence[tuple[Document, Resolved]]
_BINS = 10


def resolve(model: Model, parsed: Parsed) -> _Scored:
    return list(zip((document for document, _ in parsed), model.resolve(parsed), strict=True))


def conll(scored: _Scored) -> str:
    """The mean over domains, with singletons dropped, and its 95% interval."""
    record = split_record([document for document, _ in scored], [resolved.chains for _, resolved in scored])
    domains = [document.domain_name for document, _ in scored]
    counts = np.array([document["all"] for document in record["documents"]], float)
    inside = np.array([[domain == name for name in sorted(set(domains))] for domain in domains])
    drawn = metric_scores(resample(counts[:, None] * inside[:, :, None, None], domains))[..., 2].mean(axis=(1, 2))
    return str(points(interval(drawn, len(scored))))


def kinds_and_singletons(scored: _Scored) -> str:
    counts = Counter[str]()
    for document, resolved in scored:
        kind_of = {span: chain.kind for chain in document.chains or () for span in chain.mentions}
        for chain in (*resolved.chains, *resolved.singletons):
            counts.update("right" if kind_of[s] == chain.kind else "wrong" for s in chain.mentions if kind_of.get(s))
        lone = {chain.mentions for chain in document.chains or () if len(chain.mentions) == 1}
        guessed = {chain.mentions for chain in resolved.singletons}
        counts.update(gold=len(lone), predicted=len(guessed), both=len(lone & guessed))
    judged = counts["right"] + counts["wrong"]
    said = f"kind right for {counts['right'] / judged:.1%} of {judged:,} mentions found" if judged else "no kinds"
    if counts["gold"] > len(scored):
        said += f"; singletons: F1 {200 * counts['both'] / (counts['gold'] + counts['predicted']):.1f}"
    return said


def calibration_error(scored: _Scored) -> str:
    """Of each mention's likeliest entity, where that has 10% or more: how far its probability is from the truth."""
    chances, is_right = [], []
    for document, resolved in scored:
        gold = {span: chain for chain in document.chains or () for span in chain.mentions}
        entity = {span: chain.mentions for chain in resolved.chains for span in chain.mentions}
        for choice in (choice for choice in resolved.choices if choice.antecedents):
            best = choice.antecedents[0].span
            chance = sum(one.probability for one in choice.antecedents if one.span in entity.get(best, [best]))
            if chance >= 1 / _BINS:
                chances.append(chance)
                is_right.append(choice.span in gold and gold[choice.span] is gold.get(best))
    bins = np.minimum((np.array(chances) * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, np.array(chances) - is_right)
    return f"calibration error {np.abs(gaps).sum() / len(chances):.3f} over {len(chances):,} links"


def gap(model: Model) -> None:
    documents = list(read_documents(data_folder() / "gap" / "gap-test.tsv"))
    labels: dict[str, list[tuple[int, int]]] = {"Masculine": [], "Feminine": []}
    for document, resolved in resolve(model, with_parses(documents)):
        is_masculine = document.pairs[0].anaphor.of(document.text).lower() in ("he", "him", "his")
        answered = zip(document.pairs, resolved.answers, strict=True)
        labels["Masculine" if is_masculine else "Feminine"] += [(pair.label, said.label) for pair, said in answered]
    for name, pairs in (*labels.items(), ("Both", labels["Masculine"] + labels["Feminine"])):
        print(f"GAP, {name}: F1 {100 * count_pairs(*zip(*pairs, strict=True)).f1:.1f} on {len(pairs):,} pairs")


def _in_float32(run: str) -> Model:
    config = replace(ChainConfig.from_record(finished_run(run_folder(run)).config), int8=False)
    return ChainAnswers(ChainResolver(ChainModel(config, "cpu", model_folder(run_folder(run), 0))))


def main(parts: Sequence[str], run: str, device: str) -> None:
    models = {
        "chains": lambda: load_model(run, device),
        "float32": lambda: _in_float32(run),
        "rules": lambda: load_model("rules"),
    }
    if chosen := [part for part in parts if part in models]:
        corpora = {"Reviews": reviews(), "Threads": threads(), "OntoGUM": ontogum()}
        tests = {name: with_parses([raw(d) for d in all_ if d.split == "test"]) for name, all_ in corpora.items()}
        for part in chosen:
            model = models[part]()
            for name, parsed in tests.items():
                scored = resolve(model, parsed)
                more = f"; {kinds_and_singletons(scored)}; {calibration_error(scored)}" if part == "chains" else ""
                print(f"{part}, {name}, {len(parsed)} documents: CoNLL {conll(scored)}{more}", flush=True)
    if "gap" in parts:
        gap(load_model(run, device))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["chains", "float32", "rules", "gap"])
    parser.add_argument("--run", default="builtin")
    parser.add_argument("--device", default="cpu")
    main(**vars(parser.parse_args()))
