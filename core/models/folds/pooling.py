"""One run's metrics from the outcomes of all its folds and seeds. Needs no torch."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from core.documents import Document, Split
from core.models.folds.outcomes import FoldOutcome
from core.models.folds.plans import FoldPlan
from core.models.held_out import split_scores
from core.models.manifest import Kind, headline_of


def pooled_metrics(
    kind: Kind, documents: Sequence[Document], plan: FoldPlan, outcomes: Sequence[Sequence[FoldOutcome]]
) -> dict[str, Any]:
    """Scores `outcomes`, which are by seed and fold, in the shape of an ordinary run's metrics.

    "test" and "dev" are the first seed's, and "seeds" has every seed's "test". With folds, "test" is every document
    as the fold that had not seen it resolved it, and there is no "dev".
    """

    def scores(of_seed: Sequence[FoldOutcome], split: Split) -> dict[str, Any] | None:
        return split_scores(kind, [scored for outcome in of_seed for scored in outcome.scored(documents, split)])

    tests = [scores(of_seed, "test") for of_seed in outcomes]
    trainings = [outcome.metrics for of_seed in outcomes for outcome in of_seed]
    notes = dict.fromkeys(note for metrics in trainings for note in metrics["notes"])
    return trainings[0] | {
        "folds": plan.folds,
        "dev": None if plan.folds else scores(outcomes[0], "dev"),
        "test": tests[0],
        "seeds": tests if all(tests) else [],
        "models": [model for outcome in outcomes[0] for model in outcome.metrics.get("models", ())],
        "threshold": None if plan.folds else trainings[0].get("threshold"),
        "notes": [*_describe(plan, tests), *notes],
        **{clock: sum(metrics[clock] for metrics in trainings) for clock in ("seconds", "cpu_seconds")},
    }


def _describe(plan: FoldPlan, tests: Sequence[dict[str, Any] | None]) -> list[str]:
    notes = ["This run measures its settings and keeps no model. Train once, with one seed and no folds, to get one."]
    if plan.folds:
        notes.append(f"The test score covers all the documents: each was held out from one of {plan.folds} models.")
    headlines = filter(None, map(headline_of, tests))
    if len(values := [headline.value for headline in headlines if headline.value is not None]) > 1:
        notes.append(
            f"Over {len(values)} seeds the test score has the mean {fmean(values):.3f}, and ranges from "
            f"{min(values):.3f} to {max(values):.3f}. The other scores and the predictions are the first seed's."
        )
    return notes
