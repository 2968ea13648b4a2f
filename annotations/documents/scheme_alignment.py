"""Bringing a project's gold chains into line with the OntoNotes scheme.

Each change is stored as a decision, so the imported chains and everyone's labels stay, and the step can be undone.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from sqlmodel import Session, col, func, select, update

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import (
    StoredDocument,
    batches,
    documents_by_id,
    head_finder,
    ids_in_project,
    in_project,
    stored_parse,
)
from annotations.labelling.adjudication import ALIGNED, UNDONE, record_decision
from annotations.labelling.gold import gold_document
from annotations.labelling.gold_counts import chain_document_ids
from annotations.labelling.summaries import refresh_summaries
from annotations.people.rights import Member
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.labels import AdjudicationRow
from core.corpora.schemes import Change, apply_changes, find_changes, keeps_lone_mentions, left_alone
from core.documents import Adjudication, ChainAdjudication, Document
from core.labels.gold import derive_gold
from core.labels.links import labels_from_chains

# Few at a time, so that annotators never wait long.
_WRITTEN_AT_ONCE = 10


class Proposal(NamedTuple):
    """`document` has only the text, the turns, and the change's chain if that would go when left with one mention."""

    document_id: int
    document: Document
    change: Change


def preview_alignment(
    member: Member, corpora: Collection[str], rules: Collection[str], on_progress: Callable[[float], object]
) -> list[Proposal]:
    ids = chain_document_ids(member, corpora)
    proposals = []
    with member.reading("adjudicator") as session:
        for number, (stored, gold) in enumerate(_with_gold(session, member, ids)):
            if number % (1 + len(ids) // 100) == 0:
                on_progress(number / len(ids))
            at_risk = () if keeps_lone_mentions(gold, rules) else gold.chains or ()
            chain_of = {span: (chain,) for chain in at_risk for span in chain.mentions}
            for change in find_changes(gold, stored_parse(session, stored.id, gold), rules):
                bare = Document(gold.id, gold.text, turns=gold.turns, chains=chain_of.get(change.removed[0]))
                proposals.append(Proposal(stored.id, bare, change))
    return proposals


def describe_proposal(proposal: Proposal, taken: Iterable[Proposal]) -> str:
    """What it does if it is made together with those that are taken."""
    changes = {other.change for other in taken if other.document_id == proposal.document_id} | {proposal.change}
    lone = left_alone(proposal.document.chains or (), changes)
    return proposal.change.describe(proposal.document.text, lone.get(proposal.change))


def align(member: Member, rules: Collection[str], chosen: Sequence[Proposal]) -> int:
    """Makes those of the changes that today's gold still calls for. Returns how many that was."""
    wanted, made = {(proposal.document_id, proposal.change) for proposal in chosen}, 0
    member.require("adjudicator")
    for ids in batches(sorted({key for key, _ in wanted}), _WRITTEN_AT_ONCE):
        with member.writing("adjudicator") as session:
            for stored, gold in list(_with_gold(session, member, ids_in_project(session, member.project_id, ids))):
                parse = stored_parse(session, stored.id, gold)
                if changes := [one for one in find_changes(gold, parse, rules) if (stored.id, one) in wanted]:
                    chains = apply_changes(gold.chains or (), changes, keeps_lone_mentions(gold, rules))
                    spans = [pair.spans for pair in gold.pairs]
                    before, after = (labels_from_chains(some, spans, parse) for some in (gold.chains or (), chains))
                    each = zip(gold.pairs, before, after, strict=True)
                    labels = {pair.spans: new for pair, old, new in each if new != old and pair.label is not None}
                    record_decision(session, member, stored, ALIGNED, labels, chains)
                    made += len(changes)
    refresh_summaries(member)
    return made


def aligned_documents(member: Member, corpora: Collection[str] | None = None) -> list[int]:
    """Those of these corpora, or of all, whose latest decision on chains is an alignment."""
    on_chains = col(AdjudicationRow.pair_id).is_(None)
    latest = select(func.max(AdjudicationRow.id)).where(on_chains).group_by(col(AdjudicationRow.document_id))
    ours = select(DocumentRow.id).join(AdjudicationRow).where(in_project(member.project_id))
    if corpora is not None:
        ours = ours.join(CorpusRow).where(col(CorpusRow.name).in_(corpora))
    with member.reading("adjudicator") as session:
        return sorted(session.exec(ours.where(col(AdjudicationRow.id).in_(latest), AdjudicationRow.reason == ALIGNED)))


def undo_alignment(member: Member, corpora: Collection[str] | None = None) -> int:
    """Returns the number of documents that got their gold back. One that was labelled or decided since is left."""
    undone = 0
    for ids in batches(aligned_documents(member, corpora), _WRITTEN_AT_ONCE):
        with member.writing("adjudicator") as session:
            for stored in list(documents_by_id(session, ids)):
                head = head_finder(session, stored.id, stored.document.text)
                now, before = stored.gold, derive_gold(_unaligned(stored.document), stored.labellings.values(), head)
                if (
                    now.chain_status == "adjudicated"
                    and not _was_corrected_since(stored.document)
                    and before.chains is not None
                ):
                    labels = {at: state.label for at, state in before.pairs.items() if state.label is not None}
                    changed = {at: label for at, label in labels.items() if label != now.pairs[at].label}
                    record_decision(session, member, stored, UNDONE, changed, before.chains)
                    undone += 1
    refresh_summaries(member)
    return undone


def was_only_aligned(document: Document) -> bool:
    """Whether nobody has labelled or decided anything in it, apart from this step."""
    decisions: tuple[Adjudication | ChainAdjudication, ...] = (*document.adjudications, *document.chain_adjudications)
    is_labelled = document.judgements or document.chain_judgements
    return not is_labelled and all(made.reason in (ALIGNED, UNDONE) for made in decisions)


def pass_on_alignments(session: Session, account_id: int, heir_id: int) -> None:
    """Before a person is deleted. An alignment is the project's and not their opinion, so it must not go with them."""
    theirs = (col(AdjudicationRow.account_id) == account_id, col(AdjudicationRow.reason).in_((ALIGNED, UNDONE)))
    session.exec(update(AdjudicationRow).where(*theirs).values(account_id=heir_id))


def _was_corrected_since(document: Document) -> bool:
    return any((made.time or "") > (document.chain_adjudications[-1].time or "") for made in document.adjudications)


def _with_gold(session: Session, member: Member, ids: Sequence[int]) -> Iterator[tuple[StoredDocument, Document]]:
    needs_review = campaign_of(session, member.project_id).needs_review
    for batch in batches(ids):
        for stored in documents_by_id(session, batch):
            yield stored, gold_document(stored, needs_review)


def _unaligned(document: Document) -> Document:
    """Without the decisions that this step has made since anyone else decided on its chains."""
    ours = takewhile(lambda made: made.reason in (ALIGNED, UNDONE), reversed(document.chain_adjudications))
    times = {made.time for made in ours}
    return replace(
        document,
        adjudications=tuple(made for made in document.adjudications if made.time not in times),
        chain_adjudications=tuple(made for made in document.chain_adjudications if made.time not in times),
    )
