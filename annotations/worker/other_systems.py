"""Runs that have answers and no model: another system's predictions, or those of a cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlmodel import col

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import batches, named_ids, stored_documents, stored_parse
from annotations.documents.uploads import staged
from annotations.knowledge import read_cutoff
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.runs.gold_marks import gold_mark, scored_on
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.tables.runs import RunRow
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.results import Recorder, begin_run, finish_run
from core.documents import SPLITS, Document
from core.errors import InputError
from core.evaluation.analysis.scored import answers_to, has_answers
from core.formats.reading import read_documents
from core.formats.span_transfer import align_documents
from core.formats.writing import write_documents
from core.models.held_out import split_scores
from core.models.manifest import HELD_OUT
from core.predictions import Prediction, Resolved

_Aligned = Sequence[tuple[Document, Document]]


def import_run(claim: Claim, upload: str, name: str) -> str:
    """The aligned file is kept as the run's artefact. A document that it leaves unanswered is not scored."""
    member, artefacts, mark = claim.member, claim.member.workspace.artefacts, gold_mark(claim.member)
    run, aligned = begin_run(claim, name), _aligned(member, list(read_documents(*staged(member, upload))))
    if not any(has_answers(response) for _, response in aligned):
        raise InputError("Nothing can be scored: the file has no chains or labels for the project's documents.")
    recorder = _compare(claim, run, aligned)
    write_documents((response for _, response in aligned), artefacts.draft(run.artefact) / SNAPSHOT_FILE)
    artefacts.publish(run.artefact)
    finish_run(member, run, {}, scored_on(mark, SPLITS, {key.domain_name for key, _ in aligned}))
    return _summary(recorder)


def score_stored_answers(claim: Claim, run: RunRow) -> str:
    member, mark, manifest = claim.member, gold_mark(claim.member), run.manifest or {}
    aligned = _aligned(member, _responses(member.workspace.artefacts.fetch(run.artefact) / SNAPSHOT_FILE))
    recorder = _compare(claim, run, aligned)
    recorder.drop_others()
    if manifest:
        manifest = manifest | {"metrics": _measured_again(manifest, recorder)}
    finish_run(member, run, manifest, scored_on(mark, SPLITS, {key.domain_name for key, _ in aligned}))
    return _summary(recorder)


def _responses(path: Path) -> list[Document]:
    try:
        return list(read_documents(path))
    except InputError:
        raise InputError("All the documents that this run answered have been deleted.") from None


def _aligned(member: Member, responses: Sequence[Document]) -> _Aligned:
    with member.reading("adjudicator") as session:
        needs_review = campaign_of(session, member.project_id).needs_review
        keys = [
            replace(gold_document(stored, needs_review), split=stored.split)
            for names in batches(list(dict.fromkeys(response.id for response in responses)))
            for stored in stored_documents(session, member.project_id, col(DocumentRow.name).in_(names))
        ]
    return list(align_documents(keys, responses, complete=False))


def _compare(claim: Claim, run: RunRow, aligned: _Aligned) -> Recorder:
    member = claim.member
    scored = [(key, response) for key, response in aligned if key.is_labelled and has_answers(response)]
    knowledge = project_knowledge(claim, read_cutoff(member), {key.domain_name for key, _ in scored})
    recorder = Recorder(member, run.id, knowledge)
    for number, (key, response) in enumerate(scored):
        claim.report("Comparing with gold", number / len(scored))
        with member.reading("adjudicator") as session:
            parse = stored_parse(session, named_ids(session, member.project_id, [key.id])[key.id], key)
        answers, labels = answers_to(key, response), {pair.spans: pair for pair in key.pairs}
        recorder.store(key, parse, answers, response.chains)
        given = tuple(Prediction(*pair.spans, pair.probability or 0.0, pair.label or 0) for pair in answers)
        asked = replace(key, pairs=tuple(labels[pair.spans] for pair in answers))
        recorder.scored.append((asked, Resolved(response.chains or (), answers=given)))
    return recorder


def _measured_again(manifest: dict[str, Any], recorder: Recorder) -> dict[str, Any]:
    """Only the first seed's answers were kept, so the other seeds' scores go."""
    kind, metrics = manifest["task"], manifest["metrics"]
    scores = {"test": split_scores(kind, recorder.scored)} if metrics["folds"] else recorder.scores(kind, HELD_OUT)
    note = "This run keeps no model. Its scores are those of its first seed's stored answers, on later gold."
    return metrics | scores | {"seeds": [], "notes": [note]}


def _summary(recorder: Recorder) -> str:
    if not recorder.ids:
        return "Its documents have no gold yet, so nothing is scored. It can give suggestions."
    pairs = sum(pair.label is not None for key, _ in recorder.scored for pair in key.pairs)
    return f"Compared {pairs:,} pairs in {len(recorder.ids):,} documents. See them on the Errors page."
