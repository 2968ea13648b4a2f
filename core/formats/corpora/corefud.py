"""CoNLL-U, with CorefUD's coreference in the Entity attribute of the last column."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import IO
from urllib.parse import unquote

from core.documents import Chain, Document
from core.formats.corpora.brackets import Brackets, bracket_marks, without_crossing
from core.formats.corpora.tokens import Tokenised, TokenSpan, Words, character_chain, tokenise
from core.formats.io.report import Tally, quote
from core.formats.io.sources import LineError, Source, check_decoded
from core.formats.io.values import parse_split
from core.formats.registry import Format, Items

_COLUMNS = 10
_ENTITY_FIELDS = "eid-etype-head-other"
_META = ("genre", "domain", "split", "conversation")
_NEWDOC = re.compile(r"#\s*newdoc\b", re.I)
_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}\t*")
_BRACKET = re.compile(r"(\()?([^()]+)(\))?")
_PART = re.compile(r"(.+)\[(\d+)/\d+\]")
_SPACES = {" ": "\\s", "\t": "\\t", "\r": "\\r", "\n": "\\n", "|": "\\p", "\\": "\\\\"}
_ESCAPES = {escape: character for character, escape in _SPACES.items()}


def _unescaped(spaces: str) -> str:
    return re.sub(
        r"\\[strnp\\]|\\u(?!0000|[dD][89a-fA-F])[0-9A-Fa-f]{4}",
        lambda match: _ESCAPES.get(match[0]) or chr(int(match[0][2:], 16)),
        spaces,
    )


def _escaped(spaces: str) -> str:
    return re.sub(r"[\s|\\]", lambda match: _SPACES.get(match[0]) or f"\\u{ord(match[0]):04X}", spaces)


def _attribute(misc: str, name: str) -> str | None:
    if name not in misc:
        return None
    return next((item[len(name) + 1 :] for item in misc.split("|") if item.startswith(f"{name}=")), None)


@dataclass
class _Reader:
    """One document, line by line. `entity_fields` is the global.Entity line, which carries over from the last."""

    source: Source
    entity_fields: list[str] | None
    meta: dict[str, str] = field(default_factory=dict)
    words: Words = field(default_factory=Words)
    brackets: Brackets = field(default_factory=Brackets)
    kinds: dict[str, str] = field(default_factory=dict)
    multiwords: list[tuple[int, int, str, str]] = field(default_factory=list)
    speaker: str | None = None
    turn: int | None = None

    def take(self, line: int, text: str) -> None:
        check_decoded(line, text)
        if text.startswith("#"):
            name, _, value = text[1:].partition("=")
            self._comment(name.strip().lower(), value.strip())
        elif text.strip():
            self._row(line, text)
        elif self.words.sentence_starts[-1:] != [len(self.words.forms)] and self.words.forms:
            self.words.sentence_starts.append(len(self.words.forms))
            self.speaker = None

    def _comment(self, name: str, value: str) -> None:
        if name == "global.entity":
            self.entity_fields = value.split("-")
        elif name in ("speaker", "speaker_id"):
            self.speaker = value or None
        elif name == "newturn":
            self.turn = len(self.words.forms)
        elif name in ("newpar", "newpar id") and self.words.forms:
            self.words.afters.setdefault(len(self.words.forms) - 1, "\n")
        else:
            self.meta.setdefault(name.removeprefix("meta::"), value)

    def _row(self, line: int, text: str) -> None:
        cells = text.rstrip().split("\t") if "\t" in text else text.split()
        if len(cells) != _COLUMNS or not cells[0][:1].isdigit() or not cells[1]:
            raise LineError(line, f"A row needs a number, a word and 8 more columns; this is {quote(text.strip())}.")
        number, form, misc, index = cells[0], cells[1], cells[9], len(self.words.forms)
        if "-" in number:
            if not (ends := re.fullmatch(r"(\d{1,9})-(\d{1,9})", number)):
                raise LineError(line, f"{quote(number)} is not a range of words, as 3-4 is.")
            self.multiwords.append((index, index + int(ends[2]) - int(ends[1]), form, misc))
            return
        if "." not in number:  # An empty node is no part of the text.
            self.words.forms.append(form)
            self.words.speakers.append(self.speaker)
            self.words.turns.append(self.turn)
            if "Space" in misc:
                self._spaces(misc, index)
        if entity := _attribute(misc, "Entity"):
            self._entity(line, entity, index, len(self.words.forms) - 1)

    def _spaces(self, misc: str, index: int) -> None:
        if (spaces := _attribute(misc, "SpacesAfter")) is not None:
            self.words.afters[index] = _unescaped(spaces)
        elif (_attribute(misc, "SpaceAfter") or "").lower() == "no":
            self.words.afters[index] = ""
        if not index:
            self.words.before = _unescaped(_attribute(misc, "SpacesBefore") or "")

    def _entity(self, line: int, entity: str, first: int, last: int) -> None:
        self.entity_fields = self.entity_fields or _ENTITY_FIELDS.split("-")
        for opens, label, closes in _BRACKET.findall(entity):
            if not opens and not closes:
                raise LineError(line, f"Entity={entity[:60]} has {quote(label)} without a bracket.")
            values = dict(zip(self.entity_fields, label.split("-"), strict=False))
            chain = values.get("eid") or values.get("GRP") or label
            if opens:
                self.brackets.open(chain, first, line)
                if kind := values.get("etype") or values.get("entity"):
                    self.kinds.setdefault(chain.partition("[")[0], unquote(kind).replace("\0", "\ufffd"))
            if closes:
                self.brackets.close(chain, last, line)

    def document(self, line: int) -> Document:
        self.brackets.check_closed()
        for first, last, form, misc in self.multiwords:
            if first <= last < len(self.words.forms):
                if "".join(self.words.forms[first : last + 1]) == form:
                    self.words.afters |= dict.fromkeys(range(first, last), "")
                self._spaces(misc, last)
        document = self.words.document()
        labelled = self.entity_fields is not None and self.meta.get("labelled") != "no"
        return replace(
            document,
            id=self.meta.get("newdoc id") or self.meta.get("newdoc_id") or "",
            domain=self.meta.get("domain") or None,
            genre=self.meta.get("genre") or None,
            split=parse_split(self.meta.get("split")),
            conversation=self.meta.get("conversation") or None,
            chains=self._chains(document, line) if labelled else None,
        )

    def _chains(self, document: Document, line: int) -> tuple[Chain, ...]:
        chains: dict[str, list[TokenSpan]] = {}
        for label, spans in self.brackets.chains.items():
            part = _PART.fullmatch(label)
            worded = [span for span in spans if span.first <= span.last]
            if part and part[2] != "1":
                self.source.warn("Later parts of discontinuous mentions, left out", line, len(spans))
            else:
                self.source.warn("Mentions with no word in the text, left out", line, len(spans) - len(worded))
                chains.setdefault(part[1] if part else label, []).extend(worded)
        tokens = document.tokens or ()
        return tuple(character_chain(spans, tokens, self.kinds.get(name)) for name, spans in chains.items() if spans)


def _blocks(source: Source) -> Iterator[list[tuple[int, str]]]:
    """Comments just above `# newdoc` belong to the new document."""
    block: list[tuple[int, str]] = []
    end = 0
    for line, raw in source.lines():
        text = raw.lstrip("\ufeff")
        if end and text.startswith("#") and _NEWDOC.match(text):
            yield block[:end]
            block, end = block[end:], 0
        block.append((line, text))
        if text[:1].isdigit():
            end = len(block)
    if end:
        yield block


def read(source: Source) -> Items:
    entity_fields, unnamed = None, 0
    for block in _blocks(source):
        reader = _Reader(source, entity_fields)
        start = next(line for line, text in block if text.strip())
        with source.row(start):
            for line, text in block:
                reader.take(line, text)
            document = reader.document(start)
            if not document.id:
                unnamed += 1
                document = replace(document, id=source.stem if unnamed == 1 else f"{source.stem}-{unnamed}")
            yield start, document
        entity_fields = reader.entity_fields


def _one_line(text: str) -> str:
    return re.sub(r"[^\S ]", " ", text)


def _gap_attributes(document: Document, tokenised: Tokenised, index: int) -> list[str]:
    """Says what follows a token wherever that is not what `Words` would put."""
    tokens, last = tokenised.tokens, index + 1 == len(tokenised.tokens)
    gap = document.text[tokens[index].end : None if last else tokens[index + 1].start]
    usual = "" if last else " " if tokenised.turns[index] == tokenised.turns[index + 1] else "\n"
    attributes = [] if gap == usual else [f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"]
    if index == 0 and tokens[0].start:
        attributes.append(f"SpacesBefore={_escaped(document.text[: tokens[0].start])}")
    return attributes


def _sentence_lines(document: Document, tokenised: Tokenised, marks: dict[int, list[str]]) -> Iterator[str]:
    tokens, turn = tokenised.tokens, None
    for number, sentence in enumerate(tokenised.sentences, 1):
        if tokenised.turns[sentence.start] not in (turn, None):
            yield "# newturn"
        turn = tokenised.turns[sentence.start]
        yield f"# sent_id = {re.sub(r'[^A-Za-z0-9_.-]', lambda match: f'%{ord(match[0]):X}', document.id)}-{number}"
        if speaker := tokenised.speakers[sentence.start]:
            yield f"# speaker = {_one_line(speaker)}"
        yield f"# text = {' '.join(document.text[tokens[sentence.start].start : tokens[sentence[-1]].end].split())}"
        for position, index in enumerate(sentence, 1):
            entity = [f"Entity={''.join(marks[index])}"] if index in marks else []
            misc = "|".join(entity + _gap_attributes(document, tokenised, index)) or "_"
            # There is no parse to give, but readers need a tree: every word hangs from the first.
            head = "0\troot" if position == 1 else "1\tdep"
            yield f"{position}\t{_one_line(tokenised.words[index])}\t_\tX\t_\t_\t{head}\t_\t{misc}"
        yield ""


def _marks(document: Document, tokenised: Tokenised, first_entity: int, left_out: Tally) -> dict[int, list[str]]:
    kinds = [
        re.sub(r"[\s\-()|,=%\[\]]", lambda m: "".join(f"%{byte:02X}" for byte in m[0].encode()), chain.kind or "")
        for chain in document.chains or ()
    ]
    return bracket_marks(
        without_crossing(tokenised.chains, document.id, left_out),
        lambda index: f"e{first_entity + index}-{kinds[index]}-1",
        lambda index: f"e{first_entity + index}",
    )


def write(documents: Iterable[Document], stream: IO[str], left_out: Tally) -> None:
    first_entity = 1  # Entity ids are unique in the file.
    for document in documents:
        tokenised = tokenise(document, left_out, mentions_whole=True)
        if not tokenised.tokens:
            left_out.add("Documents without a word", document.id)
            continue
        lines = [f"# newdoc id = {_one_line(document.id)}", f"# global.Entity = {_ENTITY_FIELDS}"]
        lines += [f"# meta::{name} = {_one_line(value)}" for name in _META if (value := getattr(document, name))]
        lines += ["# meta::labelled = no"] if document.chains is None else []
        lines += _sentence_lines(document, tokenised, _marks(document, tokenised, first_entity, left_out))
        stream.writelines(f"{line}\n" for line in lines)
        first_entity += len(tokenised.chains)


def _detect(source: Source) -> bool:
    lines = [line.strip() for line in source.head.splitlines() if line.strip()]
    if any(re.match(r"(?i)#\s*(begin\s+document|FORMAT=)", line) for line in lines[:20]):
        return False
    if source.suffix == ".conllu" or any(
        re.match(r"#\s*(newdoc|global\.Entity|sent_id)\b", line) for line in lines[:3]
    ):
        return not source.first_records
    rows = [line for line in lines if not line.startswith("#")][:5]
    return bool(rows) and all(_ROW.fullmatch(row) and re.fullmatch(r"\d+|_", row.split("\t")[6]) for row in rows)


FORMATS = (
    Format(
        "corefud",
        "CorefUD CoNLL-U",
        _detect,
        read,
        write,
        extensions=(".conllu",),
        holds=frozenset({"chains", "kind", "turns", "tokens", *_META}),
    ),
)
