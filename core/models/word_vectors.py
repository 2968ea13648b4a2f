"""Static word vectors, read through the same interface as a transformer."""

import gzip
import json
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from core.errors import InputError
from core.models.encoders.subwords import Pieces
from core.text.parses import Parse
from core.text.pipeline import require_pipeline

_TABLE, _WORDS = "vectors.safetensors", "words.json"


class WordVectors(nn.Module):
    """The last row of the table is zeros, for unknown words."""

    table: Tensor

    def __init__(self, rows: dict[str, int], table: Tensor, window: int) -> None:
        super().__init__()
        self.register_buffer("table", table)
        self._rows, self.width, self.window = rows, table.shape[1], window

    @classmethod
    def read(cls, source: str, window: int) -> "WordVectors":
        """From a text file in GloVe's or word2vec's format, or from the spaCy pipeline of that name."""
        check_vectors(source)
        path = Path(source).expanduser()
        rows, table = _from_text(path) if path.is_file() else _from_pipeline(source)
        return cls(rows, nn.functional.pad(torch.tensor(table), (0, 0, 0, 1)), window)

    @classmethod
    def load(cls, folder: Path, window: int) -> "WordVectors":
        return cls(json.loads((folder / _WORDS).read_bytes()), load_file(folder / _TABLE)["table"], window)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / _WORDS).write_text(json.dumps(self._rows), encoding="ascii")
        save_file({"table": self.table}, folder / _TABLE)

    def cut(self, parse: Parse) -> Pieces:
        words = map(parse.word, range(len(parse.tokens)))
        ids = [self._rows.get(word, self._rows.get(word.lower(), len(self.table) - 1)) for word in words]
        return Pieces.of(ids, [(token.start, token.end) for token in parse.tokens])


def check_vectors(source: str) -> None:
    if Path(source).expanduser().is_file():
        return
    if not source.isidentifier():
        raise InputError(f"There is no file of word vectors at {source}. Give a GloVe file, or en_core_web_md.")
    require_pipeline(source)


def _from_pipeline(name: str) -> tuple[dict[str, int], np.ndarray]:
    import spacy

    vocabulary = spacy.load(require_pipeline(name)).vocab
    if not vocabulary.vectors.size:
        raise InputError(f"The spaCy pipeline {name} has no word vectors. Choose en_core_web_md or a GloVe file.")
    rows = {vocabulary.strings[key]: int(row) for key, row in vocabulary.vectors.key2row.items()}
    return rows, np.asarray(vocabulary.vectors.data)


def _from_text(path: Path) -> tuple[dict[str, int], np.ndarray]:
    rows: dict[str, int] = {}
    vectors: list[np.ndarray] = []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            line = line.rstrip()
            if not line or (number == 1 and line.count(" ") == 1 and line.replace(" ", "").isdigit()):
                continue  # word2vec's header
            width = len(vectors[0]) if vectors else line.count(" ")
            word, *values = line.rsplit(" ", width)
            try:
                vector = np.array(values, dtype=np.float32)
            except ValueError:
                vector = np.empty(0, dtype=np.float32)
            if not 0 < len(vector) == width or not np.isfinite(vector).all():
                raise InputError(f"{path}, line {number}: expected a word and its numbers, with spaces between them.")
            rows.setdefault(word, len(vectors))
            vectors.append(vector)
    if not vectors:
        raise InputError(f"{path} holds no word vectors. Give a GloVe file, or en_core_web_md.")
    return rows, np.stack(vectors)
