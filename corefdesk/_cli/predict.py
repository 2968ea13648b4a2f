"""`corefdesk predict`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from core.documents import Document
from core.formats.io.options import ReadOptions
from core.formats.writing import output_format
from core.models.progress import Progress
from corefdesk._cli.console import JsonFlag, print_json, say
from corefdesk._cli.flags import ClusterFlag
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.reading_flags import Files, ToFlag, TokensFromFlag, read_files, reading_flags, write_file

app = typer.Typer()


@app.command()
@reading_flags
def predict(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="builtin, a trained run's folder, a plug-in's name or rules.")
    ],
    files: Files,
    options: ReadOptions,
    output: Annotated[Path, typer.Option(metavar="OUT", help="The file to write.")],
    to: ToFlag = None,
    tokens_from: TokensFromFlag = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give each pair its score's parts and attention.")] = False,
    singletons: Annotated[bool, typer.Option("--singletons", help="Keep what is mentioned only once.")] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="auto, cuda, mps or cpu.")] = "auto",
    cluster: ClusterFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find chains, and give each pair a label and a probability.

    With a pair run or the rules, a document without pairs gets proposed ones. The input's labels, chains and
    judgements are neither read nor copied to the output.

    Example: corefdesk predict builtin reviews.csv --output predicted.jsonl
    """
    from core.models.bulk import predict_in_bulk

    output_format(output, to)
    documents = read_files(files, options)
    predicted = predict_in_bulk(run, documents, device, cluster, links=False, explain=explain, singletons=singletons)
    counts, report = Counter(documents=0, chains=0, pairs=0, positive=0), ProgressLines()

    def counted() -> Iterator[Document]:
        for document in predicted:
            positive = sum(pair.label == 1 for pair in document.pairs)
            counts.update(documents=1, chains=len(document.chains or ()), pairs=len(document.pairs), positive=positive)
            report(Progress("Documents scored", counts["documents"]))
            yield document

    write_file(counted(), output, to, tokens_from)
    say(f"Wrote {output}. " + ", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize())
    if as_json:
        print_json(counts)
