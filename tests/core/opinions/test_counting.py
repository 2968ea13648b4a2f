"""Groups of attributes, counts of reviews, breakdowns and the report."""

import re

import pytest
from scipy.stats import binomtest

from core.documents import Document
from core.errors import InputError
from core.opinions import charts
from core.opinions.breakdowns import PRODUCT, review_groups
from core.opinions.findings import WHOLE
from core.opinions.grouping import AttributeEdit, Edits, name_attributes
from core.opinions.indexed import index_in_memory
from core.opinions.report import named_field, report_html
from core.opinions.shares import Share, Verdict
from tests.core.opinions.test_extraction import findings_of

ROWS = [
    ("<b>Ace</b>", "5", "The display is great. The display is sharp. I love the display."),
    ("<b>Ace</b>", "5", "The display is great.  The display is sharp. I love the display."),
    ("<b>Ace</b>", "1", "The screen is awful <script>x</script>."),
    ("Bolt", "1", "The display is sharp but fragile. The chair is nice."),
    ("Bolt", "5", "It came on Monday."),
]


@pytest.fixture(scope="module")
def index():
    documents = (
        Document(f"r{n}", text, "phone", extra={"product": product, "rating": rating})
        for n, (product, rating, text) in enumerate(ROWS)
    )
    with index_in_memory(findings_of(*documents)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("counts", "names"),
    [
        ({"screen": 1, "display": 2, "lid": 1}, ["display", "display", "lid"]),
        ({"photo": 3, "picture quality": 1, "picture frame": 1}, ["photo", "photo", "picture frame"]),
        ({"wi-fi": 1, "wifi": 2, "quality": 1}, ["wifi", "wifi", "quality"]),
    ],
)
def test_a_group_takes_its_commonest_wording(counts, names):
    named = name_attributes(counts, Edits())
    assert [named[wording] for wording in counts] == names


def test_an_edit_reaches_the_synonyms_that_its_file_did_not_have():
    edits = Edits({"screen": AttributeEdit("screen", "Panel"), "picture": AttributeEdit("picture", hidden=True)})
    assert name_attributes({"display": 1, "photo": 1}, edits) == {"display": "Panel"}


def test_a_review_counts_once_however_much_it_says_and_however_often_it_is_there(index):
    assert (index.rows_read(), index.reviews()) == (5, 4)
    assert index.verdicts()["display"] == Verdict(n=4, mentioning=3, praising=2, blaming=2)
    assert index.tallies()[0][:5] == ("<b>Ace</b>", "display", 6, 0, 1)


def test_groups_have_their_own_n(index):
    assert index.fields() == [PRODUCT, "Rating"]
    assert index.across("display", "Rating", ["1", "5"]) == {"1": Verdict(2, 2, 1, 2), "5": Verdict(2, 1, 1, 0)}
    assert index.verdicts((PRODUCT, "Bolt"))["display"] == Verdict(2, 1, 1, 1)


@pytest.mark.parametrize(("reviews", "n"), [(0, 7), (3, 10), (150, 150), (1, 5000)])
def test_the_interval_is_wilsons(reviews, n):
    assert Share(reviews, n).interval == pytest.approx(binomtest(reviews, n).proportion_ci(method="wilson"), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "cells", "field", "groups"),
    [
        ("date", ["2021-03-30", "2021-04-01"], "Date (month)", ["2021-03", "2021-04"]),
        ("day", ["01/03/2021", "25/04/2021"], "Day (month)", ["2021-03", "2021-04"]),
        ("posted", ["March 3, 2015", "May 9, 2016"], "Posted (month)", ["2015-03", "2016-05"]),
        ("unixReviewTime", [1400000000, 1500000000], "Unixreviewtime (month)", ["2014-05", "2017-07"]),
        ("brand", ["May", "NA"], "Brand", ["May", "NA"]),
        ("year", ["2020", "2021"], "Year", ["2020", "2021"]),
        ("price", range(16), "Price", ["0 to 3", "4 to 7", "8 to 11", "12 to 15"]),
    ],
)
def test_a_column_becomes_groups(name, cells, field, groups):
    rows = list(review_groups({str(n): {name: cell} for n, cell in enumerate(cells)}))
    assert list(dict.fromkeys(row[:2] for row in rows)) == [(field, group) for group in groups]


def test_the_report_stands_alone_quotes_reviews_as_text_and_leaves_out_rare_attributes(index):
    assert list(charts.charted(index.verdicts())) == ["display"]
    report = report_html(index, "<i>Phones</i>", "", [named_field(index, "rating")])
    assert not re.search(r"<script|<i>|<b>Ace|src=|href=|url\(", report)
    for part in (
        "4 reviews, not counting 1 duplicate",
        "By product",
        "By rating",
        "<b>awful</b>",
        "&lt;b&gt;Ace",
        WHOLE,
    ):
        assert part in report
    assert "chair" not in report
    with pytest.raises(InputError, match="They differ in: Product, Rating"):
        named_field(index, "colour")
