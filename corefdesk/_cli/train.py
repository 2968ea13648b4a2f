"""`corefdesk train pairs` and `corefdesk compare`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.corpora.splits import with_splits
from core.documents import Document
from core.errors import InputError
from core.formats.options import ReadOptions
from core.models.progress import Progress
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.progress import ProgressLines
from corefdesk._cli.reading import Files, read_files, reading_flags

if TYPE_CHECKING:
    from core.knowledge.lookup import Knowledge
    from core.knowledge.ranking import Cutoff
    from core.models.pairs.comparison import Table
    from core.models.pairs.config import PairConfig
    from core.parses import Parse

app = typer.Typer()
train_app = typer.Typer(
    help="Train a model.\n\nExample: corefdesk train pairs reviews.jsonl --output run", no_args_is_help=True
)
app.add_typer(train_app, name="train")

_Output = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. Give it again to resume.")]
_Preset = Annotated[
    str, typer.Option(metavar="NAME", help="The settings to start from: default, quick, large or paper.")
]
_Encoder = Annotated[str | None, typer.Option(metavar="NAME", help="A Hugging Face encoder's name or folder.")]
_Epochs = Annotated[int | None, typer.Option(metavar="N", help="Epochs that tune the encoder; 0 leaves it frozen.")]
_Seed = Annotated[int | None, typer.Option(metavar="N", help="Reproduces a run on a CPU. [default: 0]")]
_Device = Annotated[str | None, typer.Option(metavar="NAME", help="auto, cuda, mps or cpu. [default: auto]")]
_PerDomain = Annotated[
    bool | None, typer.Option("--per-domain/--pooled", help="One model for each domain, or one for all.")
]
_Split = Annotated[
    str | None, typer.Option(metavar="NAME", help="document, or paper to split pairs at random. [default: document]")
]
_General = Annotated[Path | None, typer.Option(metavar="FILE", help="OMCS triples, or ConceptNet's dump.")]
_Confidence = Annotated[float | None, typer.Option(metavar="X", help="Keep triples whose confidence reaches this.")]
_Affect = Annotated[Path | None, typer.Option(metavar="FILE", help="SenticNet's values or vectors.")]
_Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any other setting, such as learning_rate=2e-5 or top_k=10."),
]


@train_app.command()
@reading_flags
def pairs(
    files: Files,
    options: ReadOptions,
    output: _Output,
    preset: _Preset = "default",
    variant: Annotated[
        str | None, typer.Option(metavar="NAME", help="default, paper, rules, or a baseline or ablation such as c2f.")
    ] = None,
    encoder: _Encoder = None,
    epochs: _Epochs = None,
    seed: _Seed = None,
    device: _Device = None,
    per_domain: _PerDomain = None,
    split: _Split = None,
    general: _General = None,
    min_confidence: _Confidence = None,
    affect: _Affect = None,
    settings: _Settings = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a model that says whether an anaphor refers to a mention.

    It learns from the train split, selects on dev and reports on dev and test. Unlabelled documents feed knowledge
    mining. A document with chains and no labelled pairs gives the pairs that its chains imply.

    Example: corefdesk train pairs reviews.jsonl unlabelled.jsonl.gz --output run --general omcs.tsv
    """
    flags = {"encoder": encoder, "epochs": epochs, "seed": seed, "device": device, "per_domain": per_domain}
    config, cutoff = _configure(preset, flags | {"split": split, "variant": variant}, settings)
    documents = with_splits(read_files(files, options))
    (metrics,) = _train_all(documents, {output: config}, cutoff, general, min_confidence, affect)
    if as_json:
        print_json(metrics)
    else:
        _print_metrics(metrics)


@app.command()
@reading_flags
def compare(
    files: Files,
    options: ReadOptions,
    output: _Output,
    preset: _Preset = "quick",
    variant: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only these, beside the paper's model. Repeatable.")
    ] = None,
    encoder: _Encoder = None,
    epochs: _Epochs = None,
    seed: _Seed = None,
    device: _Device = None,
    per_domain: _PerDomain = None,
    split: _Split = None,
    general: _General = None,
    min_confidence: _Confidence = None,
    affect: _Affect = None,
    settings: _Settings = None,
    as_json: JsonFlag = False,
) -> None:
    """Train the review paper's baselines and ablations, and print its Tables 3 and 4.

    Each run gets a folder inside the output, and finished runs are not repeated. Intervals come from a bootstrap over
    the test documents.

    Example: corefdesk compare reviews.jsonl --output runs --general omcs.tsv --affect senticnet.tsv
    """
    from core.models.pairs.comparison import compare_runs
    from core.models.pairs.variants import VARIANTS

    flags = {"encoder": encoder, "epochs": epochs, "seed": seed, "device": device, "per_domain": per_domain}
    config, cutoff = _configure(preset, flags | {"split": split}, settings)
    runs = {output / name: replace(config, variant=name) for name in ("paper", *(variant or VARIANTS))}
    documents = with_splits(read_files(files, options))
    if config.split == "document" and not any(d.split == "test" and d.is_labelled for d in documents):
        raise InputError("No labelled document is in the test split, so there is nothing to compare on. Add some.")
    results = _train_all(documents, runs, cutoff, general, min_confidence, affect)
    baselines, ablations = compare_runs({metrics["variant"]: metrics for metrics in results})
    if as_json:
        print_json({"baselines": asdict(baselines), "ablations": asdict(ablations)})
    else:
        _print_comparison(baselines, baselines.domains)
        _print_comparison(ablations, ())


