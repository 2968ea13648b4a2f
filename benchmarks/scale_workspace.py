"""A workspace of any size for the scale benchmark: a small campaign made the usual way, then copied by bulk inserts."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection

from annotations.documents.stored import stored_documents, stored_parse
from annotations.knowledge import store_mined
from annotations.labelling.summaries import refresh_summaries
from annotations.people.accounts import add_account
from annotations.people.rights import Member
from annotations.runs.training_requests import start_training
from annotations.storage.tables.documents import DocumentRow
from annotations.storage.triggers import drop_triggers
from annotations.surveys.stored import store_survey
from core.documents import Adjudication, Answer, Chain, ChainJudgement, Document, Judgement
from core.formats.reading import read_documents
from core.knowledge.mining import add_shards, mine_domains
from core.labels.links import labels_from_chains
from core.models.loading import load_model
from core.models.names import RULES, name_title
from core.models.pairs.config import PairConfig
from core.opinions.finding_opinions import read_opinions
from core.opinions.findings import Findings
from core.proposals.candidates import propose_pairs
from core.text.parsing import parse_documents
from tests.projects import finish_jobs, new_project, open_workspace

UNIT = 200
BUSIEST, PASSWORD = "annotator 0", "only for the benchmark"

_PAIRS = 10
_PEOPLE = 20
_PRODUCTS = 100
# The tables that are copied, each with its columns of ids and the table whose ids those are.
_COPIED = {
    "document": {"id": "document"},
    "parse": {},
    "search_text": {},
    "summary": {},
    "assignment": {},
    "run_document": {},
    "pair": {"id": "pair"},
    "prediction": {"id": "prediction"},
    "judgement": {"id": "judgement", "pair_id": "pair"},
    "adjudication": {"id": "adjudication", "pair_id": "pair"},
}


def build_unit(home: Path, data: Path) -> None:
    """With ten judgements a document on average, and two runs."""
    admin = new_project(open_workspace(home), list(_campaign(data)))
    for seed in (1, 2):
        start_training(admin, ["camera"], [PairConfig(variant="rules", seed=seed)])
    assert finish_jobs(admin, "train").state == "done"
    add_account(admin.person, BUSIEST, PASSWORD, admin=True)
    refresh_summaries(admin)
    admin.workspace.engine.dispose()


def enlarge(admin: Member, copies: int) -> None:
    """Labels, summaries, the runs' predictions, mined knowledge and opinions all grow with the documents."""
    with admin.reading("admin") as session:
        stored = list(stored_documents(session, admin.project_id))
        documents = [replace(item.imported, split=item.split) for item in stored]
        parses = [stored_parse(session, item.id, item.imported) for item in stored]
    with admin.workspace.rebuilding() as connection:
        drop_triggers(connection)
        _copy_rows(connection, copies)
    store_mined(admin, "camera", add_shards([mine_domains(documents, parses)] * copies)["camera"])
    findings = read_opinions(load_model(), zip(documents, parses, strict=True))
    texts = {f"{name}/{copy}": f"{text} {copy}" for copy in range(copies) for name, text in findings.texts.items()}
    opinions = [
        opinion._replace(document=f"{opinion.document}/{copy}", product=f"Camera {copy % _PRODUCTS}")
        for copy in range(copies)
        for opinion in findings.opinions
    ]
    store_survey(admin, 1, "all the project's documents", name_title(RULES), Findings(opinions, texts, {}))


def _campaign(data: Path) -> Iterator[Document]:
    """Of ten documents, three have two people's labels, four wait for a second person, and three are untouched."""
    chance = random.Random(0)
    reviews = read_documents(data / "reviews" / "camera.unlabelled.jsonl.gz")
    short = list(islice((review for review in reviews if 300 < len(review.text) < 600), 3 * UNIT // 2))
    proposed = ((d, propose_pairs(d, parse)[:_PAIRS]) for d, parse in zip(short, parse_documents(short), strict=True))
    chosen = list(islice(((d, pairs) for d, pairs in proposed if len(pairs) == _PAIRS), UNIT))
    assert len(chosen) == UNIT
    for number, (document, pairs) in enumerate(chosen):
        people = [BUSIEST, f"annotator {chance.randrange(1, _PEOPLE)}"][: (2, 2, 2, 1, 1, 1, 1, 0, 0, 0)[number % 10]]
        spans, answers, edits = [pair.spans for pair in pairs], [], []
        for name in people:
            chains = (Chain(spans[0] if chance.random() < 0.8 else chance.choice(spans)),)
            said: list[Answer] = ["yes" if label else "no" for label in labels_from_chains(chains, spans)]
            answers += [Judgement(name, *at, answer) for at, answer in zip(spans, said, strict=True)]
            edits.append(ChainJudgement(name, chains))
        decided = [Adjudication("admin", j.mention, j.anaphor, int(j.answer == "yes"), "So.") for j in answers[:_PAIRS]]
        yield replace(
            document,
            domain="camera",
            pairs=pairs,
            judgements=tuple(answers),
            chain_judgements=tuple(edits),
            adjudications=tuple(decided * (number % 10 == 0)),
        )


def _copy_rows(connection: Connection, copies: int) -> None:
    run = connection.exec_driver_sql
    run("PRAGMA cache_size = -1000000")
    run("CREATE TEMP TABLE copy (n INTEGER PRIMARY KEY)")
    run("INSERT INTO copy VALUES (?)", [(n,) for n in range(1, copies)])
    sizes = {name: run(f"SELECT max(id) FROM {name}").scalar() for name, ids in _COPIED.items() if "id" in ids}
    for name, ids in _COPIED.items():
        table = DocumentRow.metadata.tables[name]
        shifted = {column: f"{column} + n * {sizes[of]}" for column, of in (ids | {"document_id": "document"}).items()}
        renamed = {column: f"{column} || '/' || n" for column in ("name", "operation", "text_hash")}
        renamed |= {"record": "json_set(record, '$.id', name || '/' || n)"} if name == "document" else {}
        values = ((shifted | renamed).get(column, f'"{column}"') for column in table.columns.keys())  # noqa: SIM118
        run(f"CREATE TEMP TABLE unit AS SELECT * FROM {name}")
        columns = ", ".join(f'"{column.name}"' for column in table.columns)
        run(f"INSERT INTO {name} ({columns}) SELECT {', '.join(values)} FROM copy CROSS JOIN unit")
        run("DROP TABLE unit")
    run(f"UPDATE tally SET value = value * {copies}")
    # As in a real campaign, what has been begun comes first: the busiest annotator has 40% of the queue behind them.
    begun = "EXISTS (SELECT 1 FROM assignment WHERE document_id = document.id)"
    run(f"UPDATE document SET priority = id + {copies * UNIT} * NOT {begun}")
