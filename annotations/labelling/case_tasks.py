"""A document as JSON for the Adjudicate page: its differences, or its pairs."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from annotations.campaigns.campaign import campaign_of
from annotations.documents.stored import stored_parse
from annotations.labelling.adjudication import decisions_of, read_case, recent_reasons
from annotations.labelling.case import Case
from annotations.labelling.tasks import text_for_browser
from annotations.people.rights import Member
from core.documents import Adjudication, ChainAdjudication, Spans
from core.labels.differences import Comparison, Difference
from core.labels.sides import DECIDED, compare_sides
from core.proposals.mentions import propose_mentions
from core.text.parses import Parse

_Namer = Callable[[str], str]


def differences_task(member: Member, document_id: int, hide_names: bool = False) -> dict[str, Any]:
    with member.reading("adjudicator") as session:
        _, case = read_case(session, member, document_id)
        parse, campaign = stored_parse(session, case.id, case.document), campaign_of(session, member.project_id)
    name_of = _namer(case, hide_names)
    names, comparison = compare_sides(case.document, case.labellings, case.gold, parse.head)
    kinds = (*comparison.kinds.values(), *(option.kind for d in comparison.differences for option in d.options))
    return _common(member, case, name_of, campaign.reason_required) | {
        "stamp": case.stamp(),
        "status": case.gold.chain_status,
        "sides": sorted((_side(case, name, name_of) for name in names), key=lambda side: side["name"]),
        "agreed": comparison.agreed,
        "agreedKinds": comparison.kinds,
        "differences": [_difference(difference, name_of) for difference in comparison.differences],
        "keepsSingletons": comparison.keeps_singletons,
        "kinds": list(dict.fromkeys(filter(None, (*campaign.kinds, *kinds)))),
        "tokens": [token[:2] for token in parse.tokens],
        "proposals": _proposals(case, parse, comparison),
        "decisions": [_decision(decision.made) | {"standing": decision.standing} for decision in decisions_of(case)],
    }


def pairs_task(member: Member, document_id: int, hide_names: bool = False) -> dict[str, Any]:
    with member.reading("adjudicator") as session:
        stored, case = read_case(session, member, document_id)
        campaign = campaign_of(session, member.project_id)
    name_of = _namer(case, hide_names)
    cycles = {spans: cycle for cycle in case.gold.contradictions for spans, _ in cycle}
    in_order = sorted(case.gold.pairs, key=lambda spans: spans[::-1])
    open_pairs = set(case.gold.open_pairs)
    return _common(member, case, name_of, campaign.reason_required) | {
        "people": sorted({name_of(name) for state in case.gold.pairs.values() for name in state.answers}),
        "pairs": [
            _pair(case, spans, name_of)
            | {"id": stored.pair_ids[spans], "isOpen": spans in open_pairs, "contradiction": cycles.get(spans)}
            for spans in in_order
        ],
    }


def _namer(case: Case, hide_names: bool) -> _Namer:
    aliases = {name: case.alias(name) for name in case.labellings} if hide_names else {}
    return lambda name: aliases.get(name, name)


def _common(member: Member, case: Case, name_of: _Namer, reason_required: bool) -> dict[str, Any]:
    labellings = case.labellings.items()
    return text_for_browser(case.id, case.document) | {
        "needsDecision": case.needs_decision,
        "notes": sorted((name_of(name), labelling.note) for name, labelling in labellings if labelling.note),
        "reasonRequired": reason_required,
        "recentReasons": recent_reasons(member),
    }


def _side(case: Case, name: str, name_of: _Namer) -> dict[str, Any]:
    wholes = case.document.chain_adjudications
    if name == DECIDED:
        title = "Earlier decision" if case.gold.chains is None else "Gold now"
        return {"name": name, "title": title, "isComplete": True, "isAssisted": False, "isLater": False}
    labelling = case.labellings[name]
    return {
        "name": name_of(name),
        "title": name_of(name),
        "isComplete": labelling.complete,
        "isAssisted": labelling.hinted,
        "isLater": bool(wholes) and (labelling.changed or "") > (wholes[-1].time or ""),
        "remarks": [(said.anaphor, said.note) for said in labelling.answers.values() if said.note],
    }


def _difference(difference: Difference, name_of: _Namer) -> dict[str, Any]:
    options = [asdict(option) | {"who": sorted(map(name_of, option.who))} for option in difference.options]
    return asdict(difference) | {
        "options": sorted(options, key=lambda option: option["who"]),
        "unsure": sorted(map(name_of, difference.unsure)),
    }


def _proposals(case: Case, parse: Parse, comparison: Comparison) -> list[Any]:
    """The possible mentions that nobody marked."""
    disputed = (placement for d in comparison.differences for option in d.options for placement in option.mentions)
    heads = {parse.head(placement.span) for placement in (*comparison.agreed, *disputed)}
    return [span for span in propose_mentions(case.document, parse) if parse.head(span) not in heads]


def _pair(case: Case, spans: Spans, name_of: _Namer) -> dict[str, Any]:
    state = case.gold.pairs[spans]
    return {
        "mention": spans[0],
        "anaphor": spans[1],
        "stamp": case.stamp(spans),
        "status": state.status,
        "label": state.label,
        "answers": sorted((name_of(name), said.answer, said.note) for name, said in state.answers.items()),
        "decision": state.decision and _decision(state.decision),
        "referral": case.referrals.get(spans),
    }


def _decision(made: Adjudication | ChainAdjudication) -> dict[str, Any]:
    about = {"pair": (made.mention, made.anaphor), "label": made.label} if isinstance(made, Adjudication) else {}
    return {"by": made.adjudicator, "reason": made.reason, "time": made.time, **about}
