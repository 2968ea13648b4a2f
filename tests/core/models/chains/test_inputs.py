from itertools import pairwise

import pytest
from hypothesis import given

from core.documents import Document
from core.models.chains.datasets import Example, choose_splits, lessons, without_verbs
from core.models.chains.spans import list_candidates
from core.models.chains.speakers import NOBODY
from core.models.chains.windows import cut_windows
from core.models.chains.word_features import describe_words
from core.models.encoders.transformer import Encoder
from core.text.parsing import parse_document
from tests.core.evaluation.analysis.marked import marked
from tests.core.models.samples import threads
from tests.core.parsed import review, thread, untidy_texts


@pytest.fixture(scope="module")
def narrow_encoder(small_encoder):
    return Encoder(small_encoder, 16)


def test_i_you_and_a_username_name_the_same_participant():
    document, parse = thread(("ann", "I left"), ("bob", "I stayed"), ("cat", "@Ann you did"), ("ann", "you too @dan"))
    words = describe_words(document, parse)
    who = {number: name for name, number in words.voices.people.items()} | {NOBODY: None}
    named = [(parse.word(index), who[number]) for index, number in enumerate(words.participant) if number != NOBODY]
    assert named == [("I", "ann"), ("I", "bob"), ("@Ann", "ann"), ("you", "ann"), ("you", "cat")]


@given(untidy_texts)
def test_the_candidates_are_the_short_spans_inside_a_sentence(text):
    document, parse = review(f"It {text}")
    spans = list_candidates(document, parse, describe_words(document, parse), 4)
    expected = [(a, b) for own in parse.sentences for a in own for b in range(a, min(a + 4, own.stop))]
    assert list(zip(spans.first, spans.last, strict=True)) == expected
    assert ((spans.first <= spans.head) & (spans.head <= spans.last)).all()
    assert spans.numbers([*expected, (0, 4)]).tolist() == [*range(len(expected)), -1]


@given(untidy_texts)
def test_every_word_finds_its_own_subwords_across_windows(narrow_encoder, text):
    _, parse = review(f"It {text}")
    windows = cut_windows(parse, narrow_encoder.subwords, "emoji")
    ids = [piece for window in windows.ids for piece in narrow_encoder.subwords.framed(window)]
    assert max(map(len, windows.ids)) <= narrow_encoder.window
    assert all(before <= after for before, after in pairwise(windows.first))
    for index, (first, last) in enumerate(zip(windows.first, windows.last, strict=True)):
        if (word := parse.word(index)).lower() in ("it", "kettle", "lids", "@ann", "#tea", "🔋"):
            assert ids[first : last + 1] == narrow_encoder.piece_ids("%emoji" if word == "🔋" else word)


def test_a_long_text_is_learnt_in_parts_that_keep_its_offsets():
    document = marked("[a|The lamp] came and [a|it] works. " * 400)
    parts, epoch = lessons([Example(document, parse_document(document))], 1, 0)
    assert (len(parts), sorted(epoch)) == (2, [[0], [1]])
    assert [span for part in parts for span in part.document.chains[0].mentions] == list(document.chains[0].mentions)


def test_verb_mentions_go_and_so_does_a_chain_that_needed_them():
    document = marked("[s|Sales] [g|grew] fast. [g|The growth] surprised us, and [s|they] are still high.")
    (chain,) = without_verbs(Example(document, parse_document(document))).document.chains
    assert [span.of(document.text) for span in chain.mentions] == ["Sales", "they"]


def test_without_a_dev_split_some_of_train_is_held_out_and_test_is_left_alone():
    chosen, notes = choose_splits([*threads(train=30, dev=0, test=2), Document("raw", "No labels.")])
    assert [sum(document.split == split for document in chosen) for split in ("train", "dev", "test")] == [27, 3, 2]
    assert notes[0] == "Documents without complete chains are left out: 1."
