"""Where each phrase of a typed mention stands: its source, its side of the cut-off, and what people did to it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from core.knowledge.curation import Edit, edits_by_word, select
from core.knowledge.ranking import Cutoff, RankedPhrase
from core.text.words import fold, keys_of

_MARKS = {"pin": "pinned", "block": "blocked", "add": "added", "kind": "added"}


class Standing(NamedTuple):
    """`ranked` is None for a phrase that was not mined. `is_general` says that an uploaded triple gives it."""

    word: str
    text: str
    is_kept: bool
    ranked: RankedPhrase | None
    is_general: bool
    edit: Edit | None

    @property
    def marks(self) -> list[str]:
        is_kind = (self.ranked and self.ranked.kind_of) or (self.edit and self.edit.action == "kind")
        marks = ["kind of"] if is_kind else []
        return [*marks, _MARKS[self.edit.action]] if self.edit else marks


def standings(
    ranked: Sequence[RankedPhrase],
    general: Mapping[str, Iterable[str]],
    mention: str,
    domain: str,
    cutoff: Cutoff,
    curation: Sequence[Edit],
) -> list[Standing]:
    """Lists the added phrases, the kept mined ones by score, those of triples, and then the dropped ones.

    `general` has each folded word's phrases from triples.
    """
    selection, by_word = select(ranked, mention, domain, cutoff, curation), edits_by_word(curation, domain)
    words = dict.fromkeys([*keys_of(mention), *(fold(row.word) for row in ranked)])
    edits = {key: edit for word in words for key, edit in by_word.get(word, {}).items()}
    from_triples = {keys_of(text): (word, text) for word, texts in general.items() for text in texts}
    listed: dict[tuple[str, ...], Standing] = {}

    def add(word: str, text: str, is_kept: bool, row: RankedPhrase | None = None) -> None:
        key = keys_of(text)
        listed.setdefault(key, Standing(word, text, is_kept, row, key in from_triples, edits.get(key)))

    for text in selection.added:
        add(edits[keys_of(text)].word, text, True)
    for row in selection.kept:
        add(row.word, row.phrase, True, row)
    dropped = {keys_of(row.phrase) for row in selection.dropped}
    for key, (word, text) in from_triples.items():
        if key not in dropped:
            add(word, text, key not in edits or edits[key].action != "block")
    for row in selection.dropped:
        add(row.word, row.phrase, False, row)
    return list(listed.values())
