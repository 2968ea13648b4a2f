"""Writing CoNLL-U, with CorefUD's coreference in the Entity attribute of the last column."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from core.documents import Document
from core.formats.corpora.brackets import bracket_marks, without_crossing
from core.formats.corpora.corefud_reading import ENTITY_FIELDS, META, detect, escaped_spaces, read, sentence_id
from core.formats.corpora.heads import HEADS, given_heads
from core.formats.corpora.token_offsets import Tokenised, TokenSpan, token_span, tokenise
from core.formats.corpora.trees import COLUMNS, CONLLU, FORM, MISC, kept_sentences, word_rows
from core.formats.io.problems import Tally
from core.formats.registry import Format

_Marks = Mapping[int, list[str]]


def _one_line(text: str) -> str:
    return re.sub(r"[^\S ]", " ", text)


def _gap_attributes(document: Document, tokenised: Tokenised, index: int) -> list[str]:
    """Says what follows a token wherever that is not what `Words` would put."""
    tokens, last = tokenised.tokens, index + 1 == len(tokenised.tokens)
    gap = document.text[tokens[index].end : None if last else tokens[index + 1].start]
    usual = "" if last else " " if tokenised.turns[index] == tokenised.turns[index + 1] else "\n"
    attributes = [] if gap == usual else [f"SpacesAfter={escaped_spaces(gap)}" if gap else "SpaceAfter=No"]
    if index == 0 and tokens[0].start:
        attributes.append(f"SpacesBefore={escaped_spaces(document.text[: tokens[0].start])}")
    return attributes


def _own_sentences(document: Document, tokenised: Tokenised, left_out: Tally) -> dict[int, str]:
    """The corpus's lines for each sentence that still has the same words, by the number of its first word."""
    kept, same = kept_sentences(document), {}
    for sentence in tokenised.sentences:
        lines = kept.get(tokenised.tokens[sentence.start].start, "")
        if [cells[FORM] for cells in word_rows(lines)] == tokenised.words[sentence.start : sentence.stop]:
            same[sentence.start] = lines
    left_out.add("Trees and columns of sentences that a mention cuts or joins", document.id, len(kept) - len(same))
    return same


def _own_lines(lines: str, first: int, marks: _Marks) -> Iterator[str]:
    index = first
    for line in lines.split("\n"):
        cells = line.split("\t")
        if len(cells) == COLUMNS and cells[0].isdecimal():
            if index in marks:
                attributes = [] if cells[MISC] == "_" else cells[MISC].split("|")
                place = sum(attribute.casefold() < "entity" for attribute in attributes)
                attributes.insert(place, f"Entity={''.join(marks[index])}")
                cells[MISC] = "|".join(attributes)
            index += 1
        yield "\t".join(cells)


def _new_lines(document: Document, tokenised: Tokenised, sentence: range, name: str, marks: _Marks) -> Iterator[str]:
    tokens, turn = tokenised.tokens, tokenised.turns[sentence.start]
    if turn is not None and (sentence.start == 0 or turn != tokenised.turns[sentence.start - 1]):
        yield "# newturn"
    yield f"# sent_id = {name}"
    if speaker := tokenised.speakers[sentence.start]:
        yield f"# speaker = {_one_line(speaker)}"
    yield f"# text = {' '.join(document.text[tokens[sentence.start].start : tokens[sentence[-1]].end].split())}"
    for position, index in enumerate(sentence, 1):
        entity = [f"Entity={''.join(marks[index])}"] if index in marks else []
        misc = "|".join(entity + _gap_attributes(document, tokenised, index)) or "_"
        # There is no tree to give, but readers need one: every word hangs from the first.
        head = "0\troot" if position == 1 else "1\tdep"
        yield f"{position}\t{_one_line(tokenised.words[index])}\t_\tX\t_\t_\t{head}\t_\t{misc}"


def _sentence_lines(document: Document, tokenised: Tokenised, first_entity: int, left_out: Tally) -> Iterator[str]:
    corpus_lines = _own_sentences(document, tokenised, left_out)
    marks = _marks(document, tokenised, first_entity, _empty_nodes(corpus_lines), left_out)
    for number, sentence in enumerate(tokenised.sentences, 1):
        name = sentence_id(document.id, number)
        if lines := corpus_lines.get(sentence.start):
            if not re.search(r"(?m)^#\s*sent_id\b", lines):
                yield f"# sent_id = {name}"
            yield from _own_lines(lines, sentence.start, marks)
        else:  # Among a corpus's own ids, a number may be taken.
            yield from _new_lines(document, tokenised, sentence, f"{name}a" if corpus_lines else name, marks)
        yield ""


def _empty_nodes(corpus_lines: Mapping[int, str]) -> list[int]:
    """The number of the word that follows each."""
    nodes = (re.findall(r"(?m)^(\d{1,9})\.\d+\t", lines) for lines in corpus_lines.values())
    return sorted(first + int(after) for first, numbers in zip(corpus_lines, nodes, strict=True) for after in numbers)


def _marks(
    document: Document, tokenised: Tokenised, first_entity: int, empty_nodes: list[int], left_out: Tally
) -> dict[int, list[str]]:
    starts, ends = [token.start for token in tokenised.tokens], [token.end for token in tokenised.tokens]
    kinds, heads = [], []
    for chain in document.chains or ():
        kinds.append(
            re.sub(r"[\s\-()|,=%\[\]]", lambda m: "".join(f"%{b:02X}" for b in m[0].encode()), chain.kind or "")
        )
        heads.append(
            {
                token_span(span, starts, ends): token_span(head, starts, ends)
                for span, head in given_heads(chain).items()
            }
        )

    def opening(index: int, span: TokenSpan) -> str:
        head = heads[index].get(span)
        word = head.first if head else span.first
        # A mention's words, which the head's number counts, include the empty nodes inside it.
        number = word - span.first + 1 + bisect_right(empty_nodes, word) - bisect_left(empty_nodes, span.first + 1)
        return f"e{first_entity + index}-{kinds[index]}-{number}"

    chains = without_crossing(tokenised.chains, document.id, left_out)
    return bracket_marks(chains, opening, lambda index: f"e{first_entity + index}")


def write(documents: Iterable[Document], stream: IO[str], left_out: Tally) -> None:
    first_entity = 1  # Entity ids are unique in the file.
    for document in documents:
        tokenised = tokenise(document, left_out, mentions_whole=True)
        if not tokenised.tokens:
            left_out.add("Documents without a word", document.id)
            continue
        lines = [f"# newdoc id = {_one_line(document.id)}", f"# global.Entity = {ENTITY_FIELDS}"]
        lines += [f"# meta::{name} = {_one_line(value)}" for name in META if (value := getattr(document, name))]
        lines += ["# meta::labelled = no"] if document.chains is None else []
        lines += _sentence_lines(document, tokenised, first_entity, left_out)
        stream.writelines(f"{line}\n" for line in lines)
        first_entity += len(tokenised.chains)


FORMATS = (
    Format(
        "corefud",
        "CorefUD CoNLL-U",
        detect,
        read,
        write,
        extensions=(".conllu",),
        holds=frozenset({"chains", "kind", "turns", "tokens", HEADS, CONLLU, *META}),
        mentions_whole=True,
    ),
)
