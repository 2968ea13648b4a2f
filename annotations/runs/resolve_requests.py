"""Asking for the chains of texts that are not the project's documents. Only the job holds them, and only for a day."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotations.jobs.requests import forget_jobs, submit
from annotations.people.rights import Member
from annotations.runs.finished import model_row
from core.errors import InputError
from core.formats.native import to_record
from core.formats.records import from_records

MOST_DOCUMENTS = 1000
MOST_CHARACTERS = 1_000_000

KIND = "resolve"
_KEPT_SECONDS = 24 * 3600


def start_resolving(member: Member, records: Sequence[Mapping[str, Any]], run_id: int | None) -> int:
    """Without a run, the rules resolve."""
    with member.reading("adjudicator") as session:
        if run_id is not None:
            model_row(session, member, run_id)
    documents = list(from_records(records[: MOST_DOCUMENTS + 1]))
    if len(documents) > MOST_DOCUMENTS or sum(len(document.text) for document in documents) > MOST_CHARACTERS:
        raise InputError(f"Send at most {MOST_DOCUMENTS:,} documents and {MOST_CHARACTERS:,} characters at a time.")
    job_id = submit(
        member, "adjudicator", KIND, "Resolve texts", run_id=run_id, records=list(map(to_record, documents))
    )
    forget_jobs(member, KIND, _KEPT_SECONDS)
    return job_id
