"""An analysis as files: one HTML page that needs no network, and its tables as CSV or LaTeX."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import plotly.graph_objects as go
import streamlit as st

from annotations.analysis.saved_slices import saved_slices
from annotations.documents.exports import offer_download
from annotations.runs.finished import Run
from core.evaluation.analysis import thresholds
from core.evaluation.analysis.chain_errors import error_table
from core.evaluation.analysis.results import Example, Results
from core.evaluation.analysis.summary import all_tables
from core.evaluation.tables import Table
from webapp.components import address, charts
from webapp.components.browser import STYLE
from webapp.components.figures import table_html
from webapp.components.text import counted, moment, quiet, safe
from webapp.views.analyse.coverage import chain_origin
from webapp.views.analyse.examples import Source, caption, example_html, most_telling

_EXAMPLES_EACH = 10
_PAGE_STYLE = """body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
summary { cursor: pointer; font-weight: 600; } article { border-top: 1px solid var(--cd-line); padding: 0.6rem 0; }"""


def export_analysis(sources: Sequence[Source]) -> None:
    formats: dict[str, tuple[str, Callable[[Path, list[Table]], None]]] = {
        "HTML report": ("analysis.html", partial(_write_report, sources)),
        "CSV tables": ("analysis-tables.zip", _write_csv),
        "LaTeX tables": ("analysis-tables.tex", _write_latex),
    }
    name, write = formats[address.view(formats, name="as")]
    quiet("Each has every table of the analysis. The report also has the charts, and examples that quote the texts.")
    if st.button("Prepare the file", type="primary"):
        member = sources[0].member
        with st.spinner("Writing the file"):
            tables = all_tables([source.results for source in sources], saved_slices(member))
            download = offer_download(member, name, lambda path: write(path, tables))
        route = f"/api/projects/{member.project_id}/downloads/{download.token}"
        st.html(f'<a class="cd-button" href="{route}" download>Download {name}</a>')


def _write_csv(path: Path, tables: list[Table]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for table in tables:
            archive.writestr(re.sub(r"\W+", "-", table.title.lower()) + ".csv", table.to_csv())


def _write_latex(path: Path, tables: list[Table]) -> None:
    parts = ["% Needs \\usepackage{booktabs}\n", *(table.to_latex() for table in tables if table.rows)]
    path.write_text("\n".join(parts), encoding="utf-8")


def _write_report(sources: Sequence[Source], path: Path, tables: list[Table]) -> None:
    runs, first = [source.results for source in sources], sources[0].results.documents[0]
    scope = (
        f"{counted(len(runs[0].documents), 'document')} (split: {address.get('split')}"
        f"{f'; gold labels: {labels}' if (labels := address.get('labels')) else ''}). Chains of one mention are "
        f"{'counted' if first.singletons else 'dropped'}. Made by Corefdesk at {moment(time.time())}."
    )
    about = [*(f"Run {source.run.title}" for source in sources), scope, chain_origin([s.run for s in sources])]
    body = ["<h1>Error analysis</h1>", *(f"<p>{safe(line)}</p>" for line in about if line)]
    for table in tables:
        body += [f"<h2>{safe(table.title)}</h2>", table_html(table.columns, table.rows) if table.rows else ""]
        body.append(f'<p class="cd-quiet">{safe(table.note)}</p>')
    for number, (title, figure) in enumerate(_charts(runs)):
        figure.update_layout(template="plotly_white", height=380, margin_t=20)
        body.append(f"<h2>{safe(title)}</h2>")
        body.append(figure.to_html(full_html=False, include_plotlyjs=not number, config={"displayModeBar": False}))
    for _, run, results in sources:
        body.append(f"<h2>{safe(results.name)}: examples</h2>")
        body += (_examples(run, title, examples) for title, examples in _errors(results) if examples)
    style = STYLE + _PAGE_STYLE
    head = f'<meta charset="utf-8"><title>Error analysis</title><link rel="icon" href="data:,"><style>{style}</style>'
    path.write_bytes(f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(body)}</body></html>'.encode())


def _charts(runs: Sequence[Results]) -> Iterator[tuple[str, go.Figure]]:
    for run in runs:
        if run.with_chains:
            yield f"{run.name}: what fixing each type of error would gain", charts.gains(error_table(run))
    if sure := [run for run in runs if thresholds.with_probability(run)]:
        curves = {run.name: thresholds.precision_recall(run) for run in sure}
        yield "Precision and recall", charts.precision_recall(curves, thresholds.own_threshold(sure[0]))
        yield "Calibration curve", charts.calibration({run.name: thresholds.calibration(run) for run in sure})


def _errors(run: Results) -> Iterator[tuple[str, Sequence[Example]]]:
    for outcome in ("false positive", "false negative"):
        yield outcome.capitalize(), [pair for pair in run.pairs if pair.outcome == outcome]
    for title, errors, _ in error_table(run).rows if run.with_chains else ():
        yield str(title), errors.examples


def _examples(run: Run, title: str, examples: Sequence[Example]) -> str:
    shown = most_telling(examples)[:_EXAMPLES_EACH]
    items = (f'<article><div class="cd-quiet">{safe(caption(run, e))}</div>{example_html(e)}</article>' for e in shown)
    return f"<details><summary>{safe(title)}: {len(shown)} of {len(examples):,}</summary>{''.join(items)}</details>"
