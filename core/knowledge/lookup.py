"""The knowledge that one run uses, frozen and reduced to what a lookup needs."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property, lru_cache, partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from core.documents import DEFAULT_DOMAIN, Document, Span
from core.errors import InputError
from core.knowledge.affect import Affect
from core.knowledge.curation import Edit, edits_by_word
from core.knowledge.general import PHRASES_PER_WORD, GeneralKnowledge
from core.knowledge.mining import MinedDomain, mine_domains
from core.knowledge.phrases import Phrase, head_distances
from core.knowledge.ranking import Cutoff
from core.knowledge.records import check_stamp, stamp
from core.knowledge.ties import Tie, collect_ties, head_key
from core.text.parses import Parse
from core.text.words import fold, keys_of, mention_keys

Source = Literal["domain", "general", "affect", "user"]
SOURCES: tuple[Source, ...] = get_args(Source)
MAX_PHRASES = 32
FILE_NAME = "knowledge.json"

_FORMAT = "run knowledge"
_TABLES: dict[Source, tuple[str, ...]] = {
    "domain": ("mined", "kinds"),
    "general": ("general",),
    "affect": ("vectors",),
    "user": ("chosen", "blocked", "stated"),
}
_EDITED = {"pin": ("chosen",), "add": ("chosen",), "kind": ("chosen", "stated"), "block": ("blocked",)}
_ByDomainAndWord = Mapping[str, Mapping[str, Sequence[Any]]]


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Make one with `build_knowledge`; `Knowledge()` knows nothing. Every table is keyed by folded words.

    `mined` lists (phrase, score), `general` (phrase, is a verb phrase), and `kinds`, `chosen` and `blocked` phrases.
    `stated` are those of the chosen phrases that a person gave as kinds.
    """

    domains: Sequence[str] = ()
    cutoff: Cutoff = field(default_factory=Cutoff)
    mined: _ByDomainAndWord = field(default_factory=dict, repr=False)
    kinds: _ByDomainAndWord = field(default_factory=dict, repr=False)
    chosen: _ByDomainAndWord = field(default_factory=dict, repr=False)
    blocked: _ByDomainAndWord = field(default_factory=dict, repr=False)
    general: Mapping[str, Sequence[tuple[str, bool]]] = field(default_factory=dict, repr=False)
    vectors: Mapping[str, Sequence[float]] = field(default_factory=dict, repr=False)
    stated: _ByDomainAndWord = field(default_factory=dict, repr=False)

    @property
    def sources(self) -> tuple[Source, ...]:
        """Those that hold anything. "domain" includes kind-of links."""
        return tuple(source for source in SOURCES if any(getattr(self, table) for table in _TABLES[source]))

    def without(self, *sources: Source) -> "Knowledge":
        emptied: dict[str, Any] = {table: {} for source in sources for table in _TABLES[source]}
        return replace(self, **emptied)

    def phrases(self, domain: str | None, parse: Parse, mention: Span) -> tuple[Phrase, ...]:
        """At most MAX_PHRASES: the user's, kind-of links, mined phrases by score, then general ones."""
        return self._cached_phrases(self._domain(domain), mention_keys(parse, mention))

    def ties(self, domain: str | None, word: str) -> Mapping[str, Tie]:
        """Gives the folded head words that a word is tied to. Ties are directed: ask about the other word too."""
        return self._cached_ties(self._domain(domain), fold(word))

    def stated_kinds(self, domain: str | None) -> dict[str, list[str]]:
        """Gives the kind-of links that people added: each folded word with the head words of its kinds."""
        return {word: list(map(head_key, kinds)) for word, kinds in self.stated.get(self._domain(domain), {}).items()}

    def with_edits_of(self, edited: "Knowledge") -> "Knowledge":
        """Takes another's pins, blocks and additions in place of its own, so that a finished run follows new edits."""
        return replace(self, **{table: getattr(edited, table) for table in _TABLES["user"]})

    @property
    def affect_width(self) -> int:
        return Affect(self.vectors).width

    def affect(self, word: str) -> NDArray[np.float32]:
        """[affect_width], zeros for an unknown word. Plurals are understood; give a verb's lemma."""
        vector = self.vectors.get(word.lower()) or self.vectors.get(fold(word))
        return np.zeros(self.affect_width, np.float32) if vector is None else np.array(vector, np.float32)

    @cached_property
    def version(self) -> str:
        """A hash of the content."""
        return hashlib.sha256(self._to_json().encode()).hexdigest()[:12]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE_NAME).write_text(self._to_json(), encoding="ascii")

    @classmethod
    def load(cls, folder: Path) -> "Knowledge":
        path = folder / FILE_NAME
        try:
            record = json.loads(path.read_bytes())
            check_stamp(_FORMAT, record)
            tables = {table.name: ({"stated": {}} | record)[table.name] for table in fields(cls)}
            return replace(cls(**tables), cutoff=Cutoff(**record["cutoff"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is missing or damaged. Copy the run's whole folder, or train again.") from None

    def _to_json(self) -> str:
        tables = {table.name: getattr(self, table.name) for table in fields(self)}
        if not self.stated:  # So that knowledge without them keeps the version that it had before they existed.
            del tables["stated"]
        record = stamp(_FORMAT, **tables | {"cutoff": asdict(self.cutoff)})
        return json.dumps(record, sort_keys=True, separators=(",", ":"))

    @cached_property
    def _cached_phrases(self) -> Callable[[str, tuple[str, ...]], tuple[Phrase, ...]]:
        return lru_cache(maxsize=2**15)(self._phrases)

    @cached_property
    def _cached_ties(self) -> Callable[[str, str], Mapping[str, Tie]]:
        return lru_cache(maxsize=2**15)(self._ties)

    def _domain(self, domain: str | None) -> str:
        domain = domain or DEFAULT_DOMAIN
        return self.domains[0] if domain == DEFAULT_DOMAIN and len(self.domains) == 1 else domain

    def _rows(self, domain: str, keys: Sequence[str], table: _ByDomainAndWord) -> list[Any]:
        """A table's rows for these words, without the blocked ones. A row is a phrase or starts with one."""
        rows = []
        for key in keys:
            blocked = set(map(keys_of, self.blocked.get(domain, {}).get(key, ())))
            for row in table.get(domain, {}).get(key, ()):
                if not blocked or keys_of(row if isinstance(row, str) else row[0]) not in blocked:
                    rows.append(row)
        return rows

    def _ties(self, domain: str, key: str) -> Mapping[str, Tie]:
        rows = partial(self._rows, domain, [key])
        kinds = [*rows(self.kinds), *rows(self.stated)]
        return collect_ties(rows(self.mined), kinds, rows(self.chosen), rows({domain: self.general}))

    def _phrases(self, domain: str, keys: tuple[str, ...]) -> tuple[Phrase, ...]:
        rows = partial(self._rows, domain, keys)
        kinds = rows(self.kinds)
        by_score = sorted(rows(self.mined), key=lambda row: -row[1])
        mined = list(dict.fromkeys(text for text, _ in by_score if text not in kinds))[: self.cutoff.top_k]
        phrases: dict[str, Phrase] = {}
        for text in rows(self.chosen):
            phrases.setdefault(text, Phrase(text, "user", head_distances(text)))
        for text in kinds:
            phrases.setdefault(text, Phrase(text, "kind-of", head_distances(text)))
        for text in mined:
            phrases.setdefault(text, Phrase(text, "domain", head_distances(text)))
        general = self._general_phrases(domain, keys)
        specific = list(phrases.values())[: MAX_PHRASES - len(general)]
        taken = {phrase.text for phrase in specific}
        return (*specific, *(phrase for phrase in general if phrase.text not in taken))

    def _general_phrases(self, domain: str, keys: tuple[str, ...]) -> list[Phrase]:
        """The mention's words take turns, so that its first cannot fill the list."""
        per_word = [self._rows(domain, [key], {domain: self.general}) for key in keys]
        verbal = dict(row for row in chain.from_iterable(zip_longest(*per_word)) if row is not None)
        return [Phrase(text, "general", head_distances(text, verbal[text])) for text in list(verbal)[:PHRASES_PER_WORD]]


def build_knowledge(
    documents: Iterable[Document],
    parses: Iterable[Parse],
    general: GeneralKnowledge | None = None,
    affect: Affect | None = None,
    curation: Iterable[Edit] = (),
    cutoff: Cutoff | None = None,
) -> Knowledge:
    """Mine the documents that may feed mining, and bundle the result with the other sources."""
    return bundle_knowledge(mine_domains(documents, parses), general, affect, curation, cutoff)


def bundle_knowledge(
    mined: Mapping[str, MinedDomain],
    general: GeneralKnowledge | None = None,
    affect: Affect | None = None,
    curation: Iterable[Edit] = (),
    cutoff: Cutoff | None = None,
) -> Knowledge:
    """As `build_knowledge`, from domains that are already mined."""
    cutoff, curation = cutoff or Cutoff(), tuple(curation)
    tables: dict[str, Any] = {"mined": {}, "kinds": {}, "chosen": {}, "blocked": {}, "stated": {}}

    def put(table: str, domain: str, key: str, rows: list[Any]) -> None:
        if rows:
            tables[table].setdefault(domain, {})[key] = rows[:MAX_PHRASES]

    for domain in dict.fromkeys(edit.domain for edit in curation):
        for key, by_phrase in edits_by_word(curation, domain).items():
            for edit in by_phrase.values():
                for table in _EDITED[edit.action]:
                    tables[table].setdefault(domain, {}).setdefault(key, []).append(
                        " ".join(edit.phrase.lower().split())
                    )
    for domain, counts in mined.items():
        edits = edits_by_word(curation, domain)
        for key in counts.usage.nouns:
            ranked = counts.rank_word(key, cutoff.min_count)
            if blocked := {phrase for phrase, edit in edits.get(key, {}).items() if edit.action == "block"}:
                ranked = [row for row in ranked if keys_of(row.phrase) not in blocked]
            kept, _ = cutoff.split(ranked)
            put("mined", domain, key, [(row.phrase, round(row.score, 4)) for row in kept if not row.kind_of])
            put("kinds", domain, key, [row.phrase for row in sorted(kept, key=lambda row: -row.count) if row.kind_of])
    return Knowledge(
        sorted(mined),
        cutoff,
        general={key: phrases for key, phrases in general.by_word.items() if phrases} if general else {},
        vectors=affect.vectors if affect else {},
        **tables,
    )
