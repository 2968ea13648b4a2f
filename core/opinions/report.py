"""An analysis as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

from core.errors import InputError
from core.formats.io.columns import find_column
from core.opinions import charts
from core.opinions.breakdowns import PRODUCT
from core.opinions.findings import WHOLE, counted
from core.opinions.indexed import Among, OpinionIndex, Quoted
from core.opinions.shares import Verdict, percent

REPORT = "report.html"

_QUOTATIONS = 3
_GROUPS_LISTED = 24
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #20242c; background: #fff; max-width: 64rem; margin: 2rem auto;
  padding: 0 1rem; }
h1, h2, h3, p, blockquote { overflow-wrap: anywhere; }
h2 { margin-top: 2.5rem; } h3 { margin-bottom: 0; } section { break-inside: avoid; }
.quiet, cite { color: #5c6370; font-size: 0.875rem; font-style: normal; } cite { display: block; }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 2rem; }
blockquote { margin: 0 0 0.7rem; padding-left: 0.8rem; border-left: 3px solid #1f9e6e; }
.blame blockquote { border-color: #d9534f; }
"""


def report_html(
    index: OpinionIndex, title: str, method: str, fields: Sequence[str] = (), group: tuple[str, str] | None = None
) -> str:
    """Products stand side by side, and so do the groups of `fields`. With a `group`, the findings are its reviews'."""
    verdicts = index.verdicts(group)
    attributes = charts.charted(verdicts)
    parts = [f"<h1>{escape(title)}</h1>"]
    if group:
        parts.append(f"<p><b>{escape(': '.join(group))}</b></p>")
    parts += [f"<p>{escape(headline(index, verdicts, group))}</p>", "<h2>What reviews praise and blame</h2>"]
    if attributes:
        parts += [charts.share_chart("Attribute", attributes), _quiet(charts.HOW_TO_READ)]
    else:
        parts.append(_quiet(f"No attribute comes up in {charts.FEWEST_REVIEWS} reviews or more."))
    for field in dict.fromkeys([*({PRODUCT} & {*index.fields()}), *fields]):
        parts += _breakdown(index, field, attributes)
    parts.append("<h2>In the reviewers' words</h2>")
    for attribute in (name for name in (WHOLE, *attributes) if name in verdicts):
        parts.append(_finding(index, Among(attribute=attribute, rival=False, group=group), verdicts[attribute]))
    caution = "Software read the reviews and makes mistakes, so use the shares to compare and not as a census."
    parts += ["<h2>Method</h2>", _quiet(f"{method} {caution} The intervals allow for sampling, not for its mistakes.")]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}{charts.STYLE}</style></head>\n<body>\n"
        + "\n".join(parts)
        + "\n</body></html>\n"
    )


def headline(index: OpinionIndex, verdicts: Mapping[str, Verdict], group: tuple[str, str] | None) -> str:
    """The main findings, in a few sentences."""
    n = index.reviews(group)
    repeats = 0 if group else index.rows_read() - n
    sentences = [counted(n, "review") + (f", not counting {counted(repeats, 'duplicate')}." if repeats else ".")]
    if whole := verdicts.get(WHOLE):
        sentences.append(f"{whole.praise} praise the product as a whole and {whole.blame} blame it.")
    attributes = charts.charted(verdicts)
    for verb, shares in (
        ("praised", {name: verdict.praise.value for name, verdict in attributes.items()}),
        ("blamed", {name: verdict.blame.value for name, verdict in attributes.items()}),
    ):
        if most := sorted(filter(shares.get, shares), key=shares.__getitem__, reverse=True)[:3]:
            sentences.append(f"Most {verb}: {', '.join(f'{name} ({percent(shares[name])})' for name in most)}.")
    return " ".join(sentences)


def named_field(index: OpinionIndex, column: str) -> str:
    """The field that a file's column became."""
    fields = index.fields()
    if field := find_column(fields, column, f"{column} month", f"{column} column"):
        return field
    raise InputError(
        f"The reviews cannot be broken down by {column!r}. They differ in: {', '.join(fields) or 'nothing'}."
    )


def _breakdown(index: OpinionIndex, field: str, attributes: Mapping[str, Verdict]) -> Iterator[str]:
    groups = list(index.groups(field))
    yield f"<h2>By {escape(field.lower())}</h2>"
    yield charts.side_by_side(index, field, charts.in_order(groups[: charts.SIDE_BY_SIDE]), attributes)
    if len(groups) > charts.SIDE_BY_SIDE:
        listed = charts.in_order(groups[:_GROUPS_LISTED])
        yield _quiet(
            f"Above, the {charts.SIDE_BY_SIDE} with the most reviews. Below, the product as a whole in {len(listed)} "
            f"of the {len(groups):,}."
        )
        yield charts.share_chart(field, index.across(WHOLE, field, listed), with_n=True)


def _finding(index: OpinionIndex, among: Among, verdict: Verdict) -> str:
    name = among.attribute or WHOLE
    counts = f"Of {counted(verdict.n, 'review')}, {verdict.praise} praise it and {verdict.blame} blame it."
    if others := [wording for wording in index.wordings(name) if wording not in (name, WHOLE)][:6]:
        counts += f" It includes {', '.join(others)}."
    sides = []
    for side, sign in (("blame", -1), ("praise", 1)):
        quotations = map(_quotation, index.quotations(among._replace(polarity=sign), _QUOTATIONS))
        sides.append(f'<div class="{side}">{"".join(quotations)}</div>')
    title = "The product as a whole" if name == WHOLE else name[:1].upper() + name[1:]
    return f'<section><h3>{escape(title)}</h3>{_quiet(counts)}<div class="sides">{"".join(sides)}</div></section>'


def _quotation(quoted: Quoted) -> str:
    opinion, text, _ = quoted
    marked, position = "", opinion.sentence.start
    for span in opinion.cue:
        marked += f"{escape(text[position : span.start])}<b>{escape(span.of(text))}</b>"
        position = span.end
    marked += escape(text[position : opinion.sentence.end])
    source = f"{'Praise' if opinion.polarity > 0 else 'Blame'} · {opinion.product[:60]}"
    if opinion.target and opinion.antecedent:
        source += f" · “{opinion.target.of(text)}” is “{opinion.antecedent.of(text)}”"
    return f"<blockquote>“{marked}”<cite>{escape(source)}</cite></blockquote>"


def _quiet(text: str) -> str:
    return f'<p class="quiet">{escape(text)}</p>'
