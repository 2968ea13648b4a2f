"""What Documents asks of the database, in a large project beside one a hundredth of its size.

python -m benchmarks.documents [DOCUMENTS [POSTGRESQL_URL]]

The documents are real reviews, repeated. Their rows are written directly, without parses or labels.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from sqlmodel import Session, col, func, insert, select, update

from annotations.documents import listing
from annotations.documents.search import index_documents
from annotations.documents.stored import batches
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import AssignmentRow, SuggestedRow
from annotations.storage.tables.documents import CorpusRow, DocumentRow
from annotations.storage.tables.labels import SummaryRow
from annotations.storage.workspace import Workspace
from benchmarks.labelled_corpora import data_folder
from core.documents import Document
from core.formats.native import to_record
from core.formats.reading import read_documents
from tests.projects import new_project, open_workspace

_PAGE = 20
_ASKED: dict[str, tuple[dict[str, Any], str]] = {
    "Opening": ({}, "imported"),
    "A common word": ({"query": "the"}, "imported"),
    "A rare phrase": ({"query": '"lens cap" lost'}, "imported"),
    "A word that is nowhere": ({"query": "zyzzyva"}, "imported"),
    "State and split": ({"state": "gold", "split": "test"}, "imported"),
    "An annotator": ({"annotator": "admin"}, "newest"),
    "A column": ({"column": "stars", "value": "5"}, "id"),
    "By disagreement": ({}, "disagreement"),
    "By doubt": ({}, "doubt"),
    "Word, state, annotator, column": (
        {"query": "it", "state": "gold", "annotator": "admin", "column": "stars"},
        "doubt",
    ),
}


def build(workspace: Workspace, reviews: list[Document], size: int) -> Member:
    """Seven documents in ten are labelled, one in ten with a disagreement, and a model has read them all."""
    admin = new_project(workspace, name=f"{size} documents")
    with admin.writing("admin") as session:
        session.add(corpus := CorpusRow(project_id=admin.project_id, name="Reviews", report={"notes": []}))
        session.flush()
        first = (session.exec(select(func.max(DocumentRow.id))).one() or 0) + 1
        numbered = list(enumerate(islice(cycle(reviews), size), first))
        for batch in batches(numbered, 2000):
            _store(session, admin, corpus.id, {n: replace(d, id=f"r{n}", extra={"stars": n % 5 + 1}) for n, d in batch})
        ours, tenth = update(SummaryRow).filter_by(corpus_id=corpus.id), col(SummaryRow.document_id) % 10
        session.exec(ours.values(changes=0, counts=[["answers", "an annotator", "blind", n] for n in range(30)]))
        session.exec(ours.where(tenth < 6).values(state="gold"))
        session.exec(ours.where(tenth == 6).values(state="held back", held_back="disagreement", disagreement=2))
    return admin


def _store(session: Session, admin: Member, corpus_id: int, documents: dict[int, Document]) -> None:
    shared = {"project_id": admin.project_id, "corpus_id": corpus_id, "domain": "camera", "draw": 0.5, "shuffle": 0.5}
    shared |= {"split_given": False, "came_labelled": False, "for_labelling": True}
    rows = [
        shared
        | {"id": n, "name": d.id, "split": "train" if n % 9 else "test", "text_hash": d.id, "record": to_record(d)}
        for n, d in documents.items()
    ]
    session.connection().execute(insert(DocumentRow), rows)
    index_documents(session, corpus_id, documents)
    finished = {"account_id": admin.person.id, "expires": 0, "finished": True, "created": 0}
    session.connection().execute(
        insert(AssignmentRow), [finished | {"document_id": n} for n in documents if n % 10 < 7]
    )
    read = {"edition": "", "source": "rules", "version": 0, "title": "", "notice": "", "created": 0, "links": []}
    session.connection().execute(
        insert(SuggestedRow), [read | {"document_id": n, "doubt": n % 97 / 97} for n in documents]
    )


def _one_page(admin: Member, filters: dict[str, Any], sort: str) -> None:
    listing.filter_choices(admin)
    if "column" in filters:
        listing.column_values(admin, filters["column"])
    listing.describe_documents(admin, listing.find_documents(admin, listing.Filters(**filters), sort)[:_PAGE])


def _seconds(work: Callable[[], None]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(3))


def main(size: int, workspace: Workspace) -> None:
    reviews = list(islice(read_documents(data_folder() / "reviews" / "camera.unlabelled.jsonl.gz"), 2000))
    print(
        f"{workspace.engine.dialect.name}: {sum(len(r.text) for r in reviews) / len(reviews):.0f} characters a review"
    )
    projects = [build(workspace, reviews, documents) for documents in (size // 100, size)]
    if workspace.engine.dialect.name == "postgresql":  # What autovacuum does within a minute or so of an import.
        with workspace.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
    for title, (filters, sort) in _ASKED.items():
        small, large = (_seconds(partial(_one_page, admin, filters, sort)) for admin in projects)
        print(f"{title:32} {small:.3f} s, then {large:.3f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        main(int(sys.argv[1]) if sys.argv[1:] else 100_000, open_workspace(Path(home), next(iter(sys.argv[2:]), None)))
