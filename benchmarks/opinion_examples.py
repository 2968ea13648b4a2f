"""What the opinion head learns from, and which of its words are left out of the loss.

ASTE has opinion words, but no sentence without an opinion and no opinion on a pronoun or on the product. Hu and Liu's
first set has those, but no opinion words.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.hu_liu import Aspect, read_reviews
from benchmarks.labelled_corpora import data_folder
from benchmarks.opinion_corpora import ASTE_DOMAINS, Encoded, Labelled, encode, read_aste
from core.documents import Document, Span
from core.opinions.cues import find_cues
from core.opinions.learnt.network import SIGNS, Sentence, cut_sentences
from core.opinions.learnt.triplets import Triplet
from core.text.parses import Parse
from core.text.words import fold, keys_of, word_set

UNKNOWN = -100

_PRONOUNS = word_set("it they them this these that one mine")
_PRODUCTS = word_set(
    "apple camera computer dell device imac item laptop mac macbook machine model netbook notebook pc phone player pro "
    "product restaurant thing toshiba unit"
)
_ARGUMENTS = ("nsubj", "nsubjpass", "dobj", "pobj")
_DEV_EVERY = 4
_LOWER_CASE = re.compile(r"(?:^|(?<=[.!?] ))[a-z]|\bi\b")


class Example(NamedTuple):
    """`classes` has each word's class as a target. Triplets count words from the sentence's start."""

    sentence: Sentence
    convention: int
    classes: list[int]
    triplets: list[Triplet]


def hu_liu_first_set(split: str) -> dict[str, list[tuple[Document, list[Aspect]]]]:
    """By product. Every fourth review is dev. The set is in lower case, and gets its capitals back."""
    products = {}
    for path in sorted((data_folder() / "hu-liu-reviews" / "product_reviews_1").glob("*.txt")):
        if path.stem != "README":
            products[path.stem] = [
                (replace(document, text=_LOWER_CASE.sub(lambda letter: letter[0].upper(), document.text)), aspects)
                for number, (document, aspects) in enumerate(read_reviews(path))
                if (number % _DEV_EVERY == 0) == (split == "dev")
            ]
    return products


def training_examples(split: str, cache: Path) -> list[Example]:
    """The examples of the train or the dev split of both corpora."""
    sentences = [sentence for domain in ASTE_DOMAINS for sentence in read_aste(domain, split)]
    encoded = encode([document for document, _ in sentences], cache / f"aste-{split}")
    rewritten = [_with_pronoun(parse, labels) for (parse, _), (_, labels) in zip(encoded, sentences, strict=True)]
    variants = list(filter(None, rewritten))[::2]
    encoded += encode([document for document, _ in variants], cache / f"pronouns-{split}")
    examples = [
        example
        for (_, labels), review in zip([*sentences, *variants], encoded, strict=True)
        for example in _triplet_examples(review, labels)
    ]
    reviews = [review for product in hu_liu_first_set(split).values() for review in product]
    encoded = encode([document for document, _ in reviews], cache / f"hu-liu-{split}")
    for (_, aspects), review in zip(reviews, encoded, strict=True):
        examples += _aspect_examples(review, aspects)
    return examples


def _with_pronoun(parse: Parse, labels: Sequence[Labelled]) -> tuple[Document, list[Labelled]] | None:
    """Rewrite "The lid is flimsy" as "It is flimsy", which has the same opinion on a pronoun."""
    for target in dict.fromkeys(label.target for label in labels):
        head = parse.indices(target)[-1]
        token = parse.tokens[head]
        phrase = next((chunk for chunk in parse.chunks if chunk.contains(target) and chunk.end == target.end), None)
        others = [span for label in labels for span in label[:2] if span != target]
        if phrase is None or token.dep not in _ARGUMENTS[:3] or any(phrase.overlaps(span) for span in others):
            continue
        if any(child not in parse.indices(phrase) for child in parse.children[head]):
            continue
        pronoun = "it" if token.tag != "NNS" else "them" if token.dep == "dobj" else "they"
        pronoun = pronoun.capitalize() if phrase.start == 0 else pronoun
        new = Span(phrase.start, phrase.start + len(pronoun))
        moved = {span: Span(*(edge + (new.end - phrase.end) * (span > phrase) for edge in span)) for span in others}
        text = parse.text[: phrase.start] + pronoun + parse.text[phrase.end :]
        return Document("", text), [Labelled(moved.get(on, new), moved.get(by, new), sign) for on, by, sign in labels]
    return None


def _is_product(parse: Parse, index: int) -> bool:
    word = parse.word(index).lower()
    return fold(word) in _PRODUCTS or (word in _PRONOUNS and parse.tokens[index].dep in _ARGUMENTS)


def _triplet_examples(review: Encoded, labels: Sequence[Labelled]) -> Iterator[Example]:
    """The rules supply the opinions on the product that ASTE leaves out. Where they see none, nothing is known."""
    parse, states = review
    triplets = [Triplet(parse.indices(target), parse.indices(opinion), sign) for target, opinion, sign in labels]
    labelled = {index for triplet in triplets for index in (*triplet.target, *triplet.opinion)}
    for cue in find_cues(parse):
        is_open = cue.target is not None and labelled.isdisjoint((cue.target, *cue.words))
        if cue.target is not None and is_open and cue.polarity and not cue.rival and _is_product(parse, cue.target):
            first = cue.words[0] if cue.words[-1] - cue.words[0] < 3 else cue.words[-1]
            triplets.append(Triplet(range(cue.target, cue.target + 1), range(first, cue.words[-1] + 1), cue.polarity))
    classes = [UNKNOWN if _is_product(parse, index) else 0 for index in range(len(parse.tokens))]
    for triplet in triplets:
        classes[triplet.target[-1]] = 1 + SIGNS.index(triplet.polarity)
    for sentence in cut_sentences(parse, states):
        words = sentence.words
        inside = [
            Triplet(_shifted(triplet.target, words), _shifted(triplet.opinion, words), triplet.polarity)
            for triplet in triplets
            if triplet.target[-1] in words and triplet.opinion[-1] in words
        ]
        yield Example(sentence, 0, classes[words.start : words.stop], inside)


def _shifted(phrase: range, words: range) -> range:
    return range(max(phrase.start - words.start, 0), phrase.stop - words.start)


def _aspect_examples(review: Encoded, aspects: Sequence[Aspect]) -> Iterator[Example]:
    """An aspect that its sentence does not name is said of a pronoun, or leaves the product's words unknown."""
    parse, states = review
    classes = [0] * len(parse.tokens)
    for aspect in aspects:
        words, last = parse.indices(aspect.sentence), (keys_of(aspect.name) or ("",))[-1]
        named = [index for index in words if last in (fold(parse.word(index)), parse.tokens[index].lemma.lower())]
        nouns = [index for index in named if parse.tokens[index].pos not in ("ADJ", "ADV")]
        standing_in = [] if nouns else [index for index in words if _is_product(parse, index)]
        for index in (*named, *standing_in):
            classes[index] = classes[index] or UNKNOWN
        if nouns or (standing_in and (aspect.needs_pronoun or last in _PRODUCTS)):
            classes[(nouns or standing_in)[0]] = 1 + SIGNS.index(aspect.polarity)
    for sentence in cut_sentences(parse, states):
        yield Example(sentence, 1, classes[sentence.words.start : sentence.words.stop], [])
