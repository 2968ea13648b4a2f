"""A Stanza document as it prints itself: a list of sentences, each a list of words. Its CoNLL-U is read as CorefUD."""

from dataclasses import replace
from typing import Any

from core.errors import InputError
from core.formats.corpora.brackets import Brackets
from core.formats.corpora.token_offsets import Words, character_chain
from core.formats.io.decoding import storable
from core.formats.io.sources import Source
from core.formats.registry import Format, Items
from core.formats.social.payloads import objects


def read(source: Source) -> Items:
    words, brackets, labelled, last = Words(), Brackets(), False, dict[str, Any]()
    with source.row(1):
        for line, word in source.records():
            if isinstance(word.get("id"), list):  # A token of several words, which follow it.
                continue
            if not isinstance(form := word.get("text"), str) or not form.strip():
                raise InputError(f'The word on line {line} has no "text".')
            index = len(words.forms)
            words.forms.append(storable(form))
            if word.get("id") == 1:
                words.sentence_starts.append(index)
            if index and word.get("start_char", -1) == last.get("end_char"):
                words.afters[index - 1] = ""
            labelled, last = labelled or "coref_chains" in word, word
            for chain in objects(word.get("coref_chains")):
                if chain.get("is_start"):
                    brackets.open(str(chain.get("index")), index, line)
                if chain.get("is_end"):
                    brackets.close(str(chain.get("index")), index, line)
        brackets.check_closed()
        document = words.document()
        chains = tuple(character_chain(spans, document.tokens or ()) for spans in brackets.chains.values())
        if words.forms:
            yield 1, replace(document, id=source.stem, chains=chains if labelled else None)


def _detect(source: Source) -> bool:
    words = source.first_records
    return (
        bool(words)
        and all({"id", "text"} <= set(word) for word in words)
        and any({"start_char", "coref_chains"} & set(word) for word in words)
        and words[0]["id"] in (1, [1, 2])
    )


FORMATS = (Format("stanza", "Stanza JSON", _detect, read, rank=-1),)
