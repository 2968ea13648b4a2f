import re
from dataclasses import replace

import pytest
from hypothesis import given

from core.documents import Chain, Span
from core.models.loading import load_model
from core.models.predicting import predict_parsed
from core.opinions.rewriting import replace_pronouns
from tests.core.parsed import review, span, thread, untidy_texts


def rewritten(marked):
    """Mentions are in brackets: [square] for one chain and {curly} for another."""
    text = re.sub(r"[][{}]", "", marked)
    chains = []
    for pattern in (r"\[[^]]*]", r"\{[^}]*}"):
        edges = (match.span() for match in re.finditer(pattern, marked))
        chains.append(Chain(tuple(Span(*(len(re.sub(r"[][{}]", "", marked[:at])) for at in edge)) for edge in edges)))
    document, parse = review(text)
    return replace_pronouns(replace(document, chains=tuple(chains)), parse)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("I love [the fan].", "[Its] cord is short.", "The fan's cord is short."),
        # Letter case
        ("[The fan] came today.", "I like [it].", "I like the fan."),
        ("[Batteries] are included.", "I charged [them].", "I charged the batteries."),
        ("I got [the fan].", "I LOVE [IT].", "I LOVE THE FAN."),
        ("[The LCD] is small.", "I cannot read [it].", "I cannot read the LCD."),
        ("I use [iTunes] a lot.", "[It] is slow.", "iTunes is slow."),
        # Indefinite antecedents
        ("I bought [a fan].", "[It] is quiet.", "The fan is quiet."),
        ("I got [an orange lamp].", "[It] is bright.", "The orange lamp is bright."),
        ("I bought [two fans].", "[They] are quiet.", "The two fans are quiet."),
        ("I bought [some filters].", "[They] fit.", "The filters fit."),
        ("I got [a wonderful fan].", "[It] hums.", "The fan hums."),
        ("I got [a fan that has a timer].", "[Its] cord is short.", "The fan's cord is short."),
        ("I like [the colour of the lid].", "[It] is warm.", "The colour of the lid is warm."),
        # Contractions
        ("I got [a fan].", "[It]'s quiet.", "The fan is quiet."),
        ("I got [a fan].", "[It]’s been quiet.", "The fan has been quiet."),
        ("I got [a fan].", "[It]'s made of steel.", "The fan is made of steel."),
        ("I got [a fan].", "[It]'ll last.", "The fan will last."),
        ("I got [a fan].", "[It]'d be nicer in red.", "The fan would be nicer in red."),
        (
            "I got [the filters].",
            "[They]'re cheap and [they]'ve lasted.",
            "The filters are cheap and the filters have lasted.",
        ),
        ("I got [a fan].", "[Its] a bargain and [its] very quiet.", "The fan is a bargain and the fan is very quiet."),
        # Number and possession
        ("I got [the filters].", "[Their] price is low.", "The filters' price is low."),
        ("I told [the children].", "[Their] room is cool.", "The children's room is cool."),
        (
            "I gave one to [my sister].",
            "[Her] room is cool, and I envy [her].",
            "My sister's room is cool, and I envy my sister.",
        ),
        (
            "I love [the fan].",
            "{[Its] cord} is short, and {it} frays.",
            "The fan's cord is short, and the fan's cord frays.",
        ),
        # Left as they are
        ("I rang [the shop].", "[They] were rude.", "They were rude."),
        ("I got [the filters].", "[They] all fit.", "They all fit."),
        ("I got [a fan].", "[It] turns [itself] off.", "The fan turns itself off."),
        ("I got [a fan].", "[It] is hard to find the switch.", "It is hard to find the switch."),
        ("[It] came today.", "[It] is quiet.", "It is quiet."),
        ("🔋  [The fan]\r\ncame.", " [It]  hums.\r\n", " The fan  hums.\r\n"),
    ],
)
def test_a_pronoun_becomes_a_noun_phrase_that_fits_its_place(first, second, expected):
    assert rewritten(f"{first} {second}") == f"{re.sub(r'[][]', '', first)} {expected}"


def test_the_rules_alone_lead_to_the_possessive():
    resolved = next(predict_parsed(load_model(), [review("I love the fan. Its cord is short.", None)]))
    assert replace_pronouns(*resolved) == "I love the fan. The fan's cord is short."


def test_one_speakers_my_is_not_put_in_anothers_mouth():
    document, parse = thread(("ann", "I dropped my phone."), ("bob", "Does it still ring?"))
    chain = Chain((span(document, "my phone"), span(document, "it", after="Does")))
    assert replace_pronouns(replace(document, chains=(chain,)), parse).endswith("Does the phone still ring?")


@given(untidy_texts)
def test_any_text_loses_nothing_but_pronouns(text):
    result = iter(replace_pronouns(*next(predict_parsed(load_model(), [review(text)]))))
    assert all(character in result for character in re.sub(r"(?i)\b(its?|they)\b", "", text))
