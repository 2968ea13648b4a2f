"""Reading CoNLL-U, with coreference as CorefUD (Entity) or Stanza (coref_chains) puts it in the last column."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from core.documents import Chain, Document, Span
from core.formats.corpora.brackets import Brackets
from core.formats.corpora.heads import noting_heads
from core.formats.corpora.token_offsets import TokenSpan, Words, character_chain
from core.formats.corpora.trees import COLUMNS, CONLLU, MISC
from core.formats.io.problems import quote
from core.formats.io.sources import LineError, Source, check_decoded
from core.formats.io.values import parse_split
from core.formats.registry import Items

ENTITY_FIELDS = "eid-etype-head-other"
META = ("genre", "domain", "split", "conversation")
# The comments that are written from a document's fields. The others are kept as they are.
_REWRITTEN = {
    "newdoc",
    "newdoc id",
    "newdoc_id",
    "global.entity",
    "meta::labelled",
    *(f"meta::{name}" for name in META),
}
_READ_FIELDS = ("eid", "GRP", "etype", "entity", "head")
_UNREAD = {"Bridge": "Bridging links", "SplitAnte": "Split antecedents", "Split": "Split antecedents"}
_COREFERENCE = re.compile(r"(?:^|\|)(Entity|coref_chains|Bridge|SplitAnte|Split|ClusterId|[Cc]oref\w*)=([^|]*)")
_STANZA = re.compile(r"(unit|start|middle|end)-(?:repr-)?id(\d+)")
_PLACEHOLDERS = (["_", "X", "_", "_", "0", "root", "_"], ["_", "X", "_", "_", "1", "dep", "_"], ["_"] * 7)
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


def escaped_spaces(spaces: str) -> str:
    return re.sub(r"[\s|\\]", lambda match: _SPACES.get(match[0]) or f"\\u{ord(match[0]):04X}", spaces)


def sentence_id(document_id: str, number: int) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_.-]', lambda match: f'%{ord(match[0]):X}', document_id)}-{number}"


def _attribute(misc: str, name: str) -> str | None:
    if name not in misc:
        return None
    return next((item[len(name) + 1 :] for item in misc.split("|") if item.startswith(f"{name}=")), None)


@dataclass
class _Reader:
    """One document, line by line. `entity_fields` is the global.Entity line, which carries over from the last.

    `kept` has each sentence's lines by the number of its first word, and `empty_nodes` the word that follows each.
    """

    source: Source
    entity_fields: list[str] | None
    meta: dict[str, str] = field(default_factory=dict)
    words: Words = field(default_factory=Words)
    brackets: Brackets = field(default_factory=Brackets)
    kinds: dict[str, str] = field(default_factory=dict)
    multiwords: list[tuple[int, int, str, str]] = field(default_factory=list)
    speaker: str | None = None
    turn: int | None = None
    kept: dict[int, list[str]] = field(default_factory=dict)
    has_columns: bool = False
    empty_nodes: list[int] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)

    def take(self, line: int, text: str) -> None:
        check_decoded(line, text)
        if text.startswith("#"):
            name, _, value = text[1:].partition("=")
            self._comment(name.strip().lower(), value.strip())
            if name.strip().lower() not in _REWRITTEN:
                self._keep(text.rstrip())
        elif text.strip():
            self._row(line, text)
        elif self.words.sentence_starts[-1:] != [len(self.words.forms)] and self.words.forms:
            self.words.sentence_starts.append(len(self.words.forms))
            self.speaker = None

    def _keep(self, text: str) -> None:
        self.kept.setdefault(self.words.sentence_starts[-1] if self.words.sentence_starts else 0, []).append(text)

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
        if len(cells) != COLUMNS or not cells[0][:1].isdigit() or not cells[1]:
            raise LineError(line, f"A row needs a number, a word and 8 more columns; this is {quote(text.strip())}.")
        number, form, misc, index = cells[0], cells[1], cells[9], len(self.words.forms)
        labels = _COREFERENCE.findall(misc) if "=" in misc else []
        if labels:
            cells[MISC] = _COREFERENCE.sub("", misc).lstrip("|") or "_"
        self._keep("\t".join(cells))
        self.has_columns = self.has_columns or cells[2:MISC] not in _PLACEHOLDERS or not number.isdecimal()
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
        else:
            self.empty_nodes.append(index)
        for name, value in labels:
            if name == "Entity":
                self._entity(line, value, index, len(self.words.forms) - 1)
            elif name == "coref_chains":
                self._stanza(line, value, index, len(self.words.forms) - 1)
            else:
                self.unread[_UNREAD.get(name, f"Labels in the attribute {name}")] += (
                    value.count(",") + 1 if name == "Bridge" else 1
                )

    def _spaces(self, misc: str, index: int) -> None:
        if (spaces := _attribute(misc, "SpacesAfter")) is not None:
            self.words.afters[index] = _unescaped(spaces)
        elif (_attribute(misc, "SpaceAfter") or "").lower() == "no":
            self.words.afters[index] = ""
        if not index:
            self.words.before = _unescaped(_attribute(misc, "SpacesBefore") or "")

    def _entity(self, line: int, entity: str, first: int, last: int) -> None:
        self.entity_fields = self.entity_fields or ENTITY_FIELDS.split("-")
        for opens, label, closes in _BRACKET.findall(entity):
            if not opens and not closes:
                raise LineError(line, f"Entity={entity[:60]} has {quote(label)} without a bracket.")
            values = dict(zip(self.entity_fields, label.split("-"), strict=False))
            chain = values.get("eid") or values.get("GRP") or label
            if opens:
                head = values.get("head", "")
                self.brackets.open(chain, first, line, int(head[:9]) - 1 - (first > last) if head.isdecimal() else None)
                others = any(value for name, value in values.items() if name not in _READ_FIELDS)
                self.unread["Mentions' attributes other than type and head"] += others
                if kind := values.get("etype") or values.get("entity"):
                    self.kinds.setdefault(chain.partition("[")[0], unquote(kind).replace("\0", "\ufffd"))
            if closes:
                self.brackets.close(chain, last, line)

    def _stanza(self, line: int, chains: str, first: int, last: int) -> None:
        self.entity_fields = self.entity_fields or ENTITY_FIELDS.split("-")
        for label in chains.split(","):
            if not (match := _STANZA.fullmatch(label)):
                raise LineError(line, f"coref_chains has {quote(label)}, where Stanza writes as in start-id3.")
            if match[1] in ("unit", "start"):
                self.brackets.open(match[2], first, line)
            if match[1] in ("unit", "end"):
                self.brackets.close(match[2], last, line)

    def document(self, line: int) -> Document:
        self.brackets.check_closed()
        for first, last, form, misc in self.multiwords:
            if first <= last < len(self.words.forms):
                if "".join(self.words.forms[first : last + 1]) == form:
                    self.words.afters |= dict.fromkeys(range(first, last), "")
                self._spaces(misc, last)
        document = self.words.document()
        labelled = self.entity_fields is not None and self.meta.get("labelled") != "no"
        for kind, count in self.unread.items():
            self.source.warn(f"{kind}, not read", line, count)
        name = self.meta.get("newdoc id") or self.meta.get("newdoc_id") or ""
        return replace(
            document,
            id=name,
            extra=self._extra(name, document.tokens or ()),
            domain=self.meta.get("domain") or None,
            genre=self.meta.get("genre") or None,
            split=parse_split(self.meta.get("split")),
            conversation=self.meta.get("conversation") or None,
            chains=self._chains(document, line) if labelled else None,
        )

    def _extra(self, name: str, tokens: tuple[Span, ...]) -> dict[str, dict[str, str]]:
        """Nothing for a file that has no more than Corefdesk writes of its own accord."""
        if not self.has_columns and self.meta.get("sent_id") == sentence_id(name, 1):
            return {}
        kept = {str(tokens[first].start): "\n".join(lines) for first, lines in self.kept.items() if first < len(tokens)}
        return {CONLLU: kept}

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
        return tuple(self._chain(name, spans, tokens) for name, spans in chains.items() if spans)

    def _chain(self, name: str, spans: list[TokenSpan], tokens: tuple[Span, ...]) -> Chain:
        heads = {}
        for span in spans:
            if (place := self.brackets.heads.get((name, span))) is not None:
                head = span.first + place
                for following in self.empty_nodes:  # They count in the head's number, but are not among the tokens.
                    head -= span.first < following <= head
                if span.first <= head <= span.last:
                    heads[Span(tokens[span.first].start, tokens[span.last].end)] = tokens[head]
        return noting_heads(character_chain(spans, tokens, self.kinds.get(name)), heads)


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


def detect(source: Source) -> bool:
    lines = [line.strip() for line in source.head.splitlines() if line.strip()]
    if any(re.match(r"(?i)#\s*(begin\s+document|FORMAT=)", line) for line in lines[:20]):
        return False
    if source.suffix == ".conllu" or any(
        re.match(r"#\s*(newdoc|global\.Entity|sent_id)\b", line) for line in lines[:3]
    ):
        return not source.first_records
    rows = [line for line in lines if not line.startswith("#")][:5]
    return bool(rows) and all(_ROW.fullmatch(row) and re.fullmatch(r"\d+|_", row.split("\t")[6]) for row in rows)
