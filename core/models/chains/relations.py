"""How two kept spans stand to each other: distance, speakers, turns and wording. None of it is learnt."""

import math
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from core.models.chains.inputs import Inputs
from core.models.chains.mention_scorer import words_inside
from core.models.chains.speakers import NOBODY
from core.models.chains.word_features import Kind, numbered
from core.models.layers import rows

_DISTANCE_EDGES = (1, 2, 3, 4, 6, 9, 13, 20, 32, 50, 80, 128, 256)
_DISTANCES, _KINDS = len(_DISTANCE_EDGES) + 1, len(Kind)
# The size of each factor of each category, in the order of `Relations.categories`.
_FACTORS = ((_DISTANCES, 4), (_DISTANCES, 4), (2, 2, 3, 4, 4), (_KINDS, _KINDS, 3), (3, 3, 3, 4, 4), (4, 3, 4))
_OFFSETS = list(accumulate(map(math.prod, _FACTORS), initial=0))
CATEGORY_ROWS, MEASURES = _OFFSETS[-1], 4
_BAG_SIZE = 512


class Relations:
    """Its methods take `later`, a run of kept spans, and `earlier` [later, antecedents], the spans to compare with."""

    def __init__(self, inputs: Inputs, kept: Tensor, places: Tensor, states: Tensor) -> None:
        """`places` [kept, 3] are first, last and head words, and `states` [words, width] the encoder's."""
        words, numbers = inputs.words, kept.cpu().numpy()
        first, last, head = (column[numbers] for column in inputs.spans[:3])
        kind, voices = words.kind[head], words.voices
        columns = {
            "first": first,
            "last": last,
            "head": head,
            "kind": kind,
            "form": np.searchsorted([Kind.YOU, Kind.THIS, Kind.NAME], kind),  # participant, pronoun, name, other
            "role": np.minimum(kind, Kind.HE),  # I, we, you, other
            "string": numbered("".join(words.keys[start : end + 1]) for start, end in zip(first, last, strict=True)),
            "lemma": words.lemma[head],
            "sentence": words.sentence[head],
            "participant": words.participant[head],
            **{name: np.array(getattr(voices, name))[head] for name in ("turn", "speaker", "addressee")},
        }
        self._columns = {name: torch.as_tensor(column, device=kept.device) for name, column in columns.items()}
        self._edges = torch.tensor(_DISTANCE_EDGES, device=kept.device)
        inside, mask = words_inside(places)
        counts = rows(torch.tensor([bool(key) for key in words.keys], device=kept.device), inside) & mask
        slots = rows(torch.as_tensor(words.lemma, device=kept.device), inside) % _BAG_SIZE
        self._bags = states.new_zeros(len(kept), _BAG_SIZE).scatter_add(1, slots, counts.to(states.dtype)).clamp(max=1)
        self._sizes = self._bags.sum(dim=1).clamp(min=1)
        summed = nn.functional.embedding_bag(inside, states, mode="sum", per_sample_weights=mask.to(states.dtype))
        self._directions = [nn.functional.normalize(own) for own in (rows(states, places[:, 2]), summed)]

    def categories(self, later: slice, earlier: Tensor) -> Tensor:
        """[later, antecedents, categories]: rows of a table with CATEGORY_ROWS."""
        a = {name: column[later, None] for name, column in self._columns.items()}
        b = {name: column[earlier] for name, column in self._columns.items()}

        def agreement(name: str) -> Tensor:  # unknown, different, same
            return ((a[name] != NOBODY) & (b[name] != NOBODY)) * (1 + (a[name] == b[name]))

        between = torch.arange(later.start, later.stop, device=earlier.device)[:, None] - earlier
        nesting = (b["last"] >= a["first"]) * (1 + (a["head"] == b["head"]))
        speaker, participant = agreement("speaker"), agreement("participant")
        factors = (
            (torch.bucketize(between, self._edges), a["form"]),
            (torch.bucketize(a["sentence"] - b["sentence"] + 1, self._edges), a["form"]),
            (a["string"] == b["string"], a["lemma"] == b["lemma"], nesting, a["form"], b["form"]),
            (a["kind"], b["kind"], participant),
            (speaker, agreement("addressee"), participant, a["role"], b["role"]),
            ((a["turn"] - b["turn"]).clamp(0, 3), speaker, a["form"]),
        )
        return torch.stack(list(map(_row, factors, _FACTORS, _OFFSETS)), dim=2)

    def measures(self, later: slice) -> Tensor:
        """[later, spans up to its end, MEASURES]: the share of words in common, each way, and two cosines."""
        shared = self._bags[later] @ self._bags[: later.stop].T
        cosines = [own[later] @ own[: later.stop].T for own in self._directions]
        return torch.stack([shared / self._sizes[later, None], shared / self._sizes[: later.stop], *cosines], dim=2)


def _row(factors: tuple[Tensor, ...], sizes: tuple[int, ...], offset: int) -> Tensor:
    row = factors[0].long()
    for factor, size in zip(factors[1:], sizes[1:], strict=True):
        row = row * size + factor
    return row + offset
