import gc
import weakref

import pytest
import torch

from core.errors import SetupError
from core.models import devices
from core.models.device_trial import try_training
from core.models.training import fitting
from tests.core.models.test_fitting import Line, fitted


@pytest.fixture
def old_card(monkeypatch):
    """torch reports a GPU, and has no kernel for it."""
    ones = torch.ones

    def ones_on_cpu_only(*size, device=None):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore words")
        return ones(*size, device=device)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones_on_cpu_only)
    devices._failure.cache_clear()
    yield
    devices._failure.cache_clear()


def test_a_gpu_without_kernels_is_not_offered_and_the_cause_is_named(old_card):
    assert "cuda" not in devices.available_devices()
    assert devices.choose_device("auto") != "cuda"
    assert "no kernel image" in devices.unusable_devices()["cuda"]
    with pytest.raises(SetupError, match=r"no kernel image.*pytorch\.org"):
        devices.choose_device("cuda")


def test_one_text_is_tried_again_after_the_cache_is_cleared():
    sizes = []

    def work(size):
        sizes.append(size)
        if len(sizes) < 3:
            raise torch.OutOfMemoryError

    assert (devices.within_memory(work, 2), sizes) == (1, [2, 1, 1])


@pytest.fixture
def fp16(monkeypatch):
    for module in (devices, fitting):
        monkeypatch.setattr(module, "half_precision", lambda _: torch.float16)


def test_a_model_trained_in_mixed_precision_is_freed_without_the_collector(fp16, tmp_path):
    fitted(Line(), tmp_path / "first")  # Libraries that load on first use keep their callers' frames.
    gc.disable()
    try:
        model = weakref.ref(fitted(Line(), tmp_path / "second"))
        assert model() is None
    finally:
        gc.enable()


def test_in_fp16_a_process_with_no_share_of_the_batch_takes_the_others_step(fp16, monkeypatch, tmp_path):
    def others_gradients(weights, loss):
        for weight in weights:
            weight.grad = torch.ones_like(weight)
        return 1.0

    monkeypatch.setattr(fitting, "process_count", lambda: 8)
    monkeypatch.setattr(fitting, "process_number", lambda: 7)
    monkeypatch.setattr(fitting, "add_gradients", others_gradients)
    assert (fitted(Line(room=0), tmp_path).weights() < Line().weights()).all()


def test_both_models_learn_on_the_best_device_as_on_the_cpu(small_encoder):
    trials = list(try_training(devices.choose_device("auto"), small_encoder))
    assert [name for name, *_ in trials] == ["pairs", "chains"]
    for _, trial, on_cpu in trials:
        assert min(trial) > 0
        assert trial.agrees_with(on_cpu)
        assert not trial._replace(loss=1.2 * on_cpu.loss).agrees_with(on_cpu)
