"""Choosing a representative test set (the Twitter paper's section 3.1)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.corpora.counts import count_document
from core.corpora.splits import leak_groups
from core.documents import Document, Split
from core.errors import InputError
from core.formats.io.values import text_digest
from core.text.lexicon import is_hashtag, is_username, pronoun_person

MEASURES = ("tokens", "chains", "mentions")
BANDS = ("low", "median", "high")
MAX_SHARE = 0.15
OUTLIER = "outlier"

_LEAST_DOCUMENTS = 8
_PRONOUNS = {
    "plural pronoun": "we us our ours they them their theirs",
    "masculine pronoun": "he him his himself",
    "feminine pronoun": "she her hers herself",
    "neuter pronoun": "it its itself",
    "misspelt pronoun": "u ur ya yall em",
}
_PRONOUN_KINDS = {word: kind for kind, words in _PRONOUNS.items() for word in words.split()}
_PERSONS = {1: "1st person pronoun", 2: "2nd person pronoun", 3: "3rd person pronoun"}


class Profile(NamedTuple):
    """`band` is one of BANDS if all three sizes fall in it, OUTLIER if any is one, and otherwise None."""

    name: str
    sizes: tuple[int, ...]
    phenomena: Counter[str]
    band: str | None


class Check(NamedTuple):
    """One measure in the test set and in the whole corpus."""

    measure: str
    test: int
    corpus: int
    test_mean: float
    corpus_mean: float
    test_median: float
    corpus_median: float

    @property
    def share(self) -> float:
        return self.test / self.corpus if self.corpus else 0.0

    def cells(self) -> tuple[str, ...]:
        """Under `Selection.CHECK_COLUMNS`."""
        averages = (f"{test:.1f} / {corpus:.1f}" for test, corpus in (self[3:5], self[5:7]))
        return self.measure.capitalize(), f"{self.test:,}", f"{self.corpus:,}", f"{self.share:.1%}", *averages


@dataclass(frozen=True)
class Selection:
    CHECK_COLUMNS: ClassVar = ("", "Test", "Corpus", "Share", "Mean (test / corpus)", "Median (test / corpus)")

    profiles: tuple[Profile, ...]
    test: tuple[Profile, ...]

    def moves(self, documents: Iterable[Document]) -> dict[str, Split]:
        """The new split of each document with chains whose split changes. Dev stays, and the rest is train."""
        test = {profile.name for profile in self.test}
        free = (document for document in documents if document.chains is not None and document.split != "dev")
        wanted: list[tuple[Document, Split]] = [(one, "test" if one.id in test else "train") for one in free]
        return {document.id: split for document, split in wanted if split != document.split}

    @property
    def checks(self) -> list[Check]:
        checks = []
        for column, measure in enumerate(MEASURES):
            test, every = ([profile.sizes[column] for profile in side] for side in (self.test, self.profiles))
            checks.append(Check(measure, sum(test), sum(every), fmean(test), fmean(every), median(test), median(every)))
        return checks

    @property
    def coverage(self) -> dict[str, tuple[int, int]]:
        """For each phenomenon that the corpus has, its mentions in the test set and in the corpus."""
        test, corpus = (sum((profile.phenomena for profile in side), Counter()) for side in (self.test, self.profiles))
        return {name: (test[name], count) for name, count in sorted(corpus.items())}

    @property
    def warnings(self) -> list[str]:
        remarks = [
            f"The test set has {check.share:.1%} of the {check.measure}, which is not under {MAX_SHARE:.0%}."
            for check in self.checks
            if check.share >= MAX_SHARE
        ]
        if missing := [name for name, (count, _) in self.coverage.items() if not count]:
            remarks.append(f"The test set has no mention of these kinds: {', '.join(missing)}.")
        if not self.coverage:
            remarks.append("No mention is a pronoun, a hashtag or a username, so coverage cannot be checked.")
        if empty := [band for band in BANDS if all(profile.band != band for profile in self.test)]:
            remarks.append(f"The test set has no document in these bands: {', '.join(empty)}.")
        return remarks


def select_test_set(documents: Iterable[Document], share: float = 0.1) -> Selection:
    """Takes a document from each band in turn, that which adds most to the coverage, while within `share`.

    Dev documents are left alone. Documents that must stay on one side, like the threads of a conversation, go together.
    """
    if not 0 < share < MAX_SHARE:
        raise InputError(f"The test set's share is {share}. It must be above 0 and under {MAX_SHARE}.")
    listed, profiles = _profiles(documents)
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for number, group in enumerate(leak_groups(listed)):
        groups[group].append(number)
    free = [
        [profiles[n] for n in numbers] for numbers in groups.values() if all(listed[n].split != "dev" for n in numbers)
    ]
    free = [group for group in free if all(profile.band != OUTLIER for profile in group)]
    room = share * np.array([profile.sizes for profile in profiles]).sum(axis=0)
    test = _take(sorted(free, key=lambda group: (len(group), text_digest(group[0].name))), room)
    if not test:
        raise InputError(f"No typical document fits in {share:.0%} of this corpus. Raise the share, or label more.")
    return Selection(tuple(profiles), tuple(profile for profile in profiles if profile.name in test))


def present_test_set(documents: Iterable[Document]) -> Selection | None:
    """The test split that the documents have now, for the same checks."""
    listed, profiles = _profiles(documents)
    test = tuple(profile for document, profile in zip(listed, profiles, strict=True) if document.split == "test")
    return Selection(tuple(profiles), test) if test else None


def _take(groups: Sequence[list[Profile]], room: NDArray[np.float64]) -> set[str]:
    """Stops after the first round in which a band gives nothing, so that no other takes over the set."""
    sizes = np.array([np.sum([profile.sizes for profile in group], axis=0) for group in groups]).reshape(-1, len(room))
    kinds = [{kind for profile in group for kind in profile.phenomena} for group in groups]
    bands = [np.array([any(member.band == band for member in group) for group in groups], dtype=bool) for band in BANDS]
    bands = [in_band for in_band in bands if (in_band & (sizes <= room).all(axis=1)).any()]
    free, covered = np.ones(len(groups), dtype=bool), set[str]()
    is_even = bool(bands)
    while is_even:
        for in_band in bands:
            fitting = np.flatnonzero(free & in_band & (sizes <= room).all(axis=1))
            if len(fitting):
                best = max(fitting, key=lambda number: len(kinds[number] - covered))
                free[best], room = False, room - sizes[best]
                covered |= kinds[best]
            else:
                is_even = False
    return {profile.name for number in np.flatnonzero(~free).tolist() for profile in groups[number]}


def _profiles(documents: Iterable[Document]) -> tuple[list[Document], list[Profile]]:
    """The median band is the middle quarter. An outlier lies beyond Tukey's fences, as in a box plot."""
    listed = [document for document in documents if document.chains is not None]
    if len(listed) < _LEAST_DOCUMENTS:
        raise InputError(f"Quartiles need at least {_LEAST_DOCUMENTS} documents with chains, not {len(listed)}.")
    sizes = np.array([[getattr(size, name) for name in MEASURES] for size in map(count_document, listed)])
    low, middle_low, middle_high, high = np.percentile(sizes, [25, 37.5, 62.5, 75], axis=0)
    reach = 1.5 * (high - low)
    tests = {
        OUTLIER: (((sizes < low - reach) | (sizes > high + reach)) & (reach > 0)).any(axis=1),
        "median": ((middle_low <= sizes) & (sizes <= middle_high)).all(axis=1),
        "low": (sizes <= low).all(axis=1),
        "high": (sizes >= high).all(axis=1),
    }
    bands = [next((band for band, holds in tests.items() if holds[number]), None) for number in range(len(listed))]
    each = zip(listed, sizes.tolist(), bands, strict=True)
    return listed, [Profile(one.id, tuple(size), Counter(_phenomena(one)), band) for one, size, band in each]


def _phenomena(document: Document) -> Iterator[str]:
    for chain in document.chains or ():
        for words in (span.of(document.text) for span in chain.mentions):
            if person := pronoun_person(words):
                yield _PERSONS[person]
                yield from filter(None, [_PRONOUN_KINDS.get(words.lower())])
            elif is_hashtag(words) or is_username(words):
                yield "hashtag" if is_hashtag(words) else "username"
