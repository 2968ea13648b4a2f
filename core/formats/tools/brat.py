"""brat's standoff files: NAME.txt holds a text, and NAME.ann its spans and relations."""

import re
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePosixPath

from core.documents import Document
from core.errors import InputError
from core.formats.io.problems import quote
from core.formats.io.sources import Source, check_decoded
from core.formats.plain_text import whole_text
from core.formats.registry import Format, Items
from core.formats.tools.linked_spans import Link, Mark, linked_version
from core.formats.tools.versions import Version

_SPAN = re.compile(r"(T\S+)\s+(\S+) +(\d{1,12}) +(\d{1,12})((?: *; *\d+ +\d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S+\s+(\S+) +[^\s:]+:(\S+) +[^\s:]+:(\S+)\s*")
_EQUIVALENCE = re.compile(r"\*\S*\s+(\S+)((?: +\S+)+)\s*")
_UNREAD = {"E": "Events", "A": "Attributes", "M": "Attributes", "N": "Normalisations", "#": "Annotators' notes"}


def read(source: Source) -> Items:
    texts = source.beside(f"{source.stem}.txt") if source.suffix == ".ann" else source
    labels = source if source.suffix == ".ann" else source.beside(f"{source.stem}.ann")
    if texts is None or labels is None:
        raise InputError(
            f"{source.name} is half of a brat document. Give {source.stem}.txt and {source.stem}.ann together."
        )
    text = None
    with texts.row(1):
        text = whole_text(texts)
    if text is None:
        return
    marks: dict[Hashable, Mark] = {}
    links: list[Link] = []
    for line, raw in labels.lines():
        with labels.row(line):
            check_decoded(line, raw)
            _take(raw.strip("\ufeff \t\n"), marks, links, labels, line)
    document = Document(source.stem, text.rstrip())
    with labels.row(1):
        # brat makes an empty file for each text that nobody has opened.
        version = linked_version(replace(document, text=text), marks, links, labels, 1) if marks else Version(document)
        labelled = replace(document, chains=version.document.chains)
        yield 1, replace(version, document=labelled, origin=PurePosixPath(source.name).parent.name)


def _take(row: str, marks: dict[Hashable, Mark], links: list[Link], source: Source, line: int) -> None:
    if span := _SPAN.fullmatch(row):
        source.warn("Later parts of discontinuous mentions, left out", line, span[5].count(";"))
        marks[span[1]] = Mark(int(span[3]), int(span[4]), span[2], None if span[5] else span[6])
    elif relation := _RELATION.fullmatch(row):
        links.append(Link(relation[2], relation[3], relation[1]))
    elif equivalence := _EQUIVALENCE.fullmatch(row):
        links += [Link(one, other, equivalence[1]) for one, other in pairwise(equivalence[2].split())]
    elif re.match(r"[EAMN]\d|#", row):
        source.warn(f"{_UNREAD[row[0]]}, not read", line)
    elif row:
        raise InputError(f"{quote(row)} is not a span such as 'T1 Mention 0 5 Odile', nor a relation.")


def _detect(source: Source) -> bool:
    return source.suffix == ".ann" or (source.suffix == ".txt" and source.beside(f"{source.stem}.ann") is not None)


FORMATS = (Format("brat", "brat standoff", _detect, read, rank=-1),)
