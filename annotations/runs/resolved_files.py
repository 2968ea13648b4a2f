"""Resolving a new file, or some of the project's documents, into a result that can be downloaded in any format.

The project's documents and labels stay as they are. Only the newest results are kept, and none outlives a deletion.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sqlmodel import col, select

from annotations.documents.exports import Download, offer_download
from annotations.documents.stored import ids_in_project, read_chains
from annotations.documents.uploads import Upload, file_folder, file_name, passing_artefact, save
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.projects import artefact_key
from annotations.runs.choices import Choice, check_choice
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.jobs import JobRow
from annotations.storage.tables.runs import ResolutionRow, RunDocumentRow
from core.documents import Chain, Document
from core.errors import InputError
from core.formats.reading import read_documents
from core.formats.writing import output_format, write_documents

KIND = "resolve_file"
KEPT_RESULTS = 10


class ResolvedFile(NamedTuple):
    """`id` is its job's, and `model` the title of the model that answered."""

    id: int
    source: str
    model: str
    documents: int
    chains: int
    created: float


def resolve_uploads(
    member: Member,
    choice: Choice | None,
    uploads: Sequence[Upload],
    singletons: bool = False,
    domain: str | None = None,
    text_column: str | None = None,
) -> int:
    check_choice(member, choice)
    if not uploads:
        raise InputError("Choose a file to resolve.")
    artefacts, source = member.workspace.artefacts, ", ".join(map(file_name, uploads))[:200]
    options = {"domain": domain, "columns": {"text": text_column} if text_column else {}}
    with passing_artefact(member, "uploads") as key:
        for number, upload in enumerate(uploads):
            save(upload, file_folder(artefacts.draft(key), number))
        artefacts.publish(key)
        return _submit(member, choice, source, singletons, upload=key, options=options)


def resolve_documents(
    member: Member, choice: Choice | None, document_ids: Collection[int], singletons: bool = False
) -> int:
    check_choice(member, choice)
    with member.reading("adjudicator") as session:
        chosen = ids_in_project(session, member.project_id, document_ids)
    if not chosen:
        raise InputError("Choose at least one of the project's documents.")
    return _submit(member, choice, "the project's documents", singletons, document_ids=chosen)


def documents_of(member: Member, corpus_id: int | None = None, split: str | None = None) -> Sequence[int]:
    """Gives the ids of an import's documents in a split. None stands for all."""
    chosen = {name: value for name, value in {"corpus_id": corpus_id, "split": split}.items() if value is not None}
    with member.reading("adjudicator") as session:
        return session.exec(select(DocumentRow.id).filter_by(project_id=member.project_id, **chosen)).all()


def list_results(member: Member) -> list[ResolvedFile]:
    """Newest first."""
    return _all_results(member)[:KEPT_RESULTS]


def result_documents(member: Member, job_id: int) -> Iterator[Document]:
    artefacts, key = member.workspace.artefacts, result_key(member, job_id)
    if all(result.id != job_id for result in list_results(member)) or not artefacts.exists(key):
        raise InputError("This result is no longer kept. Resolve the documents again.")
    return read_documents(artefacts.fetch(key) / SNAPSHOT_FILE)


def download_result(member: Member, job_id: int, format: str) -> Download:
    documents = result_documents(member, job_id)
    name = "resolved" + output_format(member.workspace.home, format).extension
    return offer_download(member, name, lambda path: write_documents(documents, path, format))


def make_room(member: Member) -> None:
    """Deletes the results that one more would push out of the list."""
    for result in islice(_all_results(member), KEPT_RESULTS - 1, 2 * KEPT_RESULTS):
        member.workspace.artefacts.delete(result_key(member, result.id))


def result_key(member: Member, job_id: int) -> str:
    return artefact_key(member, "exports", f"resolved-{job_id}")


def stored_chains(member: Member, document_id: int, text: str) -> dict[str, tuple[Chain, ...]]:
    """Gives the chains of each run that has answered on the document, by the run's title."""
    with member.reading("adjudicator") as session:
        records = {
            run_id: chains
            for table in (ResolutionRow, RunDocumentRow)
            for run_id, chains in session.exec(select(table.run_id, table.chains).filter_by(document_id=document_id))
            if chains is not None
        }
    return {run.title: read_chains(records[run.id], text) for run in list_runs(member) if run.id in records}


def _all_results(member: Member) -> list[ResolvedFile]:
    done = select(JobRow.id, JobRow.result, JobRow.created).filter_by(project_id=member.project_id, kind=KIND)
    done = done.filter_by(state="done").where(col(JobRow.result).is_not(None)).order_by(col(JobRow.id).desc())
    with member.reading("adjudicator") as session:
        return [ResolvedFile(id=key, created=created, **result or {}) for key, result, created in session.exec(done)]


def _submit(member: Member, choice: Choice | None, source: str, singletons: bool, **documents: object) -> int:
    return submit(
        member,
        "adjudicator",
        KIND,
        "Resolve documents",
        choice=choice,
        source=source,
        singletons=singletons,
        **documents,
    )
