"""Laying a project's knowledge over what a run was trained with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.knowledge.lookup import Knowledge
from core.text.words import keys_of


def curated(trained: Knowledge, project: Knowledge) -> Knowledge:
    """Takes the project's edits and triples, and what it mined in domains that the run has not seen.

    The affective vectors stay the run's, as its weights have their width.
    """

    def unblocked(table: Mapping[str, Mapping[str, Sequence[Any]]], text: Callable[[Any], str]) -> dict[str, Any]:
        kept = dict(table)
        for domain in kept.keys() & project.blocked.keys():
            kept[domain] = by_word = dict(kept[domain])
            for word, phrases in project.blocked[domain].items():
                blocked = set(map(keys_of, phrases))
                by_word[word] = [row for row in by_word.get(word, ()) if keys_of(text(row)) not in blocked]
        return kept

    return replace(
        trained,
        cutoff=trained.cutoff if trained.mined else project.cutoff,
        domains=sorted({*trained.domains, *project.domains}),
        mined=unblocked({**project.mined, **trained.mined}, lambda row: row[0]),
        kinds=unblocked({**project.kinds, **trained.kinds}, str),
        chosen=project.chosen,
        blocked=project.blocked,
        general={**trained.general, **project.general} if project.general else trained.general,
    )
