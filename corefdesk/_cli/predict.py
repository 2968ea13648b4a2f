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
from corefdesk._cli.reading import Files, ToFlag, read_files, reading_flags, write_file

app = typer.Typer()


@app.command()
@reading_flags
def predict(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a trained run.")],
    files: Files,
    options: ReadOptions,
    output: Annotated[Path, typer.Option(metavar="OUT", help="The file to write.")],
    to: ToFlag = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give each pair its score's parts and attention.")] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="auto, cuda, mps or cpu.")] = "auto",
    cluster: ClusterFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find chains with a chain run, or give each pair a label and a probability with a pair run.

    For a pair run, a document without pairs gets proposed ones. The input's labels, chains and judgements are
    neither read nor copied to the output.

    Example: corefdesk predict run reviews.csv --output predicted.jsonl
    """
    from core.models.bulk import predict_documents
    from core.models.runs import read_manifest

    output_format(output, to)
    finds_chains = read_manifest(run)["task"] == "chains"
    counts, report = Counter(documents=0), ProgressLines()

    def counted() -> Iterator[Document]:
        for document in predict_documents(run, read_files(files, options), device, explain, cluster):
            counts.update(_counts(document, finds_chains), documents=1)
            report(Progress("Documents scored", counts["documents"]))
            yield document

    write_file(counted(), output, to)
    say(f"Wrote {output}. " + ", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize())
    if as_json:
        print_json(counts)


def _counts(document: Document, with_chains: bool) -> dict[str, int]:
    counts = {"pairs": len(document.pairs), "positive": sum(pair.label == 1 for pair in document.pairs)}
    return {"chains": len(document.chains or ())} | counts if with_chains else counts
