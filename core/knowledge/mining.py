"""Mining a domain's knowledge from parsed documents (section 3.1)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from core.documents import Document
from core.knowledge.extraction import content_words, phrases_in
from core.knowledge.kinds import Clue, Usage, accept_links, clues_in
from core.knowledge.ranking import RankedPhrase, best_first
from core.knowledge.records import check_stamp, stamp
from core.text.parses import Parse
from core.text.words import fold, is_mention_word, is_name_word, keys_of

_FORMAT = "mined knowledge"
_READABLE_CHARACTERS = 90


class Example(NamedTuple):
    document: str
    text: str


class Sentence(NamedTuple):
    document: int
    text: str
    phrases: tuple[str, ...]
    clues: tuple[Clue, ...]


@dataclass(frozen=True)
class MinedDomain:
    """One domain's sentences, each reduced to its phrases, and counts of how its words are used.

    Shards add: `a + b` equals mining both sets of documents at once. Co-occurrence is counted when a word is ranked,
    so the size is linear in the text. `forms` maps the inflections that `fold` cannot undo to their keys.
    `passing` counts the documents that hold a word only as another part of speech ("like" as a preposition).
    """

    documents: tuple[str, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    usage: Usage = field(default_factory=lambda: Usage(Counter(), Counter(), Counter()))
    forms: frozenset[tuple[str, str]] = frozenset()
    passing: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "MinedDomain") -> "MinedDomain":
        return add_shards([{"": self}, {"": other}])[""]

    def mention_words(self, mention: str) -> list[str]:
        """A typed mention's words as this domain spells them: those that it mostly uses as nouns or names, else any."""
        keys = [key if key in self._postings else self._forms.get(key, key) for key in keys_of(mention)]
        known = [key for key in dict.fromkeys(keys) if key in self._postings]
        nouns = [key for key in known if 2 * self.usage.nouns[key] >= self._uses(key)]
        return [self._spelling[key] for key in nouns or known]

    def rank(self, mention: str) -> list[RankedPhrase]:
        """Every phrase of every word of a typed mention, best first. `Cutoff.split` filters them."""
        return sorted(chain.from_iterable(map(self.rank_word, self.mention_words(mention))), key=best_first)

    def rank_word(self, word: str, min_count: int = 1) -> list[RankedPhrase]:
        """A word's kind-of links, and its phrases that reach `min_count`, in no order."""
        key = word if word in self._postings else fold(word)
        counts = Counter(chain.from_iterable(self._phrases[number] for number in self._postings.get(key, ())))
        for phrase in self._containing.get(key, ()):
            del counts[phrase]
        most = max(counts.values(), default=1)
        kinds = {self._spelling[fold(kind)] for kind in self._kinds.get(key, ())}
        rows = []
        for phrase, count in counts.items():
            if count >= min_count or phrase in kinds:
                tf, idf = count / most, self._idf[phrase]  # eq. 1, 2
                rows.append(RankedPhrase(word, phrase, count, tf, idf, tf * idf, phrase in kinds))  # eq. 3
        return rows

    def examples(self, row: RankedPhrase, limit: int = 3) -> list[Example]:
        """Sentences with both the word and the phrase: those that show a kind-of link, then the easiest to read."""

        def order(sentence: Sentence) -> tuple[bool, int]:
            shows = row.kind_of and any(
                clue.word == fold(row.word) and fold(clue.kind) == fold(row.phrase) for clue in sentence.clues
            )
            return not shows, abs(len(sentence.text) - _READABLE_CHARACTERS)

        both = (self.sentences[n] for n in self._postings.get(fold(row.word), ()) if row.phrase in self._phrases[n])
        distinct = {sentence.text: sentence for sentence in both}
        return [Example(self.documents[s.document], s.text) for s in sorted(distinct.values(), key=order)[:limit]]

    def frequent_words(self, limit: int = 30) -> list[tuple[str, int]]:
        """The commonest mention words, each with the number of its uses."""
        commonest = sorted(self.usage.nouns.items(), key=lambda item: (-item[1], item[0]))[:limit]
        return [(self._spelling.get(key, key), count) for key, count in commonest]

    def to_record(self) -> dict[str, Any]:
        """For JSON. A sentence lists its phrases by number."""
        numbers = {phrase: n for n, phrase in enumerate(self._frequency)}
        sentences = [(row.document, row.text, [numbers[p] for p in row.phrases], row.clues) for row in self.sentences]
        return stamp(
            _FORMAT,
            documents=self.documents,
            phrases=list(numbers),
            sentences=sentences,
            usage=self.usage._asdict(),
            forms=sorted(self.forms),
            passing=self.passing,
        )

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "MinedDomain":
        check_stamp(_FORMAT, record)
        phrase = record["phrases"].__getitem__
        sentences = (
            Sentence(document, text, tuple(map(phrase, phrases)), tuple(map(Clue._make, clues)))
            for document, text, phrases, clues in record["sentences"]
        )
        usage = Usage(**{name: Counter(counts) for name, counts in record["usage"].items()})
        forms = frozenset(map(tuple, record["forms"]))
        return cls(tuple(record["documents"]), tuple(sentences), usage, forms, Counter(record["passing"]))

    def _uses(self, key: str) -> int:
        return len(self._postings[key]) + self.passing[key]

    @cached_property
    def _frequency(self) -> Counter[str]:
        return Counter(chain.from_iterable(sentence.phrases for sentence in self.sentences))

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {phrase: " ".join(map(fold, phrase.split())) for phrase in self._frequency}

    @cached_property
    def _spelling(self) -> dict[str, str]:
        """The tagger leaves a plural on what it takes for a name, so a key goes by its commonest spelling."""
        rising = sorted(self._frequency, key=lambda phrase: (self._frequency[phrase], -len(phrase), phrase))
        return {self._keys[phrase]: phrase for phrase in rising}

    @cached_property
    def _phrases(self) -> list[tuple[str, ...]]:
        spell = {phrase: self._spelling[key] for phrase, key in self._keys.items()}.__getitem__
        return [tuple(set(map(spell, sentence.phrases))) for sentence in self.sentences]

    @cached_property
    def _postings(self) -> dict[str, list[int]]:
        """The sentences that hold each folded phrase."""
        postings = defaultdict(list)
        for number, phrases in enumerate(self._phrases):
            for phrase in phrases:
                postings[self._keys[phrase]].append(number)
        return dict(postings)

    @cached_property
    def _containing(self) -> dict[str, list[str]]:
        """The phrases that a word is part of, which tell nothing new about it."""
        containing = defaultdict(list)
        for phrase, key in self._keys.items():
            for word in key.split():
                containing[word].append(phrase)
        return dict(containing)

    @cached_property
    def _idf(self) -> dict[str, float]:
        document_of = [sentence.document for sentence in self.sentences].__getitem__
        holding = {key: len(set(map(document_of, held))) + self.passing[key] for key, held in self._postings.items()}
        return {self._spelling[key]: math.log(len(self.documents) / count) for key, count in holding.items()}

    @cached_property
    def _kinds(self) -> dict[str, list[str]]:
        clues = chain.from_iterable(sentence.clues for sentence in self.sentences)
        return accept_links(clues, self.usage, {key: self._uses(key) for key in self._postings})

    @cached_property
    def _forms(self) -> dict[str, str]:
        return dict(sorted(self.forms))


