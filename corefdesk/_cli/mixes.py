"""`corefdesk mix` and `experiments`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.corpora.splits import with_splits
from core.documents import SPLITS, Document
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.formats.reading import Report, read_corpora
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.figures import print_figures
from corefdesk._cli.folds import FoldsFlag, SeedsFlag, measure
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.reading_flags import Files, ToFlag, print_report, reading_flags, write_file
from corefdesk._cli.training_flags import OutputFolder, PresetFlag, RunFlags, configure_chains, parse_all, run_flags

if TYPE_CHECKING:
    from core.corpora.mixes import Entry, Part, Size
    from core.models.chains.config import ChainConfig
    from core.models.folds.plans import FoldPlan

app = typer.Typer()


def _repeatable(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=f"{help} Repeatable.")


@app.command()
@reading_flags
def mix(
    files: Files,
    options: ReadOptions,
    genres: Annotated[list[str] | None, _repeatable("FILE=A,B", "Take only these genres of that file.")] = None,
    cap: Annotated[list[str] | None, _repeatable("FILE=N", "Take at most so many of its training tokens.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="OUT", help="Write the mix, with its dev and test.")] = None,
    to: ToFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Show each part of a training mix, and write the mix for `train chains`. Each FILE is a part.

    Example: corefdesk mix threads.jsonl ontogum --genres ontogum=conversation,vlog --cap ontogum=20000
    """
    from core.corpora.mixes import Part, choose_mix, mix_sizes

    kinds, caps = _by_file("--genres", genres, files), _by_file("--cap", cap, files)
    if wrong := [value for value in caps.values() if not value.isdecimal()]:
        raise InputError(f"--cap needs a number of tokens, not {wrong[0]!r}.")
    documents = _read(files, options)
    entries, parts = list(documents), []
    for file in map(str, files):
        wanted = tuple(filter(None, map(str.strip, kinds.get(file, "").split(","))))
        have = sorted({entry.genre for entry in entries if entry.corpus == file and entry.genre})
        if unknown := [genre for genre in wanted if genre not in have]:
            raise InputError(f"{file} has no genre {unknown[0]!r}. It has: {', '.join(have) or 'none'}.")
        parts.append(Part((file,), wanted, int(caps[file]) if file in caps else None))
    if output:
        write_file((documents[e] for split in SPLITS for e in choose_mix(entries, parts, split)), output, to)
        say(f"Wrote {output}")
    sizes = mix_sizes(entries, parts)
    if as_json:
        print_json({"parts": [size._asdict() for size in sizes[:-1]], "all": sizes[-1]._asdict()})
    else:
        _print_sizes(sizes, "share")


@app.command()
@reading_flags
@run_flags
def experiments(
    files: Files,
    options: ReadOptions,
    flags: RunFlags,
    in_domain: Annotated[list[Path], _repeatable("FILE", "The corpus to adapt to, which gives dev and test.")],
    output: OutputFolder,
    spoken: Annotated[list[str] | None, _repeatable("GENRE", "For D, in place of the genre group spoken.")] = None,
    written: Annotated[list[str] | None, _repeatable("GENRE", "For E, in place of the genre group written.")] = None,
    cap: Annotated[int | None, typer.Option(metavar="N", min=1, help="The most out-of-domain tokens to use.")] = None,
    preset: PresetFlag = "quick",
    folds: FoldsFlag = None,
    seeds: SeedsFlag = 1,
    as_json: JsonFlag = False,
) -> None:
    """Train the Twitter paper's experiments A to E, and print its Tables 3 and 4. FILE... is out of domain.

    Each run gets a folder inside the output, and finished runs are not repeated.

    Example: corefdesk experiments ontogum --splits ontogum-splits.csv --in-domain threads.jsonl --output runs
    """
    from core.corpora.mixes import Part, experiment_sizes, genres_in_group, plan_experiments
    from core.evaluation.papers.twitter_tables import genre_table, twitter_records, twitter_tables
    from core.models.folds.plans import FoldPlan

    config, documents = configure_chains(preset, flags), _read([*in_domain, *files], options)
    entries, inside, outside = list(documents), Part(tuple(map(str, in_domain))), Part(tuple(map(str, files)), (), cap)
    kinds = (given or genres_in_group(entries, group) for given, group in ((spoken, "spoken"), (written, "written")))
    plan = plan_experiments(entries, inside, outside, *kinds)
    metrics = _train_mixes(documents, plan, config, FoldPlan(folds, seeds), output, flags.cluster)
    sizes, tables = experiment_sizes(entries, plan), twitter_tables(metrics)
    if as_json:
        print_json({"mixes": [size._asdict() for size in sizes], "results": twitter_records(tables)})
    else:
        _print_sizes(sizes, "in domain")
        print_figures([*tables.values(), genre_table(metrics)])


def _train_mixes(
    documents: Mapping["Entry", Document],
    plan: dict[str, list["Part"]],
    config: "ChainConfig",
    repeats: "FoldPlan",
    output: Path,
    cluster: str | None,
) -> dict[tuple[str, bool], dict[str, Any]]:
    from core.models.chains.training import check_requirements, train
    from core.models.folds.experiments import fold_mix, plan_runs
    from core.models.folds.shared_states import sharing_states

    check_requirements(config)
    mixes = {name: fold_mix(documents, plan, name, repeats.folds) for name in plan}
    used = {(document.id, document.text): document for mix in mixes.values() for document in mix.documents}
    parse_of, metrics = dict(zip(used, parse_all(list(used.values()), cluster), strict=True)), {}
    with sharing_states():
        for (name, verbs), settings in plan_runs(config).items():
            folder, (chosen, folds, rotates) = output / (name if verbs else f"{name}-without-verbs"), mixes[name]
            say(f"Experiment {name} in {folder}")
            parses = [parse_of[document.id, document.text] for document in chosen]
            if repeats.trainings > 1:
                run = measure(chosen, parses, settings, replace(repeats, folds=folds), folder, rotates=rotates)
                metrics[name, verbs] = run | {"folds": repeats.folds}
            else:
                metrics[name, verbs] = train(chosen, parses, settings, folder, on_progress=ProgressLines())
    return metrics


def _by_file(flag: str, choices: Iterable[str] | None, files: Sequence[Path]) -> dict[str, str]:
    chosen = {}
    for choice in choices or ():
        name, _, value = choice.rpartition("=")
        named = [str(file) for file in files if name and (Path(name) == file or name == file.name)]
        if len(named) != 1:
            raise InputError(f"{flag} {choice} must name one of the files before the =: {', '.join(map(str, files))}.")
        chosen[named[0]] = value
    return chosen


def _read(files: Sequence[Path], options: ReadOptions) -> dict["Entry", Document]:
    """The documents that have chains."""
    from core.corpora.mixes import Entry

    report = Report()
    read = [(str(file), document) for file, document in read_corpora(files, options, report)]
    print_report(report)
    split = zip(read, with_splits(document for _, document in read), strict=True)
    documents = {Entry.of(one, file): one for (file, _), one in split if one.chains is not None}
    if empty := set(map(str, files)) - {entry.corpus for entry in documents}:
        raise InputError(f"{min(empty)} has no document with chains, so it cannot be part of a mix.")
    return documents


def _print_sizes(sizes: Iterable["Size"], share: str) -> None:
    print_table(
        ("", "documents", "tokens", "chains", "mentions", share), [size.cells() for size in sizes], "Training data"
    )
