"""The jobs that have the campaign's model read documents: the next few in the queue, or any on request."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlmodel import Session, col, delete, exists, insert, select, update

from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.campaigns.siblings import shared_beginnings
from annotations.campaigns.suggestions import due_soon, edition, keep_ahead, unprepared
from annotations.documents.stored import WAS_JUDGED, batches, document_ids, in_project, pair_spans, stored_parse
from annotations.jobs.requests import forget_jobs
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, BookmarkRow, SuggestedRow, SuggestionRow
from annotations.storage.tables.columns import span_columns
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import PairRow
from annotations.worker.claims import Claim
from annotations.worker.suggesters import Suggester, campaign_suggester, proposing_model
from core.documents import Document, Pair, Span
from core.evaluation.uncertainty import uncertainty
from core.formats.native import chain_to_record, from_record
from core.models.chains.pair_answers import answer_pairs
from core.predictions import Prediction, Resolved
from core.proposals.from_model import model_mentions, model_pairs
from core.proposals.suggested import suggested_chains, suggested_links
from core.text.parses import Parse

# Few at a time, so that the first are ready soon and annotators never wait for the database.
_BATCH = 4
_KEEP_JOBS_SECONDS = 600
_IS_HANDED_OUT = exists().where(col(AssignmentRow.document_id) == DocumentRow.id)
_IS_UNTOUCHED = ~_IS_HANDED_OUT & ~WAS_JUDGED & ~col(DocumentRow.came_labelled) & ~col(DocumentRow.is_check)


class _Reading(NamedTuple):
    """`document` has the pairs to give hints for. They are yet to be stored if `has_new_pairs`."""

    id: int
    document: Document
    parse: Parse
    has_new_pairs: bool
    mentions: list[Span] | None = None
    resolved: Resolved | None = None


def suggest_ahead(claim: Claim, also: Sequence[int] = (), run_id: int | None = None) -> str:
    """Goes on until it has caught up with the queue. `run_id` is in jobs queued by format 1, and is not needed."""
    member, done = claim.member, set[int]()
    forget_jobs(member, "suggest", _KEEP_JOBS_SECONDS)
    suggester = None
    while True:
        with member.reading("admin") as session:
            campaign = campaign_of(session, member.project_id)
            due = unprepared(session, member, campaign, list(dict.fromkeys([*also, *due_soon(session, member)])))
            wanted = edition(session, member.project_id, campaign)
        if suggester is not None and suggester.edition != wanted:
            suggester, done = None, set()
        if not campaign.reads_ahead or not (ids := [key for key in due if key not in done][:_BATCH]):
            break
        claim.report(f"Prepared {len(done):,} documents" if done else "Loading the model")
        suggester = suggester or campaign_suggester(claim)
        _prepare(member, suggester, ids)
        done.update(ids)
    keep_ahead(member)
    return f"Prepared {len(done):,} documents. {suggester.notice if suggester else ''}".strip()


def score_documents(claim: Claim, document_ids: list[int] | None = None) -> str:
    """Without ids it reads the whole queue, and puts it in the order of the model's doubt."""
    member, suggester = claim.member, campaign_suggester(claim)
    with member.reading("admin") as session:
        ids = _queued(session, member) if document_ids is None else document_ids
    for number, batch in enumerate(batches(ids, _BATCH)):
        claim.report(f"Read {number * _BATCH:,} of {len(ids):,} documents", number * _BATCH / len(ids))
        with member.reading("admin") as session:
            batch = unprepared(session, member, suggester.campaign, list(batch))
        _prepare(member, suggester, batch)
    if document_ids is None:
        _rank(member)
    return f"The model has read {len(ids):,} documents. {suggester.notice}".strip()


def _queued(session: Session, member: Member) -> list[int]:
    return document_ids(session, member.project_id, col(DocumentRow.is_open).is_(True))


def _prepare(member: Member, suggester: Suggester, ids: Sequence[int]) -> None:
    with member.reading("admin") as session:
        readings = _read(session, member, suggester.campaign, ids)
    readings = _with_proposals(member, suggester, readings)
    unresolved = [reading for reading in readings if reading.resolved is None]
    answers = suggester.resolve([(reading.document, reading.parse) for reading in unresolved])
    resolved = {reading.id: answer for reading, answer in zip(unresolved, answers, strict=True)}
    readings = [reading._replace(resolved=resolved.get(reading.id, reading.resolved)) for reading in readings]
    rows = [_row(suggester, reading) for reading in readings]
    with member.writing("admin") as session:
        for reading, row in zip(readings, rows, strict=True):
            _store(session, member, reading, row)


def _read(session: Session, member: Member, campaign: Campaign, ids: Sequence[int]) -> list[_Reading]:
    """Only the parser's pairs may be replaced, and only in a document that nobody has been handed."""
    query = select(DocumentRow.id, DocumentRow.record, _IS_UNTOUCHED).where(col(DocumentRow.id).in_(ids))
    readings = []
    for key, record, is_untouched in session.exec(query.where(in_project(member.project_id))).all():
        document = from_record(record)
        has_new_pairs = campaign.model_proposals and is_untouched and not document.pairs
        document = replace(document, chains=None, pairs=tuple(Pair(*spans) for spans in _pair_ids(session, key)))
        readings.append(_Reading(key, document, stored_parse(session, key, document), has_new_pairs))
    return readings


