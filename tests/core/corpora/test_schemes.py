import pytest
from hypothesis import given

from core.corpora.schemes import apply_changes, find_changes
from core.corpora.tweets import normalise
from core.documents import Span
from core.errors import InputError
from core.text.parsing import parse_document
from tests.core.evaluation.analysis.marked import marked
from tests.core.parsed import review, untidy_texts


def changes_of(*posts):
    document = marked(*posts)
    return document, find_changes(document, parse_document(document))


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("predicative", "[a|Tom] is [a|a doctor]. [a|He] works here.", "[a|Tom] is a doctor. [a|He] works here."),
        ("predicative", "[a|This] is [a|a disgrace].", "This is a disgrace."),
        (
            "relative",
            "[a|The man] [a|who] called has left. [a|He] was late.",
            "[a|The man] who called has left. [a|He] was late.",
        ),
        ("generic_you", "If [y|you] work hard, [y|you] win.", "If you work hard, you win."),
        (
            "apposition",
            "I met [a|Tom], [a|my doctor], and [a|he] smiled.",
            "I met [a|Tom, my doctor], and [a|he] smiled.",
        ),
        (
            "reflexive",
            "[a|The president] [a|himself] said that [a|he] won.",
            "[a|The president [a|himself]] said that [a|he] won.",
        ),
        ("singleton", "[a|A lamp] came and [b|I] lost [b|my] keys.", "A lamp came and [b|I] lost [b|my] keys."),
    ],
)
def test_each_rule_of_appendix_a(rule, before, after):
    document, (change,) = changes_of(before)
    assert (change.rule, change.doubt) == (rule, None)
    assert [list(chain.mentions) for chain in apply_changes(document.chains, [change])] == [
        sorted(chain.mentions) for chain in marked(after).chains
    ]


@pytest.mark.parametrize(
    "posts",
    [
        ["[a|The winner] is [a|Tom]. [a|He] smiled."],
        ["I saw [a|what he did] and [a|it] was bad."],
        ["ann: Hello", "bob: If [y|you] try, [y|you] win."],
    ],
)
def test_a_doubtful_case_is_left_to_a_person(posts):
    assert [bool(change.doubt) for change in changes_of(*posts)[1]] == [True]


def test_what_ontonotes_marks_too_is_left_alone():
    posts = "ann: There is [k|a kettle] and [a|I] hurt [a|myself] on [k|it].", "bob: Are [a|you] well?"
    assert changes_of(*posts)[1] == []
    with pytest.raises(InputError, match="no rule 'verbs'"):
        find_changes(*review("Hello"), ["verbs"])


def test_appendix_b_replaces_emoji_smileys_and_brackets_and_keeps_hashtags():
    _, parse = review("@ann (really)🔋 :) #Tea")
    words = [Span(token.start, token.end) for token in parse.tokens]
    assert normalise(parse.text, words, "paper").text == "@ann -LRB- really -RRB- %emoji %smiley #Tea"


@given(untidy_texts)
def test_normalising_keeps_every_words_place(text):
    _, parse = review(text)
    words = [Span(token.start, token.end) for token in parse.tokens]
    view = normalise(text, words)
    assert [place.of(view.text) for place in view.words] == [word.of(text).replace("🔋", "%emoji") for word in words]
