"""Mining in this process or, with a Dask scheduler's address, in shards on a cluster. The result is the same."""

from collections.abc import Iterable
from itertools import tee

from core.cluster import spread
from core.documents import Document
from core.knowledge.mining import MinedDomain, add_shards, mine_domains
from core.text.parses import Parse


def mine_documents(documents: Iterable[Document], cluster: str | None) -> dict[str, MinedDomain]:
    """Parses them too. No parse leaves the machine that made it."""
    return add_shards(spread(_parse_and_mine, documents, cluster))


def mine_parsed(parsed: Iterable[tuple[Document, Parse]], cluster: str | None) -> dict[str, MinedDomain]:
    return add_shards(spread(_mine, parsed, cluster))


def _parse_and_mine(documents: Iterable[Document]) -> list[dict[str, MinedDomain]]:
    from core.text.parsing import parse_documents

    documents, to_parse = tee(documents)
    return [mine_domains(documents, parse_documents(to_parse))]


def _mine(parsed: Iterable[tuple[Document, Parse]]) -> list[dict[str, MinedDomain]]:
    first, second = tee(parsed)
    return [mine_domains((document for document, _ in first), (parse for _, parse in second))]
