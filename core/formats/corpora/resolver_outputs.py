"""Clusters in JSON as PreCo, fastcoref and wl-coref write them. Each counts its mentions in its own way."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from core.documents import Chain, Document, Span
from core.errors import InputError
from core.formats.corpora.conll2012 import ontonotes_genre
from core.formats.corpora.e2e import cluster_chains, nested_lists, record_words
from core.formats.io.decoding import storable
from core.formats.io.problems import quote
from core.formats.io.sources import Source
from core.formats.io.values import checked_span, parse_name, parse_offset, parse_split
from core.formats.native import check_length
from core.formats.registry import Format, Items
from core.formats.social.payloads import field
from core.formats.unread_labels import label_fields

_Record = Mapping[str, Any]


def _numbers(mention: Any, names: tuple[str, ...]) -> list[int]:
    if not isinstance(mention, list) or len(mention) != len(names):
        raise InputError(f"The mention {quote(mention)} must be [{', '.join(names)}].")
    return [parse_offset(number, "mention") for number in mention]


def _word_list(record: _Record, name: str) -> list[Any]:
    if not isinstance(words := record.get(name), list):
        raise InputError(f'"{name}" is {quote(words)}, but must be a list of words.')
    return words


def _preco(record: _Record) -> Document:
    """A mention is [sentence, first word, the word after]. A sentence of one space stands between paragraphs."""
    sentences = nested_lists(record.get("sentences"), "sentences")
    worded = [sentence if any(str(word).strip() for word in sentence) else [] for sentence in sentences]
    words = record_words({"sentences": worded})
    document, starts = words.document(), [0, *words.sentence_starts]

    def tokens(mention: Any) -> list[int]:
        sentence, first, after = _numbers(mention, ("sentence", "first word", "the word after"))
        if not (0 <= sentence < len(worded) and 0 <= first < after <= len(worded[sentence])):
            raise InputError(
                f"The mention {quote(mention)} is not within a sentence. Sentences and words count from 0."
            )
        return [starts[sentence] + first, starts[sentence] + after - 1]

    clusters = [
        list(map(tokens, cluster)) for cluster in nested_lists(record.get("mention_clusters"), "mention_clusters")
    ]
    return replace(document, chains=cluster_chains(clusters, document.tokens or ()), singletons=True)


def _half_open_chains(clusters: Any, document: Document) -> tuple[Chain, ...]:
    bounds = (
        [_numbers(m, ("first word", "the word after")) for m in cluster]
        for cluster in nested_lists(clusters, "clusters")
    )
    return cluster_chains(
        [[[first, after - 1] for first, after in cluster] for cluster in bounds], document.tokens or ()
    )


def _wl_coref(record: _Record) -> Document:
    """A mention is [first word, the word after]; `word_clusters` has head words alone."""
    forms = _word_list(record, "cased_words")
    speakers = record.get("speaker")
    words = record_words({"sentences": [forms], "speakers": [speakers] if speakers else None})
    numbers = record.get("sent_id") or [0] * len(forms)
    if not isinstance(numbers, list) or len(numbers) != len(forms):
        raise InputError('"sent_id" must have one number for each word of "cased_words".')
    words.sentence_starts = [index for index in range(1, len(forms)) if numbers[index] != numbers[index - 1]]
    document = words.document()
    if (clusters := field(record, "span_clusters", "clusters")) is not None:
        document = replace(document, chains=_half_open_chains(clusters, document))
    elif "word_clusters" in record:
        heads = [
            [[word, word] for word in cluster] for cluster in nested_lists(record["word_clusters"], "word_clusters")
        ]
        document = replace(document, chains=cluster_chains(heads, document.tokens or ()))
    name, part = (
        parse_name(record.get("document_id"), "document_id") or "",
        parse_name(record.get("part_id"), "part_id"),
    )
    if genre := ontonotes_genre(name):
        return replace(document, id=f"{name}_{part or 0}", genre=genre, conversation=name)
    return replace(document, id=name if part in (None, "0") else f"{name}_{part}")


def _fastcoref(record: _Record) -> Document:
    """With a text, a mention is [start, end] in characters. With tokens it is [first, last], as for training."""
    strings = record.get("clusters_strings")
    # A mention that fastcoref could not place in the text is null.
    clusters = [
        [m for m in cluster if m not in (None, [None, None])]
        for cluster in nested_lists(record.get("clusters"), "clusters")
    ]
    readings: list[Callable[[], Document]] = []
    if isinstance(record.get("tokens"), list):
        tokenised = record_words(
            {"sentences": [record["tokens"]], "speakers": [record["speakers"]] if record.get("speakers") else None}
        ).document()
        tokenised = replace(tokenised, sentences=None)
        readings.append(lambda: replace(tokenised, chains=cluster_chains(clusters, tokenised.tokens or ())))
        readings.append(lambda: replace(tokenised, chains=_half_open_chains(clusters, tokenised)))
    if isinstance(text := record.get("text"), str):
        readings.append(partial(_by_characters, storable(text), clusters))
    if not readings:
        raise InputError('There is neither a "text" nor a list of "tokens".')
    if not isinstance(strings, list):
        return readings[0]()
    quoted = sorted(
        "".join(word.split())
        for cluster in nested_lists(strings, "clusters_strings")
        for word in map(_joined, cluster)
        if word
    )
    for reading in readings:
        try:
            document = reading()
        except InputError:
            continue
        if quoted == sorted(
            "".join(m.of(document.text).split()) for chain in document.chains or () for m in chain.mentions
        ):
            return document
    raise InputError('The offsets in "clusters" do not give the words in "clusters_strings".')


def _joined(words: Any) -> str:
    return "".join(map(str, words)) if isinstance(words, list) else str(words or "")


def _by_characters(text: str, clusters: list[list[Any]]) -> Document:
    check_length(text)

    def span(mention: Any) -> Span:
        start, end = _numbers(mention, ("start", "end"))
        return checked_span(start, end, text, "mention")

    return Document("", text, chains=tuple(Chain(tuple(sorted(map(span, cluster)))) for cluster in clusters))


def _format(
    name: str, title: str, recognises: Callable[[_Record], bool], document_of: Callable[[_Record], Document]
) -> Format:
    def detect(source: Source) -> bool:
        return any(recognises(r) and not {"format_version", "chains", "pairs"} & set(r) for r in source.first_records)

    def read(source: Source) -> Items:
        for line, record in source.records():
            with source.row(line):
                document = document_of(record)
                for other in label_fields(record):
                    source.warn(
                        f"Documents with labels in {other!r}, not read",
                        line,
                        "cluster" not in other and other != "head2span",
                    )
                about: dict[str, Any] = {
                    role: parse_name(record.get(role), role) or getattr(document, role) for role in ("domain", "genre")
                }
                given = parse_name(field(record, "doc_key", "id"), "id")
                yield (
                    line,
                    replace(document, id=document.id or given or "", split=parse_split(record.get("split")), **about),
                )

    return Format(name, title, detect, read, rank=-1)


def _is_fastcoref(record: _Record) -> bool:
    return (
        isinstance(record.get("clusters"), list)
        and bool({"text", "tokens"} & set(record))
        and "sentences" not in record
    )


FORMATS = (
    _format("preco", "PreCo", lambda record: {"sentences", "mention_clusters"} <= set(record), _preco),
    _format("wl-coref", "wl-coref jsonlines", lambda record: "cased_words" in record, _wl_coref),
    _format("fastcoref", "fastcoref jsonlines", _is_fastcoref, _fastcoref),
)
