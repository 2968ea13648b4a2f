from dataclasses import replace

import pytest

from core.documents import Pair
from core.formats.writing import write_documents
from tests.core.evaluation.analysis.marked import THREAD_KEY, THREAD_RESPONSE


@pytest.fixture
def files(tmp_path):
    def write(key, response, extension="jsonl"):
        paths = tmp_path / "key.jsonl", tmp_path / f"response.{extension}"
        for document, path in zip((key, response), paths, strict=True):
            write_documents([document], path)
        return paths

    return write


def test_errors_counts_mentions_by_slice_across_formats_without_a_parser(command, files, monkeypatch):
    monkeypatch.setenv("COREFDESK_SPACY_MODEL", "no such pipeline")
    found = command.json("errors", *files(THREAD_KEY, THREAD_RESPONSE, "conllu"))
    assert found["slices"]["all"] == {"gold": 10, "predicted": 11, "correct": 8, "linked": 6}
    assert found["slices"]["username_tweet_initial"] == {"gold": 1, "predicted": 3, "correct": 1, "linked": 1}
    assert found["slices"]["form:verb"]["predicted"] is None
    assert (found["chains"]["missed_entities"], found["chain_errors"]["extra_entity"]["n"]) == (1, 1)


def test_errors_prints_the_tables_and_with_a_parse_the_verbs(command, files):
    lines = [
        line.split()
        for line in command.ok("errors", *files(THREAD_KEY, THREAD_RESPONSE), "--parse").stdout.splitlines()
    ]
    assert ["Verbs", "0", "1", "0", "0"] in lines
    assert ["Missed", "entities", "1"] in lines


def test_a_response_of_pairs_alone_leaves_the_mention_counts_undefined(command, files):
    key = replace(THREAD_KEY, pairs=(Pair(*THREAD_KEY.chains[0].mentions, 1),))
    found = command.json("errors", *files(key, replace(key, chains=None)))
    assert (found["slices"]["all"]["predicted"], found["chains"]) == (None, None)
    assert found["pair_slices"]["pronoun_2nd"]["f1"]["value"] == 1


def test_a_response_without_answers_is_refused(command, files):
    assert "no chains and no labelled pairs" in command.error(
        "errors", *files(THREAD_KEY, replace(THREAD_KEY, chains=None))
    )
