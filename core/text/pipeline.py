"""Finding and installing spaCy's English pipeline. There is no weaker fallback."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from core.errors import SetupError
from core.settings import read_settings

PIPELINE = "en_core_web_sm"
_DOWNLOAD_SECONDS = 600


def find_pipeline(name: str = PIPELINE) -> str | None:
    """What to hand to `spacy.load`, or None. COREFDESK_SPACY_MODEL stands in for the default pipeline."""
    chosen = read_settings().spacy_model if name == PIPELINE else None
    if chosen is not None:
        folder = Path(chosen).expanduser()
        if (folder / "config.cfg").is_file():
            return str(folder)
        if _is_package(chosen):
            return chosen
        raise SetupError(
            f"COREFDESK_SPACY_MODEL is {chosen!r}, which is neither an installed spaCy pipeline nor a folder with a "
            "config.cfg. Correct it, or unset it and run `corefdesk setup`."
        )
    if _is_package(name):
        return name
    return str(_installed_folder(name)) if (_installed_folder(name) / "config.cfg").is_file() else None


def require_pipeline(name: str = PIPELINE) -> str:
    source = find_pipeline(name)
    if source is None:
        option = "" if name == PIPELINE else f" --pipeline {name}"
        raise SetupError(f"spaCy's English pipeline {name} is not installed. Run `corefdesk setup{option}`.")
    return source


def install_pipeline(name: str, say: Callable[[str], None]) -> str:
    """Use the pipeline that is there, else spaCy's own download, else conda-forge's build."""
    for origin, fetch in (("spaCy's own download", _from_spacy), ("conda-forge", _from_conda_forge)):
        if find_pipeline(name) is None:
            say(f"Getting {name} from {origin}...")
            try:
                fetch(name)
            except (OSError, subprocess.SubprocessError) as error:
                say(f"That did not work: {_last_words(error)}")
    source = find_pipeline(name)
    if source is None:
        raise SetupError(
            f"Could not get spaCy's English pipeline {name}. Do one of these and run set-up again: connect to the "
            "internet (spaCy downloads from github.com), install micromamba, or copy the pipeline's folder from "
            "another machine and name it in COREFDESK_SPACY_MODEL."
        )
    return source


def _is_package(name: str) -> bool:
    importlib.invalidate_caches()
    return name.isidentifier() and importlib.util.find_spec(name) is not None


def _installed_folder(name: str) -> Path:
    return Path(sys.prefix) / "share" / "corefdesk" / name


def _run(*command: str) -> None:
    subprocess.run(command, check=True, capture_output=True, text=True, timeout=_DOWNLOAD_SECONDS)


def _from_spacy(name: str) -> None:
    _run(sys.executable, "-m", "spacy", "download", name)


def _from_conda_forge(name: str) -> None:
    micromamba = shutil.which("micromamba")
    if micromamba is None:
        raise FileNotFoundError("micromamba is not installed")
    target = _installed_folder(name)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        prefix = Path(scratch) / "prefix"
        _run(micromamba, "create", "-y", "-p", str(prefix), "-c", "conda-forge", "--no-deps", f"spacy-model-{name}=3.8")
        config = next(prefix.glob(f"**/{name}-*/config.cfg"), None)
        if config is None:
            raise FileNotFoundError("the package holds no pipeline")
        config.parent.rename(target)


def _last_words(error: Exception) -> str:
    output = getattr(error, "stderr", None) or getattr(error, "stdout", None)
    lines = output.strip().splitlines() if isinstance(output, str) else []
    return (lines[-1] if lines else str(error))[:200]
