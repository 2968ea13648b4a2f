"""The built-in model: a finished chain run that ships in the package, without its encoder. Needs no torch."""

import time
from functools import lru_cache
from pathlib import Path

from core.errors import SetupError
from core.models.encoders.references import PINNED_ROBERTA
from core.models.progress import OnProgress

# Other heads learn from the states of the last of these.
LAYERS = 8

_PATIENCE_SECONDS, _REMEMBERED_SECONDS = 5, 60


def folder() -> Path:
    return Path(__file__).with_name("run")


def fetch_encoder(on_progress: OnProgress) -> Path:
    """Downloads the encoder and converts it for this machine, unless that has been done."""
    from core.models.encoders.int8_files import convert

    return convert(PINNED_ROBERTA, LAYERS, on_progress)


def problem() -> str | None:
    """Says why the encoder is not on this machine and cannot be fetched. It downloads nothing."""
    from core.models.encoders.int8_files import GRAPH, converted_folder

    try:
        if (converted_folder(PINNED_ROBERTA, LAYERS) / GRAPH).is_file() or PINNED_ROBERTA.local_copy():
            return None
    except (SetupError, OSError) as error:
        return str(error)
    return _download_problem(int(time.monotonic() // _REMEMBERED_SECONDS))


@lru_cache(maxsize=1)
def _download_problem(minute: int) -> str | None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    name, revision, _ = PINNED_ROBERTA
    if isinstance(try_to_load_from_cache(name, "model.safetensors", revision=revision), str):
        return None
    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision), timeout=_PATIENCE_SECONDS)
    except Exception as error:  # The hub lets its HTTP client's own errors through.
        return str(PINNED_ROBERTA.unavailable(error))
    return None
