"""The head word of each mention: the one that its file gives, or else its corpus's tree's, or else a parse's."""

from collections.abc import Mapping
from dataclasses import replace

from core.documents import Chain, Document, Span
from core.formats.corpora.trees import Trees
from core.text.parses import Parse

# In a chain's `extra`: a [start, end, head's start, head's end] for each mention whose head is known.
HEADS = "heads"


def given_heads(chain: Chain) -> dict[Span, Span]:
    entries = chain.extra.get(HEADS)
    quads = [
        entry
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, list) and len(entry) == 4 and all(type(offset) is int for offset in entry)
    ]
    heads = {Span(*quad[:2]): Span(*quad[2:]) for quad in quads if quad[0] <= quad[2] < quad[3] <= quad[1]}
    return {mention: heads[mention] for mention in chain.mentions if mention in heads}


def noting_heads(chain: Chain, heads: Mapping[Span, Span]) -> Chain:
    extra = {name: value for name, value in chain.extra.items() if name != HEADS}
    entries = [[*mention, *heads[mention]] for mention in chain.mentions if heads.get(mention, mention) != mention]
    return replace(chain, extra=extra | {HEADS: entries} if entries else extra)


def with_heads(document: Document, parse: Parse | None = None) -> Document:
    """Notes every head that can be told. `parse` is of the document's text."""
    if not document.chains:
        return document
    trees = Trees(document)

    def head(mention: Span) -> Span:
        if in_tree := trees.head(mention):
            return in_tree
        if parse is None or (index := parse.head(mention)) is None:
            return mention
        token = parse.tokens[index]
        return Span(max(token.start, mention.start), min(token.end, mention.end))

    chains = (
        noting_heads(chain, {mention: head(mention) for mention in chain.mentions} | given_heads(chain))
        for chain in document.chains
    )
    return replace(document, chains=tuple(chains))


def needs_parse(document: Document) -> bool:
    """Whether a mention of more than one word has a head that only a parse can tell."""
    tokens = set(document.tokens or ())
    for chain in with_heads(document).chains or ():
        headless = set(chain.mentions) - given_heads(chain).keys() - tokens
        if not all(mention.of(document.text).isalpha() for mention in headless):
            return True
    return False
