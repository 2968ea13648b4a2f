"""From resolved reviews to opinions: product, attribute, opinion words and polarity."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from core.documents import Document, Span
from core.opinions.antecedents import Link, find_antecedents
from core.opinions.clauses import children, lemma, objects_of
from core.opinions.cues import Cue
from core.opinions.findings import WHOLE, Findings, Opinion
from core.opinions.products import (
    NoProductsError,
    Product,
    gather_clues,
    is_any_product,
    is_vague,
    name_products,
    noun_key,
    product_field,
)
from core.opinions.rewriting import replace_pronouns
from core.text.lexicon import is_pronoun
from core.text.mention_traits import describe
from core.text.parses import Parse
from core.text.sentiment import VERB_ATTRIBUTES
from core.text.words import fold, is_name_word, word_set

_OTHERS = word_set("another different former old other previous")
_UNCONTRACTED = {"n't": "not", "nt": "not", "ca": "can", "wo": "will"}
_THE_PRODUCT = word_set("everything it mine ours these this")


class _Noun(NamedTuple):
    """`term` is the head with the nouns before it. `other` is a word that sets it apart from the reviewed product."""

    head: str
    term: str
    is_name: bool
    other: str | None
    span: Span


class _Remark(NamedTuple):
    """An opinion whose product and attribute must wait until all the reviews have been read."""

    opinion: Opinion
    noun: _Noun | None
    owner: _Noun | None
    predicate: _Noun | None
    cue: Cue


class Review(NamedTuple):
    """The document's `chains` resolve its pronouns."""

    document: Document
    parse: Parse
    cues: Iterable[Cue]
    is_learnt: bool = False


def gather_findings(reviews: Iterable[Review], product_column: str | None = None) -> Findings:
    """Give each cue its product and attribute. An empty `product_column` means that there is none."""
    clues, remarks, texts, rewritten, columns = [], [], {}, {}, {}
    any_learnt = False
    for document, parse, cues, is_learnt in reviews:
        any_learnt |= is_learnt
        remarks.append(list(_remarks(document, parse, cues)))
        gathered = gather_clues(document, parse, product_column)
        # Where nothing is "this" or "bought", the product is the thing that has the attributes.
        owners = tuple(remark.owner.head for remark in remarks[-1] if remark.owner and not is_vague(remark.owner.head))
        clues.append(replace(gathered, called=gathered.called or owners))
        columns[document.id] = _other_columns(document, product_column)
        texts[document.id], rewritten[document.id] = document.text, replace_pronouns(document, parse)
    if product_column and clues and not any(review.given for review in clues):
        raise NoProductsError(product_column)
    products = name_products(clues)
    opinions = [
        opinion for said, product in zip(remarks, products, strict=True) for opinion in _distinct(said, product)
    ]
    names = {document: product.name for document, product in zip(texts, products, strict=True)}
    return Findings(opinions, texts, rewritten, names, columns, any_learnt)


def _other_columns(document: Document, product_column: str | None) -> Mapping[str, Any]:
    product = product_field(document, product_column)
    cells = {"domain": document.domain, "genre": document.genre, "split": document.split, **document.extra}
    return {name: cell for name, cell in cells.items() if name != product and isinstance(cell, str | int | float)}


def _remarks(document: Document, parse: Parse, cues: Iterable[Cue]) -> Iterator[_Remark]:
    links = find_antecedents(document, parse)
    for cue in cues:
        # "This product" needs no chain to be the product.
        is_plain = cue.target is not None and is_any_product(word := lemma(parse, cue.target)) and word != "one"
        link = None if cue.target is None or is_plain else links.get(cue.target)
        named = link.antecedent.head if link else cue.target
        if named is not None and not link and _means_the_product(parse, named):
            named = None
        term = None if link else cue.term
        if named is not None and not _can_be_judged(document, parse, named, is_learnt=term is not None):
            continue
        sentence = parse.sentences[parse.tokens[cue.words[0]].sentence]
        opinion = Opinion(
            document=document.id,
            product="",
            attribute="",
            words=" ".join(_spelled(parse, index) for index in cue.words),
            polarity=cue.polarity,
            basis="coreference" if link else "assumed" if named is None else "stated",
            sentence=Span(parse.tokens[sentence[0]].start, parse.tokens[sentence[-1]].end),
            cue=tuple(_span(parse, index) for index in cue.words),
            target=link.anaphor if link else None if cue.target is None else _span(parse, cue.target, term),
            antecedent=link.antecedent.span if link else None,
            confidence=round(cue.confidence, 3),
        )
        predicate = None if cue.predicate is None else _noun(parse, cue.predicate)
        if named is not None:
            yield _Remark(opinion, _noun(parse, named, term), _owner(parse, named, links), predicate, cue)
        elif not cue.rival:
            yield _Remark(opinion, None, None, predicate, cue)


def _means_the_product(parse: Parse, index: int) -> bool:
    """In a review, an "it" or "this" that refers to nothing in the text is the thing under review."""
    return parse.word(index).lower() in _THE_PRODUCT


