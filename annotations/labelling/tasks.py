"""A document as one annotator may see it: their own answers, and never anyone else's or gold."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Row, bindparam
from sqlmodel import Session, col, select

from annotations.campaigns import queue
from annotations.campaigns.aside import FLAG_REASONS
from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.campaigns.guidelines import as_html, guidelines_for
from annotations.campaigns.offers import offer_for
from annotations.campaigns.progress import own_place
from annotations.campaigns.siblings import shared_beginnings
from annotations.campaigns.suggestions import keep_ahead
from annotations.documents.stored import Spans, ids_in_project, pair_spans, read_chains, stored_parse
from annotations.labelling.gold import LABELS
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import FlagRow, RoundDocumentRow, RoundRow, SuggestionRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import JudgementRow, PairRow
from core.documents import Chain, Document
from core.formats.native import chain_to_record, from_record
from core.labels.links import apply_label
from core.proposals.mentions import propose_mentions
from core.text.parses import Parse

_MOST_FIELDS, _LONGEST_FIELD = 12, 200

# Built once, because everyone waits for them when many finish a document at the same moment.
_RECORD = select(DocumentRow.record).where(DocumentRow.id == bindparam("document"))
_PAIRS = (
    select(PairRow)
    .where(PairRow.document_id == bindparam("document"))
    .order_by("anaphor_start", "anaphor_end", "mention_start", "mention_end")
)
_OWN_HISTORY = select(JudgementRow).where(
    JudgementRow.document_id == bindparam("document"), JudgementRow.account_id == bindparam("person")
)
_ROUND = select(RoundRow).join(RoundDocumentRow).where(RoundDocumentRow.document_id == bindparam("document"))
_ROUNDS_VERSIONS = (
    select(RoundRow.guidelines_version)
    .where(RoundRow.project_id == bindparam("project"), col(RoundRow.closed).is_(None))
    .order_by(col(RoundRow.id))
)
_HINTS = select(SuggestionRow).join(PairRow).where(PairRow.document_id == bindparam("document"))


def hand_out(member: Member, document_id: int, mode: queue.Mode) -> dict[str, Any] | None:
    """As JSON for the browser, or None if it was deleted meanwhile. It never waits for a model."""
    with member.workspace.reading() as session:
        if (assignment := queue.own_assignment(session, member, document_id)) is None:
            return None
        campaign = campaign_of(session, member.project_id)
        offer = offer_for(session, campaign, assignment, mode)
        siblings = shared_beginnings(session, member.project_id, document_id, member.person.id)
    if offer.suggestions and not assignment.assisted:
        with member.writing("annotator") as session:  # Read again, as a worker may have replaced them meanwhile.
            offer = offer_for(session, campaign, assignment, mode)
            queue.change_assignment(session, member, document_id, assisted=offer.suggestions is not None)
    with member.workspace.reading() as session:
        task = build_task(session, member, campaign, document_id, mode != "pair")
        document = from_record(session.connection().execute(_RECORD, {"document": document_id}).scalar_one())
        parse = stored_parse(session, document_id, document)
        flag = session.get(FlagRow, (document_id, member.person.id))
        round_ = _round_of(session, member, assignment)
        version = round_.guidelines_version if round_ and round_.closed is None else None
        task |= {
            "tokens": [token[:2] for token in parse.tokens],
            "fields": _fields(document),
            "mentions": [] if mode == "pair" else offer.mentions or propose_mentions(document, parse),
            "blind": offer.is_blind,
            "pending": offer.is_pending,
            "suggestions": offer.suggestions,
            "shared": {"end": siblings[0].end, "name": siblings[0].name} if siblings else None,
            "round": round_ and round_.name,
            "guidelines": as_html(guidelines_for(session, member.project_id, campaign, version, document.is_thread)),
            "skipped": assignment.skipped,
            "flag": flag and {"reason": flag.reason, "note": flag.note},
        }
    for pair in task["pairs"]:
        pair["hint"] = offer.hints.get(pair["id"])
    keep_ahead(member, document_id)
    return task


def news(member: Member, have: Collection[int], found_nothing: bool = False) -> dict[str, Any]:
    """What an open page must hear of. With `found_nothing`, it counts what is left that cannot be labelled by pair."""
    with member.workspace.reading() as session:
        campaign = campaign_of(session, member.project_id)
        versions = session.connection().scalars(_ROUNDS_VERSIONS, member.ids).all()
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
            "without_pairs": queue.count_without_pairs(session, member) if found_nothing else 0,
        }


def _round_of(session: Session, member: Member, assignment: Row[Any]) -> RoundRow | None:
    """A check item passes for one of the person's round."""
    if not assignment.is_check:
        return session.exec(_ROUND, params={"document": assignment.document_id}).first()
    return next((session.get_one(RoundRow, key) for key in queue.open_rounds(session, member)), None)


