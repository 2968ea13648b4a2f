"""Broken encoders, references to unchanged ones, and the built-in model's in 8-bit integers."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer

from core.errors import SetupError
from core.models.encoders.int8 import Int8Encoder
from core.models.encoders.references import PINNED_ROBERTA, Reference
from core.models.encoders.transformer import Encoder
from tests.core.models.samples import MINILM

_TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}


@pytest.fixture
def copy(small_encoder, tmp_path):
    return Path(shutil.copytree(small_encoder, tmp_path / "copy"))


def drop_tokenizer(folder):
    for path in (*folder.glob("tokenizer*"), *folder.glob("vocab*"), *folder.glob("special*")):
        path.unlink()


def test_a_folder_without_tokenizer_files_is_refused(copy):
    drop_tokenizer(copy)
    with pytest.raises(SetupError, match="tokenizer"):
        Encoder(str(copy), 64)


def test_weights_under_another_prefix_are_refused(copy):
    weights = load_file(copy / "model.safetensors")
    save_file({f"backbone.{name}": weight for name, weight in weights.items()}, copy / "model.safetensors")
    with pytest.raises(SetupError, match=r"lacks \d+ of its weights.*backbone\."):
        Encoder(str(copy), 64)


def test_a_cased_vocabulary_without_its_config_keeps_its_capitals(copy):
    drop_tokenizer(copy)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "The", "Apple", "apple", "a", "the", "is", "on", "and", "it"]
    (copy / "vocab.txt").write_text("\n".join(words))
    assert Encoder(str(copy), 64).subwords.cut("The Apple apple").ids.tolist() == [5, 6, 7]


@pytest.mark.parametrize("attention", [False, True])
def test_longformer_is_refused(small_encoder, tmp_path, attention):
    tokenizer = AutoTokenizer.from_pretrained(small_encoder)
    config = AutoConfig.for_model("longformer", vocab_size=len(tokenizer), attention_window=16, **_TINY)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(SetupError, match="a longformer model"):
        Encoder(str(tmp_path), 64, attention)


def test_an_unchanged_encoder_is_stored_as_a_reference_that_a_local_copy_can_meet(tmp_path, monkeypatch):
    encoder, probe = Encoder(MINILM, 64), [[1000, 2000]]
    encoder.save(tmp_path / "run", tuned=False)
    assert sum(path.stat().st_size for path in (tmp_path / "run").iterdir()) < 1000
    offline = encoder.reference._replace(name="nobody/offline")
    offline.write(tmp_path / "run")
    encoder.save(tmp_path / "encoders" / "offline")
    monkeypatch.setenv("COREFDESK_ENCODERS", str(tmp_path / "encoders"))
    assert torch.equal(Encoder.load(tmp_path / "run", 64, False).states(probe, [3]), encoder.states(probe, [3]))
    offline._replace(fingerprint="0" * 16).write(tmp_path / "run")
    with pytest.raises(SetupError, match="does not hold the weights of nobody/offline"):
        Encoder.load(tmp_path / "run", 64, False)


def test_an_encoder_from_a_folder_is_stored_whole(small_encoder, tmp_path):
    Encoder(small_encoder, 64).save(tmp_path, tuned=False)
    assert Reference.read(tmp_path) is None
    assert Encoder.load(tmp_path, 64, False).depth == 2


def test_int8_states_are_close_to_the_librarys_in_every_layer_read():
    exact, rounded = Encoder(PINNED_ROBERTA, 512), Int8Encoder(8, 512, lambda _: None)
    texts = ["My brother sent the phone back, because its screen cracked on the second day.", "Thanks, @shop!"]
    windows = [exact.subwords.cut(text).ids.tolist() for text in texts]
    assert windows == [rounded.subwords.cut(text).ids.tolist() for text in texts]
    expected, states = (encoder.states(windows, [8, 4]).view(-1, 2, 768) for encoder in (exact, rounded))
    centre = expected.mean(dim=0)
    assert torch.cosine_similarity(states - centre, expected - centre, dim=2).min() > 0.98
