"""`corefdesk choose-test` and `align`."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import InputError
from core.formats.io.options import ReadOptions
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.reading_flags import Files, ToFlag, read_files, reading_flags, write_file
from corefdesk._cli.training_flags import parse_all

if TYPE_CHECKING:
    from core.corpora.representative import Selection

app = typer.Typer()

_Output = Annotated[Path | None, typer.Option(metavar="OUT", help="The file to write. Without it, only a preview.")]


@app.command("choose-test")
@reading_flags
def choose_test(
    files: Files,
    options: ReadOptions,
    share: Annotated[float, typer.Option(metavar="X", help="The most of the corpus to take, under 0.15.")] = 0.1,
    check: Annotated[bool, typer.Option("--check", help="Check the files' own test split instead.")] = False,
    output: _Output = None,
    to: ToFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Choose a test set of short, middling and long documents that covers the kinds of mention in the corpus.

    In the output they are the test split, dev stays, and the other documents with chains are train.

    Example: corefdesk choose-test threads.jsonl --output split.jsonl
    """
    from core.corpora.representative import present_test_set, select_test_set

    documents = list(read_files(files, options))
    selection = present_test_set(documents) if check else select_test_set(documents, share)
    if selection is None:
        raise InputError("No document with chains is in the test split. Leave out --check to choose some.")
    for warning in selection.warnings:
        say(f"Warning: {warning}")
    if output:
        moves = selection.moves(documents)
        write_file((replace(one, split=moves.get(one.id, one.split)) for one in documents), output, to)
        say(f"Wrote {output}")
    _print_selection(selection, as_json)


def _print_selection(selection: "Selection", as_json: bool) -> None:
    if as_json:
        checks = {check.measure: check._asdict() | {"share": check.share} for check in selection.checks}
        coverage = {name: {"test": test, "corpus": corpus} for name, (test, corpus) in selection.coverage.items()}
        test = [{"id": profile.name, "band": profile.band} for profile in selection.test]
        print_json({"test": test, "checks": checks, "coverage": coverage, "warnings": selection.warnings})
        return
    rows = [(profile.name, profile.band or "", *profile.sizes) for profile in selection.test]
    print_table(("document", "band", "tokens", "chains", "mentions"), rows, "Test set")
    print_table(selection.CHECK_COLUMNS, [check.cells() for check in selection.checks])
    print_table(("mentions", "test", "corpus"), [(name, *counts) for name, counts in selection.coverage.items()])


@app.command()
@reading_flags
def align(
    files: Files,
    options: ReadOptions,
    rule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Only this rule: singleton, apposition, reflexive, predicative, relative or generic_you. Repeatable.",
        ),
    ] = None,
    accept: Annotated[list[str] | None, typer.Option(metavar="ID", help="Make this doubtful change too.")] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="ID", help="Leave out this change.")] = None,
    output: _Output = None,
    to: ToFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Bring chains into line with the OntoNotes scheme. Doubtful changes are listed, and made only if accepted.

    The input is never changed, so going back to it undoes the step.

    Example: corefdesk align threads.jsonl --output aligned.jsonl
    """
    from core.corpora.schemes import RULES, apply_changes, find_changes, keeps_lone_mentions, left_alone

    if output and any(file.resolve() in (output.resolve(), *output.resolve().parents) for file in files):
        raise InputError(f"{output} would replace or join the input, which is the only way back. Name another file.")
    documents = list(read_files(files, options))
    labelled = [document for document in documents if document.chains]
    if not labelled:
        raise InputError("No document has chains, so there is nothing to align.")
    each = zip(labelled, parse_all(labelled, None), strict=True)
    rules = rule or RULES
    listed = {f"{one.id}:{c.key}": (one, c) for one, parse in each for c in find_changes(one, parse, rules)}
    if unknown := sorted({*(accept or ()), *(reject or ())} - listed.keys()):
        raise InputError(f"There is no change {unknown[0]}. Run the command without it to list their ids.")
    made = {key for key, (_, change) in listed.items() if not change.doubt}.union(accept or ()) - {*(reject or ())}
    changes = defaultdict(list)
    for document, change in map(listed.__getitem__, made):
        changes[document.id].append(change)
    keeps_lone = {document.id: keeps_lone_mentions(document, rules) for document in labelled}
    if output:
        aligned = (
            replace(d, chains=apply_changes(d.chains, changes[d.id], keeps_lone[d.id])) if d.chains else d
            for d in documents
        )
        write_file(aligned, output, to)
    rows = []
    for key, (document, change) in listed.items():
        at_risk = () if keeps_lone[document.id] else document.chains or ()
        goes_too = left_alone(at_risk, {*changes[document.id], change}).get(change)
        rows.append((key, change.describe(document.text, goes_too), key in made, change.doubt))
    if as_json:
        print_json({"changes": [dict(zip(("id", "change", "made", "doubt"), row, strict=True)) for row in rows]})
    else:
        for key, words, is_made, doubt in rows:
            typer.echo("\t".join(("change" if is_made else "leave", key, " ".join(words.split()), doubt or "")))
    verb = f"Wrote {output} with" if output else "With --output it would make"
    say(f"{verb} {len(made):,} of {len(listed):,} changes. Take a doubtful one with --accept ID.")
