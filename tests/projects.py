"""Building projects for tests, through the same functions that the app calls."""

import io
import json
from dataclasses import replace
from itertools import count

from annotations import demo
from annotations.campaigns.campaign import FORMAT_1, change_campaign
from annotations.jobs.lanes import LANES
from annotations.jobs.requests import recent_jobs
from annotations.labelling.exchange import Exchange, exchange
from annotations.people.accounts import operator
from annotations.people.rights import Member
from annotations.projects import create_project
from annotations.storage.workspace import Workspace
from core.documents import Chain
from core.formats.native import from_record
from core.settings import Settings

_operations = count()


def open_workspace(home, database_url=None):
    return Workspace(Settings(home=home, DATABASE_URL=database_url))


def new_project(workspace, records=(), name="Kettles", assisted=False):
    """Returns its admin. Unless `assisted`, it has the settings of an upgraded project."""
    admin = create_project(operator(workspace, "admin"), name)
    if not assisted:
        change_campaign(admin, **FORMAT_1)
    if records:
        add_documents(admin, records)
    return admin


def add_documents(admin, records, corpus="test"):
    """Native records or Documents."""
    from annotations.worker.importing import Imported, store_corpus

    documents = [from_record(record) if isinstance(record, dict) else record for record in records]
    store_corpus(admin, corpus, documents, len(documents), True, Imported(), lambda *_: None)


def colleague(admin, name):
    return Member(operator(admin.workspace, name), admin.project_id)


def with_pairs(name, text, *pairs, **fields):
    """A record whose pairs are given as (mention's words, anaphor's words) or with a label after them."""

    def span(words):
        return [text.index(words), text.index(words) + len(words)]

    records = [
        {"mention": span(pair[0]), "anaphor": span(pair[1])} | ({"label": pair[2]} if pair[2:] else {})
        for pair in pairs
    ]
    return {"id": name, "text": text, "pairs": records, **fields}


def one_pair_documents(number):
    return [with_pairs(f"d{n}", f"Lamp {n} arrived. It works.", (f"Lamp {n}", "It")) for n in range(number)]


def labelled_demo_documents():
    """The demo's texts with their first reading as chains: small data of our own that a model can train on."""
    documents = []
    for text in demo.read_texts():
        entities = {}
        for span, (reading, _) in sorted(text.marks.items()):
            entities.setdefault(reading.entity, []).append(span)
        chains = tuple(Chain(tuple(spans)) for entity, spans in entities.items() if entity)
        documents.append(replace(text.document, chains=chains or None))
    return documents


def upload_of(name, content):
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else "\n".join(map(json.dumps, content))).encode()
    upload = io.BytesIO(content)
    upload.name = name
    return upload


def send(member, *operations, **request):
    return exchange(member, Exchange(account=member.person.id, operations=operations, **request))


def take(member, **request):
    return send(member, want="now", **request)["task"]


def answer_to(task, number, answer, **fields):
    pair = task["pairs"][number]["id"]
    return {"id": f"op{next(_operations)}", "document": task["id"], "pair": pair, "answer": answer, **fields}


def chains_for(task, *chains, finished=True, **fields):
    records = [{"mentions": mentions} for mentions in chains]
    return {"id": f"op{next(_operations)}", "document": task["id"], "chains": records, "finished": finished, **fields}


def edit_for(task, *chains, state="passed", **fields):
    """An edit that puts each chain's spans in a new entity. A chain of one mention stands alone."""
    put = []
    for spans in chains:
        entity = f"e{next(_operations)}" if len(spans) > 1 else None
        put += [{"span": span, "entity": entity, "state": state} for span in spans]
    return {"type": "edit", "id": f"op{next(_operations)}", "document": task["id"], "put": put, **fields}


def label_next(member, *answers, **fields):
    """Answer the first pairs of the next document, and return it."""
    task = take(member)
    assert not send(member, *(answer_to(task, n, answer, **fields) for n, answer in enumerate(answers)))["refused"]
    return task


def finish_jobs(member, kind):
    """Do every queued job in this process. Returns the last of that kind."""
    from annotations.worker.loop import do_next

    while any(do_next(member.workspace, lane) for lane in LANES):
        pass
    return recent_jobs(member, [kind])[0]
