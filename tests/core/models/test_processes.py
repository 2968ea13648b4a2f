import json
import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from core.errors import CancelledError
from core.formats.writing import write_documents
from core.models.runs import read_manifest
from corefdesk._cli import training_flags
from tests.conftest import BIN
from tests.core.models.samples import reviews
from tests.corefdesk.test_train import invoke
from tests.webapp.driving import free_port

# Each process draws dropout masks of its own. With 33 documents, one batch leaves a process nothing to do.
FLAGS = (
    *("--preset", "quick", "--epochs", "1", "--device", "cpu", "--output", "run", "--json"),
    *("--set", "frozen_epochs=2", "--set", "dropout=0", "--set", "batch_size=2", "--set", "tuned_layers=1"),
)


def stop_in_the_second_epoch(now):
    if now.epoch == 2:
        raise CancelledError


def test_two_machines_resume_a_run_and_end_as_one_process_does(tmp_path, small_encoder, monkeypatch):
    write_documents(reviews(train=33), tmp_path / "reviews.jsonl")
    command = ["train", "pairs", str(tmp_path / "reviews.jsonl"), "--encoder", small_encoder, *FLAGS]
    alone, first, second = folders = [tmp_path / name for name in ("alone", "first", "second")]
    for folder in folders:
        folder.mkdir()
    monkeypatch.chdir(alone)
    expected = json.loads(invoke(*command).stdout)
    monkeypatch.chdir(first)
    monkeypatch.setattr(training_flags, "ProgressLines", lambda: stop_in_the_second_epoch)
    with pytest.raises(CancelledError):
        invoke(*command)

    # Each process works in a folder of its own, as it would on another machine.
    moved = f'cd "$(test "$RANK" = 0 && echo {first} || echo {second})" && exec "$0" "$@"'
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2", "--no_python"]
    place = ["--num_machines=1", "--main_process_ip=127.0.0.1", f"--main_process_port={free_port()}"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    arguments = [*launch, *place, "sh", "-c", moved, BIN / "corefdesk", *command]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr

    metrics = json.loads(result.stdout)
    assert "epoch 1" not in result.stderr
    assert read_manifest(first / "run")["processes"] == 2
    assert list(second.iterdir()) == []
    assert metrics["test"] == expected["test"]
    losses = [[epoch["loss"] for epoch in own["history"]] for own in (metrics, expected)]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)
    for name in ("weights.safetensors", "encoder/model.safetensors"):
        together, single = (load_file(folder / "run" / "model-1" / name) for folder in (first, alone))
        torch.testing.assert_close(together, single, atol=1e-4, rtol=0)
