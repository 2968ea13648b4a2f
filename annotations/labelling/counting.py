"""What one document adds to its project's figures. Every count is a whole number, so it can be taken off again exactly.

A change to what is counted, to a slice or to `derive_gold` needs a migration that adds 1 to `summary.changes`.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from annotations.documents.stored import StoredDocument
from annotations.labelling.agreement_counts import Counted, Sibling, count_agreement
from annotations.labelling.case import Case
from core.corpora.counts import count_document
from core.labels.histories import has_histories
from core.labels.partition import HeadFinder
from core.labels.sides import compare_sides

Counts = Counter[tuple[Any, ...]]


class Summary(NamedTuple):
    """`columns` are those of its row. Each key of `counts` starts with its topic."""

    columns: dict[str, Any]
    counts: Counts


class Setting(NamedTuple):
    """What a summary depends on outside its document: who finished it, its round, and threads that begin alike."""

    finishers: Iterable[str]
    round_id: int | None
    siblings: Sequence[Sibling]


def summarise(stored: StoredDocument, case: Case, setting: Setting, head: HeadFinder) -> Summary:
    document, gold = case.document, case.gold
    workload = {
        "judged": int(has_histories(document) or bool(case.referrals)),
        "disputed": int(case.needs_decision),
        "open_pairs": len(gold.open_pairs),
        "unanimous_pairs": len(case.unanimous_pairs),
    }
    counts: Counts = Counter({("workload", name): count for name, count in workload.items()})
    counts["documents", document.domain_name, stored.imported.is_labelled] = 1
    counts.update(("work", name, "documents") for name in setting.finishers)
    if reason := gold.held_back or ((case.unanimous_pairs or gold.chain_status == "unanimous") and "review"):
        counts["held back", reason] = 1
    for key, count in (*_gold(stored), *count_agreement(case, setting.round_id, setting.siblings)):
        counts[key] += count
    is_known = bool(gold.pairs) and all(state.status in ("imported", "adjudicated") for state in gold.pairs.values())
    sources = _help_behind_gold(case)
    columns = {"pairs": len(gold.pairs), "known": int(is_known), "disagreement": _disagreement(case, head)}
    columns_of_gold = {"state": _state(case), "held_back": gold.held_back, "assisted_by": sources or None}
    return Summary(workload | columns | columns_of_gold | {"assisted": int(bool(sources))} | _sizes(case), +counts)


def _state(case: Case) -> str:
    gold = case.gold
    labelled = [state.label is not None for state in gold.pairs.values()]
    if gold.held_back:
        return "held back"
    if gold.chains is not None or (labelled and all(labelled)):
        return "gold"
    is_begun = any(labelling.changed and not labelling.check for labelling in case.labellings.values())
    return "partial" if is_begun or any(labelled) else "unlabelled"


def _disagreement(case: Case, head: HeadFinder) -> int:
    """The differences between its versions, or else the anaphors about which pair answers differ."""
    if case.labellings and (case.gold.versions or case.gold.decided is not None):
        _, comparison = compare_sides(case.document, case.labellings, case.gold, head)
        return sum(difference.about != "unsure" for difference in comparison.differences)
    said = ((spans, {answer.answer for answer in state.answers.values()}) for spans, state in case.gold.pairs.items())
    return len({anaphor for (_, anaphor), answers in said if answers >= {"yes", "no"}})


def _help_behind_gold(case: Case) -> list[str]:
    gold = case.gold
    has_our_chains = gold.chains is not None and gold.chain_status != "imported"
    ours = (state for state in gold.pairs.values() if state.label is not None and state.status != "imported")
    names = {name for state in ours for name, said in state.answers.items() if said.hinted}
    names.update(gold.versions if has_our_chains else ())
    return sorted({source for name in names for source in case.labellings[name].help})


def _sizes(case: Case) -> dict[str, Any]:
    sizes: dict[str, Any] = dict.fromkeys(("genre", "genre_group", "tokens", "chains", "mentions"))
    if case.gold.chains is not None:
        counts = count_document(replace(case.document, chains=case.gold.chains))
        sizes.update(genre=case.document.genre, tokens=counts.tokens, chains=counts.chains, mentions=counts.mentions)
        if isinstance(group := case.document.extra.get("genre_group"), str):
            sizes["genre_group"] = group
    return sizes | {"unreviewed": int(case.gold.chain_status == "unanimous")}


def _gold(stored: StoredDocument) -> Iterator[Counted]:
    """Both with and without review, so that changing that setting outdates nothing."""
    document = stored.document
    reviewed = stored.gold.after_review() if stored.labellings else stored.gold
    for needs_review, gold in ((False, stored.gold), (True, reviewed)):
        labels = {spans: state.label for spans, state in gold.pairs.items() if state.label is not None}
        if labels or gold.chains is not None:
            key = ("gold", needs_review, document.domain_name, stored.split)
            chains = gold.chains and sorted((sorted(map(tuple, c.mentions)), c.kind or "") for c in gold.chains)
            pairs = sorted((*mention, *anaphor, label) for (mention, anaphor), label in labels.items())
            yield (*key, "documents"), 1
            yield (*key, "pairs"), len(labels)
            yield (*key, "positive"), sum(labels.values())
            yield (*key, "digest"), zlib.crc32(repr((document.id, chains, pairs)).encode())
