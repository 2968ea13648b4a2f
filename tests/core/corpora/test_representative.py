from dataclasses import replace

import pytest

from core.corpora.representative import present_test_set, select_test_set
from core.errors import InputError
from core.formats.reading import ReadOptions, read_documents
from tests.core.evaluation.analysis.marked import marked


def of_size(name, chains, last="it"):
    return marked(" ".join(f"[c{n}|Lamp {name}] came and [c{n}|{last}] works." for n in range(chains)), name=name)


def corpus():
    """Ten documents of each size from 1 to 9. One in the middle has the only hashtags, and one is an outlier."""
    documents = [of_size(f"d{size}x{copy}", size) for size in range(1, 10) for copy in range(10)]
    return [*documents, of_size("tagged", 5, "#lamp"), of_size("huge", 40)]


def test_the_test_set_has_every_band_and_the_rare_phenomenon_and_no_outlier():
    selection = select_test_set(corpus())
    names, chains = zip(*((profile.name, profile.sizes[1]) for profile in selection.test), strict=True)
    assert ("tagged" in names, "huge" in names, selection.warnings) == (True, False, [])
    assert {1 + (count > 3) + (count > 6) for count in chains} == {1, 2, 3}
    assert all(0.07 < check.share <= 0.1 for check in selection.checks)


def test_dev_stays_an_old_test_document_returns_to_train_and_a_conversation_is_not_parted():
    splits = {"tagged": "dev", "huge": "test"}
    documents = [
        replace(one, split=splits.get(one.id, "train"), conversation=f"{one.id[:2]} {number % 10 // 2}")
        for number, one in enumerate(corpus())
    ]
    selection = select_test_set(documents)
    moves = selection.moves(documents)
    assert (moves.pop("huge"), set(moves.values()), "tagged" in moves) == ("train", {"test"}, False)
    chosen = {one.conversation for one in documents if one.id in moves}
    assert {one.id for one in documents if one.conversation in chosen} == moves.keys()
    assert selection.warnings == ["The test set has no mention of these kinds: hashtag."]


def test_a_present_test_set_that_is_too_large_is_told_so():
    documents = [replace(one, split="test" if number < 30 else "train") for number, one in enumerate(corpus()[::-1])]
    assert "of the tokens, which is not under 15%" in present_test_set(documents).warnings[0]
    assert present_test_set(corpus()) is None
    with pytest.raises(InputError, match="at least 8 documents"):
        select_test_set(corpus()[:7])


def test_the_papers_own_test_set_has_its_published_sizes(data):
    documents = list(read_documents(data / "twiconv" / "threads", ReadOptions(splits=data / "twiconv" / "counts.tsv")))
    assert [check.test for check in present_test_set(documents).checks] == [3260, 123, 408]
    assert {profile.band for profile in select_test_set(documents).test} == {"low", "median", "high"}
