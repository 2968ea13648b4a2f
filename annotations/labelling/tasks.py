"""A document as one annotator may see it: their own labelling, and never anyone else's or gold."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Row, bindparam
from sqlmodel import Session, col, exists, select

from annotations.campaigns import queue
from annotations.campaigns.aside import FLAG_REASONS
from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.campaigns.guidelines import as_html, guidelines_for
from annotations.campaigns.offers import Offer, offer_for
from annotations.campaigns.progress import own_place
from annotations.campaigns.siblings import shared_beginnings
from annotations.campaigns.suggestions import keep_ahead
from annotations.documents.stored import ids_in_project, pair_spans, stored_parse
from annotations.labelling.own_labels import own_labelling
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import FlagRow, RoundDocumentRow, RoundPersonRow, RoundRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import PairRow
from core.documents import Document, Span, Spans
from core.formats.native import from_record
from core.proposals.mentions import propose_mentions
from core.proposals.nesting import merged_by_head
from core.text.parses import Parse

_MOST_FIELDS, _LONGEST_FIELD = 12, 200

# Built once, because everyone waits for them when many finish a document at the same moment.
_RECORD = select(DocumentRow.record).where(DocumentRow.id == bindparam("document"))
_PAIRS = (
    select(PairRow)
    .where(PairRow.document_id == bindparam("document"))
    .order_by("anaphor_start", "anaphor_end", "mention_start", "mention_end")
)
_FLAG = select(FlagRow.reason, FlagRow.note).filter_by(
    document_id=bindparam("document"), account_id=bindparam("person")
)
_ROUND = select(RoundRow).join(RoundDocumentRow).where(RoundDocumentRow.document_id == bindparam("document"))
_IS_IN_ROUND = exists().where(
    col(RoundPersonRow.round_id) == RoundRow.id, col(RoundPersonRow.account_id) == bindparam("person")
)
_OPEN_ROUNDS = (
    select(RoundRow.name, RoundRow.guidelines_version, _IS_IN_ROUND.label("is_own"))
    .where(RoundRow.project_id == bindparam("project"), col(RoundRow.closed).is_(None))
    .order_by(col(RoundRow.id))
)


def hand_out(member: Member, document_id: int, mode: queue.Mode) -> dict[str, Any] | None:
    """As JSON for the browser, or None if it was deleted meanwhile. It never waits for a model."""
    with member.workspace.reading() as session:
        if (assignment := queue.own_assignment(session, member, document_id)) is None:
            return None
        campaign = campaign_of(session, member.project_id)
        offer = offer_for(session, campaign, assignment, mode)
        task = _task(session, member, campaign, assignment, offer, mode)
    if offer.suggestions and not assignment.assisted:
        with member.writing("annotator") as session:  # Read again, as a worker may have replaced them meanwhile.
            if queue.own_assignment(session, member, document_id) is None:
                return None
            task["suggestions"] = offer_for(session, campaign, assignment, mode).suggestions
            queue.change_assignment(session, member, document_id, assisted=task["suggestions"] is not None)
    keep_ahead(member, document_id)
    return task


def news(member: Member, have: Collection[int], found_nothing: bool = False) -> dict[str, Any]:
    """What an open page must hear of. With `found_nothing`, it counts what is left that cannot be labelled by pair."""
    with member.workspace.reading() as session:
        campaign = campaign_of(session, member.project_id)
        rounds = session.connection().execute(_OPEN_ROUNDS, member.ids).all()
        versions = [row.guidelines_version for row in rounds]
        return {
            "settings": {
                "assisted": campaign.assisted,
                "hints": campaign.hints,
                "kinds": list(campaign.kinds),
                "flag_reasons": FLAG_REASONS,
                "guidelines_version": ".".join(map(str, [campaign.guidelines_version, *versions])),
            },
            "gone": sorted(set(have).difference(ids_in_project(session, member.project_id, have))),
            "progress": own_place(session, member),
            "rounds": [row.name for row in rounds if row.is_own],
            "without_pairs": queue.count_without_pairs(session, member) if found_nothing else 0,
        }


def text_for_browser(document_id: int, document: Document) -> dict[str, Any]:
    turns = [{"start": turn.start, "end": turn.end, "speaker": turn.speaker} for turn in document.turns]
    return {"id": document_id, "name": document.id, "domain": document.domain, "text": document.text, "turns": turns}


def _task(
    session: Session, member: Member, campaign: Campaign, assignment: Row[Any], offer: Offer, mode: queue.Mode
) -> dict[str, Any]:
    key = assignment.document_id
    connection, about = session.connection(), {"document": key, "person": member.person.id}
    document = from_record(connection.execute(_RECORD, about).scalar_one())
    parse, flag = stored_parse(session, key, document), connection.execute(_FLAG, about).first()
    pairs = {row.id: pair_spans(row) for row in connection.execute(_PAIRS, about)}
    siblings = [] if assignment.is_check else shared_beginnings(session, member.project_id, key, member.person.id)
    its_round = _round_of(session, member, assignment)
    version = its_round.guidelines_version if its_round and its_round.closed is None else None
    return text_for_browser(key, document) | {
        "tokens": [token[:2] for token in parse.tokens],
        "fields": _fields(document),
        "pairs": [
            {"id": pair_id, "mention": mention, "anaphor": anaphor, "hint": offer.hints.get(pair_id)}
            for pair_id, (mention, anaphor) in pairs.items()
        ],
        "mentions": [] if mode == "pair" else _mentions(document, parse, offer, pairs.values()),
        "labelling": own_labelling(session, member, key).record,
        "blind": offer.is_blind,
        "pending": offer.is_pending,
        "suggestions": offer.suggestions,
        "shared": {"end": siblings[0].end, "name": siblings[0].name} if siblings else None,
        "round": its_round and its_round.name,
        "guidelines": as_html(guidelines_for(session, member.project_id, campaign, version, document.is_thread)),
        "skipped": assignment.skipped,
        "flag": flag and flag._asdict(),
    }


def _mentions(document: Document, parse: Parse, offer: Offer, pairs: Iterable[Spans]) -> list[Span]:
    """The proposals, and the sides of pairs that those leave out: what is never asked about would become a "no"."""
    proposed = propose_mentions(document, parse) if offer.mentions is None else [Span(*at) for at in offer.mentions]
    return merged_by_head(parse, proposed, sorted({span for pair in pairs for span in pair}))


def _round_of(session: Session, member: Member, assignment: Row[Any]) -> RoundRow | None:
    """A check item passes for one of the person's round."""
    if not assignment.is_check:
        return session.exec(_ROUND, params={"document": assignment.document_id}).first()
    return next((session.get_one(RoundRow, key) for key in queue.open_rounds(session, member)), None)


def _fields(document: Document) -> list[tuple[str, str]]:
    """The file's own columns. Lists and objects are left out, as they could be someone's labels."""
    plain = ((name, value) for name, value in document.extra.items() if isinstance(value, str | int | float))
    return [(name, str(value)[:_LONGEST_FIELD]) for name, value in plain][:_MOST_FIELDS]