def _with_proposals(member: Member, suggester: Suggester, readings: list[_Reading]) -> list[_Reading]:
    """The built-in model's mentions and pairs. Where it also suggests, one reading serves for both."""
    if (model := proposing_model(member, suggester)) is None:
        return [reading._replace(has_new_pairs=False) for reading in readings]
    proposed = []
    resolutions = model.resolve((replace(reading.document, pairs=()), reading.parse) for reading in readings)
    for reading, resolved in zip(readings, resolutions, strict=True):
        document, parse = reading.document, reading.parse
        if reading.has_new_pairs:
            document = replace(document, pairs=model_pairs(document, parse, resolved))
        reading = reading._replace(document=document, mentions=model_mentions(document, parse, resolved))
        if model is suggester.model:
            answers = tuple(answer_pairs(resolved, parse, document.pairs))
            reading = reading._replace(resolved=resolved._replace(answers=answers))
        proposed.append(reading)
    return proposed


def _row(suggester: Suggester, reading: _Reading) -> SuggestedRow:
    resolved = reading.resolved and suggester.in_scheme(reading.document, reading.resolved)
    links = [] if resolved is None else suggested_links(resolved)
    return SuggestedRow(
        document_id=reading.id,
        edition=suggester.edition,
        source=suggester.source,
        version=suggester.version,
        title=suggester.title,
        notice=suggester.notice,
        doubt=uncertainty([link.confidence for link in links if link.confidence is not None]),
        mentions=None if reading.mentions is None else list(map(list, reading.mentions)),
        chains=None if resolved is None else list(map(chain_to_record, suggested_chains(resolved))),
        links=[link.to_record() for link in links],
    )


def _store(session: Session, member: Member, reading: _Reading, row: SuggestedRow) -> None:
    """Since the document was read it may have been deleted, handed out, or shown with earlier suggestions."""
    was_shown = _IS_HANDED_OUT.where(col(AssignmentRow.assisted))
    state = session.exec(select(_IS_UNTOUCHED, was_shown).select_from(DocumentRow).filter_by(id=reading.id)).first()
    if state is None or state[1]:
        return
    if reading.has_new_pairs and state[0]:
        _replace_pairs(session, member, reading)
    if not state[0] and (earlier := session.get(SuggestedRow, reading.id)) and earlier.mentions is not None:
        row.mentions = earlier.mentions
    session.merge(row)
    _store_hints(session, reading.id, reading.resolved.answers if reading.resolved else ())


def _replace_pairs(session: Session, member: Member, reading: _Reading) -> None:
    """The posts that a thread shares with one already prepared or handed out get that one's pairs."""
    pairs = [pair.spans for pair in reading.document.pairs]
    if siblings := shared_beginnings(session, member.project_id, reading.id):
        is_settled = _IS_HANDED_OUT | exists().where(col(SuggestedRow.document_id) == DocumentRow.id)
        among = select(DocumentRow.id).where(col(DocumentRow.id).in_([sibling.id for sibling in siblings]))
        settled = set(session.exec(among.where(is_settled)))
        if sibling := next((sibling for sibling in siblings if sibling.id in settled), None):
            shared = [spans for spans in _pair_ids(session, sibling.id) if spans[1].end <= sibling.end]
            pairs = shared + [spans for spans in pairs if spans[1].end > sibling.end]
    had_pairs = session.exec(delete(PairRow).filter_by(document_id=reading.id)).rowcount
    if pairs:
        session.connection().execute(insert(PairRow), [{"document_id": reading.id, **span_columns(*s)} for s in pairs])
    if pairs and not had_pairs:  # Those who label by pair may have passed over it.
        place = select(DocumentRow.priority).where(DocumentRow.id == reading.id).scalar_subquery()
        passed = update(BookmarkRow).filter_by(project_id=member.project_id).where(BookmarkRow.priority > place)
        session.connection().execute(passed.values(priority=place))


def _store_hints(session: Session, document_id: int, answers: Sequence[Prediction]) -> None:
    pair_ids = _pair_ids(session, document_id)
    hints = [
        {"pair_id": pair_id, "probability": answer.probability, "label": answer.label}
        for answer in answers
        if (pair_id := pair_ids.get((answer.mention, answer.anaphor)))
    ]
    ours = select(PairRow.id).where(PairRow.document_id == document_id)
    session.connection().execute(delete(SuggestionRow).where(col(SuggestionRow.pair_id).in_(ours)))
    if hints:
        session.connection().execute(insert(SuggestionRow), hints)


def _pair_ids(session: Session, document_id: int) -> dict[tuple[Span, Span], int]:
    rows = session.connection().execute(select(PairRow).filter_by(document_id=document_id).order_by(col(PairRow.id)))
    return {pair_spans(row): row.id for row in rows}


def _rank(member: Member) -> None:
    """Ranks spread over [0, 1), as the random places of dev and test documents do, so that the two interleave.

    What a model is tuned and tested on, it must not choose.
    """
    ours = select(DocumentRow.id).filter_by(project_id=member.project_id, is_open=True, split="train")
    with member.writing("admin") as session:
        ids = session.exec(ours.join(SuggestedRow).order_by(col(SuggestedRow.doubt).desc(), col(DocumentRow.id))).all()
        if ids and campaign_of(session, member.project_id).order == "uncertainty":
            ranks = [{"id": key, "priority": rank / len(ids)} for rank, key in enumerate(ids)]
            session.exec(update(DocumentRow), params=ranks)
