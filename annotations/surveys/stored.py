"""The analyses that a project keeps."""

import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlmodel import Session, col, delete, select

from annotations.documents.stored import batches
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.surveys import RejectedOpinionRow, SurveyRow
from annotations.surveys.edits import project_edits
from annotations.typed_text import required
from core.errors import InputError
from core.opinions.exported_tables import REWRITTEN, write_rewritten
from core.opinions.findings import Findings
from core.opinions.indexed import OpinionIndex, open_index, write_index

KIND = "opinions"

_FILE = "findings.db"


@dataclass(frozen=True)
class Survey:
    """`source` says which documents were read and `resolver` with what. `product_column` and `kind` were chosen."""

    member: Member
    id: int
    job_id: int
    name: str
    finished: float
    source: str
    resolver: str
    product_column: str | None
    kind: str | None
    artefact: str

    @property
    def folder(self) -> Path:
        return self.member.workspace.artefacts.fetch(self.artefact)

    def open(self) -> AbstractContextManager[OpinionIndex]:
        """With the project's edits as they are now."""
        return open_index(self.folder / _FILE, project_edits(self.member))


def list_surveys(member: Member) -> list[Survey]:
    """The newest first."""
    ours = select(SurveyRow).filter_by(project_id=member.project_id).order_by(col(SurveyRow.id).desc())
    with member.reading("adjudicator") as session:
        return [_described(member, row) for row in session.exec(ours)]


def last_survey(member: Member) -> Survey | None:
    return next(iter(list_surveys(member)), None)


def find_survey(member: Member, survey_id: int) -> Survey:
    with member.reading("adjudicator") as session:
        return _described(member, _row(session, member, survey_id))


def store_survey(
    member: Member,
    job_id: int,
    source: str,
    resolver: str,
    findings: Findings,
    name: str | None = None,
    product_column: str | None = None,
    kind: str | None = None,
) -> None:
    """A job that runs again stores nothing twice."""
    key, artefacts = artefact_key(member, KIND, secrets.token_hex(8)), member.workspace.artefacts
    write_index(findings, artefacts.draft(key) / _FILE)
    write_rewritten(findings.rewritten, artefacts.draft(key) / REWRITTEN)
    artefacts.publish(key)
    with member.writing("adjudicator") as session:
        earlier = session.exec(select(SurveyRow).filter_by(project_id=member.project_id)).all()
        job = session.get(JobRow, job_id)
        if is_new := not (job and any(row.job_id == job_id and row.created >= job.created for row in earlier)):
            name = _free_name(name or source, {row.name for row in earlier})
            facts: dict[str, Any] = {
                "source": source,
                "resolver": resolver,
                "product_column": product_column,
                "kind": kind,
            }
            session.add(SurveyRow(project_id=member.project_id, job_id=job_id, name=name, artefact=key, **facts))
    if not is_new:
        artefacts.delete(key)


def rename_survey(member: Member, survey_id: int, name: str) -> None:
    name = required(name, "a name for the analysis")
    with member.writing("adjudicator") as session:
        row = _row(session, member, survey_id)
        if name != row.name and session.exec(select(SurveyRow).filter_by(project_id=row.project_id, name=name)).first():
            raise InputError(f"Another analysis is already named “{name}”. Choose a different name.")
        row.name = name


def delete_survey(member: Member, survey_id: int) -> None:
    """Its reviews stay in the project."""
    with member.writing("adjudicator") as session:
        row = _row(session, member, survey_id)
        session.delete(row)
    member.workspace.artefacts.delete(row.artefact)


def forget_survey_of(member: Member, names: Iterable[str]) -> None:
    """Delete the analyses that hold any of these documents, and what was rejected in them. Call it first."""
    ours = select(DocumentRow.name, DocumentRow.text_hash).filter_by(project_id=member.project_id)
    with member.reading("adjudicator") as session:
        going = [row for some in batches([*names]) for row in session.exec(ours.where(col(DocumentRow.name).in_(some)))]
    for survey in list_surveys(member):
        with survey.open() as index:
            quotes_them = any(
                name in (document, name_when_taken(document, digest))
                for name, digest in going
                for document in index.documents_with(digest)
            )
        if quotes_them:
            delete_survey(member, survey.id)
    rejections = delete(RejectedOpinionRow).filter_by(project_id=member.project_id)
    with member.writing("adjudicator") as session:
        for digests in batches([digest for _, digest in going]):
            session.exec(rejections.where(col(RejectedOpinionRow.text_hash).in_(digests)))


def name_when_taken(document_id: str, digest: str) -> str:
    """The id under which an uploaded review joins a project that has its id for another text."""
    return f"{document_id}~{digest[:8]}"


def _free_name(name: str, taken: set[str]) -> str:
    candidates = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _row(session: Session, member: Member, survey_id: int) -> SurveyRow:
    row = session.get(SurveyRow, survey_id)
    if row is None or row.project_id != member.project_id:
        raise InputError(f"This project has no analysis {survey_id}. It may have been deleted.")
    return row


def _described(member: Member, row: SurveyRow) -> Survey:
    return Survey(member, finished=row.created, **row.model_dump(exclude={"project_id", "created"}))
