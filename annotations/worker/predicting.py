"""Jobs that apply a run: to one document on request, or to the queue for suggestions."""

from sqlmodel import col, delete, insert, update

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import stored_document, stored_documents, stored_parse
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import SuggestionRow
from annotations.storage.tables.documents import DocumentRow
from annotations.worker.claims import Claim
from annotations.worker.models import project_model
from annotations.worker.results import store_unscored
from core.evaluation.uncertainty import uncertainty
from core.models.contract import Model
from core.predictions import Prediction


def predict_document(claim: Claim, run_ids: list[int], document_id: int) -> str:
    member = claim.member
    with member.reading("adjudicator") as session:
        stored = stored_document(session, member.project_id, document_id)
        document = gold_document(stored, campaign_of(session, member.project_id).needs_review)
        parse = stored_parse(session, stored.id, document)
    for number, run_id in enumerate(run_ids):
        claim.report(f"Asking run {run_id}", number / len(run_ids))
        (resolved,) = run_resolver(member, run_id).resolve([(document, parse)], explain=True)
        store_unscored(member, run_id, document_id, document, resolved)
    return f"Scored {len(document.pairs):,} pairs."


def suggest(claim: Claim, run_id: int | None) -> str:
    """Score the open documents with a run, or else with the rule-based resolver."""
    member, doubts, count = claim.member, {}, 0
    model = project_model(member, run_id or "rules").model
    with member.reading("admin") as session:
        for count, stored in enumerate(
            stored_documents(session, member.project_id, col(DocumentRow.is_open) | col(DocumentRow.is_check)), 1
        ):
            claim.report(f"Scored {count - 1:,} documents")
            parsed = [(stored.document, stored_parse(session, stored.id, stored.document))]
            predictions = list(next(model.resolve(parsed, from_asked=True)).answers)
            _store_suggestions(member, list(stored.pair_ids.values()), predictions)
            if stored.split == "train":  # What a model is tuned and tested on, it must not choose.
                doubts[stored.id] = uncertainty([prediction.probability for prediction in predictions])
    _rank(member, sorted(doubts, key=doubts.__getitem__, reverse=True))
    return f"Scored {count:,} documents."


def run_resolver(member: Member, run_id: int) -> Model:
    return project_model(member, run_id).model


def _store_suggestions(member: Member, pair_ids: list[int], predictions: list[Prediction]) -> None:
    values = [
        {"pair_id": pair_id, "probability": prediction.probability, "label": prediction.label}
        for pair_id, prediction in zip(pair_ids, predictions, strict=True)
    ]
    with member.writing("admin") as session:
        session.exec(delete(SuggestionRow).where(col(SuggestionRow.pair_id).in_(pair_ids)))
        if values:
            session.connection().execute(insert(SuggestionRow), values)


def _rank(member: Member, document_ids: list[int]) -> None:
    """Ranks spread over [0, 1), as the random places of dev and test documents do, so that the two interleave."""
    ranks = [{"id": key, "priority": rank / len(document_ids)} for rank, key in enumerate(document_ids)]
    with member.writing("admin") as session:
        if ranks and campaign_of(session, member.project_id).order == "uncertainty":
            session.exec(update(DocumentRow), params=ranks)
