"""Which words are targets, which words judge each target, and how. A phrase is scored at its last word."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from torch import Tensor, nn

from core.text.parses import Parse

# The classes of a target, after class 0, "none".
SIGNS = (1, -1, 0)
LONGEST_PHRASE = 6
# The two corpora label targets by different conventions, and each has outputs of its own.
CONVENTIONS = ("triplets", "aspects")

_LONGEST_SENTENCE = 120
_STATE, _WORD, _PAIR = 768, 256, 128
_FARTHEST, _DEEPEST = 12, 7
_TAGS = (
    "NN NNS NNP NNPS PRP PRP$ DT JJ JJR JJS RB RBR RBS RP VB VBD VBG VBN VBP VBZ MD IN TO CC CD WDT WP WRB POS HYPH , ."
)
_ROLES = (
    "ROOT nsubj nsubjpass dobj pobj attr acomp amod advmod compound nmod conj cc neg det poss prep aux auxpass xcomp "
    "ccomp advcl relcl acl appos mark oprd npadvmod prt punct"
)
_TAG_IDS, _ROLE_IDS = ({name: n for n, name in enumerate(names.split(), 1)} for names in (_TAGS, _ROLES))


class Sentence(NamedTuple):
    """`words` are token indices in the parse."""

    words: range
    states: Tensor  # [words, state]
    tags: Tensor  # [words]
    roles: Tensor  # [words]
    paths: Tensor  # [words, words]: steps through the dependency tree


def cut_sentences(parse: Parse, states: NDArray[np.floating]) -> list[Sentence]:
    """Cut a document into its sentences, and one that runs on into pieces."""
    return [
        _sentence(parse, states, words[start : start + _LONGEST_SENTENCE])
        for words in parse.sentences
        for start in range(0, len(words), _LONGEST_SENTENCE)
    ]


def _sentence(parse: Parse, states: NDArray[np.floating], words: range) -> Sentence:
    tokens, size = parse.tokens[words.start : words.stop], len(words)
    heads = [token.head - words.start if token.head in words else number for number, token in enumerate(tokens)]
    tree = coo_array((np.ones(size), (np.arange(size), heads)), shape=(size, size)).tocsr()
    return Sentence(
        words,
        torch.tensor(states[words.start : words.stop], dtype=torch.float32),
        torch.tensor([_TAG_IDS.get(token.tag, 0) for token in tokens]),
        torch.tensor([_ROLE_IDS.get(token.dep, 0) for token in tokens]),
        torch.tensor(shortest_path(tree, directed=False, unweighted=True).clip(max=_DEEPEST)).long(),
    )


class PhraseStart(nn.Module):
    """Scores how many words before its last one a phrase starts."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(_WORD, _PAIR), nn.Linear(_WORD, _PAIR)
        self.length = nn.Parameter(torch.zeros(LONGEST_PHRASE, _PAIR))
        self.score = nn.Linear(_PAIR, 1)

    def forward(self, words: Tensor, rows: Tensor, lasts: Tensor) -> Tensor:
        firsts = lasts[:, None] - torch.arange(LONGEST_PHRASE)  # [phrases, lengths]
        hidden = self.first(words[rows[:, None], firsts.clamp(min=0)]) + self.last(words[rows, lasts])[:, None]
        return self.score(torch.relu(hidden + self.length)).squeeze(-1).masked_fill(firsts < 0, -1e4)


class OpinionNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.centre: Tensor
        self.spread: Tensor
        self.register_buffer("centre", torch.zeros(_STATE))
        self.register_buffer("spread", torch.ones(_STATE))
        self.dropout = nn.Dropout(0.3)
        self.project = nn.Linear(_STATE, _WORD)
        self.tags, self.roles = nn.Embedding(len(_TAG_IDS) + 1, _WORD), nn.Embedding(len(_ROLE_IDS) + 1, _WORD)
        self.context = nn.LSTM(_WORD, _WORD // 2, batch_first=True, bidirectional=True)
        self.target = nn.Sequential(nn.Linear(_WORD, _PAIR), nn.GELU(), nn.Linear(_PAIR, len(CONVENTIONS) * 4))
        self.opinion = nn.Linear(_WORD, 4)
        self.as_target, self.as_opinion = nn.Linear(_WORD, 2 * _PAIR), nn.Linear(_WORD, 2 * _PAIR)
        self.offset, self.path = nn.Embedding(2 * _FARTHEST + 1, _PAIR), nn.Embedding(_DEEPEST + 1, _PAIR)
        self.link = nn.Linear(_PAIR, 4)
        self.target_start, self.opinion_start = PhraseStart(), PhraseStart()
        for embedding in (self.tags, self.roles, self.offset, self.path):
            nn.init.normal_(embedding.weight, std=0.2)

    def forward(self, states: Tensor, tags: Tensor, roles: Tensor) -> Tensor:
        """Give each word a vector: [sentences, words, word]."""
        words = self.project(self.dropout((states - self.centre) / self.spread)) + self.tags(tags) + self.roles(roles)
        words = self.dropout(nn.functional.gelu(words))
        return self.dropout(words + self.context(words)[0])

    def target_classes(self, words: Tensor) -> Tensor:
        """[sentences, words, conventions, classes]"""
        return self.target(words).unflatten(-1, (len(CONVENTIONS), 4))

    def link_classes(self, words: Tensor, rows: Tensor, targets: Tensor, paths: Tensor) -> Tensor:
        """For each target, whether each word of its sentence ends an opinion on it: [targets, words, classes]."""
        target, target_gate = self.as_target(words[rows, targets])[:, None].chunk(2, -1)
        opinion, opinion_gate = self.as_opinion(words)[rows].chunk(2, -1)
        offsets = (torch.arange(words.shape[1]) - targets[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        hidden = target + opinion + target_gate * opinion_gate + self.offset(offsets) + self.path(paths)
        return self.link(nn.functional.gelu(hidden)) + self.opinion(words)[rows]
