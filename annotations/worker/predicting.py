"""Jobs that apply a run: to one document on request, or to the queue for suggestions."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from sqlmodel import col, delete, insert, update

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import stored_document, stored_documents, stored_parse
from annotations.knowledge import read_cutoff
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.runs.finished import model_row
from annotations.storage.tables.campaigns import SuggestionRow
from annotations.storage.tables.documents import DocumentRow
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.results import store_predictions, store_resolution
from core.documents import Document, Pair
from core.evaluation.uncertainty import uncertainty
from core.models.chains.pair_answers import answer_pairs
from core.models.resolving import AnyResolver, load_trained
from core.models.rules import resolver as rules
from core.predictions import Prediction
from core.text.parses import Parse

_Predict = Callable[[Document, Parse, Sequence[Pair]], list[Prediction]]


def predict_document(claim: Claim, run_ids: list[int], document_id: int) -> str:
    member = claim.member
    with member.reading("adjudicator") as session:
        stored = stored_document(session, member.project_id, document_id)
        document = gold_document(stored, campaign_of(session, member.project_id).needs_review)
        parse = stored_parse(session, stored.id, document)
    for number, run_id in enumerate(run_ids):
        claim.report(f"Asking run {run_id}", number / len(run_ids))
        resolver = run_resolver(member, run_id)
        if resolver.finds_chains is True:
            store_resolution(member, run_id, document_id, resolved := resolver.resolve(document, parse))
            predictions = answer_pairs(resolved, parse, document.pairs, explain=True)
        else:
            predictions = resolver.predict(document, parse, document.pairs, explain=True)
        store_predictions(member, run_id, document_id, document, predictions, None)
    return f"Scored {len(document.pairs):,} pairs."


def suggest(claim: Claim, run_id: int | None) -> str:
    """Score the open documents with a run, or else with the rule-based resolver."""
    member, doubts, count = claim.member, {}, 0
    predict: _Predict = (
        partial(rules.predict, knowledge=project_knowledge(claim, read_cutoff(member)))
        if run_id is None
        else run_resolver(member, run_id).predict
    )
    with member.reading("admin") as session:
        for count, stored in enumerate(
            stored_documents(session, member.project_id, col(DocumentRow.is_open) | col(DocumentRow.is_check)), 1
        ):
            claim.report(f"Scored {count - 1:,} documents")
            predictions = predict(
                stored.document, stored_parse(session, stored.id, stored.document), stored.document.pairs
            )
            _store_suggestions(member, list(stored.pair_ids.values()), predictions)
            if stored.split == "train":  # What a model is tuned and tested on, it must not choose.
                doubts[stored.id] = uncertainty([prediction.probability for prediction in predictions])
    _rank(member, sorted(doubts, key=doubts.__getitem__, reverse=True))
    return f"Scored {count:,} documents."


def run_resolver(member: Member, run_id: int) -> AnyResolver:
    with member.reading("adjudicator") as session:
        run = model_row(session, member, run_id)
    return _warm(member.workspace.artefacts.fetch(run.artefact))


@lru_cache(maxsize=3)
def _warm(folder: Path) -> AnyResolver:
    return load_trained(folder)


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
