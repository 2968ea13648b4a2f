"""Which words praise and which blame: VADER's lexicon (Hutto and Gilbert 2014), corrected for talk about products."""

from functools import cache

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from core.text.words import word_set

# On VADER's scale of -4 to 4. Its weaker nouns and verbs are mostly plain words in a review: "play", "charge", "alarm".
_WEAKEST = {"ADJ": 0.8, "ADV": 1.2, "NOUN": 1.6, "VERB": 1.8}
_PRAISE = word_set(
    "accurate affordable bargain breeze bright cheap clear compact convenient crisp decent dependable durable "
    "exceptional fast fine flawless flawlessly functional gem handy ideal incredible inexpensive intuitive "
    "lightweight like must neat phenomenal plus portable powerful quick quickly quiet readable reasonable recommend "
    "reliable responsive rock sharp simple sleek slick slim smooth smoothly snappy solid stable straightforward "
    "stunning sturdy stylish unbeatable usable versatile vibrant vivid well worth"
)
_BLAME = word_set(
    "avoid awkward blurry break broken buggy bulky cheaply clumsy clunky complaint complicated confusing crack crash "
    "cumbersome defect defective dim disadvantage dislike downside drain drawback expensive faulty flaw flimsy "
    "fragile freeze fuzzy garbage glitch glitchy grainy gripe hard inaccurate inconvenient issue joke junk lack lag "
    "laggy leak limited malfunction mediocre muffled noisy overheat overpriced poorly pricey rattle refund regret "
    "scratched shoddy slow slowly sluggish stink suck tinny trash unacceptable unreliable unresponsive unstable "
    "unusable worthless"
)
_NEITHER = word_set(
    "accept accidentally active alarm alone battery care careful certain clearly creative credit dear definitely "
    "empty entertainment extend free friend gift god grant hand help holiday honest honestly hope hopefully important "
    "interest interested kind lit lol lower matter natural number original party play please positive pretty ready "
    "safety save security serious share significant smart sorry special super support sure surprised thank thanks top "
    "true truly virus want wish yes"
)

# Adjectives of measure, which are good or bad only of something: 1 for much, -1 for little.
MEASURES = {
    **dict.fromkeys(word_set("big heavy high huge large long loud thick wide"), 1),
    **dict.fromkeys(word_set("light low narrow short small thin tiny"), -1),
}
_MORE_IS_BETTER = word_set(
    "capacity display life memory quality range reception resolution ringer screen signal sound speaker speakerphone "
    "speed storage volume"
)
_LESS_IS_BETTER = word_set("cost delay lag noise price size weight")
# Words whose polarity the verb before them decides: "lasts long", "feels cheap".
BESIDE_VERBS = {("long", "last"): 1, ("cheap", "feel"): -1, ("cheap", "look"): -1, ("cheap", "sound"): -1}
# What an adjective is about when it is said of the whole product.
IMPLIED_ATTRIBUTES = {
    **dict.fromkeys(word_set("affordable cheap expensive inexpensive overpriced pricey"), "price"),
    **dict.fromkeys(word_set("big bulky compact huge large slim small thick thin tiny"), "size"),
    **dict.fromkeys(word_set("heavy light lightweight"), "weight"),
    **dict.fromkeys(word_set("fast laggy quick slow sluggish snappy"), "speed"),
    **dict.fromkeys(word_set("loud noisy quiet"), "noise"),
}
# Or what the verb beside it is about: "looks great", "easy to install".
VERB_ATTRIBUTES = {
    "arrive": "delivery", "clean": "cleaning", "deliver": "delivery", "feel": "feel", "install": "installation",
    "look": "look", "navigate": "navigation", "operate": "use", "set": "setup", "setup": "setup",
    "ship": "delivery", "sound": "sound", "use": "use",
}  # fmt: skip
# Names of things, in which the adjective judges nothing.
SET_PHRASES = frozenset(
    tuple(phrase.split("-"))
    for phrase in word_set(
        "best-buy compact-flash hard-case hard-disk hard-drive hard-reset good-luck portable-player slow-motion "
        "slow-shutter fast-forward quick-start"
    )
)


def polarity(lemma: str, pos: str) -> int:
    """1 for praise, -1 for blame and 0 for neither. `pos` is a Universal part of speech."""
    lemma = lemma.lower()
    if pos not in _WEAKEST or lemma in _NEITHER or lemma in MEASURES:
        return 0
    if lemma in _PRAISE or lemma in _BLAME:
        return 1 if lemma in _PRAISE else -1
    valence = _vader().get(lemma, 0.0)
    return 0 if abs(valence) < _WEAKEST[pos] else 1 if valence > 0 else -1


def measure_polarity(adjective: str, noun: str) -> int:
    """A long life is good and a long delay bad; of a long cord nothing can be said."""
    if adjective in ("heavy", "light"):
        return -MEASURES[adjective]
    return MEASURES[adjective] * ((noun in _MORE_IS_BETTER) - (noun in _LESS_IS_BETTER))


@cache
def _vader() -> dict[str, float]:
    return SentimentIntensityAnalyzer().lexicon
