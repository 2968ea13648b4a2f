"""What grammar tells of a mention, labelled or proposed. Candidate pairs and the rule-based resolver read these."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from core.documents import Document, Span, Turn
from core.text.lexicon import DEMONSTRATIVES, is_hashtag, is_pronoun, is_username, pronoun_person
from core.text.parses import Parse
from core.text.words import fold, is_name_word, keys_of, word_set

ORDINALS = word_set("one ones first second third last former latter other others")
# Nouns that can stand for any product.
_GENERIC = word_set("product item unit device thing machine model purchase gadget buy baby piece")
_INDEFINITE = word_set("a an no any another some every each")
_PLURAL = word_set(
    "we us our ours ourselves yourselves they them their theirs themselves em 'em these those both ones others"
)
_PEOPLE = word_set(
    "agent aunt author baby boss boy boyfriend brother buyer child cop cousin customer dad daughter doctor driver "
    "father folk friend girl girlfriend granddaughter grandfather grandma grandmother grandson gunman guy hostage "
    "husband journalist kid lady man manager mom mother mum neighbor neighbour nephew niece officer owner parent "
    "partner people person pilot police president rep representative reviewer seller shooter sister son staff student "
    "suspect teacher team technician terrorist uncle user victim wife woman"
)
_GROUPS = word_set(
    "airline company family government group manufacturer media police press seller service staff store team"
)
_GENDERED = word_set("he him his himself she her hers herself")
_MODIFIERS = ("amod", "compound", "nummod", "nmod")


class Form(Enum):
    """Possessives ("my lamp") are definite, and "the red one" is an ordinal."""

    PRONOUN = "pronoun"
    HASHTAG = "hashtag"
    USERNAME = "username"
    ORDINAL = "ordinal"
    DEFINITE = "definite"
    NAME = "name"
    INDEFINITE = "indefinite"


@dataclass(frozen=True)
class Traits:
    """`key` is the folded head word, `first` the first word, `role` the head's dependency label.

    `proper` says that the head is a name, as in "my Kestrel". `person` is a pronoun's.
    `human` is true for people, and `group` for what may be an organisation.
    """

    span: Span
    form: Form
    head: int
    key: str
    first: str
    modifiers: frozenset[str]
    role: str
    proper: bool
    plural: bool
    person: int | None
    human: bool
    group: bool
    sentence: int
    turn: int

    @property
    def is_participant(self) -> bool:
        """A first or second person pronoun."""
        return self.person in (1, 2)

    @property
    def is_named(self) -> bool:
        return self.form in (Form.NAME, Form.HASHTAG, Form.USERNAME)

    @property
    def is_vague(self) -> bool:
        """Its head does not say what it is: "it", "the red one", "this product"."""
        return self.form in (Form.PRONOUN, Form.ORDINAL) or self.key in _GENERIC


@dataclass(frozen=True)
class Topics:
    """Head words that a document repeats, and those it is about: its commonest, its domain's, and any after "this"."""

    repeated: frozenset[str]
    main: frozenset[str]

    @classmethod
    def of(cls, document: Document, mentions: Iterable[Traits]) -> "Topics":
        nouns = {mention.head: mention for mention in mentions if mention.form is not Form.PRONOUN}.values()
        counts = Counter(noun.key for noun in nouns)
        main = {noun.key for noun in nouns if noun.first == "this"} | {key for key, _ in counts.most_common(1)}
        repeated = frozenset(key for key, count in counts.items() if count > 1)
        return cls(repeated, frozenset(main.union(keys_of(document.domain or ""))))


def describe(document: Document, parse: Parse, span: Span) -> Traits:
    turn = max(bisect_right(document.turns, span.start, key=_start) - 1, 0)
    head = parse.head(span)
    if head is None:
        return Traits(span, Form.INDEFINITE, -1, "", "", frozenset(), "", False, False, None, False, False, 0, turn)
    text, token, inside = parse.phrase(span), parse.tokens[head], parse.indices(span)
    form = _form(parse, span, head)
    word = text.lower() if form is Form.PRONOUN else parse.word(head).lower()
    key = word if form is Form.PRONOUN else fold(token.lemma if token.pos == "NOUN" else word)
    modifiers = [i for i in inside if i != head and parse.tokens[i].dep in _MODIFIERS]
    joined = any(parse.tokens[child].dep == "conj" and child in inside for child in parse.children[head])
    person = pronoun_person(text)
    named = form in (Form.NAME, Form.HASHTAG, Form.USERNAME)
    return Traits(
        span=span,
        form=form,
        head=head,
        key=key,
        first=parse.word(inside[0]).lower(),
        modifiers=frozenset(fold(parse.word(index)) for index in modifiers),
        role=token.dep,
        proper=named or is_name_word(parse, head),
        plural=word in _PLURAL or (form is not Form.PRONOUN and (joined or token.tag in ("NNS", "NNPS"))),
        person=person,
        human=person in (1, 2) or word in _GENDERED or key in _PEOPLE or (named and token.entity.endswith("PERSON")),
        group=named or key in _GROUPS,
        sentence=token.sentence,
        turn=turn,
    )


def opens_reply(document: Document, parse: Parse, mention: Traits) -> bool:
    """One of the handles that a platform puts in front of a reply, and no part of its sentence."""
    if mention.form is not Form.USERNAME or mention.turn == 0:
        return False
    index, start = mention.head, document.turns[mention.turn].start
    if index + 1 < len(parse.tokens) and mention.role == "nsubj" and parse.tokens[index + 1].tag in ("VBZ", "VBD"):
        return False
    while index >= 0 and parse.tokens[index].start >= start and is_username(parse.word(index)):
        index -= 1
    return index < 0 or parse.tokens[index].start < start


def is_verb(parse: Parse, span: Span) -> bool:
    head = parse.head(span)
    return head is not None and parse.tokens[head].pos == "VERB" and _form(parse, span, head) is Form.INDEFINITE


def _form(parse: Parse, span: Span, head: int) -> Form:
    text = parse.phrase(span)
    for form, matches in ((Form.PRONOUN, is_pronoun), (Form.HASHTAG, is_hashtag), (Form.USERNAME, is_username)):
        if matches(text):
            return form
    inside = parse.indices(span)
    opening = [parse.word(index).lower() for index in inside[:2]]
    first = opening[-1] if opening[0] in ("all", "half") else opening[0]
    if first in _INDEFINITE:
        return Form.INDEFINITE
    if parse.word(head).lower() in ORDINALS:
        return Form.ORDINAL
    possessed = pronoun_person(first) or any(parse.tokens[index].tag == "POS" for index in inside if index < head)
    if possessed or first in DEMONSTRATIVES or first in ("the", "both"):
        return Form.DEFINITE
    return Form.NAME if parse.tokens[head].pos == "PROPN" else Form.INDEFINITE


def _start(turn: Turn) -> int:
    return turn.start
