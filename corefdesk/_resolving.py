"""Resolving texts. The result types are the API's own, so that the internal ones stay free to change."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from os import PathLike
from typing import Any

from core.documents import Document, Span
from core.errors import InputError

Text = str | Mapping[str, Any]


@dataclass(frozen=True)
class Mention:
    """`text` is `resolution.text[start:end]`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Pair:
    """`probability` is the chance that `anaphor` refers to `mention`, and `coreferent` the resolver's answer."""

    mention: Mention
    anaphor: Mention
    probability: float
    coreferent: bool


@dataclass(frozen=True)
class Resolution:
    """Chains and their mentions are in text order. `id` is the record's, or else a hash of the text.

    `kinds` has each chain's kind, or None where the resolver gives none.
    """

    id: str
    text: str
    chains: tuple[tuple[Mention, ...], ...]
    pairs: tuple[Pair, ...]
    kinds: tuple[str | None, ...] = ()

    def to_record(self) -> dict[str, Any]:
        """The id, text, chains and pairs as one line of the native format, ready for `json.dumps`."""
        pairs = [
            {"mention": _offsets(pair.mention), "anaphor": _offsets(pair.anaphor)}
            | {"label": int(pair.coreferent), "probability": pair.probability}
            for pair in self.pairs
        ]
        chains = [
            {"mentions": list(map(_offsets, chain))} | ({"kind": kind} if kind else {})
            for chain, kind in zip_longest(self.chains, self.kinds[: len(self.chains)])
        ]
        return {"id": self.id, "text": self.text, "chains": chains, "pairs": pairs}


class Resolver:
    """Made by `load`."""

    def __init__(self, resolve: Callable[[Iterable[Document]], Iterable[tuple[Document, object]]]) -> None:
        self._resolve = resolve

    def resolve(self, text: Text) -> Resolution:
        """A string, or a record of the native format, which can give a `domain`, `turns` and the `pairs` to score."""
        return next(self.resolve_many([text]))

    def resolve_many(self, texts: Iterable[Text]) -> Iterator[Resolution]:
        """As `resolve` for each, in order. It works in batches and reads `texts` only as far as it needs to."""
        from core.formats.records import from_records

        if isinstance(texts, str | Mapping):
            raise InputError("resolve_many takes several texts. For one, use resolve.")
        return (_resolution(document) for document, _ in self._resolve(from_records(texts)))


def load(run: str | PathLike[str] | None = None, *, device: str = "auto", singletons: bool = False) -> Resolver:
    """Loads "builtin", a trained run's folder, a plug-in by its name or, without any, the rule-based resolver.

    `device` is auto, cpu, cuda or mps. With `singletons`, what is mentioned only once is a chain too.
    """
    from core.models.loading import load_model
    from core.models.predicting import predict_documents

    return Resolver(partial(predict_documents, load_model(run, device), singletons=singletons))


def _resolution(document: Document) -> Resolution:
    def mention(span: Span) -> Mention:
        return Mention(*span, span.of(document.text))

    chains = tuple(tuple(map(mention, chain.mentions)) for chain in document.chains or ())
    pairs = (Pair(mention(p.mention), mention(p.anaphor), p.probability or 0.0, bool(p.label)) for p in document.pairs)
    kinds = tuple(chain.kind for chain in document.chains or ())
    return Resolution(document.id, document.text, chains, tuple(pairs), kinds)


def _offsets(mention: Mention) -> list[int]:
    return [mention.start, mention.end]
