"""The demo job: import the bundled texts with their two sets of labels, mine them, and train on what they agree on."""

from dataclasses import replace

from annotations import demo
from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.progress import project_progress
from annotations.documents.imports import list_corpora
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import start_training
from annotations.worker.claims import Claim
from annotations.worker.importing import Imported, store_corpus
from annotations.worker.mining import mine_project
from core.models.pairs.config import PRESETS
from core.text.parsing import parse_documents


def load_demo(claim: Claim) -> str:
    member = claim.member
    if not list_corpora(member):
        claim.report("Parsing the reviews and threads")
        texts = demo.read_texts()
        documents = list(map(demo.with_labels, texts, parse_documents(text.document for text in texts)))
        change_campaign(member, annotators=len(demo.LABELLERS) + 1)  # Leaves room for the visitor's own labels.
        name = "Demo reviews and threads"
        store_corpus(member, name, documents, len(documents), True, Imported(), claim.report, claim.id)
    mine_project(claim)
    if not list_runs(member):
        config = PRESETS["quick"].config
        start_training(member, project_progress(member).domains, [replace(config, variant="rules"), config])
    return "The demo's texts, labels and knowledge are in."
