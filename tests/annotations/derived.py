"""What the stored summaries must equal: the same figures, from deriving the gold of every document."""

from collections import Counter
from itertools import combinations

import pytest

from annotations.campaigns import checks
from annotations.campaigns.progress import everyones_progress
from annotations.labelling import adjudication, gold_counts
from annotations.labelling.agreement import agreement_report
from annotations.runs.training_requests import stream_gold
from core.corpora.counts import count_document
from core.evaluation.metrics.agreement import Rating, measure_agreement
from core.evaluation.metrics.chain_metrics import ChainCounts, count_chains


def assert_summaries_are_true(admin):
    cases, gold = adjudication.cases(admin), list(stream_gold(admin))
    _check_workload(admin, cases)
    _check_gold(admin, gold)
    _check_agreement(admin, cases)
    answered = {(j.annotator, case.id, j.mention, j.anaphor) for case in cases for j in case.document.judgements}
    assert {p.name: p.pairs for p in everyones_progress(admin) if p.pairs} == Counter(name for name, *_ in answered)


def _check_workload(admin, cases):
    assert adjudication.workload(admin) == (
        len(cases),
        sum(case.needs_decision for case in cases),
        sum(len(case.gold.open_pairs) for case in cases),
        sum(len(case.unanimous_pairs) for case in cases),
    )
    assert list(adjudication.listed_documents(admin, "open_pairs")) == [
        case.id for case in cases if case.gold.open_pairs
    ]
    decided = {case.id for case in cases if {state.status for state in case.gold.pairs.values()} == {"adjudicated"}}
    assert decided <= checks.possible_checks(admin).keys()


def _check_gold(admin, gold):
    sizes = {}
    for document in gold:
        size = sizes.setdefault((document.domain_name, document.split), Counter())
        size.update(documents=1, pairs=len(document.pairs), positive=sum(pair.label for pair in document.pairs))
    assert gold_counts.split_sizes(admin) == [gold_counts.SplitSize(*key, **sizes[key]) for key in sorted(sizes)]
    with_chains = [(d, count_document(d)) for d in gold if d.chains is not None]
    assert [(d.name, d.split, d.genre, d.tokens, d.chains, d.mentions) for d in gold_counts.chain_documents(admin)] == [
        (d.id, d.split, d.genre, counts.tokens, counts.chains, counts.mentions) for d, counts in with_chains
    ]


def _check_agreement(admin, cases):
    report, latest, hinted, chains = agreement_report(admin), {}, set(), {}
    for case in cases:
        for said in case.document.judgements:
            key = (case.id, said.mention, said.anaphor), said.annotator
            latest[key] = None if said.check else said.answer
            hinted |= {key} if said.hinted else set()
        saw_hints = {said.annotator for said in case.document.judgements if said.hinted}
        versions = {name: chains for name, chains in case.gold.versions.items() if name not in saw_hints}
        for names in combinations(sorted(versions), 2):
            counts = count_chains(*([chain.mentions for chain in versions[name]] for name in names))
            chains[names] = chains.get(names, ChainCounts()) + counts
    blind = (Rating(*key, said) for key, said in latest.items() if said in ("yes", "no") and key not in hinted)
    expected = measure_agreement(blind)
    assert (report.overall.pairs, report.overall.n) == (expected.pairs, expected.n)
    assert (report.overall.fleiss, report.overall.alpha) == pytest.approx((expected.fleiss, expected.alpha))
    assert {row.annotators: row.f1_scores for row in report.chains} == {
        names: pytest.approx([getattr(counts, name).f1 for name in ("mentions", "muc", "bcub", "ceafe", "lea")])
        for names, counts in chains.items()
    }
