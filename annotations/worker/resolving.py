"""The job that resolves texts for a program."""

from typing import Any

from annotations.worker.claims import Claim
from annotations.worker.models import project_model
from core.documents import Document
from core.formats.native import from_record, to_record
from core.models.names import RULES
from core.models.predicting import predict_documents


def resolve_texts(claim: Claim, run_id: int | None, records: list[dict[str, Any]]) -> str:
    model = project_model(claim.member, RULES if run_id is None else run_id).model
    resolved: list[dict[str, Any]] = []
    for document, _ in predict_documents(model, map(from_record, records)):
        bare = Document(document.id, document.text, chains=document.chains, pairs=document.pairs)
        resolved.append({"pairs": []} | to_record(bare))
        claim.report(f"Resolved {len(resolved):,} of {len(records):,} documents", len(resolved) / len(records))
    claim.keep({"documents": resolved})
    return f"Resolved {len(resolved):,} documents."
