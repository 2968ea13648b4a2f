"""The job that resolves texts for a program."""

from typing import Any

from annotations.worker.claims import Claim
from annotations.worker.predicting import run_resolver
from core.documents import Document
from core.formats.native import from_record, to_record
from core.models.resolving import resolve_documents


def resolve_texts(claim: Claim, run_id: int | None, records: list[dict[str, Any]]) -> str:
    resolver = None if run_id is None else run_resolver(claim.member, run_id)
    resolved: list[dict[str, Any]] = []
    for document, _ in resolve_documents(resolver, map(from_record, records), own_pairs=True):
        bare = Document(document.id, document.text, chains=document.chains, pairs=document.pairs)
        resolved.append({"pairs": []} | to_record(bare))
        claim.report(f"Resolved {len(resolved):,} of {len(records):,} documents", len(resolved) / len(records))
    claim.keep({"documents": resolved})
    return f"Resolved {len(resolved):,} documents."
