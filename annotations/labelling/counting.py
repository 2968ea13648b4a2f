"""What one document adds to its project's figures. Every count is a whole number, so it can be taken off again exactly.

A change to what is counted, to a slice or to `derive_gold` needs a migration that adds 1 to `summary.changes`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from itertools import combinations
from typing import Any, NamedTuple

from annotations.documents.stored import Spans, StoredDocument
from annotations.labelling.case import Case
from annotations.labelling.gold import derive_gold, finished_chains, has_histories
from core.corpora.counts import count_document
from core.documents import Document, Judgement
from core.evaluation.metrics.agreement import count_confusions
from core.evaluation.metrics.chain_metrics import count_chains
from core.evaluation.slices import SLICES

Counts = Counter[tuple[Any, ...]]
_Counted = Iterator[tuple[tuple[Any, ...], int]]

CHAIN_METRICS = ("mentions", "muc", "bcub", "ceafe", "lea")
# The chain metrics' fractions are counted in this many parts of one.
UNITS = 2**30


class Summary(NamedTuple):
    """`columns` are those of its row. Each key of `counts` starts with its topic."""

    columns: dict[str, Any]
    counts: Counts


def summarise(stored: StoredDocument, case: Case, finishers: Iterable[str]) -> Summary:
    document, gold = case.document, case.gold
    workload = {
        "judged": int(has_histories(document) or bool(case.referrals)),
        "disputed": int(case.needs_decision),
        "open_pairs": len(gold.open_pairs),
        "unanimous_pairs": len(case.unanimous_pairs),
    }
    counts: Counts = Counter({("workload", name): count for name, count in workload.items()})
    counts["documents", document.domain_name, stored.imported.is_labelled] = 1
    counts.update(("work", name, "documents") for name in finishers)
    for key, count in (*_gold(stored, case), *_answers(case), *_chain_agreement(document)):
        counts[key] += count
    is_known = bool(gold.pairs) and all(state.status in ("imported", "adjudicated") for state in gold.pairs.values())
    return Summary(workload | {"pairs": len(gold.pairs), "known": int(is_known)} | _chain_sizes(case), +counts)


def _chain_sizes(case: Case) -> dict[str, Any]:
    sizes: dict[str, Any] = dict.fromkeys(("genre", "genre_group", "tokens", "chains", "mentions"))
    if case.gold.chains is not None:
        found = count_document(replace(case.document, chains=case.gold.chains))
        sizes.update(genre=case.document.genre, tokens=found.tokens, chains=found.chains, mentions=found.mentions)
        if isinstance(group := case.document.extra.get("genre_group"), str):
            sizes["genre_group"] = group
    return sizes | {"unreviewed": int(case.gold.chain_status == "unanimous")}


def _gold(stored: StoredDocument, case: Case) -> _Counted:
    """Both with and without review, so that changing that setting outdates nothing."""
    reviewed = derive_gold(case.document, needs_review=True) if has_histories(case.document) else case.gold
    for needs_review, gold in ((False, case.gold), (True, reviewed)):
        labels = [state.label for state in gold.pairs.values() if state.label is not None]
        key = ("gold", needs_review, case.document.domain_name, stored.split)
        yield (*key, "documents"), int(bool(labels) or gold.chains is not None)
        yield (*key, "pairs"), len(labels)
        yield (*key, "positive"), sum(labels)


def _answers(case: Case) -> _Counted:
    document = case.document
    items: dict[Spans, dict[str, str]] = defaultdict(dict)
    for said in _latest(document):
        name, spans = said.annotator, (said.mention, said.anaphor)
        kind, state = (
            "unsure" if said.answer == "unsure" else "hinted" if said.hinted else "blind",
            case.gold.pairs[spans],
        )
        yield ("work", name, "pairs"), 1
        yield ("answers", name, kind), 1
        if kind == "blind" and state.label is not None and (said.check or state.status != "unanimous"):
            table = "checks" if said.check else "gold"
            yield ("against gold", name, table, said.answer, "yes" if state.label else "no"), 1
        if kind == "blind" and not said.check:
            items[spans][name] = said.answer
            yield ("answers", name, "compared"), 1
    yield from ((("confusion", *cell), count) for cell, count in count_confusions(items.values()).items())
    for spans, labels in items.items():
        yes = list(labels.values()).count("yes")
        yield ("domain votes", document.domain_name, yes, len(labels) - yes), 1
        for name, subset in SLICES.items() if len(labels) > 1 else ():
            yield ("slice votes", name, yes, len(labels) - yes), int(subset.holds(document, *spans))


def _latest(document: Document) -> Iterable[Judgement]:
    """Each annotator's latest answer to each pair. A hint once seen cannot be unseen, so it marks later answers too."""
    latest: dict[tuple[str, Spans], Judgement] = {}
    for answer in document.judgements:
        key = answer.annotator, (answer.mention, answer.anaphor)
        latest[key] = replace(answer, hinted=True) if key in latest and latest[key].hinted else answer
    return latest.values()


def _chain_agreement(document: Document) -> _Counted:
    """Each F1 is the same whichever of two annotators is taken as the key."""
    edits = [edit for edit in document.chain_judgements if not edit.check]
    hinted = {edit.annotator for edit in edits if edit.hinted}
    hinted |= {answer.annotator for answer in document.judgements if answer.hinted}
    versions = finished_chains(edit for edit in edits if edit.annotator not in hinted)
    for first, second in combinations(sorted(versions), 2):
        key, response = ([chain.mentions for chain in versions[name]] for name in (first, second))
        found = count_chains(key, response)
        yield ("chains", first, second, "documents"), 1
        for metric in CHAIN_METRICS:
            for part, value in enumerate(astuple(getattr(found, metric))):
                yield ("chains", first, second, metric, part), round(value * UNITS)
