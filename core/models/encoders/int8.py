"""A frozen RoBERTa-base in 8-bit integers: about twice as fast on a CPU, and it loads without transformers."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from core.models.encoders.int8_files import GRAPH, convert
from core.models.encoders.int8_session import feed, open_session, output_name
from core.models.encoders.references import PINNED_ROBERTA
from core.models.encoders.subwords import Subwords
from core.models.progress import OnProgress

_open_once = cache(open_session)


class Int8Encoder:
    """It holds the lower `layers` alone."""

    depth = 12

    def __init__(self, layers: int, max_length: int, on_progress: OnProgress) -> None:
        folder = convert(PINNED_ROBERTA, layers, on_progress)
        config = json.loads((folder / "config.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        longest = min(max_length, config["max_position_embeddings"] - 2)
        self.subwords = Subwords(tokenizer, longest, tokenizer.token_to_id("<unk>") or 0, config["eos_token_id"])
        self.width: int = config["hidden_size"]
        self._session = _open_once(str(folder / GRAPH), torch.get_num_threads())

    def states(self, sequences: Sequence[Sequence[int]], layers: Sequence[int]) -> Tensor:
        """As `Encoder.states`. Each sequence is read alone, as the scale of a batch would depend on all of it."""
        names = list(map(output_name, layers))
        read = (self._session.run(names, feed(self.subwords.framed(sequence))) for sequence in sequences)
        return torch.from_numpy(np.concatenate([np.concatenate(outputs, axis=2)[0] for outputs in read]))

    def save(self, folder: Path, tuned: bool = False) -> None:
        PINNED_ROBERTA.write(folder)
