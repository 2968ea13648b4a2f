"""Writes the set of a new format: `python -m tests.released.make NUMBER`. A released set is never rewritten."""

import json
import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from annotations import backups, knowledge, surveys
from annotations.documents.imports import start_run_import
from annotations.documents.releases import create_release
from annotations.labelling import adjudication
from annotations.people.accounts import add_account
from annotations.runs import chain_requests, shared_models
from annotations.runs.training_requests import start_training
from core.corpora.mixes import Part
from core.formats.native import to_record
from core.knowledge.curation import Edit
from core.models.chains.config import ChainConfig
from core.models.pairs.config import PairConfig
from tests.core.models.samples import reviews, threads
from tests.projects import (
    add_documents,
    chains_for,
    colleague,
    edit_for,
    finish_jobs,
    label_next,
    new_project,
    one_pair_documents,
    open_workspace,
    send,
    take,
    upload_of,
)
from tests.released.reading import PASSWORD, export, observe

_DOCUMENTS = [*reviews(train=6, dev=2, test=2), *threads(train=4, dev=1, test=1)]


def _write_encoder(folder):
    """Untrained, and a few kilobytes."""
    words = sorted({word for document in _DOCUMENTS for word in re.findall(r"\w+|\S", document.text.lower())})
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes)).save_pretrained(folder)
    BertTokenizer(vocabulary).save_pretrained(folder)


def _label(admin):
    label_next(colleague(admin, "ann"), "yes", note="Schön 🔋")
    label_next(ben := colleague(admin, "ben"), "no")
    send(ben, chains_for(take(ben), [[0, 6], [16, 18]]))
    dan = colleague(admin, "dan")
    assert not send(dan, edit_for(take(dan), [[0, 6], [16, 18]]))["refused"]
    case = adjudication.cases(admin)[0]
    adjudication.decide_pair(admin, case, next(iter(case.gold.pairs)), 1, "Only the lamp can work.")


def _train(admin):
    small = {"encoder": "encoder", "width": 8, "frozen_epochs": 6, "epochs": 0, "head_learning_rate": 0.01}
    pairs = PairConfig(**small)
    start_training(admin, ["kettle", "lamp"], [pairs, *(replace(pairs, variant=v) for v in ("review-cr", "rules"))])
    chain_requests.start_mix(admin, [Part(("labelled",))], ChainConfig(**small))
    with patch("torch.nn.init.normal_", lambda weight, **_: torch.nn.init.zeros_(weight)):  # Unused rows then zip well.
        assert finish_jobs(admin, "train_chains").state == "done"
    start_run_import(admin, [upload_of("other.jsonl", [to_record(_DOCUMENTS[-1])])], "Another system")
    assert finish_jobs(admin, "import_run").state == "done"


def _compress(source, target):
    """A backup does not compress weights, as real ones would not shrink."""
    with ZipFile(source) as plain, ZipFile(target, "w", ZIP_DEFLATED) as small:
        for name in plain.namelist():
            small.writestr(name, plain.read(name))


def make(target):
    admin = new_project(open_workspace(Path("home")), one_pair_documents(3))
    add_documents(admin, _DOCUMENTS, "labelled")
    _write_encoder("encoder")
    _label(admin)
    knowledge.start_mining(admin)
    knowledge.save_edit(admin, Edit("kettle", "lid", "hinge", "add"))
    _train(admin)
    create_release(admin, "First", "With the pilot's labels.")
    surveys.start_on_documents(admin, None, None)
    assert finish_jobs(admin, "opinions").state == "done"
    shared_models.share_model(admin.person, next(Path("home").rglob("genres.json")).parents[1], "Starter")
    add_account(admin.person, "admin", PASSWORD, admin=True)

    target.mkdir()
    (target / "expected.json").write_text(json.dumps(observe(admin.workspace), indent=1) + "\n")
    export(admin.workspace, target / "export.jsonl")
    backups.back_up(admin.workspace, Path("backup.zip"))
    _compress("backup.zip", target / "backup.zip")
    admin.workspace.engine.dispose()
    shutil.make_archive(target / "workspace", "zip", "home")


if __name__ == "__main__":
    folder = Path(__file__).parent.resolve() / f"format-{int(sys.argv[1])}"
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)  # So that the runs name their encoder by a relative path.
        make(folder)