def _configure(preset: str, flags: Mapping[str, Any], settings: list[str] | None) -> tuple["PairConfig", "Cutoff"]:
    from core.models.pairs.config import PRESETS, PairConfig

    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    chosen, cutoff = PRESETS[preset].config.to_record(), asdict(PRESETS[preset].cutoff)
    for setting in settings or ():
        name, equals, text = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise InputError(f"--set {setting} needs a name and a value, as in --set batch_size=8.")
        value = text if isinstance(chosen.get(name), str) else _literal(text)
        if name in cutoff and type(value) not in {"top_k": (int, type(None)), "min_count": (int,)}.get(
            name, (int, float)
        ):
            raise InputError(f"--set {setting} needs a number, as in --set {name}=5.")
        (cutoff if name in cutoff else chosen)[name] = value
    chosen |= {name: value for name, value in flags.items() if value is not None}
    return PairConfig.from_record(chosen), replace(PRESETS[preset].cutoff, **cutoff)


def _literal(text: str) -> Any:
    try:
        return None if text == "all" else json.loads(text.lower())
    except ValueError:
        return text


def _train_all(
    documents: list[Document],
    runs: Mapping[Path, "PairConfig"],
    cutoff: "Cutoff",
    general: Path | None,
    min_confidence: float | None,
    affect: Path | None,
) -> list[dict[str, Any]]:
    """The runs differ only in their variant, so they share parses and knowledge."""
    from core.knowledge.lookup import build_knowledge
    from core.knowledge.readers import read_affect, read_general
    from core.models.pairs.datasets import choose_splits
    from core.models.runs import check_folder

    if min_confidence is not None and general is None:
        raise InputError("--min-confidence filters the triples of --general. Give that file too.")
    planned, notes = choose_splits(documents, next(iter(runs.values())))
    for note in notes:
        say(f"Note: {note}")
    for folder in runs:
        check_folder(folder)
    sources = read_general(general, min_confidence) if general else None, read_affect(affect) if affect else None

    from core.models.pairs.training import check_requirements, train

    for config in runs.values():
        check_requirements(config)
    parses: list[Parse] = []
    knowledge = build_knowledge(planned, _parse(documents, keep=parses), *sources, cutoff=cutoff)
    labelled = [document for document in documents if document.is_labelled]
    _describe(knowledge, documents)
    results = []
    for folder, config in runs.items():
        say(f"Run {config.variant} in {folder}")
        results.append(train(labelled, parses, config, folder, knowledge, ProgressLines()))
        for note in results[-1]["notes"][len(notes) :]:
            say(f"Note: {note}")
    return results


def _parse(documents: Sequence[Document], keep: list["Parse"]) -> Iterator["Parse"]:
    """Only the labelled documents' parses are kept in memory."""
    from core.parsing import parse_documents

    report = ProgressLines()
    for done, (document, parse) in enumerate(zip(documents, parse_documents(documents), strict=True)):
        report(Progress("Parsing and mining", done, len(documents)))
        if document.is_labelled:
            keep.append(parse)
        yield parse


def _describe(knowledge: "Knowledge", documents: Sequence[Document]) -> None:
    say(f"Knowledge {knowledge.version}: {', '.join(knowledge.sources) or 'none'}")
    labelled = {document.domain_name for document in documents if document.is_labelled}
    if labelled and (idle := sorted(set(knowledge.domains) - labelled)):
        say(
            f"Note: no labelled document has the domain {', '.join(idle[:5])}, so training reads none of its knowledge."
        )


def _print_metrics(metrics: Mapping[str, Any]) -> None:
    columns = ("precision", "recall", "f1", "pairs", "positive")
    rows: list[tuple[object, ...]] = []
    for split in ("dev", "test"):
        if own := metrics[split]:
            rows += [(split, domain, *(scores[name] for name in columns)) for domain, scores in own["domains"].items()]
            if len(own["domains"]) > 1:
                rows.append((split, "(mean)", "", "", own["f1"], own["pooled"]["pairs"], own["pooled"]["positive"]))
    if rows:
        print_table(("split", "domain", *columns), rows)
    if not metrics["test"]:
        say("The run is saved. No labelled document is in the test split, so it has no test score.")


def _print_comparison(table: "Table", domains: Sequence[str]) -> None:
    def points(value: float | None, sign: str = "") -> str:
        return "" if value is None else f"{100 * value:{sign}.1f}"

    rows = [
        (
            row.variant,
            *(points(row.by_domain[domain]) for domain in domains),
            points(row.f1),
            "..".join(map(points, row.interval or ())),
            points(row.difference, "+") + "*" * row.resolved,
            "..".join(map(points, row.difference_interval or ())),
        )
        for row in table.rows
    ]
    title = f"{table.title}. F1 in points; * where the difference from the paper's model is resolved."
    print_table(("model", *domains, "F1", "95%", "difference", "95%"), rows, title)
