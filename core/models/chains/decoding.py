"""From antecedent scores to chains."""

from core.documents import Chain, Span
from core.labels.links import partial_chains
from core.models.chains.antecedents import IMPOSSIBLE, antecedent_chances
from core.models.chains.inputs import Inputs
from core.models.chains.network import Scores
from core.predictions import Antecedent, MentionChoice, Resolved

# Antecedents less likely than this are left out of a choice, unless they are among the first few.
_LEAST_CHANCE, _ALWAYS_SHOWN = 0.001, 3


def decode(inputs: Inputs, scores: Scores) -> Resolved:
    """Each span joins its best antecedent if that beats having none.

    Of two spans that cross, or that share a head and a chain, the better mention stays.
    """
    mentions = scores.mentions[scores.kept].tolist()
    spans = list(map(inputs.span, scores.kept.tolist()))
    ranked, order = scores.antecedents.sort(dim=1, descending=True)
    columns = (scores.earlier.gather(1, order), ranked, antecedent_chances(ranked)[:, 1:])
    shown = ((columns[2] >= _LEAST_CHANCE).sum(dim=1).clamp(min=_ALWAYS_SHOWN)).tolist()
    choices = []
    for span, mention, count, *own in zip(
        spans, mentions, shown, *(column.tolist() for column in columns), strict=True
    ):
        rows = zip(*(column[:count] for column in own), strict=True)
        found = (Antecedent(spans[other], score, chance) for other, score, chance in rows if score > IMPOSSIBLE / 2)
        choices.append(MentionChoice(span, mention, tuple(found)))
    heads = dict(zip(spans, inputs.spans.head[scores.kept.cpu().numpy()].tolist(), strict=True))
    return Resolved(_chains(choices, heads), tuple(choices))


def _chains(choices: list[MentionChoice], heads: dict[Span, int]) -> tuple[Chain, ...]:
    chains = partial_chains((own.span, best.span) for own in choices for best in own.antecedents[:1] if best.score > 0)
    entity = {span: number for number, chain in enumerate(chains) for span in chain.mentions}
    merit = {own.span: own.score for own in choices}
    beaten: set[Span] = set()
    still_open: list[Span] = []
    for span in sorted(entity):
        still_open = [other for other in still_open if other.end > span.start and other not in beaten]
        for other in still_open:
            crosses = other.start < span.start and other.end < span.end
            if span not in beaten and (crosses or (entity[other], heads[other]) == (entity[span], heads[span])):
                beaten.add(min(span, other, key=merit.__getitem__))
        still_open.append(span)
    left = (tuple(span for span in chain.mentions if span not in beaten) for chain in chains)
    return tuple(Chain(mentions) for mentions in sorted(left) if len(mentions) > 1)
