"""Making a run of another system's predictions."""

from dataclasses import replace

from annotations.campaigns.campaign import campaign_of
from annotations.documents.imports import staged
from annotations.documents.stored import stored_documents, stored_parse
from annotations.knowledge import read_cutoff
from annotations.labelling.gold import gold_document
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.results import begin_run, finish_run, store_predictions, store_scored_document
from core.errors import InputError
from core.evaluation.analysis.scored import answers_to, has_answers
from core.formats.reading import read_documents
from core.formats.span_transfer import align_documents
from core.formats.writing import write_documents


def import_run(claim: Claim, upload: str, name: str) -> str:
    """The aligned file is kept as the run's artefact. A document that it leaves unanswered is not scored."""
    member, artefacts = claim.member, claim.member.workspace.artefacts
    (paths, options), run = staged(member, upload), begin_run(claim, name)
    with member.reading("admin") as session:
        responses = list(read_documents(paths, options))
        named = {response.id for response in responses}
        needs_review = campaign_of(session, member.project_id).needs_review
        stored = {
            item.document.id: item for item in stored_documents(session, member.project_id) if item.document.id in named
        }
        keys = [replace(gold_document(item, needs_review), split=item.split) for item in stored.values()]
        aligned = align_documents(keys, responses, complete=False)
        scored = [(key, response) for key, response in aligned if key.is_labelled and has_answers(response)]
        pairs = sum(pair.label is not None for key, _ in scored for pair in key.pairs)
        if not pairs and not any(key.chains and response.chains is not None for key, response in scored):
            raise InputError(
                "Nothing can be scored: these documents have no gold, or the file has no chains or labels."
            )
        knowledge = project_knowledge(claim, read_cutoff(member), {key.domain_name for key, _ in scored})
        for number, (key, response) in enumerate(scored):
            claim.report("Comparing with gold", number / len(scored))
            document_id = stored[key.id].id
            store_predictions(member, run.id, document_id, key, answers_to(key, response), key.split)
            parse = stored_parse(session, document_id, key)
            store_scored_document(member, run.id, document_id, key, response.chains, parse, knowledge)
        write_documents((response for _, response in aligned), artefacts.draft(run.artefact) / SNAPSHOT_FILE)
        artefacts.publish(run.artefact)
        finish_run(member, run, {})
    return f"Compared {pairs:,} pairs in {len(scored):,} documents. See them on the Errors page."
