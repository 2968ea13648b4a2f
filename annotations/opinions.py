"""Asking for a project's opinions, and reading the last ones found."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sqlmodel import col, select

from annotations.imports import Upload, import_arguments
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs import model_row
from annotations.storage.tables import JobRow
from core.errors import InputError
from core.formats.options import ReadOptions
from core.opinions.findings import Findings
from core.opinions.tables import TABLES, write_tables

KIND = "opinions"

_FILE = "findings-1.json.gz"
_TITLE = "Read the reviews"


@dataclass(frozen=True)
class Survey:
    """`source` says which documents were read and `resolver` what resolved their pronouns."""

    id: int
    finished: float
    source: str
    resolver: str
    findings: Findings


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
    for job_id, updated, key in _stored(member):
        return Survey(job_id, updated, *_read(member.workspace.artefacts.fetch(key)))
    return None


def table_path(member: Member, survey_id: int, name: str) -> Path:
    key = next((key for job_id, _, key in _stored(member) if job_id == survey_id), None)
    if key is None or name not in TABLES:
        raise InputError("These opinions have been replaced by later ones. Reload the Opinions page.")
    return member.workspace.artefacts.fetch(key) / name


def store_survey(member: Member, job_id: int, source: str, resolver: str, findings: Findings) -> None:
    """It takes the place of the earlier ones."""
    key, artefacts = artefact_key(member, KIND, job_id), member.workspace.artefacts
    record = {"source": source, "resolver": resolver, "findings": findings.to_record()}
    (artefacts.draft(key) / _FILE).write_bytes(gzip.compress(json.dumps(record).encode(), compresslevel=3))
    write_tables(findings, artefacts.draft(key))
    artefacts.publish(key)
    for *_, earlier in _stored(member)[1:]:
        artefacts.delete(earlier)


def _check_run(member: Member, run_id: int | None) -> None:
    with member.reading("adjudicator") as session:
        if run_id is not None:
            model_row(session, member, run_id)


def _stored(member: Member) -> list[tuple[int, float, str]]:
    """The job's id, its time and the artefact's key, newest first."""
    ours = select(JobRow.id, JobRow.updated).where(JobRow.project_id == member.project_id, JobRow.kind == KIND)
    with member.reading("adjudicator") as session:
        jobs = session.exec(ours.order_by(col(JobRow.id).desc())).all()
    folder = artefact_key(member, KIND)
    keyed = ((job_id, updated, f"{folder}/{job_id}") for job_id, updated in jobs)
    return [found for found in keyed if member.workspace.artefacts.exists(found[2])]


@lru_cache(maxsize=2)
def _read(folder: Path) -> tuple[str, str, Findings]:
    record = json.loads(gzip.decompress((folder / _FILE).read_bytes()))
    return record["source"], record["resolver"], Findings.from_record(record["findings"])
