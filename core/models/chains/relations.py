"""How two kept spans stand to each other: distance, speakers, turns, wording and knowledge. None of it is learnt."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from core.models.chains.batch import Batch, edges_of
from core.models.chains.config import ChainConfig
from core.models.chains.mention_scorer import words_inside
from core.models.chains.quotations import NONE
from core.models.chains.speakers import NOBODY
from core.models.chains.tied_words import Tied
from core.models.chains.word_features import Integers, Kind, numbered
from core.models.layers import rows

_DISTANCE_EDGES = (1, 2, 3, 4, 6, 9, 13, 20, 32, 50, 80, 128, 256)
_DISTANCES, _KINDS = len(_DISTANCE_EDGES) + 1, len(Kind)
# The size of each factor of each category. All runs have the first six; then come knowledge's, and quotations' two.
_FACTORS = (
    *((_DISTANCES, 4), (_DISTANCES, 4), (2, 2, 3, 4, 4), (_KINDS, _KINDS, 3), (3, 3, 3, 4, 4), (4, 3, 4)),
    *((Tied.KIND_OF + 1, 4, 4), (2, 2, 5, 4, 4), (4, 4, 3, 4, 4)),
)
_COMMON, _TIES = 6, 7
_OFFSETS = list(accumulate(map(math.prod, _FACTORS), initial=0))
MEASURES = 4
_BAG_SIZE = 512
# No training data holds a user's own links, so what they add to a score, in log-odds, is set and not learnt.
_STATED_BONUS = {Tied.PINNED: 1.5, Tied.STATED_KIND: 4.0}


def category_rows(config: ChainConfig) -> int:
    return _OFFSETS[-1 if config.quotes else _TIES if config.knowledge else _COMMON]


class Band(NamedTuple):
    """For a run of kept spans, the spans before each, nearest first. What is not `is_real` is padding."""

    later: slice
    low: int
    earlier: Tensor  # [later, band]
    is_real: Tensor  # [later, band]
    tied: Tensor | None  # [later, band]

    def products(self, of_later: Tensor, of_all: Tensor) -> Tensor:
        """Dot products, from [later, width] and [kept, width] to [later, band]."""
        return (of_later @ of_all[self.low : self.later.stop].T).gather(1, self.earlier - self.low).float()


class Relations:
    def __init__(self, batch: Batch, kept: Integers, states: Tensor, config: ChainConfig) -> None:
        """`states` [words, width] are the encoder's."""
        device, self._learns_ties, self._reads_quotes = states.device, config.knowledge, config.quotes
        first, last, head = batch.places[kept].T
        document = batch.document[head]
        self._room = np.arange(len(kept)) - document.searchsorted(document)  # How many kept spans come before each.
        keys = [key for inputs in batch.documents for key in inputs.words.keys]
        kind, lemma = batch.joined(lambda i: i.words.kind)[head], batch.joined(lambda i: i.words.lemma)
        lemma_edges = edges_of([len(inputs.words.lemmas) for inputs in batch.documents])
        columns = {
            "first": first,
            "last": last,
            "head": head,
            "kind": kind,
            "form": np.searchsorted([Kind.YOU, Kind.THIS, Kind.NAME], kind),  # participant, pronoun, name, other
            "role": np.minimum(kind, Kind.HE),  # I, we, you, other
            "string": numbered("".join(keys[start : end + 1]) for start, end in zip(first, last, strict=True)),
            "lemma": lemma[head],
            "sentence": batch.joined(lambda i: i.words.sentence)[head],
            "participant": batch.joined(lambda i: i.words.participant)[head],
            "turn": batch.joined(lambda i: i.words.voices.turn)[head],
            "speaker": batch.joined(lambda i: i.words.voices.speaker)[head],
            "addressee": batch.joined(lambda i: i.words.voices.addressee)[head],
        }
        if config.quotes:
            quote, teller, tells = batch.joined(lambda i: np.column_stack(i.words.quotes))[head].T
            voice = np.where(teller == NONE, NONE, lemma[teller + batch.word_edges[document]])
            columns |= {"quote": quote, "tells": tells, "voice": voice}
        written = batch.joined(lambda i: i.words.written)[head] + lemma_edges[document]
        self._written = torch.as_tensor(written, device=device)
        table = torch.as_tensor(np.array(list(columns.values()), dtype=np.int32), device=device)
        self._columns = dict(zip(columns, table, strict=True))
        self._lemmas, self._ties = int(lemma_edges[-1]), self._tie_table(batch, lemma_edges, device)
        self._edges = torch.tensor(_DISTANCE_EDGES, dtype=torch.int32, device=device)
        places = torch.as_tensor(batch.places[kept], device=device)
        inside, mask = words_inside(places)
        counts = rows(torch.as_tensor(np.array(list(map(bool, keys))), device=device), inside) & mask
        slots = rows(torch.as_tensor(lemma, device=device), inside) % _BAG_SIZE
        self._bags = states.new_zeros(len(kept), _BAG_SIZE).scatter_add(1, slots, counts.to(states.dtype)).clamp(max=1)
        self._sizes = self._bags.sum(dim=1).clamp(min=1)
        summed = nn.functional.embedding_bag(inside, states, mode="sum", per_sample_weights=mask.to(states.dtype))
        self._directions = [nn.functional.normalize(vectors) for vectors in (rows(states, places[:, 2]), summed)]

    def band(self, later: slice, least: int) -> Band:
        device = self._edges.device
        room = torch.as_tensor(self._room[later, None], device=device)
        steps = torch.arange(1, max(least, self._room[later].max()) + 1, device=device)
        earlier = torch.arange(later.start, later.stop, device=device)[:, None] - steps.minimum(room)
        return Band(later, later.start - self._room[later.start], earlier, steps <= room, self._tied(later, earlier))

    def categories(self, band: Band) -> Tensor:
        """[later, band, categories]: rows of a table with `category_rows`."""
        a = {name: column[band.later, None] for name, column in self._columns.items()}
        places = band.earlier.flatten()
        b = {name: column.index_select(0, places).view_as(band.earlier) for name, column in self._columns.items()}

        def agreement(name: str) -> Tensor:  # unknown, different, same
            return ((a[name] != NOBODY) & (b[name] != NOBODY)) * (1 + (a[name] == b[name]).int())

        between = torch.arange(1, band.earlier.shape[1] + 1, dtype=torch.int32, device=places.device)
        nesting = (b["last"] >= a["first"]) * (1 + (a["head"] == b["head"]).int())
        speaker, participant = agreement("speaker"), agreement("participant")
        same_head = a["lemma"] == b["lemma"]
        if band.tied is not None:
            same_head |= band.tied == Tied.STATED_KIND
        factors = [
            (self._distance(between)[None], a["form"]),
            (self._distance(a["sentence"] - b["sentence"] + 1), a["form"]),
            (a["string"] == b["string"], same_head, nesting, a["form"], b["form"]),
            (a["kind"], b["kind"], participant),
            (speaker, agreement("addressee"), participant, a["role"], b["role"]),
            ((a["turn"] - b["turn"]).clamp(0, 3), speaker, a["form"]),
        ]
        found = list(map(_row, factors, _FACTORS, _OFFSETS))
        if self._learns_ties and band.tied is not None:
            tie = band.tied - Tied.KIND_OF * (band.tied > Tied.KIND_OF).int()
            found.append(_row((tie, a["form"], b["form"]), _FACTORS[_COMMON], _OFFSETS[_COMMON]))
        if self._reads_quotes:
            found += map(_row, _quotation_factors(a, b, agreement("voice")), _FACTORS[_TIES:], _OFFSETS[_TIES:])
        return torch.stack(found, dim=2)

    def measures(self, band: Band) -> Tensor:
        """[later, band, MEASURES]: the share of words in common, each way, and two cosines."""
        shared = band.products(self._bags[band.later], self._bags)
        cosines = [band.products(vectors[band.later], vectors) for vectors in self._directions]
        shares = (shared / self._sizes[band.later, None], shared / rows(self._sizes, band.earlier))
        return torch.stack([*shares, *cosines], dim=2)

    def stated_bonus(self, band: Band) -> Tensor | None:
        """[later, band]: what the links that a user has pinned or added are worth."""
        if band.tied is None:
            return None
        return rows(self._bags.new_tensor([_STATED_BONUS.get(level, 0.0) for level in Tied]), band.tied)

    def _distance(self, steps: Tensor) -> Tensor:
        return torch.bucketize(steps, self._edges, out_int32=True)

    def _tie_table(self, batch: Batch, lemma_edges: Integers, device: torch.device) -> Tensor | None:
        """[2, ties + 1]: sorted codes for two lemmas, which end with one above all, and how they are tied."""
        size = int(lemma_edges[-1])
        ties = sorted(
            ((one + start) * size + other + start, level)
            for inputs, start in zip(batch.documents, lemma_edges.tolist(), strict=False)
            for (one, other), level in inputs.ties.items()
        )
        if not ties and not self._learns_ties:
            return None
        return torch.tensor([*ties, (size * size, Tied.NOT)], device=device).T.contiguous()

    def _tied(self, later: slice, earlier: Tensor) -> Tensor | None:
        if self._ties is None:
            return None
        known, levels = self._ties
        codes = self._written[later, None] * self._lemmas + rows(self._written, earlier)
        nearest = torch.searchsorted(known, codes)
        return (rows(levels, nearest) * (rows(known, nearest) == codes)).int()


def _quotation_factors(a: dict[str, Tensor], b: dict[str, Tensor], voice: Tensor) -> list[tuple[Tensor, ...]]:
    """Whether each span is quoted and how many utterances apart; and whether one says the other's, or one beside it."""
    a_quoted, b_quoted = a["quote"] != NONE, b["quote"] != NONE
    apart = (a["quote"] - b["quote"]).clamp(0, 4) * (a_quoted & b_quoted)

    def telling(one: dict[str, Tensor], other: dict[str, Tensor]) -> Tensor:  # no, the same, the next, the second
        steps = (one["tells"] - other["quote"]).abs()
        return (1 + steps) * ((one["tells"] != NONE) & (other["quote"] != NONE) & (steps < 3))

    roles = a["role"], b["role"]
    return [(a_quoted, b_quoted, apart, *roles), (telling(a, b), telling(b, a), voice, *roles)]


def _row(factors: tuple[Tensor, ...], sizes: tuple[int, ...], offset: int) -> Tensor:
    row = factors[0].int()
    for factor, size in zip(factors[1:], sizes[1:], strict=True):
        row = row * size + factor
    return row + offset
