"""The jobs that resolve documents and change nothing in the project: for a program, or into a file."""

from collections.abc import Iterator, Sequence
from itertools import tee
from typing import Any

from sqlmodel import select

from annotations.documents.stored import stored_parse
from annotations.documents.uploads import staged
from annotations.people.rights import Member
from annotations.runs.choices import Choice
from annotations.runs.resolved_files import make_room, result_key
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.storage.tables.documents import DocumentRow
from annotations.worker.claims import Claim
from annotations.worker.models import project_model
from core.documents import Document
from core.errors import InputError
from core.formats.native import from_record, to_record
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from core.models.contract import Parsed
from core.models.names import RULES
from core.models.predicting import predict_documents, predict_parsed
from core.text.parsing import parse_documents


def resolve_texts(claim: Claim, run_id: Choice | None, records: list[dict[str, Any]], singletons: bool = False) -> str:
    """With no run named, a program gets the rules."""
    model = project_model(claim.member, RULES if run_id is None else run_id).model
    resolved: list[dict[str, Any]] = []
    for document, _ in predict_documents(model, map(from_record, records), singletons=singletons):
        bare = Document(document.id, document.text, chains=document.chains, pairs=document.pairs)
        resolved.append({"pairs": []} | to_record(bare))
        claim.report(f"Resolved {len(resolved):,} of {len(records):,} documents", len(resolved) / len(records))
    claim.keep({"documents": resolved})
    return f"Resolved {len(resolved):,} documents."


def resolve_to_file(
    claim: Claim,
    choice: Choice | None,
    source: str,
    singletons: bool,
    upload: str | None = None,
    options: dict[str, Any] | None = None,
    document_ids: Sequence[int] = (),
) -> str:
    member, artefacts, key = claim.member, claim.member.workspace.artefacts, result_key(claim.member, claim.id)
    claim.report("Loading the model")
    model, title, notice = project_model(member, choice)
    parsed = _uploaded(member, upload, options) if upload else _stored(member, document_ids)
    counts = {"documents": 0, "chains": 0}

    def resolved() -> Iterator[Document]:
        for document, _ in predict_parsed(model, parsed, links=False, singletons=singletons):
            counts["documents"] += 1
            counts["chains"] += len(document.chains or ())
            share = counts["documents"] / len(document_ids) if document_ids else None
            claim.report(f"Documents resolved: {counts['documents']:,}", share)
            yield document
        if not counts["documents"]:
            raise InputError("There were no documents to resolve.")

    try:
        write_documents(resolved(), artefacts.draft(key) / SNAPSHOT_FILE)
        artefacts.publish(key)
    except BaseException:
        artefacts.delete(key)
        raise
    make_room(member)
    claim.keep(counts | {"source": source, "model": title})
    return " ".join(filter(None, ["The result is ready to download.", notice]))


def _uploaded(member: Member, upload: str, options: dict[str, Any] | None) -> Iterator[Parsed]:
    documents, to_parse = tee(read_documents(*staged(member, upload, options)))
    return zip(documents, parse_documents(to_parse), strict=True)


def _stored(member: Member, document_ids: Sequence[int]) -> Iterator[Parsed]:
    for key in document_ids:
        with member.reading("adjudicator") as session:
            record = session.exec(select(DocumentRow.record).filter_by(id=key)).first()
            if record is None:
                continue
            document = from_record(record)
            parse = stored_parse(session, key, document)
        yield document, parse
