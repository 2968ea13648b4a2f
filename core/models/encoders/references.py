"""Where an encoder's files come from, and how a run refers to one that it did not change."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import CorefdeskError, SetupError
from core.models.config import ROBERTA
from core.models.progress import OnProgress, Progress
from core.settings import read_settings

_FILE_NAME = "reference.json"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_FINGERPRINT_ROWS = 1024
_MEGABYTE = 10**6


class Reference(NamedTuple):
    """An encoder on huggingface.co. A copy in a folder is known by its `fingerprint`."""

    name: str
    revision: str | None = None
    fingerprint: str | None = None

    @classmethod
    def to(cls, name: str) -> "Reference":
        return PINNED_ROBERTA if name == ROBERTA else cls(name)

    @classmethod
    def read(cls, folder: Path) -> "Reference | None":
        """None if the folder holds the encoder itself."""
        path = folder / _FILE_NAME
        return cls(**json.loads(path.read_bytes())) if path.is_file() else None

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _FILE_NAME).write_text(json.dumps(self._asdict(), indent=1), encoding="ascii")

    def local_copy(self) -> Path | None:
        """The copy that COREFDESK_ENCODERS holds, if any."""
        if (root := read_settings().encoders) is None:
            return None
        if not root.is_dir():
            raise SetupError(f"COREFDESK_ENCODERS names {root}, which is not a folder.")
        folders = [root / self.name.rpartition("/")[2], *([root] if self.name == ROBERTA else [])]
        return next((folder for folder in folders if (folder / "config.json").is_file()), None)

    def checked(self, embeddings: NDArray[Any]) -> "Reference":
        """Adds the fingerprint of these word embeddings, and refuses those of another encoder."""
        digest = hashlib.sha256(embeddings[:_FINGERPRINT_ROWS].astype(np.float16).tobytes()).hexdigest()[:16]
        if self.fingerprint not in (None, digest):
            raise SetupError(
                f"{self.local_copy() or 'The download'} does not hold the weights of {self.name} at revision "
                f"{self.revision}. Copy that revision."
            )
        return self._replace(fingerprint=digest)

    def unavailable(self, error: BaseException) -> SetupError:
        return SetupError(
            f"Could not get the encoder {self.name} from huggingface.co ({first_line(error)}). Connect this machine, "
            "or copy the encoder's folder to it and name that in COREFDESK_ENCODERS."
        )


PINNED_ROBERTA = Reference(ROBERTA, "e2da8e2f811d1448a5b465c236feacd80ffbac7b", "adf54c0568aff875")


def fetch_files(reference: Reference, on_progress: OnProgress) -> Path:
    """Gives the folder of an encoder with safetensors weights, and downloads it if this machine has no copy."""
    if folder := reference.local_copy():
        return folder
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def display(self, *_: Any, **__: Any) -> None:
            if (self.total or 0) > 10 * _MEGABYTE:
                phase = f"Downloading {reference.name}, in MB"
                on_progress(Progress(phase, int(self.n) // _MEGABYTE, int(self.total) // _MEGABYTE))

    try:
        paths = [
            hf_hub_download(reference.name, name, revision=reference.revision, tqdm_class=Reporting) for name in _FILES
        ]
    except CorefdeskError:
        raise
    except Exception as error:  # The hub lets its HTTP client's own errors through.
        raise reference.unavailable(error) from error
    return Path(paths[0]).parent


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
