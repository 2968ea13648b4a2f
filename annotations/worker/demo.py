"""The demo job: import and mine the bundled texts, then score the built-in model and train on their gold labels."""

from dataclasses import replace

from annotations import demo
from annotations.campaigns.campaign import change_campaign
from annotations.campaigns.progress import project_progress
from annotations.documents.imports import list_corpora
from annotations.runs.finished import list_runs
from annotations.runs.scoring_requests import ensure_baseline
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
        change_campaign(member, overlap=0, blind_share=0)  # The unlabelled texts all open with suggestions.
        name = "Demo reviews and threads"
        store_corpus(member, name, documents, len(documents), True, Imported(), claim.report, claim.id)
    mine_project(claim)
    ensure_baseline(member)
    if all(run.is_builtin for run in list_runs(member)):
        config = PRESETS["quick"].config
        start_training(member, project_progress(member).domains, [replace(config, variant="rules"), config])
    return "The demo's texts, labels and knowledge are in."
