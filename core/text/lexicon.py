"""The closed word classes that proposals, models and error slices must agree on."""

import regex

HASHTAG = regex.compile(r"(?<![\w&])#[\d_]*+\w+")
# A plain handle, Mastodon's @name@host, or Bluesky's @name.host.tld.
USERNAME = regex.compile(r"(?<!\w)@\w+(?:@[\w-]+(?:\.[\w-]+)+|(?:\.[a-z0-9-]+){2,})?")
LINK = regex.compile(r"https?://\S*[\w/]")
EMOJI = regex.compile(r"\p{Regional_Indicator}{1,2}|(?=\p{Extended_Pictographic})\X")

_PRONOUNS = {
    1: "i me my mine myself we us our ours ourselves",
    2: "you your yours yourself yourselves u ur ya y'all yall",
    3: "he him his himself she her hers herself it its itself they them their theirs themselves themself em 'em",
}
_PERSON = {word: person for person, words in _PRONOUNS.items() for word in words.split()}
DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})


def pronoun_person(mention: str) -> int | None:
    """1, 2 or 3 for a personal, possessive or reflexive pronoun; otherwise None."""
    if mention == "US":  # The country far more often than a shouted pronoun.
        return None
    return _PERSON.get(mention.lower().replace("’", "'"))


def is_pronoun(mention: str) -> bool:
    """A pronoun with a person, or a demonstrative standing alone."""
    return pronoun_person(mention) is not None or mention.lower() in DEMONSTRATIVES


def is_hashtag(mention: str) -> bool:
    return HASHTAG.fullmatch(mention) is not None


def is_username(mention: str) -> bool:
    return USERNAME.fullmatch(mention) is not None
