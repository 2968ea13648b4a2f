"""The job that asks runs about one of the project's documents."""

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import stored_document, stored_parse
from annotations.labelling.gold import gold_document
from annotations.worker.claims import Claim
from annotations.worker.models import project_model
from annotations.worker.results import store_unscored


def predict_document(claim: Claim, run_ids: list[int], document_id: int) -> str:
    member = claim.member
    with member.reading("adjudicator") as session:
        stored = stored_document(session, member.project_id, document_id)
        document = gold_document(stored, campaign_of(session, member.project_id).needs_review)
        parse = stored_parse(session, stored.id, document)
    for number, run_id in enumerate(run_ids):
        claim.report(f"Asking run {run_id}", number / len(run_ids))
        (resolved,) = project_model(member, run_id).model.resolve([(document, parse)], explain=True)
        store_unscored(member, run_id, document_id, document, resolved)
    return f"Scored {len(document.pairs):,} pairs."
