from dataclasses import replace

import pytest

from core.documents import Chain, Document, Pair, Span
from core.errors import InputError
from core.evaluation.metrics.chain_scoring import score_documents
from core.evaluation.metrics.pair_metrics import PairCounts

LAMP, CORD, IT, ITS = Span(0, 4), Span(5, 9), Span(10, 12), Span(13, 16)
PAIRS = (Pair(LAMP, IT, 1), Pair(CORD, IT, 0), Pair(LAMP, ITS, 1), Pair(CORD, ITS))
KEY = Document("a", "lamp cord it its", chains=(Chain((LAMP, IT, ITS)),), pairs=PAIRS)
BARE = Document("a", KEY.text)


def test_pairs_are_scored_against_the_responses_labels():
    response = replace(BARE, pairs=(Pair(LAMP, IT, 1), Pair(CORD, IT, probability=0.7), Pair(CORD, ITS, 1)))
    scores = score_documents([KEY], [response])
    assert scores.pairs == PairCounts(tp=1, fp=1, fn=1)
    assert (scores.chains.conll, scores.chains.muc.recall) == (None, None)
    assert "response has no chains" in scores.notes[0]


def test_without_labels_pairs_are_read_off_the_responses_chains():
    scores = score_documents([KEY], [replace(BARE, chains=(Chain((LAMP, IT)),), pairs=(Pair(LAMP, IT),))])
    assert (scores.pairs, scores.chains.muc.recall) == (PairCounts(tp=1, fn=1, tn=1), 0.5)


def test_a_table_of_predictions_need_not_list_documents_without_pairs():
    keys = [KEY, replace(KEY, id="b", pairs=())]
    assert score_documents(keys, [replace(KEY, chains=None)]).pairs.f1 == 1
    with pytest.raises(InputError, match="Not in the response: b"):
        score_documents(keys, [KEY])


def test_an_unlabelled_key_document_is_not_scored():
    scores = score_documents([KEY, replace(BARE, id="b")], [KEY, replace(KEY, id="b")])
    assert (scores.chains.conll, len(scores.notes)) == (1, 1)
    with pytest.raises(InputError, match="key has no chains and no labelled pairs"):
        score_documents([BARE], [KEY])
