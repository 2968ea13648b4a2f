"""All that a project knows about one document, for its own page."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlmodel import select

from annotations.campaigns.aside import FLAG_REASONS, Flag, list_flags
from annotations.campaigns.campaign import campaign_of
from annotations.documents.listing import Listed, describe_documents
from annotations.labelling.adjudication import Decision, cases, decisions_of
from annotations.labelling.case import Case
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import RoundDocumentRow, RoundRow
from annotations.storage.tables.documents import CorpusRow, DocumentRow, ReleasedDocumentRow, ReleaseRow
from core.documents import Adjudication
from core.formats.io.decoding import storable
from core.labels.gold import Gold
from core.labels.labelling import Labelling


class Event(NamedTuple):
    time: float
    who: str
    what: str
    why: str = ""


@dataclass(frozen=True)
class Dossier:
    """`gold` is what an export would hold now. `history` has the latest first."""

    listed: Listed
    corpus: str
    round: str | None
    case: Case
    gold: Gold
    flags: list[Flag]
    history: list[Event]


def read_dossier(member: Member, name: str) -> Dossier | None:
    member.require("adjudicator")
    refresh_summaries(member)
    named = (DocumentRow.project_id == member.project_id, DocumentRow.name == storable(name))
    with member.reading("adjudicator") as session:
        imported = session.exec(select(DocumentRow.id, CorpusRow).join(CorpusRow).where(*named)).first()
        if imported is None:
            return None
        key, corpus = imported
        round_name = session.exec(select(RoundRow.name).join(RoundDocumentRow).filter_by(document_id=key)).first()
        releases = session.exec(select(ReleaseRow).join(ReleasedDocumentRow).filter_by(document_id=key)).all()
        needs_review = campaign_of(session, member.project_id).needs_review
    listed, its_cases, flags = describe_documents(member, [key]), cases(member, [key]), list_flags(member, key)
    if not (listed and its_cases):
        return None
    case = its_cases[0]
    history = [
        Event(corpus.updated, "", f"Imported in {corpus.name}"),
        *(Event(release.created, "", f"Frozen in the release {release.name}") for release in releases),
        *(Event(flag.created, flag.person, f"Flagged it: {FLAG_REASONS[flag.reason]}", flag.note) for flag in flags),
        *(_labelled(labelling) for labelling in case.labellings.values() if labelling.changed),
        *map(_decided, decisions_of(case)),
    ]
    gold = case.gold.after_review() if needs_review else case.gold
    return Dossier(listed[0], corpus.name, round_name, case, gold, flags, sorted(history, reverse=True))


def _labelled(labelling: Labelling) -> Event:
    what = "Labelled all of it" if labelling.complete else "Labelled part of it"
    how = " with a model's help" if labelling.help else ""
    return Event(
        _seconds(labelling.changed),
        labelling.annotator,
        what + how + (", as a check item" if labelling.check else ""),
        labelling.note,
    )


def _decided(decision: Decision) -> Event:
    made, text = decision.made, decision.document.text
    if isinstance(made, Adjudication):
        verb = "refers" if made.label else "does not refer"
        what = f"Decided that “{made.anaphor.of(text)}” {verb} to “{made.mention.of(text)}”"
    else:
        what = "Decided its chains"
    return Event(
        _seconds(made.time),
        made.adjudicator,
        what + ("" if decision.stands else f" ({decision.standing})"),
        made.reason,
    )


def _seconds(moment: str | None) -> float:
    return datetime.fromisoformat(moment).timestamp() if moment else 0.0
