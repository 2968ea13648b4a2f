"""`corefdesk score`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from core.evaluation.metrics.chain_metrics import TITLES
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.reading_flags import read_key_and_response, reading_flags
from corefdesk._measuring import parse_for_heads

app = typer.Typer()


@app.command()
@reading_flags
def score(
    key: Annotated[Path, typer.Argument(metavar="KEY", help="The gold labels: a file, a folder or a zip.")],
    response: Annotated[
        Path, typer.Argument(metavar="RESPONSE", help="The same documents, as a system labelled them.")
    ],
    options: ReadOptions,
    singletons: Annotated[
        Literal["keep", "drop"], typer.Option(help="Whether chains of one mention count, on both sides.")
    ] = "keep",
    match: Annotated[
        Literal["exact", "head"], typer.Option(help="Whether mentions match by their whole span or by their head word.")
    ] = "exact",
    as_json: JsonFlag = False,
) -> None:
    """Score a response against a key: MUC, B³, CEAF, BLANC, LEA, the CoNLL mean, and labelled pairs.

    The two may be in different formats. Mentions match by exact span, as in the CoNLL reference scorer.
    `--match head --singletons drop` gives the CorefUD scorer's main figure.

    Example: corefdesk score gold.conll predicted.jsonl --singletons drop
    """
    from core.evaluation.metrics.chain_scoring import score_documents

    keys, responses = read_key_and_response(key, response, options)
    by_head = parse_for_heads if match == "head" else None
    scores = score_documents(keys, responses, singletons=singletons == "keep", by_head=by_head)
    for note in scores.notes:
        say(note)
    record = scores.to_record()
    if as_json:
        print_json(record)
        return
    titles = TITLES | {"pairs": f"Pairs (n {scores.pairs.n:,})"} if scores.pairs.n else TITLES
    rows = [(title, *(record[name][part] for part in ("recall", "precision", "f1"))) for name, title in titles.items()]
    title = f"Documents: {scores.documents:,}; singletons: {singletons}; match: {match}"
    print_table(("", "recall", "precision", "F1"), [*rows, ("CoNLL", "", "", record["conll"])], title)
