"""ezCoref's passages: several annotators' clusters over the same tokens. They load as a campaign, with no gold."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from core.documents import Chain, ChainJudgement, Document, Judgement, Pair, Span
from core.errors import InputError
from core.formats.corpora.e2e import cluster_chains, record_words
from core.formats.io.decoding import storable
from core.formats.io.sources import Source
from core.formats.io.values import parse_name
from core.formats.registry import Format, Items

# Each mention is paired with this many of the nearest before it, so that pairs grow in step with the text.
_NEAREST = 6


def _document(record: Mapping[str, Any]) -> Document:
    document = record_words(record).document()
    if not isinstance(annotators := record.get("annotators"), dict):
        raise InputError('"annotators" must map each annotator to a list of clusters.')
    chains = {storable(name): cluster_chains(clusters, document.tokens or ()) for name, clusters in annotators.items()}
    mentions = sorted({mention for marked in chains.values() for chain in marked for mention in chain.mentions})
    pairs = tuple(
        Pair(mention, anaphor)
        for index, anaphor in enumerate(mentions)
        for mention in mentions[max(0, index - _NEAREST) : index]
    )
    return replace(
        document,
        id=parse_name(record.get("passage"), "passage") or "",
        genre=parse_name(record.get("corpus"), "corpus"),
        singletons=True,
        pairs=pairs,
        judgements=tuple(
            judgement for name, marked in chains.items() for judgement in _judgements(name, marked, pairs)
        ),
        chain_judgements=tuple(ChainJudgement(name, _partition(marked)) for name, marked in chains.items()),
    )


def _judgements(annotator: str, chains: tuple[Chain, ...], pairs: tuple[Pair, ...]) -> Iterator[Judgement]:
    """Yes when the two share any cluster. A pair with a mention that the annotator does not have is not judged."""
    clusters: dict[Span, set[int]] = {}
    for number, chain in enumerate(chains):
        for mention in chain.mentions:
            clusters.setdefault(mention, set()).add(number)
    for pair in pairs:
        if pair.mention in clusters and pair.anaphor in clusters:
            shared = clusters[pair.mention] & clusters[pair.anaphor]
            yield Judgement(annotator, *pair.spans, "yes" if shared else "no", basis="chains")


def _partition(chains: tuple[Chain, ...]) -> tuple[Chain, ...]:
    """A mention that is in several clusters stays in the first."""
    seen: set[Span] = set()
    kept = []
    for chain in chains:
        if mentions := tuple(mention for mention in dict.fromkeys(chain.mentions) if mention not in seen):
            kept.append(Chain(mentions))
            seen.update(mentions)
    return tuple(kept)


def read(source: Source) -> Items:
    for line, record in source.records():
        with source.row(line):
            yield line, _document(record)


def _detect(source: Source) -> bool:
    return any({"sentences", "annotators"} <= set(record) and "text" not in record for record in source.first_records)


FORMATS = (Format("ezcoref", "ezCoref passages", _detect, read),)
