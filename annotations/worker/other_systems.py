"""Making a run of another system's predictions."""

from annotations.documents import stored_documents
from annotations.imports import staged
from annotations.labelling.campaign import campaign_of
from annotations.labelling.gold import gold_document
from annotations.training import SNAPSHOT_FILE
from annotations.worker.claims import Claim
from annotations.worker.results import begin_run, finish_run, store_predictions
from core.documents import Document, Pair
from core.errors import InputError
from core.formats.alignment import align_documents
from core.formats.reading import read_documents
from core.formats.writing import write_documents
from core.links import labels_from_chains


def import_run(claim: Claim, upload: str, name: str) -> str:
    """The aligned file is kept as the run's artefact, so that its chains are not lost to the pairs scored here."""
    member, artefacts = claim.member, claim.member.workspace.artefacts
    with staged(member, upload) as (paths, options), member.reading("admin") as session, begin_run(claim, name) as run:
        responses = list(read_documents(paths, options))
        named, needs_review = (
            {response.id for response in responses},
            campaign_of(session, member.project_id).needs_review,
        )
        stored = {
            item.document.id: item for item in stored_documents(session, member.project_id) if item.document.id in named
        }
        aligned = align_documents(
            [gold_document(item, needs_review) for item in stored.values()], responses, complete=False
        )
        scored = 0
        for number, (key, response) in enumerate(aligned):
            claim.report("Comparing with gold", number / len(aligned))
            item = stored[key.id]
            predictions = _predictions(key, response)
            store_predictions(member, run.id, item.id, key, predictions, item.split)
            scored += sum(pair.label is not None for pair in key.pairs) * bool(predictions)
        if not scored:
            raise InputError(
                "Nothing can be scored: these documents have no gold pairs, or the file has no chains or labels."
            )
        write_documents((response for _, response in aligned), artefacts.draft(run.artefact) / SNAPSHOT_FILE)
        artefacts.publish(run.artefact)
        finish_run(member, run, {})
    return f"Compared {scored:,} pairs in {len(aligned):,} documents. See them on the Errors page."


def _predictions(key: Document, response: Document) -> list[Pair]:
    """A pair's own label, else what the chains say, else "no" where the system labelled other pairs only."""
    if not response.is_labelled:
        return []
    given = {pair.spans: pair for pair in response.pairs if pair.label is not None}
    asked = [pair.spans for pair in key.pairs]
    linked = labels_from_chains(response.chains or (), asked)
    return [given.get(spans) or Pair(*spans, label) for spans, label in zip(asked, linked, strict=True)]
