"""Deleting documents, or a person's data, for good: from the tables, from the artefacts, and from freed space.

Artefacts go first and rows last, so that a deletion that is cut short can be asked for again.
"""

import gzip
import json
import secrets
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from sqlmodel import Session, col, delete, or_, select, update

from annotations.campaigns.campaign import campaign_of, refresh_open
from annotations.documents.scheme_alignment import pass_on_alignments
from annotations.documents.stored import batches, named_ids
from annotations.knowledge import forget_mined
from annotations.labelling.summaries import refresh_summaries
from annotations.people.accounts import UNNAMED, find_account
from annotations.people.rights import Member, Person
from annotations.projects import artefact_key, list_projects, require_idle
from annotations.redaction import redact_documents, redact_person
from annotations.runs.forgetting import forget_in_manifests
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.storage.scrubbing import scrub
from annotations.storage.tables.campaigns import AssignmentRow
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.people import AccountRow, InvitationRow, MembershipRow, SignInAttemptRow
from annotations.storage.tables.runs import RunRow, SnapshotRow
from annotations.surveys import forget_survey_of
from core.errors import InputError, NotAllowedError
from core.formats.native import json_line

WHAT_STAYS = (
    "What stays: the weights and the knowledge phrases of runs already trained, earlier backups (also those taken "
    "before an upgrade), and files that someone has downloaded."
)

_Change = Callable[[dict[str, Any]], dict[str, Any] | None]

# Whatever is under these can be made again.
_PASSING = ("uploads", "exports", "knowledge")
_CLEARED = "Its details were removed when data was deleted."
_HISTORIES = ("judgements", "chain_judgements", "adjudications", "chain_adjudications")


def erase_documents(member: Member, names: Collection[str]) -> int:
    """With their labels, decisions and predictions. Returns their number. An unknown name stops it at the start."""
    if not names:
        raise InputError("Give the id of a document.")
    with member.reading("admin") as session:
        require_idle(session, member.project_id)
        named = named_ids(session, member.project_id, names)
        chosen = [col(DocumentRow.id).in_(ids) for ids in batches(list(named.values()))]
        domains = {domain for some in chosen for domain in session.exec(select(DocumentRow.domain).where(some))}
    _clear_artefacts(member, lambda record: None if record["id"] in named else record)
    forget_in_manifests(member, named)
    forget_mined(member, domains)
    forget_survey_of(member, named)
    with member.writing("admin") as session:
        _clear_quotations(session, member.project_id)
        redact_documents(session, member.project_id, named)
        for some in chosen:
            session.exec(delete(DocumentRow).where(some).execution_options(synchronize_session=False))
    refresh_summaries(member)
    scrub(member.workspace)
    return len(named)


def erase_person(admin: Person, name: str) -> None:
    """The account, with its labels, notes and decisions in every project. Its jobs and runs pass to `admin`."""
    with admin.workspace.reading() as session:
        account = _erasable(session, admin, name)
    members = [Member(admin, project.id) for project in list_projects(admin)]
    with admin.workspace.reading() as session:
        for member in members:
            require_idle(session, member.project_id)
    for member in members:
        _clear_artefacts(member, lambda record: {key: value for key, value in record.items() if key not in _HISTORIES})
    with admin.workspace.writing() as session:
        for member in members:
            member.take_turn(session)
            _clear_quotations(session, member.project_id)
        _delete_account(session, _erasable(session, admin, account.name), admin)
    for member in members:
        refresh_summaries(member)
    scrub(admin.workspace)


def _erasable(session: Session, admin: Person, name: str) -> AccountRow:
    if not admin.is_workspace_admin(session):
        raise NotAllowedError("Only an admin of the workspace can delete a person's data.")
    account = find_account(session, name)
    if account is None or account.name == UNNAMED:
        raise InputError(f"Nobody is named {name!r}. `corefdesk users list` shows the names.")
    if account.id == admin.id:
        raise InputError("You cannot delete yourself. Ask another admin, or use `corefdesk delete person`.")
    others = select(AccountRow.id).where(col(AccountRow.is_admin), AccountRow.id != account.id)
    if account.is_admin and session.exec(others).first() is None:
        raise InputError(f"{account.name} is the only admin. Add another first: `corefdesk users add NAME --admin`.")
    return account


