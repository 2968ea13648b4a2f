"""The built-in encoder's state of each word, for other heads that learn from it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.models.batching import filled_batches
from core.models.chains.config import BUILTIN_CONFIG
from core.models.chains.encoder_reader import Reader
from core.models.chains.resolver import WORDS_AT_ONCE
from core.models.chains.windows import cut_windows
from core.models.devices import choose_device
from core.text.parses import Parse


def word_states(parses: Iterable[Parse], device: str = "auto") -> Iterator[NDArray[np.float32]]:
    """Gives [words, width] for each parse: the same as the built-in resolver's `Resolved.states`."""
    config, device = replace(BUILTIN_CONFIG, read_layers=1), choose_device(device)
    reader = Reader(config, device, None, lambda _: None)
    for batch in filled_batches(parses, lambda parse: len(parse.tokens) + 1, WORDS_AT_ONCE[device]):
        windows = [cut_windows(parse, reader.encoder.subwords, config.placeholders) for parse in batch if parse.tokens]
        states = iter(reader.frozen_words(windows) if windows else ())
        for parse in batch:
            yield next(states).float().cpu().numpy() if parse.tokens else np.zeros((0, reader.encoder.width), "float32")
