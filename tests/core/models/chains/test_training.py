from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from torch.overrides import TorchFunctionMode

from core.documents import Document, Pair
from core.errors import CancelledError, InputError
from core.evaluation.metrics.chain_scoring import score_documents
from core.models.chains.training import train
from core.models.loading import load_model
from core.models.predicting import predict_parsed
from core.models.runs import read_manifest
from core.text.parses import Parse
from core.text.parsing import parse_document
from tests.core.models.samples import threads
from tests.core.parsed import review, span, thread


def weights(folder):
    return load_file(folder / "model-1" / "weights.safetensors")


def words(document, resolved):
    return [[span.of(document.text) for span in chain.mentions] for chain in resolved.chains]


def test_it_learns_that_one_persons_i_is_the_others_you(run):
    document, parse = thread(
        ("eve", "I got a lamp on day 40 and it broke today."), ("fay", "@eve I think you should return it.")
    )
    found = words(document, next(load_model(run[0]).resolve([(document, parse)])))
    assert found == [["I", "@eve", "you"], ["a lamp", "it", "it"]]


def test_the_reported_score_is_the_scorers_on_what_the_saved_run_predicts(run, data_set):
    test = [(document, parse) for document, parse in zip(*data_set, strict=True) if document.split == "test"]
    unlabelled = [(replace(document, chains=None), parse) for document, parse in test]
    found = [document for document, _ in predict_parsed(load_model(run[0]), unlabelled)]
    scores = score_documents([document for document, _ in test], found, singletons=False).to_record()
    assert run[1]["test"]["conll"] == pytest.approx(scores["conll"])
    assert scores["conll"] > 0.9


def test_a_resumed_run_equals_an_unbroken_one_whatever_the_test_split_holds(config, data_set, tmp_path):
    def stop(progress):
        if progress.epoch == 2:
            raise CancelledError

    short = replace(config, frozen_epochs=1, epochs=1, higher_order=1)
    train(*data_set, short, tmp_path / "whole")
    other = [replace(one, chains=()) if one.split == "test" else one for one in data_set[0]], data_set[1]
    with pytest.raises(CancelledError):
        train(*other, short, tmp_path / "broken", on_progress=stop)
    with pytest.raises(InputError, match="did not finish"):
        load_model(tmp_path / "broken")
    train(*other, short, tmp_path / "broken")
    torch.testing.assert_close(weights(tmp_path / "broken"), weights(tmp_path / "whole"), rtol=0, atol=0)


def test_a_run_starts_from_an_earlier_runs_weights_and_shape(run, config, data_set, tmp_path):
    idle = replace(config, encoder="not/used", width=8, frozen_epochs=1, epochs=0, head_learning_rate=1e-9)
    assert train(*data_set, idle, tmp_path, start=run[0])["test"]["conll"] == run[1]["test"]["conll"]
    assert read_manifest(tmp_path)["config"]["width"] == config.width
    torch.testing.assert_close(weights(tmp_path), weights(run[0]))


def test_empty_and_tiny_texts_keep_their_places(run):
    parsed = [review(text) for text in (" ", "I got a lamp on day 3 and it looks good.", "🔋", "It")]
    found = list(load_model(run[0]).resolve(parsed))
    assert [words(document, own) for (document, _), own in zip(parsed, found, strict=True)] == [
        [],
        [["a lamp", "it"]],
        [],
        [],
    ]


def test_given_pairs_are_answered_from_the_chains_by_their_heads(run):
    document, parse = review("I got a lamp on day 3 and it looks good.")
    pairs = [Pair(span(document, mention), span(document, "it")) for mention in ("lamp", "day 3")]
    yes, no = next(load_model(run[0]).resolve([(replace(document, pairs=tuple(pairs)), parse)])).answers
    assert (yes.label, no.label) == (1, 0)
    assert yes.probability > 0.5 > no.probability


class LargestTensor(TorchFunctionMode):
    size = 0

    def __torch_function__(self, function, types, arguments=(), named=None):
        result = function(*arguments, **named or {})
        self.size = max(self.size, result.numel() if isinstance(result, torch.Tensor) else 0)
        return result


def repeated(times):
    """With the parse of one sentence copied, which spares the parser."""
    one = parse_document(Document("one", "I got a lamp on day 3 and it looks good. "))
    step, count = len(one.text), len(one.tokens)
    tokens = tuple(
        t._replace(start=t.start + n * step, end=t.end + n * step, head=t.head + n * count, sentence=n)
        for n in range(times)
        for t in one.tokens
    )
    return Document("long", one.text * times), Parse(one.text * times, tokens, ())


def test_20_000_tokens_resolve_whole_and_no_tensor_grows_faster_than_the_text(run):
    resolver, sizes = load_model(run[0]), []
    for document, parse in (repeated(425), repeated(1700)):
        with LargestTensor() as largest:
            resolved = next(resolver.resolve([(document, parse)]))
        sizes.append(largest.size)
    assert len(parse.tokens) > 20_000
    assert max(span.end for chain in resolved.chains for span in chain.mentions) > 0.99 * len(document.text)
    assert sizes[1] <= 4.2 * sizes[0]


def test_labelled_pairs_alone_are_refused(config, tmp_path):
    with pytest.raises(InputError, match="pairs alone"):
        train([replace(document, chains=None) for document in threads()], [], config, tmp_path)
