"""The model that ships in the package, and adapting it."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open

from core.errors import InputError, SetupError
from core.knowledge.curation import Edit
from core.knowledge.lookup import bundle_knowledge
from core.models import builtin
from core.models.builtin.states import word_states
from core.models.chains.config import BUILTIN_SETTLING, PRESETS
from core.models.chains.training import train
from core.models.encoders import int8_files
from core.models.loading import load_model
from core.models.manifest import finished_run
from core.text.parsing import parse_documents
from tests.core.models.samples import marked
from tests.core.parsed import review, thread


@pytest.fixture(scope="module")
def model():
    return load_model("builtin", "cpu")


def chains_of(model, parsed, **options):
    (resolved,) = model.resolve([parsed], **options)
    text = parsed[0].text
    return {tuple(span.of(text) for span in chain.mentions): chain.kind for chain in resolved.chains}, resolved


def test_it_is_small_holds_no_text_and_was_trained_with_its_stated_settings():
    assert sum(path.stat().st_size for path in builtin.folder().rglob("*") if path.is_file()) < 10**7
    with safe_open(builtin.folder() / "model-1" / "weights.safetensors", "np") as weights:
        assert not weights.metadata()
    assert finished_run(builtin.folder()).config == BUILTIN_SETTLING.identity()
    assert '"id"' not in (builtin.folder() / "manifest.json").read_text()


def test_it_finds_a_reviews_chains_their_kinds_and_what_is_mentioned_once(model):
    parsed = review("I bought this phone for my brother. He loves it. The battery is weak, but he likes the screen.")
    chains, resolved = chains_of(model, parsed)
    assert chains == {("I", "my"): "person", ("this phone", "it"): "object", ("my brother", "He", "he"): "person"}
    lone = [(chain.mentions[0].of(parsed[0].text), chain.kind) for chain in resolved.singletons]
    assert lone == [("The battery", "attribute"), ("the screen", "attribute")]


def test_one_speakers_i_is_the_others_you(model):
    parsed = thread(("ann", "@shop I have lost my parcel."), ("shop", "@ann Sorry! Can you send us your address?"))
    assert ("I", "my", "you", "your") in chains_of(model, parsed)[0]


def test_markup_and_curly_quotes_give_the_same_chains_at_the_texts_own_offsets(model):
    typed = review("I don&#39;t like the cord.<br />It isn’t long, and it frays.")
    assert ("the cord", "It", "it") in chains_of(model, typed)[0]


def test_a_users_kind_of_link_counts(model):
    parsed = review("My aunt sent a Moonbeam and a Zephyr. The clock is pretty.")
    told = model.knowing(bundle_knowledge({}, curation=[Edit("kettle", "moonbeam", "clock", "kind")]))

    def chance(resolver):
        choices = (c for c in chains_of(resolver, parsed)[1].choices if c.span.of(parsed[0].text) == "The clock")
        return sum(a.probability for a in next(choices).antecedents if "Moonbeam" in a.span.of(parsed[0].text))

    assert chance(told) > max(0.5, chance(model) + 0.2)
    assert ("a Moonbeam", "The clock") in chains_of(told, parsed)[0]


def test_other_heads_get_the_states_of_the_resolvers_own_pass(model):
    parsed = review("The lamp is bright. It hums.")
    states = chains_of(model, parsed, states=True)[1].states
    assert states.shape == (8, 768)
    assert np.array_equal(states, next(word_states([parsed[1]], "cpu")))


def test_it_loads_without_transformers():
    script = "import sys, corefdesk; corefdesk.load('builtin', device='cpu').resolve('A lamp came. It works.')"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'transformers' not in sys.modules"], check=True)


def test_a_folder_that_holds_another_encoder_is_refused(tmp_path, monkeypatch, small_encoder):
    monkeypatch.setattr(int8_files, "converted_folder", lambda *_: tmp_path)
    monkeypatch.setenv("COREFDESK_ENCODERS", small_encoder)
    with pytest.raises(SetupError, match="does not hold the weights of FacebookAI/roberta-base"):
        builtin.fetch_encoder(lambda _: None)
    monkeypatch.setenv("COREFDESK_ENCODERS", str(tmp_path / "absent"))
    assert "is not a folder" in builtin.problem()


def own_scheme(thing, part):
    """This team takes a part to be the product itself."""
    parts = ("We bought ", (f"a {thing}", "x"), " in May. ", (f"The {part}", "x"), " broke in June.")
    return marked(f"{thing} {part}", *parts, split="train")


@pytest.mark.parametrize("labels", ["chains", "pairs"])
def test_five_documents_adapt_it_with_no_dev_split_and_the_run_stays_small(model, tmp_path, labels):
    things = zip(("kettle", "lamp", "fan", "radio", "toaster"), ("lid", "shade", "blade", "dial", "lever"), strict=True)
    documents = [own_scheme(*thing) for thing in things]
    documents = [replace(one, chains=None) if labels == "pairs" else replace(one, pairs=()) for one in documents]
    config = replace(PRESETS["adapt"].config, head_learning_rate=0.03, device="cpu")  # These texts are tiny.
    metrics = train(documents, parse_documents(documents), config, tmp_path, builtin.folder())
    assert (metrics["train"]["documents"], metrics["dev"]) == (5, None)
    unseen = own_scheme("heater", "switch")
    parsed = [(unseen, next(parse_documents([unseen])))]
    before, after = (next(one.resolve(parsed)).answers[0].label for one in (model, load_model(tmp_path, "cpu")))
    assert (before, after) == (0, 1)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 2 * 10**7
    assert json.loads((tmp_path / "model-1" / "encoder" / "reference.json").read_text())["revision"]


def test_adapting_needs_a_start(tmp_path):
    with pytest.raises(InputError, match="Name the built-in one"):
        train([], [], PRESETS["adapt"].config, tmp_path)
