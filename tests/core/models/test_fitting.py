import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from torch import nn

from core.errors import CancelledError, CorefdeskError, SetupError
from core.models.batching import packed_batches, shuffled_batches
from core.models.calibration import best_f1, calibrate
from core.models.devices import OutOfMemoryError, available_devices, choose_device
from core.models.training import fitting
from core.models.training.fitting import Objective, Schedule, Validation, fit

SCHEDULE = Schedule(2, 2, learning_rate=0.01, head_learning_rate=0.05, weight_decay=0.0, batch_size=4, seed=0)


class Line(Objective):
    """Learns y = 3x, on a device that holds `room` items at once."""

    def __init__(self, room=4, dropout=0.0, merits=None):
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.Sequential(nn.Linear(1, 4), nn.Dropout(dropout), nn.Linear(4, 1))
        self.encoder_weights, self.head_weights = (list(self.layers[n].parameters()) for n in (0, 2))
        self.lengths, self.room, self.merits, self.seen = [1] * 64, room, merits, []

    def start_epoch(self, frozen):
        pass

    def forward(self, items):
        if len(items) > self.room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        x = torch.tensor(items)[:, None] / 64
        return (self.layers(x) - 3 * x).square().sum()

    def validate(self):
        self.seen.append(self.weights())
        return self.merits and Validation(self.merits[len(self.seen) - 1], 0.5)

    def weights(self):
        return nn.utils.parameters_to_vector(self.layers.parameters()).detach()


def fitted(objective, folder, on_progress=lambda _: None):
    fit(objective, SCHEDULE, "cpu", folder / "checkpoint.safetensors", on_progress)
    return objective


def test_the_encoder_moves_only_after_the_frozen_epochs(tmp_path):
    start, seen = Line().weights(), fitted(Line(), tmp_path).seen
    assert [torch.equal(weights[:8], start[:8]) for weights in seen] == [True, True, False, False]


def test_the_best_epoch_is_kept(tmp_path):
    line = fitted(Line(merits=[0.1, 0.2, 0.9, 0.3]), tmp_path)
    assert torch.equal(line.weights(), line.seen[2])


@pytest.mark.parametrize("last_step", [5, 17, 40])
def test_a_run_resumed_in_mid_epoch_ends_like_an_unbroken_one(tmp_path, monkeypatch, last_step):
    def stop(now):
        if now.step == last_step:
            raise CancelledError

    monkeypatch.setattr(fitting, "_CHECKPOINT_SECONDS", -1)
    with pytest.raises(CancelledError):
        fitted(Line(dropout=0.2), tmp_path / "broken", stop)
    monkeypatch.undo()
    steps = []
    resumed = fitted(Line(dropout=0.2), tmp_path / "broken", lambda now: steps.append(now.step))
    assert steps[0] == last_step
    assert torch.equal(resumed.weights(), fitted(Line(dropout=0.2), tmp_path / "whole").weights())


def test_a_batch_that_does_not_fit_is_split_and_gives_the_same_model(tmp_path):
    whole, split = fitted(Line(), tmp_path / "a"), fitted(Line(room=1), tmp_path / "b")
    assert torch.allclose(whole.weights(), split.weights(), atol=1e-4)


def test_a_single_text_that_does_not_fit_says_what_to_change(tmp_path):
    with pytest.raises(OutOfMemoryError, match="smaller encoder"):
        fitted(Line(room=0), tmp_path)


def test_a_loss_that_is_not_a_number_stops_the_run(tmp_path):
    line = Line()
    nn.init.constant_(line.layers[0].weight, float("nan"))
    with pytest.raises(CorefdeskError, match="Lower the learning rate"):
        fitted(line, tmp_path)


def test_auto_takes_the_best_device_and_an_absent_one_is_refused():
    assert choose_device("auto") == available_devices()[0]
    absent = next(device for device in ("cuda", "mps") if device not in available_devices())
    with pytest.raises(SetupError, match=f"no {absent} device"):
        choose_device(absent)


@given(st.lists(st.integers(1, 50), max_size=80), st.integers(1, 60))
def test_batches_hold_every_text_once(lengths, limit):
    shuffled, packed = shuffled_batches(lengths, limit, "seed"), packed_batches(lengths, limit)
    for batches in (shuffled, packed):
        assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert len(shuffled) == -(-len(lengths) // limit)
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= limit for batch in packed)


def test_calibration_undoes_overconfidence_and_finds_a_threshold_near_the_best():
    random = np.random.default_rng(0)
    logits = random.normal(-1, 2, 20_000)
    labels, scores = random.random(20_000) < expit(logits), 4 * logits + 2
    found = calibrate(scores, labels)
    assert (found.slope, found.bias) == pytest.approx((0.25, -0.5), abs=0.05)
    yes = np.array(found.probabilities(scores)) >= found.threshold
    assert 2 * (yes & labels).sum() / (yes.sum() + labels.sum()) == pytest.approx(best_f1(scores, labels), abs=0.003)


def test_a_tiny_dev_set_cannot_make_calibration_extreme_or_turn_it_round():
    assert 1 <= calibrate([-1, -1, 1, 1], [0, 0, 1, 1]).slope < 2
    assert calibrate([-3, -3, 3, 3], [1, 1, 0, 0]).slope > 0
