import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.documents import Document, Span, Turn
from core.errors import SetupError
from core.text.parses import Parse
from core.text.parsing import parse_document, parse_documents
from core.text.pipeline import find_pipeline, install_pipeline


def words_of(parse):
    return [parse.word(index) for index in range(len(parse.tokens))]


@given(
    st.lists(
        st.sampled_from(["the", "lamp", "it's", " ", "  ", "\r\n", "\n\n", "🔋", "e\u0301", ".", "#A", "@b", "\u200b"])
    ).map("".join)
)
def test_tokens_cover_exactly_the_text_that_is_not_space(text):
    parse = parse_document(Document("d", text))
    assert "".join(words_of(parse)) == "".join(text.split())
    assert Parse.from_record(text, json.loads(json.dumps(parse.to_record()))) == parse


def test_hashtags_usernames_links_and_emoji_are_single_tokens():
    parse = parse_document(Document("d", "@sam_1's #NewLamp 👨‍👩‍👧 at https://example.com/a?b=1."))
    assert words_of(parse) == ["@sam_1", "'s", "#NewLamp", "👨‍👩‍👧", "at", "https://example.com/a?b=1", "."]


def test_no_sentence_crosses_a_turn():
    parse = parse_document(Document("d", "I like the\nlamp a lot", turns=(Turn(0, 10, "a"), Turn(11, 21, "b"))))
    assert parse.tokens[2].sentence != parse.tokens[3].sentence


def test_a_corpus_keeps_its_own_tokens_and_sentences():
    tokens, sentences = (Span(0, 5), Span(6, 10), Span(11, 16)), (Span(0, 5), Span(6, 16))
    parse = parse_document(Document("d", "Don't stop now!!", tokens=tokens, sentences=sentences))
    assert words_of(parse) == ["Don't", "stop", "now!!"]
    assert parse.sentences == (range(1), range(1, 3))


def test_a_long_document_is_parsed_whole_and_an_empty_one_keeps_its_place():
    long, empty, short = parse_documents(
        Document("d", text) for text in ("The lamp is red. " * 450 + "It leaks.", "", "Hi")
    )
    assert len(long.sentences) == 451
    assert long.word(long.tokens[-3].head) == "leaks"
    assert (empty.tokens, words_of(short)) == ((), ["Hi"])


def test_a_pipeline_named_in_the_setting_must_exist(monkeypatch):
    monkeypatch.setenv("COREFDESK_SPACY_MODEL", "no/such/folder")
    with pytest.raises(SetupError, match="COREFDESK_SPACY_MODEL is 'no/such/folder'"):
        find_pipeline()


def test_set_up_says_what_to_do_when_no_source_works(monkeypatch):
    monkeypatch.setattr("sys.executable", "no-such-python")
    monkeypatch.setenv("PATH", "")
    said = []
    with pytest.raises(SetupError, match="install micromamba, or copy"):
        install_pipeline("en_core_web_absent", said.append)
    assert "spaCy's own download" in said[0]
    assert said[-1] == "That did not work: micromamba is not installed"
