"""Asking for a project's opinions, and reading the last ones found."""

import secrets
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from annotations.documents.imports import Upload, import_arguments
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs.finished import model_row
from annotations.storage.tables.surveys import SurveyRow
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.opinions.findings import Findings
from core.opinions.indexed import OpinionIndex, open_index, write_index
from core.opinions.tables import TABLES, write_tables

KIND = "opinions"

_FILE = "findings.db"
_TITLE = "Read the reviews"


@dataclass(frozen=True)
class Survey:
    """`source` says which documents were read and `resolver` what resolved their pronouns."""

    id: int
    finished: float
    source: str
    resolver: str
    folder: Path

    def open(self) -> AbstractContextManager[OpinionIndex]:
        return open_index(self.folder / _FILE)


def start_on_upload(
    member: Member, uploads: Sequence[Upload], options: ReadOptions, product_column: str | None, run_id: int | None
) -> int:
    """The reviews join the project, but no annotator is asked to label them. Without a run, the rules resolve."""
    _check_run(member, run_id)
    arriving = import_arguments(member, uploads, options)
    return submit(member, "admin", KIND, _TITLE, run_id=run_id, product_column=product_column, arriving=arriving)


def start_on_documents(member: Member, corpus_id: int | None, run_id: int | None) -> int:
    """On one import's documents, or on all."""
    _check_run(member, run_id)
    return submit(member, "adjudicator", KIND, _TITLE, run_id=run_id, corpus_id=corpus_id)


def last_survey(member: Member) -> Survey | None:
    with member.reading("adjudicator") as session:
        row = session.get(SurveyRow, member.project_id)
    if row is None:
        return None
    return Survey(row.job_id, row.created, row.source, row.resolver, member.workspace.artefacts.fetch(row.artefact))


def table_path(member: Member, survey_id: int, name: str) -> Path:
    survey = last_survey(member)
    if survey is None or survey.id != survey_id or name not in TABLES:
        raise InputError("These opinions have been replaced by later ones. Reload the Opinions page.")
    return survey.folder / name


def store_survey(member: Member, job_id: int, source: str, resolver: str, findings: Findings) -> None:
    """It takes the place of the earlier one."""
    key, artefacts = artefact_key(member, KIND, secrets.token_hex(8)), member.workspace.artefacts
    write_index(findings, artefacts.draft(key) / _FILE)
    write_tables(findings, artefacts.draft(key))
    artefacts.publish(key)
    _replace(
        member, SurveyRow(project_id=member.project_id, job_id=job_id, source=source, resolver=resolver, artefact=key)
    )


def forget_survey_of(member: Member, names: Iterable[str]) -> None:
    """Delete the last opinions if they hold any of these documents."""
    if survey := last_survey(member):
        with survey.open() as index:
            quotes_them = any(map(index.has_document, names))
        if quotes_them:
            _replace(member, None)


def _replace(member: Member, new: SurveyRow | None) -> None:
    with member.writing("adjudicator") as session:
        if old := session.get(SurveyRow, member.project_id):
            session.delete(old)
            session.flush()
        if new is not None:
            session.add(new)
    if old:
        member.workspace.artefacts.delete(old.artefact)


def _check_run(member: Member, run_id: int | None) -> None:
    with member.reading("adjudicator") as session:
        if run_id is not None:
            model_row(session, member, run_id)