def may_feed_mining(document: Document) -> bool:
    """Knowledge comes from unlabelled and training documents, so that dev and test stay unseen."""
    return document.split not in ("dev", "test")


def mine_domains(documents: Iterable[Document], parses: Iterable[Parse]) -> dict[str, MinedDomain]:
    """Each domain's knowledge, from those of the documents that may feed it. Neither argument is held in memory."""
    miners: defaultdict[str, _Miner] = defaultdict(_Miner)
    for document, parse in zip(documents, parses, strict=True):
        if may_feed_mining(document):
            miners[document.domain_name].add(document.id, parse)
    return {domain: miner.finish() for domain, miner in miners.items()}


def add_shards(shards: Iterable[Mapping[str, MinedDomain]]) -> dict[str, MinedDomain]:
    """What mining all their documents at once gives, in time linear in their size."""
    miners: defaultdict[str, _Miner] = defaultdict(_Miner)
    for shard in shards:
        for domain, mined in shard.items():
            miners[domain].absorb(mined)
    return {domain: miner.finish() for domain, miner in miners.items()}


class _Miner:
    def __init__(self) -> None:
        self._documents: list[str] = []
        self._sentences: list[Sentence] = []
        self._usage = Usage(Counter(), Counter(), Counter())
        self._forms: set[tuple[str, str]] = set()
        self._passing: Counter[str] = Counter()

    def add(self, document_id: str, parse: Parse) -> None:
        passing = {fold(token.lemma) for token in parse.tokens}
        for sentence in parse.sentences:
            if words := content_words(parse, sentence):
                text = parse.text[parse.tokens[sentence[0]].start : parse.tokens[sentence[-1]].end]
                phrases = tuple(dict.fromkeys(phrases_in(parse, words)))
                self._sentences.append(Sentence(len(self._documents), text, phrases, tuple(clues_in(parse, words))))
                self._count_uses(parse, words)
                passing.difference_update(map(fold, words.values()))
        self._passing.update(sorted(filter(str.isalnum, passing)))
        self._documents.append(document_id)

    def absorb(self, mined: MinedDomain) -> None:
        offset = len(self._documents)
        self._documents += mined.documents
        self._sentences += (row._replace(document=row.document + offset) for row in mined.sentences)
        for ours, theirs in zip((*self._usage, self._passing), (*mined.usage, mined.passing), strict=True):
            ours.update(theirs)
        self._forms |= mined.forms

    def _count_uses(self, parse: Parse, words: Mapping[int, str]) -> None:
        for index, lemma in words.items():
            key, form = fold(lemma), fold(parse.word(index))
            if form != key:
                self._forms.add((form, key))
            if is_mention_word(parse, index):
                self._usage.nouns[key] += 1
                if is_name_word(parse, index):
                    self._usage.names[key] += 1
                if (children := parse.children[index]) and parse.word(children[0]).lower() in ("this", "these"):
                    self._usage.pointed_at[key] += 1

    def finish(self) -> MinedDomain:
        documents, sentences = tuple(self._documents), tuple(self._sentences)
        return MinedDomain(documents, sentences, self._usage, frozenset(self._forms), self._passing)
