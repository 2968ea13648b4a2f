"""Turning one parsed document into rows: its pairs, and the judgements and decisions that came with it."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import tee
from typing import Any

from sqlmodel import Session, insert, select

from annotations.documents.stored import Spans, iso_time
from annotations.labelling.operation_rows import row_values
from annotations.people.accounts import account_named
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.columns import span_columns
from annotations.storage.tables.documents import DocumentRow, ParseRow
from annotations.storage.tables.labels import AdjudicationRow, JudgementRow, PairRow
from core.corpora.splits import assign_split
from core.documents import Adjudication, Document, Judgement, Pair
from core.formats.native import chain_to_record, to_record
from core.formats.typed_digests import typed_digest
from core.labels.gold import derive_gold
from core.labels.histories import fold_histories, has_histories, operations_of, without_histories
from core.proposals.candidates import labelled_pairs, propose_pairs
from core.text.parses import Parse
from core.text.parsing import parse_documents

_HISTORIES = ("judgements", "chain_judgements", "adjudications", "chain_adjudications")


@dataclass(frozen=True)
class Prepared:
    """`pairs` maps every pair of the document to its imported label."""

    document: Document
    parse: Parse
    pairs: Mapping[Spans, int | None]


def prepare_all(documents: Iterable[Document]) -> Iterator[Prepared]:
    to_parse, to_prepare = tee(documents)
    return map(prepare, to_prepare, parse_documents(to_parse))


def prepare(document: Document, parse: Parse) -> Prepared:
    """The file's own pairs, else those that its chains give, else those that were judged, else our proposals."""
    document = _without_derived_labels(_with_times(document), parse)
    asked: tuple[Judgement | Adjudication, ...] = (*document.judgements, *document.adjudications)
    judged = [Pair(item.mention, item.anaphor) for item in asked]
    pairs = document.pairs
    if not pairs and document.chains is not None:
        pairs = labelled_pairs(document, parse)
    elif not pairs and not judged:
        pairs = propose_pairs(document, parse)
    labels = {pair.spans: pair.label for pair in pairs}
    return Prepared(document, parse, labels | {pair.spans: None for pair in judged if pair.spans not in labels})


def store(session: Session, corpus_id: int, prepared: Prepared, for_labelling: bool) -> None:
    document, labels = prepared.document, prepared.pairs
    row = DocumentRow(
        corpus_id=corpus_id,
        name=document.id,
        domain=document.domain_name,
        split=assign_split(document),
        split_given=document.split is not None,
        text_hash=typed_digest(document),
        conversation=document.conversation,
        record=to_record(without_histories(document)),
        came_labelled=document.is_labelled,
        for_labelling=for_labelling and (None in labels.values() or not document.is_labelled),
        draw=_stable_number("overlap", document.conversation or document.id),
        shuffle=_stable_number("order", document.id),
    )
    session.add(row)
    session.flush()
    session.add(ParseRow(document_id=row.id, record=prepared.parse.to_record()))
    if labels:
        values = [{"document_id": row.id, "label": label, **span_columns(*spans)} for spans, label in labels.items()]
        session.connection().execute(insert(PairRow), values)
    if has_histories(document):
        store_histories(session, row.id, document)


def _stable_number(purpose: str, name: str) -> float:
    return int.from_bytes(hashlib.sha256(f"{purpose} {name}".encode()).digest()[:6]) / 2**48


def _seconds(moment: str | None, otherwise: float) -> float:
    try:
        parsed = datetime.fromisoformat(moment or "")
    except ValueError:
        return otherwise
    return min(max(parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp(), 0), otherwise)


def _with_times(document: Document) -> Document:
    """Whatever has no time, or one in the future, gets the present; so such a decision stands."""
    now = time.time()
    timed: dict[str, Any] = {
        name: tuple(replace(item, time=iso_time(_seconds(item.time, now))) for item in getattr(document, name))
        for name in _HISTORIES
    }
    return replace(document, **timed)


def _without_derived_labels(document: Document, parse: Parse) -> Document:
    """An export holds gold beside the judgements that it came from. Stored as imported, it could never be reopened."""
    if not has_histories(document):
        return document
    bare = replace(document, chains=None, pairs=tuple(replace(pair, label=None) for pair in document.pairs))
    _, labellings = fold_histories(bare, operations_of(bare), parse.head)
    gold = derive_gold(bare, labellings.values(), parse.head)
    pairs = (
        replace(pair, label=None) if gold.pairs[pair.spans].label == pair.label else pair for pair in document.pairs
    )
    return replace(document, pairs=tuple(pairs), chains=None if gold.chains == document.chains else document.chains)


def store_histories(session: Session, document_id: int, document: Document) -> None:
    pair_ids = {row.spans: row.id for row in session.exec(select(PairRow).where(PairRow.document_id == document_id))}
    account_id = cache(lambda name: account_named(session, name[:200]).id)

    def common(who: str, when: str | None) -> dict[str, Any]:
        return {"document_id": document_id, "account_id": account_id(who), "created": _seconds(when, time.time())}

    judgements = [common(said.annotator, said.time) | row_values(said, pair_ids) for said in operations_of(document)]
    if judgements:
        numbered = [values | {"operation": f"imported.{document_id}.{n}"} for n, values in enumerate(judgements)]
        session.connection().execute(insert(JudgementRow), numbered)
    for made in document.adjudications:
        pair_id, author = pair_ids[made.mention, made.anaphor], common(made.adjudicator, made.time)
        session.add(AdjudicationRow(pair_id=pair_id, label=made.label, reason=made.reason, **author))
    for whole in document.chain_adjudications:
        chains = list(map(chain_to_record, whole.chains))
        session.add(AdjudicationRow(reason=whole.reason, chains=chains, **common(whole.adjudicator, whole.time)))
    _store_assignments(session, document_id, judgements, set(pair_ids.values()))


def _store_assignments(
    session: Session, document_id: int, judgements: list[dict[str, Any]], pair_ids: set[int]
) -> None:
    """Imported annotators count towards the overlap like any other."""
    by_person = defaultdict(list)
    for values in judgements:
        by_person[values["account_id"]].append(values)
    for person, theirs in by_person.items():
        is_answered = bool(pair_ids) and pair_ids <= {values["pair_id"] for values in theirs}
        finished = any(values["finished"] for values in theirs) or is_answered
        is_check = theirs[-1]["is_check"]
        session.add(
            AssignmentRow(document_id=document_id, account_id=person, expires=0, finished=finished, is_check=is_check)
        )
