"""Made-up reviews whose labels follow from how they are built, and a small encoder to learn them with."""

import random
from dataclasses import replace
from itertools import combinations

from core.documents import Chain, Document, Pair, Span
from tests.core.evaluation.analysis.marked import marked as marked_posts

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_PRODUCTS = {"kettle": ("lid", "handle", "spout", "cord"), "lamp": ("shade", "switch", "bulb", "base")}
_TRAITS = ("is flimsy", "looks good", "broke today", "feels solid", "got very hot")


def marked(name, *parts, **fields):
    """A part is text, or (text, entity) for a mention. Every two mentions are a labelled pair."""
    text, mentions = "", []
    for part in parts:
        words, entity = (part, None) if isinstance(part, str) else part
        if entity:
            mentions.append((Span(len(text), len(text) + len(words)), entity))
        text += words
    entities = dict.fromkeys(entity for _, entity in mentions)
    chains = tuple(Chain(tuple(span for span, own in mentions if own == entity)) for entity in entities)
    pairs = tuple(Pair(first, second, int(a == b)) for (first, a), (second, b) in combinations(mentions, 2))
    return Document(name, text, chains=chains, pairs=pairs, **fields)


def reviews(train=12, dev=4, test=4):
    choose = random.Random(0)
    documents = []
    for number, split in enumerate(["train"] * train + ["dev"] * dev + ["test"] * test):
        domain = list(_PRODUCTS)[number % 2]
        first, second = choose.sample(_PRODUCTS[domain], 2)
        traits = choose.sample(_TRAITS, 3)
        parts = (
            *("I bought ", (f"a {domain}", "product"), f" on day {number}. "),
            *((f"The {first}", first), f" {traits[0]} and ", ("it", first), f" {traits[1]}. "),
            *((f"The {second}", second), f" {traits[2]}. Still, I like ", (f"the {domain}", "product")),
            *(" and ", (f"the {second}", second), "."),
        )
        documents.append(marked(f"r{number}", *parts, domain=domain, split=split))
    return documents


def write_small_encoder(folder):
    """MiniLM's two lowest layers."""
    from transformers import AutoModel, AutoTokenizer

    AutoModel.from_pretrained(MINILM, num_hidden_layers=2).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MINILM).save_pretrained(folder)
    return str(folder)


def write_glove(path):
    choose = random.Random(0)
    words = sorted({word for document in reviews() for word in document.text.lower().replace(".", " ").split()})
    path.write_text("".join(f"{word} {' '.join(f'{choose.gauss():.3f}' for _ in range(16))}\n" for word in words))
    return str(path)


def threads(train=12, dev=3, test=3):
    """One person's "I" is the other's "you", and which of them speaks first varies."""
    choose, documents = random.Random(0), []
    for number, split in enumerate(["train"] * train + ["dev"] * dev + ["test"] * test):
        first, second = choose.sample(["ann", "bob", "cat", "dan"], 2)
        thing, trait = choose.choice(list(_PRODUCTS)), choose.choice(_TRAITS)
        posts = [
            f"{first}: [a|I] got [x|a {thing}] on day {number} and [x|it] {trait}.",
            f"{second}: [a|@{first}] [b|I] think [a|you] should return [x|it].",
            f"{first}: [b|@{second}] [b|you] are right, so [a|I] will.",
            f"{second}: [b|I] am glad.",
        ]
        document = marked_posts(*posts[: choose.choice([3, 4])], name=f"t{number}")
        documents.append(replace(document, domain="threads", genre="tweet", split=split))
    return documents


def of_genres(documents, *genres):
    return [replace(document, genre=genres[number % len(genres)]) for number, document in enumerate(documents)]
