"""The start of an upload, read in a child process, so that no file can use up a web server's memory or time."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from core.errors import InputError
from core.formats.io import limits
from core.formats.io.options import ReadOptions
from core.formats.reading import Preview, preview

__all__ = ["Preview", "guarded_preview"]

_REMEDY = "Save the data as CSV or JSON Lines, or split it into smaller files."


def guarded_preview(paths: Sequence[Path], options: ReadOptions, limit: int = 20) -> Preview:
    """As `reading.preview`. Also raises InputError for files that need more memory or time than a preview gets."""
    names = ", ".join(path.name for path in paths[:3])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((list(paths), options, limit, limits.PREVIEW_MEMORY_BYTES)),
            stdout=subprocess.PIPE,
            env=environment,
            timeout=limits.PREVIEW_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Reading the start of {names} takes over {limits.PREVIEW_SECONDS} seconds. {_REMEDY}"
        ) from None
    if child.returncode or not child.stdout:
        memory = limits.size(limits.PREVIEW_MEMORY_BYTES)
        raise InputError(f"{names} is damaged, or reading its start needs more than {memory} of memory. {_REMEDY}")
    answer: Preview | str = pickle.loads(child.stdout)
    if isinstance(answer, str):
        raise InputError(answer)
    return answer


def _answer() -> None:
    paths, options, limit, memory = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":  # Elsewhere the limit is missing, or does not count mapped memory.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        answer = pickle.dumps(preview(paths, options, limit))
    except InputError as error:
        answer = pickle.dumps(str(error)[:2000])
    except MemoryError:
        return
    if len(answer) > limits.PREVIEW_BYTES:
        answer = pickle.dumps(f"The first documents of {paths[0].name} are too large to show. {_REMEDY}")
    sys.stdout.buffer.write(answer)


if __name__ == "__main__":
    _answer()
