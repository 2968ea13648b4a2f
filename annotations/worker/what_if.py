"""Answering a what-if question with a warm model."""

from dataclasses import replace
from typing import Any

from annotations.analysis.what_if import Answer
from annotations.runs.choices import Choice
from annotations.worker.claims import Claim
from annotations.worker.models import project_model
from core.documents import Pair, Span
from core.formats.native import from_record
from core.models.names import BUILTIN
from core.models.predicting import predict_parsed
from core.proposals.candidates import propose_pairs
from core.proposals.mentions import propose_mentions
from core.text.parsing import parse_document


def answer_question(
    claim: Claim, run_id: Choice, record: dict[str, Any], pair: list[list[int]] | None, off: list[str]
) -> str:
    model, _, notice = project_model(claim.member, None if run_id == BUILTIN else run_id)
    document = replace(from_record(record), pairs=())
    parse = parse_document(document)
    ((resolved, _),) = predict_parsed(model, [(document, parse)])
    asked = pair and Pair(Span(*pair[0]), Span(*pair[1]))
    if not asked and (pairs := resolved.pairs or propose_pairs(document, parse)):
        asked = Pair(*max(pairs, key=lambda pair: pair.probability or 0).spans)
    chains = resolved.chains or ()
    linked = [span for chain in chains for span in chain.mentions]
    mentions = sorted({*propose_mentions(document, parse), *linked, *(asked.spans if asked else ())})
    probe = model.probe(document, parse, asked, frozenset(off)) if asked else None
    claim.keep(Answer(mentions, probe, chains, notice).to_record())
    return "Answered."
