"""Answering a what-if question with a warm model."""

from dataclasses import replace
from typing import Any

from annotations.analysis.what_if import Answer
from annotations.worker.claims import Claim
from annotations.worker.models import project_model
from core.documents import Pair, Span
from core.formats.native import from_record
from core.proposals.candidates import propose_pairs
from core.proposals.mentions import propose_mentions
from core.text.parsing import parse_document

# The likeliest of the first few pairs makes as good a start as the likeliest of all, and is found sooner.
_PAIRS_TO_START_FROM = 12


def answer_question(
    claim: Claim, run_id: int, record: dict[str, Any], pair: list[list[int]] | None, off: list[str]
) -> str:
    model, document = project_model(claim.member, run_id).model, from_record(record)
    parse = parse_document(document)
    asked = pair and Pair(Span(*pair[0]), Span(*pair[1]))
    if not asked and (proposed := propose_pairs(document, parse)[:_PAIRS_TO_START_FROM]):
        (resolved,) = model.resolve([(replace(document, pairs=proposed), parse)], from_asked=True)
        best = max(resolved.answers, key=lambda prediction: prediction.probability)
        asked = Pair(best.mention, best.anaphor)
    answer = Answer(sorted({*propose_mentions(document, parse), *(asked.spans if asked else ())}), None)
    if asked:
        answer = replace(answer, probe=model.probe(document, parse, asked, frozenset(off)))
    claim.keep(answer.to_record())
    return "Answered."
