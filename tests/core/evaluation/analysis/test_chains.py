import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind

from core.documents import Chain, Document, Span
from core.evaluation.analysis import chain_errors
from core.evaluation.analysis.properties import chain_groups, mention_lengths
from core.evaluation.analysis.results import Results
from core.evaluation.analysis.scored import Scored
from core.evaluation.metrics.chain_metrics import count_chains
from core.formats.reading import ReadOptions, read_documents
from tests.core.evaluation.analysis.marked import marked, results, words


def errors(key, response):
    found = chain_errors.chain_errors(results(marked(key), marked(response)), scale=100)
    return {name: list(map(words, gain.examples)) for name, gain in found.items() if gain.examples}, found


KEY = "[a|the red lamp] : [a|it] , [a|this] ; [b|a cord] : [b|that]"


@pytest.mark.parametrize(
    ("response", "name", "found"),
    [
        ("the [a|red lamp] : [a|it] , [a|this] ; [b|a cord] : [b|that]", "wrong span", ["red lamp", "the red lamp"]),
        ("[a|the red lamp] : [a|it] , this ; [b|a cord] : [b|that]", "missing mention", ["this"]),
        ("[a|the red lamp] : [a|it] , [a|this] [a|;] [b|a cord] : [b|that]", "extra mention", [";"]),
        ("[a|the red lamp] : [a|it] , [a|this] ; a cord : that", "missing entity", ["a cord", "that"]),
        ("[a|the red lamp] : [a|it] [c|,] [a|this] [c|;] [b|a cord] : [b|that]", "extra entity", [",", ";"]),
        (
            "[a|the red lamp] : [a|it] , [c|this] ; [b|a cord] : [b|that]",
            "divided entity",
            ["the red lamp", "it", "this"],
        ),
        (KEY.replace("b|", "a|"), "conflated entities", ["the red lamp", "it", "this", "a cord", "that"]),
    ],
)
def test_one_fault_is_one_error_and_fixing_it_gains_all_that_was_lost(response, name, found):
    listed, gains = errors(KEY, response)
    assert listed == {name: [found]}
    score = count_chains(*([chain.mentions for chain in marked(side).chains] for side in (KEY, response))).conll
    assert {own: gain.value for own, gain in gains.items()} == pytest.approx(
        dict.fromkeys(gains, 0) | {name: 100 - 100 * score}
    )


def test_a_missing_entity_gains_the_points_worked_out_on_paper():
    _, gains = errors(KEY, "[a|the red lamp] : [a|it] , [a|this] ; a cord : that")
    # Precision is 1. Recall is 2/3 for MUC, 3/5 for B³ and 1/2 for CEAFe.
    assert gains["missing entity"].value == pytest.approx(100 - 100 * (0.8 + 0.75 + 2 / 3) / 3)


@pytest.mark.parametrize(
    ("key", "response", "is_wrong_span"),
    [
        ("[a|the lamp that I got last week]", "[a|the lamp] that I got last week", True),
        ("[a|the Kestrel kettle]", "[a|the Kestrel] kettle", True),
        ("[a|the lid of the lamp]", "the lid of [a|the lamp]", False),
        ("[a|their lid]", "[a|their] lid", False),
    ],
)
def test_an_overlap_is_a_wrong_span_only_if_it_is_the_same_mention(key, response, is_wrong_span):
    assert ("wrong span" in errors(f"{key} [a|it]", f"{response} [a|it]")[0]) == is_wrong_span


_SPANS = st.builds(lambda start, size: Span(3 * start, 3 * (start + size) - 1), st.integers(0, 7), st.integers(1, 3))
_CHAINS = st.lists(st.lists(_SPANS, min_size=1, max_size=4).map(tuple).map(Chain), max_size=4).map(tuple)


@given(_CHAINS, _CHAINS, st.booleans())
def test_the_seven_types_account_for_every_error(key, response, singletons):
    scored = Scored(Document("d", "ab " * 10, chains=key), chains=response, singletons=singletons)
    expected = count_chains(*([chain.mentions for chain in side] for side in (key, response)), singletons=singletons)
    conll = chain_errors.conll_of(chain_errors.conll_counts([scored]))[0]
    assert conll == pytest.approx(float("nan") if expected.conll is None else expected.conll, nan_ok=True)
    chains, truth = scored.predicted, chain_errors._truth(scored)
    for repair in chain_errors._REPAIRS.values():
        chains, _ = repair(chains, truth)
    assert sorted(tuple(sorted(chain)) for chain in chains) == list(scored.gold)


def test_chains_are_correct_partial_missed_or_of_one_string():
    key = marked("[a|Bo] [a|bo] ; [b|Ann] [b|she] [b|her] ; [c|cord] [c|cord] ; [d|lid] [d|it] ; [e|fan] x x")
    response = marked("[a|Bo] [a|bo] ; [b|Ann] [b|she] her ; cord cord ; [d|lid] it ; [e|fan] [f|x] [f|x]")
    assert {name: len(own) for name, own in chain_groups(results(key, response)).items()} == {
        "gold": 5,
        "gold_identical_strings": 2,
        "predicted": 5,
        "correct": 2,
        "partially_correct": 1,
        "missed_entities": 1,
        "identical_strings": 2,
        "identical_strings_correct": 1,
    }
    assert len(chain_groups(results(key, response, singletons=False))["missed_entities"]) == 2


def test_mention_lengths_are_compared_by_welchs_test():
    key = marked("[a|it] [a|the fan] [a|he] ; [b|Ann's old fan] ; a big red lid , a new cord")
    response = marked("[a|it] [a|the fan] [a|he] ; Ann's old fan ; [b|a big red lid] , [b|a new cord]")
    found = mention_lengths(results(key, response))
    assert [found[name][0].value for name in ("correct", "spurious", "missed")] == pytest.approx([4 / 3, 3.5, 4])
    assert found["spurious_less_correct"][1] == pytest.approx(ttest_ind([4, 3], [1, 2, 1], equal_var=False).pvalue)
    assert found["spurious_less_missed"][1] is None


def test_the_twitter_test_set_has_the_gold_counts_of_the_paper(data):
    threads = read_documents(data / "twiconv", ReadOptions(splits=data / "twiconv" / "counts.tsv"))
    run = Results("Gold", tuple(Scored(own, chains=own.chains) for own in threads if own.split == "test"))
    gold, _ = mention_lengths(run)["gold"]
    assert (len(gold.examples), len(chain_groups(run)["gold"]), round(gold.value, 2)) == (408, 123, 1.64)
