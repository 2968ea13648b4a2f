"""The readers on published corpora and real exports, against their publishers' own counts."""

import csv

import pytest

from core.corpora.counts import count_corpus, count_document
from core.formats.reading import ReadOptions, Report, preview, read_documents


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize(
    ("folder", "documents", "chains", "mentions"),
    [
        ("ontogum", 237, "ontogum_chains", "ontogum_mentions"),
        ("three-column", 8, "ontogum_chains", "ontogum_mentions"),
        ("native", 8, "gum_entities", "gum_mentions"),
        ("webanno", 8, "gum_entities", "gum_mentions"),
    ],
)
def test_gum_has_its_published_counts(data, folder, documents, chains, mentions):
    table = data / "gum" / "documents.tsv"
    published = {row["doc"]: row for row in rows(table)}
    read = list(read_documents(data / "gum" / folder, ReadOptions(splits=table)))
    assert len(read) == documents
    for document in read:
        row, counts = published[document.id], count_document(document)
        assert (counts.tokens, counts.chains, counts.mentions) == tuple(
            int(row[n]) for n in ("tokens", chains, mentions)
        )
        assert (document.split, document.genre, document.extra["genre_group"]) == (
            row["split"],
            row["genre"],
            row["mode"],
        )


def test_twiconv_has_its_published_counts(data):
    table = data / "twiconv" / "counts.tsv"
    documents = list(read_documents(data / "twiconv", ReadOptions(splits=table)))
    found = [(counts.tokens, counts.chains, counts.mentions) for counts in map(count_document, documents)]
    assert found == [(int(row["tokens"]), int(row["chains"]), int(row["mentions"])) for row in rows(table)]
    test = count_corpus(documents).splits["test"]
    assert (test.tokens, test.chains, test.mentions) == (3260, 123, 408)


def test_gap_has_all_its_labels(data):
    assert count_corpus(read_documents(data / "gap")).total.pairs == 8908


def test_ezcoref_has_five_annotators_a_passage_and_no_gold(data):
    documents = list(read_documents(data / "ezcoref"))
    assert len(documents) == 122
    assert {len(document.chain_judgements) for document in documents} == {5}
    assert len({judgement.annotator for document in documents for judgement in document.judgements}) == 26
    assert not any(document.is_labelled for document in documents)


def test_every_social_export_is_recognised_and_read(data):
    paths = sorted((data / "social-export-samples").glob("*/*"))
    assert len(paths) == 15
    for path in paths:
        assert path.parent.name.startswith(preview(path).format)
        assert all(document.conversation for document in read_documents(path))


def test_reviews_as_found_keep_their_repeats(data):
    report = Report()
    documents = list(read_documents(data / "reviews" / "as-found", report=report))
    assert len({document.id for document in documents}) == 1919
    assert "repeat an earlier text" in report.warnings[0]


def test_every_tweet_as_found_is_in_a_thread(data):
    threads = list(read_documents(data / "threads" / "support-as-found.csv"))
    assert len({turn.extra["id"] for thread in threads for turn in thread.turns}) == 5000


def test_mudoco_keeps_its_speakers(data):
    documents = list(read_documents(data / "mudoco"))
    assert {turn.speaker for document in documents for turn in document.turns} == {"user", "system"}
