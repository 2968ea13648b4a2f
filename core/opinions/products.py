"""Which product a review is about, and which of its nouns name that product and not one of its attributes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.documents import Document
from core.errors import InputError
from core.formats.io.columns import find_column
from core.opinions.clauses import children, lemma
from core.opinions.findings import UNNAMED
from core.text.parses import Parse
from core.text.words import fold, is_name_word, keys_of, word_set

_COLUMNS = (
    *("product", "product_name", "product_title", "item_name", "business_name", "hotel_name", "app_name"),
    *("product_id", "asin", "parent_asin", "sku", "business_id", "listing_id", "app_id"),
)
_ANY_PRODUCT = word_set("bargain buy choice deal device gadget item machine model one product purchase thing unit")
_ANY_ATTRIBUTE = word_set(
    "addition amount aspect bet bit bonus chance customer day end fact feature friend function idea issue job lot "
    "luck month news option pair part people person piece plus point problem reason review side sort star stuff time "
    "touch user way week year"
)
_SAME_KIND = {
    "phone": word_set("cell cellphone handset smartphone telephone"),
    "laptop": word_set("computer netbook notebook pc"),
    "tv": word_set("television"),
}
_SELLERS = word_set("company seller shop store vendor")
_ACQUIRING = word_set("buy purchase order own receive recommend return")
# The share of a domain's reviews that must call their product by a noun before it is trusted in the others.
_USUAL = 0.15
_PREVAILING_VOTES = 5
# A shop's title for a product starts with its make and model, and goes on to list attributes.
_WORDS_OF_MAKE = 4


class NoProductsError(InputError):
    def __init__(self, column: str) -> None:
        super().__init__(f"No document has a product in a column {column!r}. Name another column, or none.")


def noun_key(parse: Parse, index: int) -> str:
    """Lower case and singular."""
    token = parse.tokens[index]
    return fold(token.lemma if token.pos == "NOUN" else parse.word(index))


def is_vague(noun: str) -> bool:
    """It could stand for any product, or any attribute."""
    return noun in _ANY_PRODUCT or noun in _ANY_ATTRIBUTE


def is_any_product(noun: str) -> bool:
    return noun in _ANY_PRODUCT


@dataclass(frozen=True)
class Clues:
    """`given` is the product that the file names. `called` are the nouns after "this" or "bought", likeliest first,
    `nouns` all the review's nouns, and `names` those that are names."""

    given: str | None
    domain: str | None
    called: tuple[str, ...]
    names: frozenset[str]
    nouns: frozenset[str]


@dataclass(frozen=True)
class Product:
    """`nouns` stand for the whole of it. `kind` is the usual one."""

    name: str
    kind: str | None
    nouns: frozenset[str]


def product_column(columns: Sequence[str]) -> str | None:
    return find_column(columns, *_COLUMNS)


def product_field(document: Document, column: str | None) -> str | None:
    """`column` is the one that the user says names the product: None to look for one, and empty for none."""
    fields = list(document.extra)
    if column is None:
        return product_column(fields)
    return find_column(fields, column, f"{column} column") if column else None


def gather_clues(document: Document, parse: Parse, column: str | None = None) -> Clues:
    nouns = {i: noun_key(parse, i) for i, token in enumerate(parse.tokens) if token.pos in ("NOUN", "PROPN")}
    called = [index for index, noun in nouns.items() if _may_be_the_product(noun) and _is_called(parse, index)]
    field = product_field(document, column)
    given = document.extra[field] if field else None
    return Clues(
        given=" ".join(str(given).split()) or None if isinstance(given, str | int) else None,
        domain=document.domain,
        called=tuple(noun for noun, _ in Counter(nouns[index] for index in called).most_common()),
        names=frozenset(noun for index, noun in nouns.items() if is_name_word(parse, index)),
        nouns=frozenset(nouns.values()),
    )


def name_products(reviews: Sequence[Clues]) -> list[Product]:
    """One for each review. A review says little, so the others of its domain vote on what such a product is called."""
    votes: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for clues in reviews:
        votes[clues.domain].update(clues.called[:1])
    usual = {domain: _usual_nouns(nouns) for domain, nouns in votes.items()}
    return [_product(clues, *usual[clues.domain]) for clues in reviews]


def _usual_nouns(votes: Counter[str]) -> tuple[list[str], bool]:
    """The nouns that many reviews call their product, and whether the first so prevails that all are about one."""
    total, ranked = votes.total(), votes.most_common()
    usual = [noun for noun, count in ranked if count >= _USUAL * total]
    first, second = [*(count for _, count in ranked[:2]), 0, 0][:2]
    return usual, bool(usual) and first >= max(2 * second, _PREVAILING_VOTES)


def _product(clues: Clues, usual: list[str], prevails: bool) -> Product:
    known = [noun for noun in usual if noun in clues.nouns]
    # Among reviews of one kind of product, "I bought a case" does not make this one a review of a case.
    kind = next(iter(known or usual[:prevails] or clues.called), None)
    make = clues.names & {*clues.called, *keys_of(clues.given or "")[:_WORDS_OF_MAKE]}
    nouns = {*keys_of(clues.domain or ""), *make, *([kind] if kind else [])}
    nouns.update(*(synonyms for usual_noun, synonyms in _SAME_KIND.items() if usual_noun in nouns))
    return Product(clues.given or clues.domain or kind or UNNAMED, kind, frozenset(nouns))


def _may_be_the_product(noun: str) -> bool:
    return not is_vague(noun) and noun not in _SELLERS


def _is_called(parse: Parse, index: int) -> bool:
    token = parse.tokens[index]
    if token.dep == "dobj" and lemma(parse, token.head) in _ACQUIRING:
        return True
    return any(lemma(parse, word) == "this" for word in children(parse, index, "det"))
