"""e2e-coref's jsonlines: sentences of words, a speaker for each word, and clusters of [first, last] token numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import IO, Any

from core.documents import Chain, Document, Span
from core.errors import InputError
from core.formats.corpora.conll2012 import ontonotes_genre
from core.formats.corpora.token_offsets import TokenSpan, Words, character_chain, note_respacing, tokenise
from core.formats.io.decoding import storable
from core.formats.io.problems import Tally, quote
from core.formats.io.sources import Source
from core.formats.io.values import parse_name, parse_offset, parse_split
from core.formats.native import json_line
from core.formats.registry import Format, Items
from core.formats.unread_labels import label_fields

_META = ("genre", "domain", "split", "conversation")
_CLUSTERS = ("clusters", "predicted_clusters")
_NO_SPEAKER = ("-", "_", "[SPL]")


def nested_lists(value: Any, name: str) -> list[list[Any]]:
    if not isinstance(value, list) or not all(isinstance(item, list) for item in value):
        raise InputError(f'"{name}" is {quote(value)}, but must be a list of lists.')
    return value


def record_words(record: Mapping[str, Any]) -> Words:
    sentences, speakers = (
        nested_lists(record.get("sentences"), "sentences"),
        nested_lists(record.get("speakers") or [], "speakers"),
    )
    if speakers and list(map(len, speakers)) != list(map(len, sentences)):
        raise InputError('"speakers" must have one name for each word of "sentences".')
    return Words(
        [_form(word) for sentence in sentences for word in sentence],
        list(accumulate(map(len, sentences))),
        [None if name in _NO_SPEAKER else parse_name(name, "speaker") for names in speakers for name in names],
    )


def _form(word: Any) -> str:
    if not isinstance(word, str):
        raise InputError(f"The word {quote(word)} must be a string.")
    # An empty word still has a number, so it needs a place in the text.
    return storable(word) if word.strip() else "_"


def cluster_chains(clusters: Any, tokens: Sequence[Span], numbers: Sequence[int] | None = None) -> tuple[Chain, ...]:
    """`numbers` turns the file's token numbers into those of `tokens`, where they differ."""
    known = range(len(tokens)) if numbers is None else numbers

    def span(mention: Any) -> TokenSpan:
        if not isinstance(mention, list) or len(mention) != 2:
            raise InputError(f"The mention {quote(mention)} must be [first token, last token].")
        first, last = (parse_offset(number, "mention") for number in mention)
        if not 0 <= first <= last < len(known) or known[first] > known[last]:
            raise InputError(
                f"The mention [{first}, {last}] is not within the {len(known):,} tokens. Tokens count from 0 through "
                "the whole document, and the last is included."
            )
        return TokenSpan(known[first], known[last])

    return tuple(character_chain(map(span, cluster), tokens) for cluster in nested_lists(clusters, "clusters"))


def _from_word_pieces(pieces: Words, record: Mapping[str, Any]) -> tuple[Words, list[int]]:
    """The files made for BERT hold segments of word pieces, with maps back to words and sentences."""
    maps = [record["subtoken_map"], record.get("sentence_map") or [0] * len(pieces.forms)]
    if not all(isinstance(numbers, list) and len(numbers) == len(pieces.forms) for numbers in maps):
        raise InputError('"subtoken_map" and "sentence_map" must have one number for each piece of "sentences".')
    words, numbers, last = Words(), [], (None, None)
    for index, (piece, word, sentence) in enumerate(zip(pieces.forms, *maps, strict=True)):
        if piece not in ("[CLS]", "[SEP]"):
            if words.forms and word == last[0]:
                words.forms[-1] += piece.removeprefix("##")
            else:
                words.sentence_starts += [len(words.forms)] if sentence != last[1] else []
                words.forms.append(piece)
                words.speakers += pieces.speakers[index : index + 1]
            last = (word, sentence)
        numbers.append(max(len(words.forms) - 1, 0))
    return words, numbers if words.forms else []


def _document(record: Mapping[str, Any]) -> Document:
    words, numbers = record_words(record), None
    if "subtoken_map" in record:
        words, numbers = _from_word_pieces(words, record)
    document = words.document()
    name = parse_name(record.get("doc_key", record.get("id")), "doc_key") or ""
    clusters = record.get("predicted_clusters", record.get("clusters"))
    labelled = clusters is not None and (record.get("labelled") is not False or bool(clusters))
    genre = ontonotes_genre(name)
    return replace(
        document,
        id=name,
        domain=parse_name(record.get("domain"), "domain"),
        genre=parse_name(record.get("genre"), "genre") or genre,
        split=parse_split(record.get("split")),
        conversation=parse_name(record.get("conversation"), "conversation")
        or (genre and name.rpartition("_")[0])
        or None,
        chains=cluster_chains(clusters, document.tokens or (), numbers) if labelled else None,
    )


def read(source: Source) -> Items:
    for line, record in source.records():
        with source.row(line):
            if record.get("clusters") and "predicted_clusters" in record:
                source.warn('Documents with both "clusters" and "predicted_clusters"; the predicted are read', line)
            for name in label_fields(record):
                source.warn(f"Documents with labels in {name!r}, not read", line, name not in _CLUSTERS)
            yield line, _document(record)


def write(documents: Iterable[Document], stream: IO[str], left_out: Tally) -> None:
    for document in documents:
        tokenised = tokenise(document, left_out)
        note_respacing(document, tokenised, left_out)
        record = {
            "doc_key": document.id,
            "sentences": [[tokenised.words[index] for index in sentence] for sentence in tokenised.sentences],
            "speakers": [[tokenised.speakers[index] or "-" for index in sentence] for sentence in tokenised.sentences],
            "clusters": [chain for chain in tokenised.chains if chain],
            **{name: value for name in _META if (value := getattr(document, name))},
        }
        stream.write(json_line(record | {"labelled": False} if document.chains is None else record))


def _detect(source: Source) -> bool:
    return any(
        "sentences" in record
        and "annotators" not in record
        and ("text" not in record or ("clusters" in record and "format_version" not in record))
        for record in source.first_records
    )


FORMATS = (
    Format(
        "e2e",
        "e2e-coref jsonlines",
        _detect,
        read,
        write,
        extensions=(".jsonlines",),
        holds=frozenset({"chains", "turns", "tokens", *_META}),
    ),
)
