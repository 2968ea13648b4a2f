"""What a chain model knows besides its weights: the names of genres and kinds, and its calibration."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from core.documents import Document
from core.models.chains.network import GENRE_ROWS, KIND_ROWS
from core.models.chains.targets import has_singletons
from core.models.runs import write_json

_FILE_NAME = "genres.json"
# A kind that stands alone less often than this does so by a slip.
_LEAST_LONE_SHARE = 0.1


@dataclass
class Vocabulary:
    """`lone_kinds` are the kinds whose single mentions were labelled; None stands for any.

    Antecedent scores are divided by `temperature` before they become probabilities.
    """

    genres: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    lone_kinds: list[str | None] = field(default_factory=list)
    temperature: float = 1.0

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(**json.loads((folder / _FILE_NAME).read_bytes()))

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE_NAME, asdict(self))

    def genre_row(self, genre: str | None) -> int:
        return 1 + self.genres.index(genre) if genre in self.genres else 0

    def learn_genres(self, documents: Sequence[Document]) -> None:
        """Adds the new names after the known ones, whose rows stay."""
        self.genres = _extended(self.genres, sorted({one.genre for one in documents if one.genre}), GENRE_ROWS - 1)

    def learn_kinds(self, documents: Sequence[Document]) -> None:
        named = Counter(chain.kind for one in documents for chain in one.chains or () if chain.kind)
        self.kinds = _extended(self.kinds, (kind for kind, _ in named.most_common()), KIND_ROWS)
        chains = [chain for one in documents if has_singletons(one) for chain in one.chains or ()]
        in_all = Counter(chain.kind for chain in chains)
        lone = Counter(chain.kind for chain in chains if len(chain.mentions) == 1)
        common = [kind for kind, count in lone.items() if count >= _LEAST_LONE_SHARE * in_all[kind]]
        self.lone_kinds = list(dict.fromkeys([*self.lone_kinds, *common]))


def _extended(known: list[str], new: Iterable[str], most: int) -> list[str]:
    return list(dict.fromkeys([*known, *new]))[:most]
