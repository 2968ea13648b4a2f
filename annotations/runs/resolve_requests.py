"""Asking for the chains of texts that are not the project's documents. Only the job holds them, and only for a day."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotations.jobs.requests import forget_jobs, submit
from annotations.people.rights import Member
from annotations.runs.choices import Choice, check_choice
from core.errors import InputError
from core.formats.native import to_record
from core.formats.records import from_records

MOST_DOCUMENTS = 1000
MOST_CHARACTERS = 1_000_000

KIND = "resolve"
_KEPT_SECONDS = 24 * 3600


def start_resolving(
    member: Member, records: Sequence[Mapping[str, Any]], choice: Choice | None, singletons: bool = False
) -> int:
    """Without a choice, the rules resolve."""
    check_choice(member, choice)
    check_size(len(records), 0)
    documents = list(from_records(records))
    check_size(len(documents), sum(len(document.text) for document in documents))
    arguments = {"run_id": choice, "records": list(map(to_record, documents)), "singletons": singletons}
    job_id = submit(member, "adjudicator", KIND, "Resolve texts", **arguments)
    forget_jobs(member, KIND, _KEPT_SECONDS)
    return job_id


def check_size(documents: int, characters: int) -> None:
    if documents > MOST_DOCUMENTS or characters > MOST_CHARACTERS:
        raise InputError(f"Send at most {MOST_DOCUMENTS:,} documents and {MOST_CHARACTERS:,} characters at a time.")
