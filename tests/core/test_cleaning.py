import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.documents import Document, Span
from core.text.cleaning import clean, decode_markup
from core.text.parses import Parse, Token
from core.text.parsing import parse_document

UNTIDY = [
    "lamp",
    "it",
    " ",
    ".",
    "!",
    "&amp;",
    "&#39;",
    "’",
    "s",
    "<br />",
    "&nbsp;",
    "&",
    "<",
    "\n",
    "🔋",
    "&#x1F50B;",
]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("isn&#39;t &quot;new&quot; &amp;amp; can&rsquo;t", "isn't \"new\" & can't"),
        ("I don’t “love” it, it`s dim", "I don't \"love\" it, it's dim"),
        ("Dim<br />Hot<BR>Loud&lt;br/&gt;Big", "Dim\n\nHot\n\nLoud\n\nBig"),
        (
            "Bright.it hums!why?1.base is $5.Cheap, it isn't.i know",
            "Bright. it hums! why?1. base is $5. Cheap, it isn't. i know",
        ),
    ],
)
def test_the_view_is_what_a_reader_sees(typed, shown):
    assert clean(typed).text == shown


@pytest.mark.parametrize(
    "text",
    [
        "AT&T, R&D; and &madeup; &#55357; <b>bold</b> <3 a<b",
        "See shop.example.com, https://example.dev/a.bc?q=1&copy=2, ann.lee@example.dev or manual.pdf",
        "e.g. at 9 a.m. in the U.S.A. for 3.5 hours...really",
    ],
)
def test_what_only_looks_untidy_is_left(text):
    assert clean(text).text == decode_markup(text) == text


def test_markup_is_decoded_once_for_storing():
    assert decode_markup("Tom &amp; Jo’s<br />&amp;lt; <i>ok.so") == "Tom & Jo’s\n&lt; <i>ok.so"


@given(st.lists(st.sampled_from(UNTIDY)).map("".join))
def test_tokens_point_into_the_typed_text_and_cover_the_view(text):
    parse = parse_document(Document("d", text))
    assert "".join(parse.words) == "".join(parse.view.text.split())
    assert [place.of(parse.view.text) for place in parse.places] == list(parse.words)
    offsets = [offset for token in parse.tokens for offset in (token.start, token.end)]
    assert offsets == sorted(offsets)


def test_the_parser_reads_the_view():
    text = "The fan isn&#39;t quiet<br />The plug is fine.it fits"
    parse = parse_document(Document("d", text))
    assert " ".join(parse.words) == "The fan is n't quiet The plug is fine . it fits"
    assert (parse.tokens[3].dep, text[parse.tokens[3].start : parse.tokens[3].end]) == ("neg", "n&#39;t")
    assert parse.sentences[0] == range(5)
    assert [chunk.of(text) for chunk in parse.chunks] == ["The fan", "The plug", "it"]


def test_a_stored_parse_and_a_corpus_keep_their_tokens_and_get_cleaned_words():
    text, spans = "don’t &amp; ok.so <br>", (Span(0, 5), Span(6, 11), Span(12, 17), Span(18, 22))
    stored = Parse(text, tuple(Token(*span, "", "X", "", "", 0, "", 0) for span in spans), ())
    assert stored.words == parse_document(Document("d", text, tokens=spans)).words == ("don't", "&", "ok.so", "<br>")
