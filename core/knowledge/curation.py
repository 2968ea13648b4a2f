"""A user's changes to the knowledge of a word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from core.errors import InputError
from core.knowledge.ranking import Cutoff, RankedPhrase, best_first, one_row_each
from core.text.words import fold, keys_of

Action = Literal["pin", "block", "add", "kind"]
ACTIONS: tuple[Action, ...] = get_args(Action)
_LONGEST_PHRASE = 8
_ARTICLE = re.compile(r"^(?:an?|the) ", re.IGNORECASE)


@dataclass(frozen=True)
class Edit:
    """Pin a mined phrase so that no cut-off drops it, block one from every source, add one, or add a kind.

    "A Kestrel is a kettle" is the word Kestrel, the phrase kettle and the action "kind".
    """

    domain: str
    word: str
    phrase: str
    action: Action

    def __post_init__(self) -> None:
        if self.action not in ACTIONS:
            raise InputError(f"{self.action!r} is not an edit. Choose from {', '.join(ACTIONS)}.")
        if len(keys_of(self.word)) != 1:
            raise InputError(f"Knowledge is kept word by word, and {self.word!r} is not one word. Choose one.")
        if not keys_of(self.phrase) or len(self.phrase.split()) > _LONGEST_PHRASE:
            raise InputError(f"{self.phrase!r} cannot be a phrase. Give 1 to {_LONGEST_PHRASE} words.")


def typed_edit(domain: str, word: str, phrase: str, action: Action) -> Edit:
    """Takes a form's fields, where people write "a clock" for the phrase "clock"."""
    if not word.strip() or not phrase.strip():
        raise InputError("Type a word and a phrase first.")
    word, phrase = (_ARTICLE.sub("", " ".join(typed.split())) for typed in (word, phrase))
    if keys_of(word) == keys_of(phrase):
        raise InputError("The word and the phrase are the same. Link the word to something else.")
    return Edit(domain, word, phrase, action)


class Selection(NamedTuple):
    """`added` holds the user's phrases that were not mined for the mention."""

    kept: list[RankedPhrase]
    dropped: list[RankedPhrase]
    added: list[str]


def edits_by_word(curation: Iterable[Edit], domain: str) -> dict[str, dict[tuple[str, ...], Edit]]:
    """The edits in force in a domain, by folded word and folded phrase. The latest wins."""
    edits: dict[str, dict[tuple[str, ...], Edit]] = {}
    for edit in curation:
        if edit.domain == domain:
            edits.setdefault(keys_of(edit.word)[0], {})[keys_of(edit.phrase)] = edit
    return edits


def select(
    ranked: Iterable[RankedPhrase], mention: str, domain: str, cutoff: Cutoff, curation: Iterable[Edit]
) -> Selection:
    """`Cutoff.split` with a user's edits, as a run applies them. A blocked phrase makes room for the next."""
    edits = edits_by_word(curation, domain)
    ranked = sorted(ranked, key=best_first)
    action = {
        row: edit.action
        for row in ranked
        if (of_word := edits.get(fold(row.word))) and (edit := of_word.get(keys_of(row.phrase))) is not None
    }
    kept, _ = cutoff.split(row for row in ranked if action.get(row) != "block")
    chosen = one_row_each([*kept, *(row for row, done in action.items() if done != "block")])
    mined = set(map(keys_of, chosen))
    added = {
        key: edit.phrase
        for word in [*keys_of(mention), *dict.fromkeys(fold(row.word) for row in ranked)]
        for key, edit in edits.get(word, {}).items()
        if edit.action != "block" and key not in mined
    }
    dropped = one_row_each(row for row in ranked if row.phrase not in chosen)
    return Selection(sorted(chosen.values(), key=best_first), list(dropped.values()), list(added.values()))
