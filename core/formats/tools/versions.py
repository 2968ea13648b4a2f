"""Joining annotators' versions of a document, which a tool may spread over lines, files or folders."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.documents import Chain, ChainJudgement, Document, Span
from core.formats.io.decoding import storable
from core.formats.io.problems import Report


@dataclass(frozen=True)
class Version:
    """A document with one annotator's chains, or with None where they did not label it.

    `annotator` is None where the file names nobody; `origin`, the file or folder, then tells versions apart.
    `is_coreference` says that there is a sign of coreference, and not only spans. `is_final` marks a curator's version.
    """

    document: Document
    annotator: str | None = None
    origin: str = ""
    is_coreference: bool = True
    is_final: bool = False


class _Placed(NamedTuple):
    version: Version
    file: str
    line: int


class Versions:
    """Collects versions from any number of files. Those with one id and one text are of one document."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._documents: dict[tuple[str, str], list[_Placed]] = {}

    def __len__(self) -> int:
        return len(self._documents)

    def add(self, version: Version, file: str, line: int) -> None:
        self._documents.setdefault((version.document.id, version.document.text), []).append(
            _Placed(version, file, line)
        )

    def documents(self) -> Iterator[tuple[str, int, Document]]:
        """A document has gold chains if a curator gave them, or if its annotators, one or more, all agree."""
        groups = list(self._documents.values())
        labelled = [[placed for placed in group if placed.version.document.chains is not None] for group in groups]
        has_coreference = any(placed.version.is_coreference for group in labelled for placed in group)
        names_origins = any(len({placed.version.origin for placed in group}) > 1 for group in labelled)
        for (first, file, line), versions in zip((group[0] for group in groups), labelled, strict=True):
            document = replace(first.document, chains=None)
            if has_coreference:
                document = self._joined(document, versions, names_origins)
            else:
                spans = sum(
                    len(chain.mentions) for placed in versions for chain in placed.version.document.chains or ()
                )
                self._report.warn("Spans not read, as no coreference relation joins any", f"{file}, line {line}", spans)
            yield file, line, document

    def _joined(self, document: Document, versions: list[_Placed], names_origins: bool) -> Document:
        chains: dict[str, tuple[Chain, ...]] = {}
        final = None
        for version, file, line in versions:
            if version.is_final:
                final = version.document.chains
            if version.annotator or not version.is_final:
                name = storable(version.annotator or (version.origin if names_origins else ""))
                again = chains.get(name, version.document.chains) != version.document.chains
                self._report.warn(
                    "Documents that one annotator labelled again; the last counts", f"{file}, line {line}", again
                )
                chains[name] = version.document.chains or ()
        if final is None and len(set(map(_partition, chains.values()))) == 1:
            final = next(iter(chains.values()))
        elif final is None and chains:
            place = f"{versions[0].file}, line {versions[0].line}"
            self._report.warn("Documents whose annotators differ; each one's chains are kept, and none is gold", place)
        judgements = tuple(ChainJudgement(name, marked) for name, marked in chains.items() if name)
        return replace(document, chains=final, chain_judgements=judgements)


def _partition(chains: tuple[Chain, ...]) -> frozenset[frozenset[Span]]:
    return frozenset(frozenset(chain.mentions) for chain in chains)
