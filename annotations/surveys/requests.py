"""Asking for an analysis."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlmodel import col, select

from annotations.documents.imports import import_arguments
from annotations.documents.uploads import Upload
from annotations.jobs.requests import submit
from annotations.people.rights import Member
from annotations.runs.choices import Choice, check_choice
from annotations.storage.tables.documents import DocumentRow
from annotations.surveys.stored import KIND
from annotations.typed_text import required
from core.formats.io.options import ReadOptions
from core.formats.native import from_record

_TITLE = "Read the reviews"
_SAMPLED = 100


@dataclass(frozen=True)
class Choices:
    """`product_column` is None to look for one and empty for none. `product_kind` takes the place of the documents'
    domain. Without a `name`, the analysis is named after its source."""

    product_column: str | None = None
    product_kind: str | None = None
    name: str | None = None


_NO_CHOICES = Choices()


def start_on_upload(
    member: Member,
    uploads: Sequence[Upload],
    options: ReadOptions,
    model: Choice | None = None,
    choices: Choices = _NO_CHOICES,
) -> int:
    """The reviews join the project, but no annotator is asked to label them. No model means the project's first."""
    check_choice(member, model)
    plain = _checked(choices)
    arriving = import_arguments(member, uploads, options)
    return submit(member, "admin", KIND, _TITLE, run_id=model, arriving=arriving, **plain)


def start_on_documents(
    member: Member, corpus_id: int | None, model: Choice | None = None, choices: Choices = _NO_CHOICES
) -> int:
    """On one import's documents, or on all."""
    check_choice(member, model)
    return submit(member, "adjudicator", KIND, _TITLE, run_id=model, corpus_id=corpus_id, **_checked(choices))


def stored_columns(member: Member, corpus_id: int | None) -> list[str]:
    """The columns that the first and the last of those documents came with."""
    records = select(DocumentRow.record).filter_by(project_id=member.project_id).limit(_SAMPLED)
    if corpus_id is not None:
        records = records.filter_by(corpus_id=corpus_id)
    with member.reading("adjudicator") as session:
        ends = (col(DocumentRow.id).asc(), col(DocumentRow.id).desc())
        documents = [from_record(record) for order in ends for record in session.exec(records.order_by(order))]
    return list(
        {name: None for document in documents for name, cell in document.extra.items() if isinstance(cell, str)}
    )


def _checked(choices: Choices) -> dict[str, str | None]:
    typed = {"product_kind": (choices.product_kind, "a kind of product"), "name": (choices.name, "a name")}
    return asdict(choices) | {
        field: required(text, what) if text and text.strip() else None for field, (text, what) in typed.items()
    }
