"""The job that adapts the campaign's model to the finished training documents, and keeps it if it is no worse."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlmodel import col, delete, func, insert, select, update

from annotations.campaigns.adaptations import can_adapt, version_in_use
from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.campaigns.suggestions import keep_ahead
from annotations.documents.stored import HAS_LABELS, batches, ids_in_project
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs.choices import builtin_notice
from annotations.runs.finished import is_builtin, run_row
from annotations.runs.training_requests import stream_gold
from annotations.storage.tables.campaigns import AdaptationRow, AssignmentRow, LearntRow
from annotations.storage.tables.documents import DocumentRow
from annotations.worker.claims import Claim
from annotations.worker.models import curated_knowledge
from annotations.worker.snapshot_jobs import Item, Reporter, read_snapshot, with_parses
from annotations.worker.suggesters import Suggester, campaign_suggester
from core.models.chains.config import PRESETS
from core.models.chains.training import train
from core.models.loading import load_folder, run_folder
from core.models.names import BUILTIN
from core.proposals.corrections import Corrections, count_corrections
from core.proposals.suggested import suggested_chains

# The latest documents up to these sizes take part, so that an attempt costs the same however large the project grows.
_MOST_DOCUMENTS, _MOST_CHARACTERS = 400, 300_000
_HELD_BACK_ONE_IN = 4
_TOO_FEW = "Too few training documents have gold chains yet to learn from some and compare on others."


def adapt(claim: Claim) -> str:
    """Every version starts from the campaign's own model, so the documents held back stay unseen by all of them."""
    member, artefacts = claim.member, claim.member.workspace.artefacts
    with member.writing("admin") as session:
        campaign = campaign_of(session, member.project_id)
        session.add(attempt := AdaptationRow(project_id=member.project_id, source=campaign.source))
        if not can_adapt(session, campaign):
            return "This model cannot be adapted. Only the built-in model and chain runs can."
    if campaign.source == BUILTIN and (notice := builtin_notice()):
        return notice
    claim.report("Reading the finished documents")
    learn, held_back = _divide(member, campaign, _finished(member))
    if not held_back or not any(len(chain.mentions) > 1 for item in learn for chain in item.document.chains or ()):
        return _TOO_FEW
    key, knowledge = artefact_key(member, "adapted", attempt.id), curated_knowledge(member)
    try:
        documents, parses = [item.document for item in learn], [item.parse for item in learn]
        train(
            documents, parses, PRESETS["adapt"].config, artefacts.draft(key), _start(member, campaign), Reporter(claim)
        )
        claim.report("Comparing the new version with the one in use")
        old = campaign_suggester(claim)
        new = replace(old, model=load_folder(artefacts.draft(key)).knowing(knowledge), version=old.version + 1)
        before, after = _corrections(old, held_back), _corrections(new, held_back)
        attempt.learnt, attempt.held_back = len(learn), len(held_back)
        attempt.before, attempt.after = before.per_hundred, after.per_hundred
        if after.made <= before.made:
            artefacts.publish(key)
            attempt.artefact = key
        _record(member, attempt, learn)
    except BaseException:
        artefacts.delete(key)
        raise
    if attempt.artefact is None:
        artefacts.delete(key)
    keep_ahead(member)
    outcome = f"Version {attempt.version} now suggests." if attempt.artefact else "The version in use stays."
    needs = f"the new one needs {after.made:,} corrections and the old one {before.made:,}"
    return f"{outcome} On {len(held_back):,} unseen documents {needs}."


def _start(member: Member, campaign: Campaign) -> Path:
    """The folder of the model to start from."""
    if campaign.suggesting_run is not None:
        with member.reading("admin") as session:
            run = run_row(session, member, campaign.suggesting_run)
        if not is_builtin(run.manifest):
            return member.workspace.artefacts.fetch(run.artefact)
    return run_folder(BUILTIN)


def _finished(member: Member) -> list[Item]:
    """Training documents with gold chains, the latest to be finished first. Dev and test are never read."""
    completed = select(func.max(AssignmentRow.completed)).where(AssignmentRow.document_id == DocumentRow.id)
    ours = select(DocumentRow.id).filter_by(project_id=member.project_id, split="train").where(HAS_LABELS)
    latest = ours.order_by(func.coalesce(completed.scalar_subquery(), 0).desc(), col(DocumentRow.id).desc())
    with member.reading("admin") as session:
        ids = session.exec(latest.limit(2 * _MOST_DOCUMENTS)).all()
    gold = (document for document in stream_gold(member, document_ids=ids) if document.chains is not None)
    items = {item.id: item for item in with_parses(member, (replace(document, pairs=()) for document in gold))}
    chosen: list[Item] = []
    size = 0
    for item in (items[key] for key in ids if key in items and items[key].document.split == "train"):
        if size >= _MOST_CHARACTERS or len(chosen) == _MOST_DOCUMENTS:
            break
        chosen.append(item)
        size += len(item.document.text)
    return chosen


def _divide(member: Member, campaign: Campaign, items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """What to learn from, and what to compare on: a share of the conversations that the model in use has not seen."""
    with member.reading("admin") as session:
        in_use = version_in_use(session, member.project_id, campaign)
        learnt = select(LearntRow.document_id).where(LearntRow.adaptation_id == (in_use.id if in_use else None))
        seen = set(session.exec(learnt))
        run = None if campaign.suggesting_run is None else run_row(session, member, campaign.suggesting_run)
    if run is not None and run.snapshot_id is not None:
        seen.update(item.id for item in read_snapshot(member, run.snapshot_id) if item.document.split == "train")
    groups = {_group(item) for item in items}
    unseen = sorted(groups - {_group(item) for item in items if item.id in seen})
    held = set(unseen[: max(1, len(groups) // _HELD_BACK_ONE_IN)])
    return [item for item in items if _group(item) not in held], [item for item in items if _group(item) in held]


def _group(item: Item) -> bytes:
    """Sorts at random, but always alike. Threads of one conversation share posts, and so stay together."""
    return hashlib.sha256((item.document.conversation or item.document.text).encode()).digest()


def _corrections(suggester: Suggester, items: Sequence[Item]) -> Corrections:
    total = Corrections()
    resolutions = suggester.resolve([(item.document, item.parse) for item in items])
    for (_, document, _), resolved in zip(items, resolutions, strict=True):
        suggested = suggested_chains(suggester.in_scheme(document, resolved)) if resolved else []
        total = total.plus(count_corrections(suggested, document.chains or ()))
    return total


def _record(member: Member, attempt: AdaptationRow, learn: Sequence[Item]) -> None:
    """An accepted version takes the place of all earlier ones of its model, whose files are then deleted."""
    earlier = select(AdaptationRow).filter_by(project_id=member.project_id, source=attempt.source)
    with member.writing("admin") as session:
        versions = session.exec(earlier.where(col(AdaptationRow.version).is_not(None))).all()
        replaced = {row.id: row.artefact for row in versions if row.artefact and attempt.artefact}
        if attempt.artefact:
            attempt.version = len(versions) + 1
            session.exec(update(AdaptationRow).where(col(AdaptationRow.id).in_(replaced)).values(artefact=None))
            session.exec(delete(LearntRow).where(col(LearntRow.adaptation_id).in_(replaced)))
            for ids in batches(ids_in_project(session, member.project_id, (item.id for item in learn))):
                rows = [{"adaptation_id": attempt.id, "document_id": key} for key in ids]
                session.connection().execute(insert(LearntRow), rows)
        session.add(attempt)
    for key in replaced.values():
        member.workspace.artefacts.delete(key)