def _fields(document: Document) -> list[tuple[str, str]]:
    """The file's own columns. Lists and objects are left out, as they could be someone's labels."""
    plain = ((name, value) for name, value in document.extra.items() if isinstance(value, str | int | float))
    return [(name, str(value)[:_LONGEST_FIELD]) for name, value in plain][:_MOST_FIELDS]


def build_task(session: Session, member: Member, campaign: Campaign, document_id: int, editing: bool) -> dict[str, Any]:
    """As JSON for the browser. With `editing` it also has what the chain editor needs."""
    connection, about = session.connection(), {"document": document_id, "person": member.person.id}
    document = from_record(connection.execute(_RECORD, about).scalar_one())
    pairs = {row.id: pair_spans(row) for row in connection.execute(_PAIRS, about).all()}
    history = sorted(connection.execute(_OWN_HISTORY, about), key=lambda judgement: judgement.id)
    latest = {judgement.pair_id: judgement for judgement in history}
    suggested = connection.execute(_HINTS, about).all() if campaign.hints else []
    hints = {row.pair_id: {"label": row.label, "probability": row.probability} for row in suggested}
    task = {
        **text_for_browser(document_id, document),
        "pairs": [_pair(key, spans, latest.get(key), hints.get(key)) for key, spans in pairs.items()],
    }
    if editing:
        parse = stored_parse(session, document_id, document)
        edit = latest.get(None)
        chains = _own_chains(document, parse, pairs, history)
        task |= editor_for_browser(parse, chains) | {
            "after": edit and edit.operation,
            "finished": bool(edit and edit.finished),
        }
    return task


def text_for_browser(document_id: int, document: Document) -> dict[str, Any]:
    turns = [{"start": turn.start, "end": turn.end, "speaker": turn.speaker} for turn in document.turns]
    return {"id": document_id, "name": document.id, "domain": document.domain, "text": document.text, "turns": turns}


def editor_for_browser(parse: Parse, chains: Sequence[Chain]) -> dict[str, Any]:
    return {"tokens": [token[:2] for token in parse.tokens], "chains": list(map(chain_to_record, chains))}


def with_proposals(document: Document, parse: Parse, chains: Sequence[Chain], pairs: Iterable[Spans]) -> list[Chain]:
    """Add the pairs' mentions and then the proposed ones, each on its own, unless a mention already has its head."""
    found = list(chains)
    for spans in (sorted({span for pair in pairs for span in pair}), propose_mentions(document, parse)):
        heads = {parse.head(span) for chain in found for span in chain.mentions}
        found += [Chain((span,)) for span in spans if parse.head(span) not in heads]
    return found


def _pair(key: int, spans: Spans, judgement: Row[Any] | None, hint: dict[str, Any] | None) -> dict[str, Any]:
    record: dict[str, Any] = {"id": key, "mention": spans[0], "anaphor": spans[1], "hint": hint}
    if judgement is not None:
        record |= {
            "answer": judgement.answer,
            "basis": judgement.basis,
            "note": judgement.note,
            "after": judgement.operation,
        }
    return record


def _own_chains(
    document: Document, parse: Parse, spans: Mapping[int, Spans], history: Sequence[Row[Any]]
) -> list[Chain]:
    """The annotator's last edit, or else the proposals, changed by the pair answers that they gave since."""
    edit = next((judgement for judgement in reversed(history) if judgement.chains is not None), None)
    if edit is None:
        chains = with_proposals(document, parse, (), spans.values())
    else:
        chains = list(read_chains(edit.chains or [], document.text))
    since = {j.pair_id: j.answer for j in history if j.pair_id is not None and (edit is None or j.id > edit.id)}
    for answer in ("no", "yes"):
        for pair_id in (pair_id for pair_id, given in since.items() if given == answer):
            chains = apply_label(chains, *spans[pair_id], LABELS[answer])
    return chains
