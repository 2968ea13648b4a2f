from collections import Counter
from dataclasses import replace

import pytest

from core.corpora.splits import assign_split, with_splits
from core.documents import Document, Turn

REVIEWS = [Document(str(number), f"Review number {number}.", chains=()) for number in range(3000)]


def test_a_hash_gives_eighty_ten_ten():
    shares = {split: count / len(REVIEWS) for split, count in Counter(map(assign_split, REVIEWS)).items()}
    assert shares == pytest.approx({"train": 0.8, "dev": 0.1, "test": 0.1}, abs=0.02)


def test_the_files_split_wins():
    assert {assign_split(replace(review, split="dev")) for review in REVIEWS[:50]} == {"dev"}


def test_equal_texts_and_threads_of_one_conversation_stay_on_one_side():
    for review in REVIEWS[:200]:
        assert assign_split(review) == assign_split(Document("other", f" {review.text.upper()}\r\n"))
        branch = replace(review, text=f"{review.text}\nA reply", turns=(Turn(0, len(review.text)),))
        assert assign_split(branch) == assign_split(replace(branch, text=f"{review.text}\nAnother"))
        assert assign_split(replace(review, conversation="c")) == assign_split(Document("x", "Hi", conversation="c"))


def test_a_list_is_split_as_a_stream_is():
    assert [document.split for document in with_splits(REVIEWS[:200])] == list(map(assign_split, REVIEWS[:200]))


def test_a_split_passes_along_equal_texts_and_conversations():
    documents = [
        Document("same conversation", "B", conversation="c", chains=()),
        Document("same text", "A", conversation="c", chains=()),
        Document("given", "A", split="test"),
        Document("also given", "A", split="train"),
        Document("unlabelled copy", "B"),
        Document("unlabelled", "C"),
    ]
    assert [document.split for document in with_splits(documents)] == ["test", "test", "test", "train", "test", None]
