import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from core.errors import InputError, SetupError
from core.models.encoders.transformer import Encoder, check_encoder
from core.models.word_vectors import WordVectors
from tests.core.models.samples import MINILM
from tests.core.parsed import review

_BERT_LIKE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
_ARCHITECTURES = {
    **dict.fromkeys(("roberta", "mpnet", "electra", "albert", "deberta-v2"), _BERT_LIKE),
    "modernbert": _BERT_LIKE | {"pad_token_id": 0},
    "distilbert": {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 16},
    "gpt2": {"n_embd": 16, "n_layer": 2, "n_head": 2},
    "t5": {"d_model": 16, "num_layers": 2, "num_heads": 2, "d_ff": 16, "d_kv": 8},
}


@pytest.fixture(scope="module")
def encoder():
    return Encoder(MINILM, 512, attention=True)


def test_states_are_those_of_the_library_whatever_the_padding(encoder):
    tokenizer, model = AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM)
    _, parse = review("The lid rattles.")
    ids = encoder.cut(parse).ids.tolist()
    expected = model(**tokenizer(parse.text, return_tensors="pt"), output_hidden_states=True).hidden_states
    for layers in (0, 2, 6):
        states = encoder.lower_padded([ids, ids * 3], layers)[0, : len(ids)]
        assert torch.allclose(states, expected[layers][0, 1:-1], atol=1e-4)
    in_a_row = encoder.states([ids, ids * 3], [6, 2])
    assert len(in_a_row) == 4 * len(ids) + 4
    assert torch.allclose(in_a_row[: len(ids) + 2], torch.cat([expected[6][0], expected[2][0]], dim=1), atol=1e-4)
    (alone, maps), (padded, padded_maps), size = (
        encoder.read_padded([ids]),
        encoder.read_padded([ids, ids * 3]),
        len(ids),
    )
    assert (encoder.heads, len(maps)) == (6 * 12, 6)
    assert torch.allclose(alone[0, :size], padded[0, :size], atol=1e-4)
    maps, padded_maps = (torch.cat([layer[0, :, :size, :size] for layer in side]) for side in (maps, padded_maps))
    assert torch.allclose(maps, padded_maps, atol=1e-4)


def test_a_long_text_is_not_truncated_and_special_tokens_in_it_are_text(encoder):
    _, parse = review("lid " * 600 + "[SEP]")
    pieces = encoder.cut(parse)
    assert pieces.ends[-1] == len(parse.text)
    assert encoder.tokenizer.sep_token_id not in pieces.ids


@pytest.mark.parametrize("kind", _ARCHITECTURES)
def test_other_architectures_work_from_a_folder_and_after_saving(kind, encoder, tmp_path):
    config = AutoConfig.for_model(kind, vocab_size=len(encoder.tokenizer), **_ARCHITECTURES[kind])
    AutoModel.from_config(config).save_pretrained(tmp_path / "first")
    encoder.tokenizer.save_pretrained(tmp_path / "first")
    first = Encoder(str(tmp_path / "first"), 64, attention=True)
    first.save(tmp_path / "second")
    second = Encoder(str(tmp_path / "second"), 64, attention=True)
    longest = [1000] * first.window
    assert (first.width, first.heads) == (16, 4)
    assert torch.equal(first.read_padded([longest])[0], second.read_padded([longest])[0])
    assert first.states([[1000, 1001], longest], [0]).shape == (len(longest) + 6, 16)
    assert 0 < len(first.tunable(1)) < len(first.tunable(None))


def test_a_missing_encoder_says_what_to_give(tmp_path):
    for attempt in (lambda: check_encoder(str(tmp_path)), lambda: Encoder(str(tmp_path / "no" / "such"), 64)):
        with pytest.raises(SetupError, match=r"Could not load the encoder .* or a folder"):
            attempt()


def test_word_vectors_are_read_with_or_without_a_header(tmp_path):
    _, parse = review("Lid rattles")
    for header in ("", "2 2\n"):
        (tmp_path / "vectors.txt").write_text(f"{header}lid 1 2\n. . 3 4\n")
        vectors = WordVectors.read(str(tmp_path / "vectors.txt"), 64)
        assert vectors.table[vectors.cut(parse).ids].tolist() == [[1, 2], [0, 0]]


@pytest.mark.parametrize(
    ("text", "message"), [("lid 1 2\ncord 1\n", "line 2"), ("lid x y\n", "line 1"), ("", "no word")]
)
def test_bad_word_vectors_name_the_place(tmp_path, text, message):
    (tmp_path / "vectors.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        WordVectors.read(str(tmp_path / "vectors.txt"), 64)
