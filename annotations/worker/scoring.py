"""Scoring a finished model on the project's gold of today, with no training."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from typing import Any

from annotations.documents.stored import named_ids, stored_parse
from annotations.knowledge import read_cutoff
from annotations.people.rights import Member
from annotations.runs.finished import is_builtin, list_runs, run_row, score_sentence
from annotations.runs.forgetting import without_documents
from annotations.runs.gold_marks import gold_mark, scored_on
from annotations.runs.training_requests import stream_gold
from annotations.storage.tables.runs import RunRow
from annotations.wording import counted
from annotations.worker.claims import Claim
from annotations.worker.mining import project_knowledge
from annotations.worker.models import project_model
from annotations.worker.other_systems import score_stored_answers
from annotations.worker.results import Recorder, begin_run, finish_run
from annotations.worker.snapshot_jobs import scope_of, snapshot_documents
from core.corpora.splits import leak_groups
from core.documents import SPLITS, Document
from core.models import builtin
from core.models.contract import Model, Parsed
from core.models.manifest import HELD_OUT, finished_run
from core.models.names import BUILTIN
from core.models.pairs.datasets import split_examples
from core.models.runs import MANIFEST, write_json

# The baseline is scored unasked, so its cost must not grow with the project.
_MOST_FOR_BASELINE = 500
_BASELINE_NOTE = (
    "The built-in model has not been trained in this project, so it is scored on every split: on the first "
    f"{_MOST_FOR_BASELINE} documents of each that have gold."
)


def add_baseline(claim: Claim) -> str:
    """The run's artefact is only a manifest: the weights are the package's."""
    member, artefacts = claim.member, claim.member.workspace.artefacts
    if any(run.is_builtin for run in list_runs(member)):
        return "It has been scored already."
    manifest = _baseline_manifest()
    run = begin_run(claim, "Built-in model", config=manifest["config"])
    write_json(artefacts.draft(run.artefact) / MANIFEST, manifest)
    artefacts.publish(run.artefact)
    claim.report("Loading the model")
    return score_model(claim, run, project_model(member, BUILTIN).model, manifest)


def score_again(claim: Claim, run_id: int) -> str:
    with claim.member.reading("adjudicator") as session:
        run = run_row(session, claim.member, run_id)
    if run.config is None:
        return score_stored_answers(claim, run)
    claim.report("Loading the model")
    manifest = _baseline_manifest() if is_builtin(run.manifest) else run.manifest or {}
    return score_model(claim, run, project_model(claim.member, run_id).model, manifest)


def score_model(claim: Claim, run: RunRow, model: Model, manifest: dict[str, Any], artefact: str | None = None) -> str:
    """Finishes the run with those scores. Nothing that it has learnt from counts, wherever that is today."""
    member, mark = claim.member, gold_mark(claim.member)
    claim.report("Reading the gold")
    by_pairs = manifest["config"].get("split") == "paper" and run.snapshot_id is not None
    splits = SPLITS if is_builtin(manifest) or by_pairs else HELD_OUT
    frozen = [] if run.snapshot_id is None else snapshot_documents(member, run.snapshot_id)
    scope = scope_of([replace(document, split=None) for document in frozen] if by_pairs else frozen)
    domains = {domain for domain, _ in scope} or {domain for domain in manifest.get("domains", ()) if domain} or None
    documents = [
        document
        for document in _first(stream_gold(member, domains), _MOST_FOR_BASELINE if is_builtin(manifest) else None)
        if document.split in splits and (not scope or (document.domain_name, document.genre) in scope)
    ]
    if not by_pairs:
        documents = _unlearnt(documents, [document for document in frozen if document.split not in HELD_OUT])
    knowledge = project_knowledge(claim, read_cutoff(member), {document.domain_name for document in documents})
    recorder = Recorder(member, run.id, knowledge, keeps_chains=not by_pairs)
    parsed = _with_parses(member, documents)
    record_all(claim, model, _by_pair_split(list(parsed)) if by_pairs else parsed, len(documents), recorder)
    recorder.drop_others()
    metrics = manifest["metrics"] | recorder.scores(manifest["task"], HELD_OUT) | pair_scores(recorder, manifest)
    finish_run(member, run, manifest | {"metrics": metrics}, scored_on(mark, splits, domains), artefact)
    return f"Scored {counted(len(recorder.ids), 'document')}. {score_sentence(metrics)}"


def record_all(claim: Claim, model: Model, parsed: Iterable[Parsed], total: int, recorder: Recorder) -> None:
    parsed, to_resolve = tee(parsed)
    for done, ((gold, parse), resolved) in enumerate(zip(parsed, model.resolve(to_resolve, explain=True), strict=True)):
        claim.report(f"Scored {done:,} of {total:,} documents", min(done / total, 1))
        recorder(gold, parse, resolved)


def pair_scores(recorder: Recorder, manifest: dict[str, Any]) -> dict[str, Any]:
    """A chain resolver's scores on labelled pairs stand for a split that has no gold chains."""
    return {"pair_scores": recorder.scores("pairs", HELD_OUT)} if manifest["task"] == "chains" else {}


def _baseline_manifest() -> dict[str, Any]:
    manifest = without_documents(finished_run(builtin.folder()).to_record())
    return manifest | {"builtin": True, "metrics": {"notes": [_BASELINE_NOTE], "dev": None, "test": None}}


def _first(documents: Iterable[Document], most_in_a_split: int | None) -> Iterator[Document]:
    seen = Counter[str | None]()
    for document in documents:
        seen[document.split] += 1
        if most_in_a_split is None or seen[document.split] <= most_in_a_split:
            yield document


def _unlearnt(documents: Sequence[Document], learnt: Collection[Document]) -> list[Document]:
    groups = leak_groups([*documents, *learnt])
    taken = set(groups[len(documents) :])
    return [document for document, group in zip(documents, groups, strict=False) if group not in taken]


def _with_parses(member: Member, documents: Iterable[Document]) -> Iterator[Parsed]:
    for document in documents:
        with member.reading("adjudicator") as session:
            parse = stored_parse(session, named_ids(session, member.project_id, [document.id])[document.id], document)
        yield document, parse


def _by_pair_split(parsed: Sequence[Parsed]) -> list[Parsed]:
    """A pair's split follows from its text and spans, so no pair that was learnt from can come to be held out."""
    examples = split_examples([document for document, _ in parsed], (parse for _, parse in parsed), "paper")
    return [
        (replace(document, split=split, pairs=tuple(pairs)), parse)
        for split in HELD_OUT
        for document, parse, pairs in examples[split]
    ]
