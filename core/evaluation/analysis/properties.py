"""The properties of predicted mentions and chains in the Twitter paper's Table 5, for runs side by side.

The runs must be on common ground, so that one gold column serves them all.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from core.documents import Span
from core.evaluation.analysis.facets import TWEET_INITIAL
from core.evaluation.analysis.results import Example, Results, within
from core.evaluation.analysis.scored import Scored
from core.evaluation.analysis.slice_scores import slice_title
from core.evaluation.resampling import interval, means
from core.evaluation.tables import INTERVALS, Cell, Table, count, p_value
from core.formats.corpora.token_offsets import document_tokens, token_span

VERBS = "form:verb"
MENTION_SLICES = (
    *("all", "pronoun", "pronoun_1st", "pronoun_2nd", "pronoun_3rd", "username", TWEET_INITIAL, "hashtag"),
    *("tag:holds_username", "tag:holds_hashtag", VERBS),
)
_MEASURES: dict[str, Callable[[Example], bool]] = {
    "gold": lambda mention: mention.in_gold,
    "predicted": lambda mention: mention.is_predicted,
    "correct": lambda mention: mention.in_gold and mention.is_predicted,
    "linked": lambda mention: mention.outcome == "linked",
}
_CHAIN_TITLES = {
    "predicted": "Chains",
    "correct": "Correct chains",
    "partially_correct": "Partially correct chains",
    "missed_entities": "Missed entities",
    "identical_strings": "Chains of identical strings",
    "identical_strings_correct": "Correct chains of identical strings",
}
_LENGTH_TITLES = {
    "correct": "Correct mentions",
    "spurious": "Spurious mentions",
    "missed": "Missed mentions",
    "spurious_less_correct": "Difference: spurious − correct",
    "missed_less_correct": "Difference: missed − correct",
    "spurious_less_missed": "Difference: spurious − missed",
}


def measured(mentions: Sequence[Example]) -> dict[str, list[Example]]:
    """The gold, predicted, correct and linked ones."""
    return {name: list(filter(holds, mentions)) for name, holds in _MEASURES.items()}


def mention_table(runs: Sequence[Results]) -> Table:
    parsed = all(scored.parse is not None for scored in runs[0].with_chains)
    rows = []
    for name in MENTION_SLICES:
        by_run = [measured(within(run.mentions, [name])) for run in runs]
        cells = [by_run[0]["gold"], *(of_run[measure] for of_run in by_run for measure in list(_MEASURES)[1:])]
        shown = [count(group) if parsed or name != VERBS else Cell(None) for group in cells]
        rows.append([Cell(slice_title([name], of_pairs=False)), *shown])
    note = "A correct mention has a gold span. A linked one is in the right entity too."
    return Table("Mentions", ["Mentions", "Gold", *_columns(runs, "Predicted", "Correct", "Linked")], rows, note)


def chain_groups(run: Results) -> dict[str, list[Example]]:
    groups: dict[str, list[Example]] = {name: [] for name in ("gold", "gold_identical_strings", *_CHAIN_TITLES)}

    def add(example: Example, **belongs: bool) -> None:
        for name in filter(belongs.get, belongs):
            groups[name].append(example)

    for scored in run.with_chains:
        predicted = {span for chain in scored.predicted for span in chain}
        for chain in scored.gold:
            is_missed = predicted.isdisjoint(chain)
            example = Example(scored, chain, "missed entity" if is_missed else "gold chain")
            add(example, gold=True, gold_identical_strings=_is_one_string(scored, chain), missed_entities=is_missed)
        for chain in scored.predicted:
            entity = scored.gold_entity.get(chain[0])
            gold = set(() if entity is None else scored.gold[entity])
            correct, partial = set(chain) == gold, len(chain) > 1 and set(chain) < gold
            example = Example(scored, chain, f"{'correct' if correct else 'partial' if partial else 'wrong'} chain")
            identical = _is_one_string(scored, chain)
            add(example, predicted=True, correct=correct, partially_correct=partial)
            add(example, identical_strings=identical, identical_strings_correct=correct and identical)
    return groups


def chain_table(runs: Sequence[Results]) -> Table:
    by_run = [chain_groups(run) for run in runs]
    gold = {"predicted": count(by_run[0]["gold"]), "identical_strings": count(by_run[0]["gold_identical_strings"])}
    rows = [
        [Cell(title), gold.get(name, Cell()), *(count(groups[name]) for groups in by_run)]
        for name, title in _CHAIN_TITLES.items()
    ]
    note = (
        "A correct chain equals a gold chain; a partially correct one is two or more mentions of one and nothing "
        "else. A missed entity has no predicted mention."
    )
    return Table("Chains", ["Chains", "Gold", *_columns(runs, "Predicted")], rows, note)


def mention_lengths(run: Results) -> dict[str, tuple[Cell, float | None]]:
    """Mean tokens of the gold, correct, spurious and missed mentions, then the differences with Welch's p."""
    groups = {name: list(filter(_MEASURES[name], run.mentions)) for name in ("gold", "correct")}
    groups |= {name: [m for m in run.mentions if m.outcome == name] for name in ("spurious", "missed")}
    length = _token_counter()
    lengths = {name: [length(mention) for mention in group] for name, group in groups.items()}
    drawn = {name: means(run.with_chains, ((m.scored, length(m)) for m in group)) for name, group in groups.items()}
    documents = {name: len({mention.scored for mention in group}) for name, group in groups.items()}
    figures: dict[str, tuple[Cell, float | None]] = {
        name: (Cell(*interval(drawn[name], documents[name]), group, digits=2), None) for name, group in groups.items()
    }
    for first, second in (("spurious", "correct"), ("missed", "correct"), ("spurious", "missed")):
        gap = Cell(
            *interval(drawn[first] - drawn[second], min(documents[first], documents[second])),
            groups[first] + groups[second],
            digits=2,
        )
        figures[f"{first}_less_{second}"] = gap, _welch(lengths[first], lengths[second])
    return figures


