"""`corefdesk convert` and `corefdesk stats`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from core.corpora.counts import corpus_tables, count_corpus
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.reading_flags import (
    Files,
    ToFlag,
    TokensFromFlag,
    importing_flags,
    read_files,
    reading_flags,
    write_file,
)

app = typer.Typer()


@app.command()
@importing_flags
def convert(
    files: Files,
    options: ReadOptions,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")],
    to: ToFlag = None,
    tokens_from: TokensFromFlag = None,
) -> None:
    """Write documents in another format.

    The extension of OUT chooses it: .jsonl (native), .conll (conll2012), .conllu (corefud), .jsonlines (e2e), .tsv
    (webanno) or .csv (pairs; also --to judgements or predictions). Add .gz to compress.

    Example: corefdesk convert reviews.xlsx --domain kettle --output reviews.jsonl
    """
    write_file(read_files(files, options), output, to, tokens_from)
    say(f"Wrote {output}")


@app.command()
@reading_flags
def stats(files: Files, options: ReadOptions, as_json: JsonFlag = False) -> None:
    """Count documents, tokens, chains, mentions and pairs, in all and by split, genre and domain.

    Example: corefdesk stats ontogum/ --splits documents.tsv
    """
    counts = count_corpus(read_files(files, options))
    if as_json:
        record = asdict(counts)
        print_json(record.pop("total") | record)
        return
    rows = [("all", counts.total)]
    for title, parts in (("split", counts.splits), ("genre", counts.genres), ("domain", counts.domains)):
        rows += [(f"{title} {name}", part) for name, part in parts.items()]
    columns = ("documents", "tokens", "chains", "mentions", "pairs")
    print_table(("", *columns), ([name, *(f"{getattr(part, c):,}" for c in columns)] for name, part in rows))
    for table in corpus_tables(counts):
        print_table(table.columns, table.rows, table.title)
