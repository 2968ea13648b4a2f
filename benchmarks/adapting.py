"""Whether corrections fall as a simulated annotator finishes LitBank's documents, whose scheme the model never saw.

python -m benchmarks.adapting [tune]

The annotator finishes the first 10 documents in a new project, and the worker adapts the model as it would for anyone.
The suggestions for the last 10, or with `tune` the 5 before those, are compared with gold after each new attempt.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from annotations.campaigns.adaptations import list_attempts
from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.effort import effort_over_time
from annotations.campaigns.suggestions import model_view
from annotations.documents.stored import named_ids
from annotations.people.rights import Member
from benchmarks.labelled_corpora import data_folder
from core.documents import Document, Split
from core.formats.reading import read_documents
from core.models.folds.shared_states import sharing_states
from core.proposals.corrections import Corrections, count_corrections
from tests.projects import add_documents, chains_for, finish_jobs, new_project, open_workspace, send, take

_FINISHED = 10


def corrections_on(admin: Member, documents: list[Document]) -> str:
    with admin.reading("admin") as session:
        ids = named_ids(session, admin.project_id, (document.id for document in documents))
    total, models = Corrections(), set()
    for document in documents:
        view = model_view(admin, ids[document.id])
        assert view is not None
        total = total.plus(count_corrections(view.chains, document.chains or ()))
        models.add(view.source)
    return f"{total.per_hundred:.1f} ({total.made:,} for {total.mentions:,} mentions), from {' and '.join(models)}"


def main(is_tuning: bool) -> None:
    books = list(read_documents(sorted((data_folder() / "litbank").glob("*.conll.gz"))))
    to_finish, unseen = books[:_FINISHED], books[_FINISHED:15] if is_tuning else books[15:]
    with TemporaryDirectory() as home:
        admin = new_project(open_workspace(Path(home)), assisted=True)
        change_campaign(admin, overlap=0, blind_share=0)
        splits: dict[Split, list[Document]] = {"train": to_finish, "test": unseen}
        for split, documents in splits.items():
            add_documents(admin, [replace(document, chains=None, pairs=(), split=split) for document in documents])
        finish_jobs(admin, "suggest")
        print("Corrections per 100 mentions on the unseen documents")
        print(f"  with 0 finished: {corrections_on(admin, unseen)}", flush=True)
        for number, document in enumerate(to_finish, 1):
            task, attempts, started = take(admin, mode="document"), len(list_attempts(admin)), time.process_time()
            assert (task["name"], bool(task["suggestions"])) == (document.id, True)
            gold = ([list(span) for span in chain.mentions] for chain in document.chains or ())
            assert not send(admin, chains_for(task, *gold), want="now", mode="document")["refused"]
            finish_jobs(admin, "suggest")
            if len(list_attempts(admin)) > attempts:
                took = f"{time.process_time() - started:.0f} CPU seconds"
                print(f"  with {number} finished: {corrections_on(admin, unseen)}; {took}", flush=True)
        print("Attempts:", *reversed(list_attempts(admin)), sep="\n  ")
        print("As Campaign shows them:", *(f"{one.corrections.per_hundred:.1f}" for one in effort_over_time(admin)))


if __name__ == "__main__":
    with sharing_states():  # Every version has the same frozen encoder.
        main(sys.argv[1:] == ["tune"])
