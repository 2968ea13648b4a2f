"""Time and memory of reading and writing, at one size and at four times that size. In step, a ratio is about 4.

python -m benchmarks.reading [WORD]    only the cases whose title has the word
"""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import openpyxl

from core.documents import Chain, Document, Judgement, Pair, Span
from core.formats.reading import read_documents
from core.formats.writing import writable_formats, write_documents

_SENTENCE = "The lamp hums, but I like it.\n"
# 1,000,000 characters in the larger run.
_SENTENCES = 8334
_GROWTH = 4
_NOISE_MEGABYTES = 5


def labelled(name: str, sentences: int) -> Document:
    starts = range(0, sentences * len(_SENTENCE), len(_SENTENCE))
    spans = [(Span(at, at + 8), Span(at + 26, at + 28)) for at in starts]
    return Document(
        name,
        _SENTENCE * sentences + name,
        chains=(Chain(tuple(span for both in spans for span in both)),),
        pairs=tuple(Pair(*both, 1, 0.9) for both in spans),
        judgements=tuple(Judgement("ann", *both, "yes") for both in spans),
    )


def saved(name: str, content: Callable[[int], str]) -> Callable[[Path, int], Callable[[], object]]:
    def prepare(folder: Path, size: int) -> Callable[[], object]:
        (folder / name).write_text(content(size))
        return lambda: deque(read_documents(folder / name), 0)

    return prepare


def text_folder(folder: Path, size: int) -> Callable[[], object]:
    (folder / "texts").mkdir(exist_ok=True)
    for number in range(size // 20):
        (folder / "texts" / f"{number}.txt").write_text(f"{_SENTENCE * 10}{number}")
    return lambda: deque(read_documents(folder / "texts"), 0)


def workbook(stray: bool, folder: Path, size: int) -> Callable[[], object]:
    book = openpyxl.Workbook()
    for number in range(size):
        book.active.append([number or "id", f"{_SENTENCE}{number}" if number else "text"])
    if stray:
        book.active["CQ1048576"] = "x"
    book.save(folder / "e.xlsx")
    return lambda: deque(read_documents(folder / "e.xlsx"), 0)


def round_trip(format: str, one_document: bool, folder: Path, size: int) -> Callable[[], object]:
    documents = [labelled("long", size)] if one_document else [labelled(str(n), 5) for n in range(size // 10)]

    def run() -> None:
        write_documents(documents, folder / "out", format)
        deque(read_documents(folder / "out"), 0)

    return run


def cases() -> Iterator[tuple[str, Callable[[Path, int], Callable[[], object]]]]:
    def rows(header: str, row: Callable[[int], str]) -> Callable[[int], str]:
        return lambda size: header + "".join(map(row, range(1, size)))

    yield "CSV of reviews", saved("a.csv", rows("id,text\n", lambda n: f'{n},"{_SENTENCE}{n}"\n'))
    yield (
        "reply trees",
        saved("b.csv", rows("id,parent,text\n", lambda n: f"{n},{n - 1 - n % 5 // 4 if n % 10 else ''},Yes {n}\n")),
    )
    yield "one deep thread", saved("c.csv", rows("id,parent,text\n", lambda n: "" if n % 4 else f"{n},{n - 4},Yes\n"))
    yield (
        "JSON array",
        saved("d.json", lambda size: json.dumps([{"text": f"{_SENTENCE}{n}"} for n in range(size)], indent=1)),
    )
    yield "folder of texts", text_folder
    yield "workbook", partial(workbook, False)
    yield "workbook with a stray cell", partial(workbook, True)
    for format in writable_formats():
        yield f"{format.name}, many documents", partial(round_trip, format.name, False)
        yield f"{format.name}, one long document", partial(round_trip, format.name, True)


def measure(title: str, size: int) -> tuple[float, float]:
    """Processor seconds, and the megabytes by which the peak of memory grew. Runs in a process of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        run = dict(cases())[title](Path(scratch), size)
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        start = time.process_time()
        run()
        return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main() -> None:
    print(f"{'':32}{'seconds':>9}{'ratio':>7}{'MB':>9}{'ratio':>7}")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for title in [title for title, _ in cases() if all(word in title for word in sys.argv[1:])]:
            small, large = (pool.apply(measure, (title, size)) for size in (_SENTENCES, _GROWTH * _SENTENCES))
            memory = f"{large[1] / small[1]:.1f}" if small[1] >= _NOISE_MEGABYTES else "-"
            print(f"{title:32}{large[0]:9.2f}{large[0] / small[0]:7.1f}{large[1]:9.0f}{memory:>7}", flush=True)


if __name__ == "__main__":
    main()