def _delete_account(session: Session, account: AccountRow, heir: Person) -> None:
    theirs = select(DocumentRow.project_id, DocumentRow.id).join(AssignmentRow).filter_by(account_id=account.id)
    had = session.exec(theirs.where(col(DocumentRow.project_id).is_not(None))).all()
    session.exec(update(JobRow).filter_by(account_id=account.id).values(account_id=heir.id))
    unattributed = delete(InvitationRow).where(col(InvitationRow.made_by).is_(None))  # From format 1: may be theirs.
    their_projects = select(MembershipRow.project_id).filter_by(account_id=account.id, role="admin")
    session.exec(
        unattributed if account.is_admin else unattributed.where(col(InvitationRow.project_id).in_(their_projects))
    )
    session.exec(delete(SignInAttemptRow).filter_by(name_key=account.name_key))
    pass_on_alignments(session, account.id, heir.id)
    redact_person(session, account)
    session.delete(account)
    for project_id in {project_id for project_id, _ in had if project_id}:
        campaign = campaign_of(session, project_id)
        for ids in batches([key for owner, key in had if owner == project_id]):
            refresh_open(session, campaign, col(DocumentRow.id).in_(ids))


def _clear_quotations(session: Session, project_id: int) -> None:
    """Jobs' arguments, answers and messages, and imports' warnings, can quote any text or name."""
    require_idle(session, project_id)
    cleared = update(JobRow).filter_by(project_id=project_id)
    session.exec(cleared.values(arguments={}, result=None, message=_CLEARED, can_resume=False))
    session.exec(delete(RunRow).where(col(RunRow.project_id) == project_id, col(RunRow.manifest).is_(None)))
    finished = (col(CorpusRow.project_id) == project_id, col(CorpusRow.report).is_not(None))
    session.exec(update(CorpusRow).where(*finished).values(report={"notes": []}))
    session.exec(delete(CorpusRow).where(finished[0], ~finished[1]))


def _clear_artefacts(member: Member, change: _Change) -> None:
    """`change` is applied to the documents in snapshots and in other systems' runs. It gives None to drop one."""
    artefacts = member.workspace.artefacts
    with member.reading("admin") as session:
        snapshots = session.exec(select(SnapshotRow).filter_by(project_id=member.project_id)).all()
        without_model = or_(col(RunRow.config).is_(None), col(RunRow.manifest).is_(None))
        runs = session.exec(select(RunRow).filter_by(project_id=member.project_id).where(without_model)).all()
    for key in (artefact_key(member, kind) for kind in _PASSING):
        artefacts.delete(key)
    prefix = artefact_key(member)
    for run in (run for run in runs if run.artefact.startswith(prefix)):
        if run.manifest is None:
            artefacts.delete(run.artefact)
        else:
            _rewrite(member, run, change)
    for snapshot in snapshots:
        _rewrite(member, snapshot, change)


def _rewrite(member: Member, row: SnapshotRow | RunRow, change: _Change) -> None:
    """Under a new key, as an artefact never changes. A snapshot's hash gains a mark: no run trained on just this."""
    artefacts, old, mark = member.workspace.artefacts, row.artefact, secrets.token_hex(4)
    if not artefacts.exists(old) or not (source := artefacts.fetch(old) / SNAPSHOT_FILE).exists():
        return
    if all(change(record) == record for record in _records(source)):
        return
    row.artefact = f"{old.partition('-')[0]}-{mark}"
    with gzip.open(artefacts.draft(row.artefact) / SNAPSHOT_FILE, "wt", encoding="utf-8", newline="") as file:
        file.writelines(map(json_line, filter(None, map(change, _records(source)))))
    artefacts.publish(row.artefact)
    if isinstance(row, SnapshotRow):
        row.digest = f"{row.digest.partition('-')[0]}-{mark}"
    with member.writing("admin") as session:
        session.add(row)
    artefacts.delete(old)


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path) as file:
        yield from map(json.loads, file)