def length_table(runs: Sequence[Results]) -> Table:
    by_run = [mention_lengths(run) for run in runs]
    rows = []
    for name, title in ({"gold": "Gold mentions"} | _LENGTH_TITLES).items():
        cells = [
            (count(c.examples), c, p_value(p) if "_less_" in name else Cell()) for c, p in (f[name] for f in by_run)
        ]
        rows.append([Cell(title), *(cell for of_run in cells for cell in of_run)])
    note = f"{INTERVALS} p is two-sided, from Welch's t test, which takes mentions to be independent."
    return Table("Mean mention length", ["Length in tokens", *_columns(runs, "n", "Mean", "p")], rows, note)


def _columns(runs: Sequence[Results], *titles: str) -> list[str]:
    return [title if len(runs) == 1 else f"{run.name}: {title}" for run in runs for title in titles]


def _is_one_string(scored: Scored, chain: Sequence[Span]) -> bool:
    return len(chain) > 1 and len({span.of(scored.key.text).casefold() for span in chain}) == 1


def _token_counter() -> Callable[[Example], int]:
    """Counts in the corpus's own tokens where it has them, and needs no parse."""

    @cache
    def edges(scored: Scored) -> tuple[list[int], list[int]]:
        tokens = document_tokens(scored.key)
        return [token.start for token in tokens], [token.end for token in tokens]

    def length(mention: Example) -> int:
        tokens = token_span(mention.spans[0], *edges(mention.scored))
        return tokens.last - tokens.first + 1 if tokens else 0

    return length


def _welch(first: Sequence[int], second: Sequence[int]) -> float | None:
    """Undefined for a group of under two mentions, and when neither group varies."""
    if min(len(first), len(second)) < 2 or len(set(first)) == len(set(second)) == 1:
        return None
    from scipy.stats import ttest_ind_from_stats  # It takes longer to import than a corpus takes to score.

    moments = [moment for group in (first, second) for moment in (np.mean(group), np.std(group, ddof=1), len(group))]
    return float(ttest_ind_from_stats(*moments, equal_var=False).pvalue)
