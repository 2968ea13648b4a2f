"""Charts of praise and blame as plain HTML tables, which the page and the report both show. Labels are escaped."""

import re
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path

from core.opinions.findings import WHOLE, counted
from core.opinions.indexed import OpinionIndex
from core.opinions.shares import Share, Verdict, percent

STYLE = Path(__file__).with_suffix(".css").read_text("utf-8")
FEWEST_REVIEWS = 3
SIDE_BY_SIDE = 5
HOW_TO_READ = (
    "Blame is to the left and praise to the right, as shares of the reviews. One review can do both. Lines and "
    "brackets are 95% intervals: where two overlap much, the difference may be chance."
)

_BARS = 12
_LABEL_CHARACTERS = 60
_SIDES = '<div class="op-figures"><span>Blame</span><span>Praise</span></div>'
_LEADING_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?=$|[ -])")


def charted(verdicts: Mapping[str, Verdict]) -> dict[str, Verdict]:
    """The attributes that most reviews speak of, without the rare ones."""
    common = [name for name, verdict in verdicts.items() if name != WHOLE and verdict.mentioning >= FEWEST_REVIEWS]
    return {name: verdicts[name] for name in common[:_BARS]}


def in_order(groups: Iterable[str]) -> list[str]:
    """Ratings, bands and months from low to high. Other groups stay as they are."""
    numbers = {group: _LEADING_NUMBER.match(group) for group in groups}
    ranks = {group: (float(number[0]), group) for group, number in numbers.items() if number}
    return sorted(ranks, key=ranks.__getitem__) if len(ranks) == len(numbers) else list(numbers)


def share_chart(
    title: str, verdicts: Mapping[str, Verdict], *, with_n: bool = False, link: Callable[[str], str] | None = None
) -> str:
    """A row for each attribute of the same reviews or, `with_n`, for each group. `link` gives a row's address."""
    scale = _scale(verdicts.values())
    head = (
        f'<th>{escape(title)}</th><th class="op-right">Blame</th><td class="op-plot"></td><th>Praise</th>'
        f'<th class="op-right">{"Reviews (n)" if with_n else "Reviews on it"}</th>'
    )
    rows = (
        f'{_label(name, "row", address=link(name) if link else "")}<td class="op-right">{_figure(verdict.blame)}</td>'
        f'<td class="op-plot">{_bars(verdict, scale)}</td><td>{_figure(verdict.praise)}</td>'
        f'<td class="op-right">{verdict.n if with_n else f"{verdict.mentioning:,} of {verdict.n:,}"}</td>'
        for name, verdict in verdicts.items()
    )
    return _table("op-shares", head, rows)


def side_by_side(index: OpinionIndex, field: str, groups: list[str], attributes: Iterable[str]) -> str:
    """A column for each group of reviews and a row for each attribute. The whole product has a scale of its own."""
    whole = index.across(WHOLE, field, groups)
    parts = {attribute: index.across(attribute, field, groups) for attribute in attributes}
    scale = _scale(verdict for row in parts.values() for verdict in row.values())
    head = "<th>Attribute</th>" + "".join(
        _label(group, "col", f"<br><small>{counted(verdict.n, 'review')}</small>{_SIDES}")
        for group, verdict in whole.items()
    )
    rows = (
        _label(name, "row") + "".join(_matrix_cell(verdict, 1 if name == WHOLE else scale) for verdict in row.values())
        for name, row in ({WHOLE: whole} | parts).items()
    )
    return _table("op-matrix", head, rows)


def _matrix_cell(verdict: Verdict, scale: float) -> str:
    if not verdict.mentioning:
        return "<td><small>no opinions</small></td>"
    figures = "".join(f"<span>{_figure(share)}</span>" for share in (verdict.blame, verdict.praise))
    return f'<td>{_bars(verdict, scale)}<div class="op-figures">{figures}</div></td>'


def _table(kind: str, head: str, rows: Iterable[str]) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    table = f'<table class="op-chart {kind}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="op-scroll">{table}</div>'


def _label(name: str, scope: str, below: str = "", address: str = "") -> str:
    short = name if len(name) <= _LABEL_CHARACTERS else f"{name[: _LABEL_CHARACTERS - 1]}…"
    label = f'<a class="cd-link" href="{escape(address)}">{escape(short)}</a>' if address else escape(short)
    return f'<th scope="{scope}" title="{escape(name)}">{label}{below}</th>'


def _figure(share: Share) -> str:
    low, high = share.interval
    interval = f"<small>({low * 100:.0f}–{high * 100:.0f})</small>"
    return f'<span title="{share.reviews:,} of {share.n:,}">{escape(percent(share.value))} {interval}</span>'


def _scale(verdicts: Iterable[Verdict]) -> float:
    return max((share.interval[1] for verdict in verdicts for share in (verdict.praise, verdict.blame)), default=1)


def _bars(verdict: Verdict, scale: float) -> str:
    halves = ""
    for share in (verdict.blame, verdict.praise):
        low, high = (bound / scale for bound in share.interval)
        halves += (
            f'<div class="op-half"><div class="op-bar" style="width: {share.value / scale:.1%}"></div>'
            f'<div class="op-whisker" style="left: {low:.1%}; width: {high - low:.1%}"></div></div>'
        )
    return f'<div class="op-bars" aria-hidden="true">{halves}</div>'
