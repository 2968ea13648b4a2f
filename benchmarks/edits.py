"""Whether saving an edit costs more after many others, in CPU time: `python -m benchmarks.edits`."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.projects import edit_for, new_project, open_workspace, send, take

_SENTENCE = "The lamp came today and it works well enough. "
_SENTENCES, _EDITS, _COMPARED = 100, 1000, 100


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        admin = new_project(open_workspace(Path(folder)), [{"id": "long", "text": _SENTENCE * _SENTENCES}])
        task, seconds = take(admin, mode="document"), []
        for number in range(_EDITS):
            start = len(_SENTENCE) * (number % _SENTENCES)
            edit = edit_for(task, [(start, start + 8), (start + 24, start + 26)])
            before = time.process_time()
            send(admin, edit)
            seconds.append(time.process_time() - before)
    first, last = (statistics.median(some) for some in (seconds[:_COMPARED], seconds[-_COMPARED:]))
    print(f"The first {_COMPARED} edits: {1000 * first:.1f} ms each. The last, of {_EDITS:,}: {1000 * last:.1f} ms.")
    print(f"Ratio: {last / first:.2f}")


if __name__ == "__main__":
    main()