def _can_be_judged(document: Document, parse: Parse, index: int, is_learnt: bool) -> bool:
    """A thing, a company or a seller, but no relative and no "way" or "time". The learnt head knows better which
    people and verbs are attributes: "the waiter", "to navigate"."""
    if is_learnt and not is_pronoun(parse.word(index)) and parse.tokens[index].pos not in ("PRON", "DET"):
        return any(map(str.isalnum, parse.word(index)))
    word, traits = parse.word(index), describe(document, parse, _span(parse, index))
    if traits.human and not traits.group:
        return False
    if is_any_product(fold(word)):
        return True
    is_noun = parse.tokens[index].pos in ("NOUN", "PROPN") and any(map(str.isalpha, word)) and not is_pronoun(word)
    return is_noun and (not is_vague(fold(word)) or fold(word) == "feature" or bool(children(parse, index, "compound")))


def _noun(parse: Parse, index: int, phrase: range | None = None) -> _Noun:
    first = index if phrase is None else phrase.start
    while phrase is None and first > max(index - 2, 0) and _is_part_of_term(parse, first - 1, index):
        first -= 1
    while phrase and first > 0 and _is_hyphenated(parse, first):
        first -= 1
    head, span = noun_key(parse, index), _span(parse, index, range(first, index + 1))
    if phrase and parse.tokens[first].pos == "VERB" and (first == index or parse.tokens[index].dep == "prt"):
        action = VERB_ATTRIBUTES.get(lemma(parse, first), lemma(parse, first))
        return _Noun(action, action, False, None, span)
    term = " ".join([*(parse.word(before).lower() for before in range(first, index)), head]).replace(" - ", "-")
    others = (parse.word(word).lower() for word in children(parse, index, "amod", "det"))
    return _Noun(head, term, is_name_word(parse, index), next(filter(_OTHERS.__contains__, others), None), span)


def _is_hyphenated(parse: Parse, index: int) -> bool:
    """Whether a hyphen joins this word and the one before it."""
    return parse.tokens[index - 1].end == parse.tokens[index].start and "-" in parse.words[index - 1 : index + 1]


def _is_part_of_term(parse: Parse, index: int, head: int) -> bool:
    token = parse.tokens[index]
    is_noun = token.dep == "compound" and token.pos in ("NOUN", "PROPN") and lemma(parse, index) != "quality"
    is_joined = index > 0 and token.tag == "HYPH" and parse.tokens[index - 1].end == token.start
    is_joined |= parse.tokens[index + 1].tag == "HYPH"
    return index < token.head <= head and (
        is_noun or is_joined or lemma(parse, index) in ("sound", "optical", "digital")
    )


def _owner(parse: Parse, index: int, links: Mapping[int, Link]) -> _Noun | None:
    """The noun in "the fan's cord", "the cord of the fan" or, through its chain, "its cord"."""
    for owner in (*children(parse, index, "poss"), *objects_of(parse, index, "of", "on")):
        owner = links[owner].antecedent.head if owner in links else owner
        if parse.tokens[owner].pos in ("NOUN", "PROPN"):
            return _noun(parse, owner)
    return None


def _distinct(remarks: Iterable[_Remark], product: Product) -> Iterable[Opinion]:
    """In "it is easy to use" there is one opinion, whether "easy" is read as said of "it" or of "use"."""
    opinions: dict[tuple[str, str, Span], Opinion] = {}
    for opinion in (_placed(remark, product) for remark in remarks):
        key = opinion.product, opinion.attribute, opinion.cue[-1]
        if key not in opinions or (opinion.basis == "stated" and opinion.naming):
            opinions[key] = opinion
    return opinions.values()


def _placed(remark: _Remark, product: Product) -> Opinion:
    opinion, noun, owner, predicate, cue = remark
    if (
        opinion.basis != "stated" and predicate and predicate.head in product.nouns
    ):  # "It is a fine kettle" needs no chain.
        opinion, noun, owner = opinion._replace(basis="stated", antecedent=None, naming=predicate.span), None, None
    name, is_whole = product.name, noun is None or _is_whole(noun, product)
    if noun and (is_whole or noun.is_name) and (noun.other or (cue.rival and noun.head not in product.nouns)):
        name, is_whole = _rival_name(noun, product), True
    elif noun and is_whole and cue.rival and opinion.basis == "stated" and not noun.is_name:
        name = _rival_name(noun, product)
    elif owner and owner.other and (owner.is_name or _is_whole(owner, product)):
        name = _rival_name(owner, product)
    naming = noun.span if noun else opinion.naming
    return opinion._replace(
        naming=None if is_whole and cue.implied and opinion.basis != "coreference" else naming,
        product=name,
        rival=name != product.name,
        attribute=_attribute(noun, product) if noun and not is_whole else cue.implied or WHOLE,
    )


def _attribute(noun: _Noun, product: Product) -> str:
    """A phone's "phone battery" is its battery."""
    return " ".join(word for word in noun.term.split() if word not in product.nouns) or noun.head


def _is_whole(noun: _Noun, product: Product) -> bool:
    return noun.head in product.nouns or is_any_product(noun.head)


def _rival_name(noun: _Noun, product: Product) -> str:
    return f"another product: {noun.term}" if noun.is_name else f"another {product.kind or 'product'}"


def _spelled(parse: Parse, index: int) -> str:
    word = parse.word(index).lower()
    return _UNCONTRACTED.get(word, word)


def _span(parse: Parse, index: int, phrase: range | None = None) -> Span:
    """Of a word, or of the phrase that ends in it."""
    return Span(parse.tokens[phrase.start if phrase else index].start, parse.tokens[index].end)
