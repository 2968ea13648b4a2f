"""Named subsets of pairs. The anaphor decides a pair's slice; for hashtags and usernames either side does."""

from collections.abc import Callable
from dataclasses import dataclass

from core.documents import Document, Span
from core.text.lexicon import is_hashtag, is_pronoun, is_username, pronoun_person

_Test = Callable[[Document, Span, Span], bool]


@dataclass(frozen=True)
class Slice:
    """`holds` takes the document, the mention and the anaphor."""

    title: str
    holds: _Test


def _anaphor(test: Callable[[str], bool]) -> _Test:
    return lambda document, mention, anaphor: test(anaphor.of(document.text))


def _either(test: Callable[[str], bool]) -> _Test:
    return lambda document, mention, anaphor: test(mention.of(document.text)) or test(anaphor.of(document.text))


SLICES = {
    "all": Slice("All pairs", lambda document, mention, anaphor: True),
    "pronoun": Slice("Pronouns", _anaphor(is_pronoun)),
    "pronoun_1st": Slice("1st person pronouns", _anaphor(lambda words: pronoun_person(words) == 1)),
    "pronoun_2nd": Slice("2nd person pronouns", _anaphor(lambda words: pronoun_person(words) == 2)),
    "pronoun_3rd": Slice("3rd person pronouns", _anaphor(lambda words: pronoun_person(words) == 3)),
    "not_pronoun": Slice("Other anaphors", _anaphor(lambda words: not is_pronoun(words))),
    "hashtag": Slice("Hashtags", _either(is_hashtag)),
    "username": Slice("Usernames", _either(is_username)),
}
