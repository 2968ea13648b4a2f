"""Converting an encoder to 8-bit integers, once for each machine. The result lies in Hugging Face's cache."""

import json
import shutil
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path
from safetensors import SafetensorError

from core.errors import SetupError
from core.formats.writing import replacing
from core.models.encoders.references import Reference, fetch_files, first_line
from core.models.progress import OnProgress, Progress

# A change to the graph needs a new name.
GRAPH = "encoder-1.onnx"
_PROBE = (
    "I bought this kettle for my sister, Ann, in 2019. She says that it leaks! The lid doesn't close (it never did), "
    "and the cord is far too short.\n@shop why haven't you answered us? We wrote twice... #fail\nThe council met in "
    "London on Monday. Its members voted 7 to 2, and they will publish their report next week."
)


def converted_folder(reference: Reference, layers: int) -> Path:
    """It holds GRAPH once the conversion is done."""
    return cached_assets_path("corefdesk", reference.name, f"{reference.revision}-{layers}-layers")


def convert(reference: Reference, layers: int, on_progress: OnProgress) -> Path:
    """Fetches and converts the encoder's lower layers, unless that has been done."""
    folder = converted_folder(reference, layers)
    if (folder / GRAPH).is_file():
        return folder
    with FileLock(folder / ".lock"):
        if not (folder / GRAPH).is_file():
            source = fetch_files(reference, on_progress)
            on_progress(Progress("Converting the encoder for this processor"))
            try:
                _write(reference, source, layers, folder)
            except (FileNotFoundError, KeyError, ValueError, SafetensorError) as error:
                raise SetupError(
                    f"{source} is not a whole copy of {reference.name} ({first_line(error)}). It needs config.json, "
                    "tokenizer.json and model.safetensors."
                ) from error
    return folder


def _write(reference: Reference, source: Path, layers: int, folder: Path) -> None:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    from core.models.encoders.int8_graph import quantised_graph

    stored = load_file(source / "model.safetensors")
    weights = {name.removeprefix("roberta."): value.astype("float32", copy=False) for name, value in stored.items()}
    reference.checked(weights["embeddings.word_embeddings.weight"])
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, folder / name)
    probe = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(_PROBE).ids
    graph = quantised_graph(weights, json.loads((folder / "config.json").read_bytes()), layers, probe)
    with replacing(folder / GRAPH) as file:
        file.write(graph)
