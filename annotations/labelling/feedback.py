"""Telling an annotator where they differed from a decision, and why."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlmodel import col, func, select

from annotations.documents.stored import StoredDocument, batches, documents_by_id, head_finder, in_project
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.labels import AdjudicationRow
from core.documents import Chain, Document, Span
from core.labels.differences import Difference, Option, compare
from core.labels.gold import LABELS
from core.labels.labelling import Labelling, counted_chains
from core.labels.partition import HeadFinder

# How many of a person's settled documents are looked through, the last decided first.
_MOST_READ = 500
_READ_AT_ONCE = 25


class Point(NamedTuple):
    """`reason` is the adjudicator's, and may be empty."""

    spans: tuple[Span, ...]
    sentence: str
    reason: str


class Feedback(NamedTuple):
    """`document` has only the text and the turns."""

    document_id: int
    document: Document
    points: list[Point]


def settled_differences(member: Member, document_id: int | None = None, limit: int = 50) -> list[Feedback]:
    """Only of documents that this person has finished and that need no further decision, and never of a check item."""
    theirs = select(DocumentRow.id).join(AssignmentRow).join(AdjudicationRow).where(in_project(member.project_id))
    theirs = theirs.where(AssignmentRow.account_id == member.person.id, col(AssignmentRow.finished))
    theirs = theirs.where(~col(AssignmentRow.is_check), ~col(DocumentRow.is_check))
    if document_id is not None:
        theirs = theirs.where(DocumentRow.id == document_id)
    latest_first = theirs.group_by(col(DocumentRow.id)).order_by(func.max(AdjudicationRow.id).desc())
    feedback: list[Feedback] = []
    with member.reading("annotator") as session:
        for ids in batches(session.exec(latest_first.limit(_MOST_READ)).all(), _READ_AT_ONCE):
            for stored in sorted(documents_by_id(session, ids), key=lambda stored: ids.index(stored.id)):
                labelling, document = stored.labellings.get(member.person.name), stored.document
                if labelling is None or stored.gold.held_back:
                    continue
                if points := list(_points(stored, labelling, head_finder(session, stored.id, document.text))):
                    feedback.append(
                        Feedback(stored.id, Document(document.id, document.text, turns=document.turns), points)
                    )
            if len(feedback) >= limit:
                break
    return feedback[:limit]


def _points(stored: StoredDocument, labelling: Labelling, head: HeadFinder) -> Iterator[Point]:
    document, gold = stored.document, stored.gold
    if not labelling.complete or gold.chains is None:
        yield from _points_about_pairs(stored, labelling)
        return
    whole = document.chain_adjudications[-1] if document.chain_adjudications else None
    later = [made for made in document.adjudications if whole is None or (made.time or "") > (whole.time or "")]
    versions = {"you": labelling.chains, "gold": counted_chains(gold.chains)}
    for difference in compare(versions, head).differences:
        about_it = (made for made in reversed(later) if made.anaphor in difference.spans)
        made = next(about_it, whole or (later[-1] if later else None))
        sentence = _sentence(difference, versions, document.text)
        yield Point(difference.spans, sentence, made.reason if made else "")


def _points_about_pairs(stored: StoredDocument, labelling: Labelling) -> Iterator[Point]:
    for spans, state in stored.gold.pairs.items():
        said = labelling.answers.get(spans)
        if said is not None and state.status == "adjudicated" and LABELS.get(said.answer) != state.label:
            mention, anaphor = (span.of(stored.document.text) for span in spans)
            yours = "You were unsure" if said.answer == "unsure" else f"You said {said.answer}"
            sentence = (
                f"Does “{anaphor}” refer to “{mention}”? {yours}; the decision is {'yes' if state.label else 'no'}."
            )
            yield Point(spans, sentence, state.decision.reason if state.decision else "")


def _sentence(difference: Difference, versions: dict[str, tuple[Chain, ...]], text: str) -> str:
    yours, decided = (_statement(difference, difference.option_of(name), versions[name], text) for name in versions)
    more = len(difference.spans) - 1
    subject = f"“{difference.spans[0].of(text)}”" + (f" and {more} more" if more else "")
    return f"{subject}: you had {yours}; the decision has {decided}."


def _statement(difference: Difference, option: Option | None, chains: tuple[Chain, ...], text: str) -> str:
    if difference.about == "kind":
        return f"the kind {option.kind}" if option and option.kind else "no kind"
    if option is None or not option.mentions:
        return "no link"
    spans = [span for span, _ in option.mentions]
    if difference.about == "boundary":
        return f"the words “{spans[0].of(text)}”"
    chain = next(chain for chain in chains if spans[0] in chain.mentions)
    if others := [span for span in chain.mentions if span not in spans]:
        return f"a link to “{others[0].of(text)}”"
    return "a chain of its own"
