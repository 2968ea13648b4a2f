"""Carrying another system's spans over to the key's text, which may be spaced or masked differently."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from core.documents import Chain, Document, Span
from core.errors import InputError
from core.formats.corpora.heads import given_heads, noting_heads
from core.formats.corpora.token_offsets import token_span
from core.formats.io.problems import quote

_NAMED = 5


def align_documents(
    keys: Iterable[Document], responses: Iterable[Document], *, complete: bool = True
) -> list[tuple[Document, Document]]:
    """Each key with its response, aligned by `align_response`. The error names the documents that do not match.

    Unless `complete`, the responses may cover only some of the keys.
    """
    by_id = {key.id: key for key in keys}
    # e2e-coref calls part 0 of a document NAME_0.
    aliases = {name.removesuffix("_0"): name for name in by_id} | {f"{name}_0": name for name in by_id}
    listed = list(responses)
    response_ids = {response.id for response in listed}
    answers = {
        aliases[r.id] if r.id not in by_id and r.id in aliases and aliases[r.id] not in response_ids else r.id: r
        for r in listed
    }
    aligned, mismatched = [], []
    for name, key in by_id.items():
        try:
            aligned += [(key, align_response(key, answers[name]))] if name in answers else []
        except InputError as error:
            mismatched.append(str(error))
    problems = [
        _listed("Not in the response", [name for name in by_id if name not in answers and complete]),
        _listed("Not in the key", [name for name in answers if name not in by_id]),
        _listed("Different text", mismatched),
    ]
    if any(problems):
        raise InputError(" ".join(["The key and the response must hold the same documents.", *filter(None, problems)]))
    return aligned


def _listed(title: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{title}: {'; '.join(names[:_NAMED])}{more}." if names else ""


def align_response(key: Document, response: Document) -> Document:
    """The key's text with the response's chains and pairs, and none of the key's labels.

    Documents that both have their own tokens align by position, whatever the words. Others must have the same
    characters, apart from spaces.
    """
    chains, pairs = response.chains, response.pairs
    if move := _mover(key, response):
        chains = chains and tuple(_moved(chain, move) for chain in chains)
        pairs = tuple(replace(pair, mention=move(pair.mention), anaphor=move(pair.anaphor)) for pair in pairs)
    return replace(
        key, chains=chains, pairs=pairs, judgements=(), adjudications=(), chain_judgements=(), chain_adjudications=()
    )


def _moved(chain: Chain, move: Callable[[Span], Span]) -> Chain:
    heads = {move(mention): move(head) for mention, head in given_heads(chain).items()}
    return noting_heads(replace(chain, mentions=tuple(map(move, chain.mentions))), heads)


def _mover(key: Document, response: Document) -> Callable[[Span], Span] | None:
    if key.text == response.text:
        return None
    if key.tokens is not None and response.tokens is not None:
        if len(key.tokens) != len(response.tokens):
            counts = f"{len(key.tokens):,} tokens in the key and {len(response.tokens):,} in the response"
            raise InputError(f"{key.id} has {counts}")
        return _by_tokens(key, response, key.tokens, response.tokens)
    return _by_characters(key, response)


def _by_tokens(key: Document, response: Document, to: Sequence[Span], theirs: Sequence[Span]) -> Callable[[Span], Span]:
    starts, ends = [token.start for token in theirs], [token.end for token in theirs]

    def move(span: Span) -> Span:
        if (tokens := token_span(span, starts, ends)) is None:
            raise InputError(f"{key.id} has the mention {span.start}-{span.end} between tokens")
        first, last = tokens
        # A boundary inside a token is kept where both sides spell that token alike.
        same = [theirs[index].of(response.text) == to[index].of(key.text) for index in tokens]
        return Span(
            to[first].start + same[0] * max(0, span.start - theirs[first].start),
            to[last].end - same[1] * max(0, theirs[last].end - span.end),
        )

    return move


def _by_characters(key: Document, response: Document) -> Callable[[Span], Span]:
    wanted, given = ("".join(document.text.split()) for document in (key, response))
    if wanted != given:
        at = next(
            (at for at, (a, b) in enumerate(zip(wanted, given, strict=False)) if a != b), min(len(wanted), len(given))
        )
        raise InputError(
            f"{key.id} has {quote(wanted[at : at + 20])} in the key where the response has {quote(given[at : at + 20])}"
        )
    to, theirs = ([at for at, character in enumerate(d.text) if not character.isspace()] for d in (key, response))

    def move(span: Span) -> Span:
        first, last = bisect_left(theirs, span.start), bisect_right(theirs, span.end - 1) - 1
        if first > last:
            raise InputError(f"{key.id} has the mention {span.start}-{span.end} on spaces alone")
        return Span(to[first], to[last] + 1)

    return move
