"""`corefdesk score`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from core.evaluation.metrics.chain_metrics import TITLES
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.reading import read_key_and_response, reading_flags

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
    as_json: JsonFlag = False,
) -> None:
    """Score a response against a key: MUC, B³, CEAF, BLANC, LEA, the CoNLL mean, and labelled pairs.

    The two may be in different formats. Mentions match by exact span, as in the CoNLL reference scorer.

    Example: corefdesk score gold.conll predicted.jsonl --singletons drop
    """
    from core.evaluation.metrics.chain_scoring import score_documents

    keys, responses = read_key_and_response(key, response, options)
    scores = score_documents(keys, responses, singletons=singletons == "keep")
    for note in scores.notes:
        say(note)
    record = scores.to_record()
    if as_json:
        print_json(record)
        return
    titles = TITLES | {"pairs": f"Pairs (n {scores.pairs.n:,})"} if scores.pairs.n else TITLES
    rows = [(title, *(record[name][part] for part in ("recall", "precision", "f1"))) for name, title in titles.items()]
    title = f"Documents: {scores.documents:,}; singletons: {singletons}"
    print_table(("", "recall", "precision", "F1"), [*rows, ("CoNLL", "", "", record["conll"])], title)
