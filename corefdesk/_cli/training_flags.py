"""The flags and the steps that the training commands share."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core.documents import Document
from core.errors import InputError
from core.models.progress import Progress
from corefdesk._cli.console import say
from corefdesk._cli.flags import ClusterFlag, shared_flags
from corefdesk._cli.progress import ProgressLines

if TYPE_CHECKING:
    from core.knowledge.lookup import Knowledge
    from core.knowledge.ranking import Cutoff
    from core.models.chains.config import ChainConfig
    from core.models.pairs.config import PairConfig
    from core.text.parses import Parse

OutputFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. Give it again to resume.")]
PresetFlag = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="The settings to start from: default, quick, gpu, large, paper or, for chains, adapt."
    ),
]

_OWN_FLAGS = ("encoder", "epochs", "seed", "device", "per_domain", "split")


def _flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class RunFlags:
    """None leaves a setting as the preset has it."""

    encoder: Annotated[str | None, _flag("NAME", "A Hugging Face encoder's name or folder.")] = None
    epochs: Annotated[int | None, _flag("N", "Epochs that tune the encoder; 0 leaves it frozen.")] = None
    seed: Annotated[int | None, _flag("N", "Reproduces a run on a CPU. [default: 0]")] = None
    device: Annotated[str | None, _flag("NAME", "auto, cuda, mps or cpu. [default: auto]")] = None
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Any other setting, such as learning_rate=2e-5."),
    ] = None
    cluster: ClusterFlag = None


@dataclass(frozen=True)
class TrainingFlags(RunFlags):
    """For a pair model."""

    per_domain: Annotated[
        bool | None, typer.Option("--per-domain/--pooled", help="One model for each domain, or one for all.")
    ] = None
    split: Annotated[str | None, _flag("NAME", "document (the default), or paper to split pairs at random.")] = None
    general: Annotated[Path | None, _flag("FILE", "OMCS triples, or ConceptNet's dump.")] = None
    min_confidence: Annotated[float | None, _flag("X", "Keep triples whose confidence reaches this.")] = None
    affect: Annotated[Path | None, _flag("FILE", "SenticNet's values or vectors.")] = None


run_flags = shared_flags(RunFlags, "flags")
training_flags = shared_flags(TrainingFlags, "flags")


def configure(preset: str, flags: TrainingFlags) -> tuple["PairConfig", "Cutoff"]:
    from core.models.pairs.config import PRESETS, PairConfig

    _check_preset(preset, PRESETS)
    if flags.min_confidence is not None and flags.general is None:
        raise InputError("--min-confidence filters the triples of --general. Give that file too.")
    cutoff = asdict(PRESETS[preset].cutoff)
    config = PairConfig.from_record(_overridden(PRESETS[preset].config.to_record(), flags, cutoff))
    return config, replace(PRESETS[preset].cutoff, **cutoff)


def configure_chains(preset: str, flags: RunFlags) -> "ChainConfig":
    from core.models.chains.config import PRESETS, ChainConfig

    _check_preset(preset, PRESETS)
    return ChainConfig.from_record(_overridden(PRESETS[preset].config.to_record(), flags, {}))


def _check_preset(preset: str, presets: Collection[str]) -> None:
    if preset not in presets:
        raise InputError(f"There is no preset {preset!r}. Choose from: {', '.join(presets)}.")


def _overridden(chosen: dict[str, Any], flags: RunFlags, cutoff: dict[str, Any]) -> dict[str, Any]:
    """Settings of the knowledge's `cutoff` are changed in place."""
    for setting in flags.settings or ():
        name, equals, text = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise InputError(f"--set {setting} needs a name and a value, as in --set batch_size=8.")
        value = text if isinstance(chosen.get(name), str) else _literal(text)
        (cutoff if name in cutoff else chosen)[name] = value
    return chosen | {name: value for name in _OWN_FLAGS if (value := getattr(flags, name, None)) is not None}


def _literal(text: str) -> Any:
    try:
        return None if text == "all" else json.loads(text.lower())
    except ValueError:
        return text


def train_all(
    documents: list[Document], runs: Mapping[Path, "PairConfig"], cutoff: "Cutoff", flags: TrainingFlags
) -> list[dict[str, Any]]:
    """The runs differ only in their variant, so they share parses and knowledge."""
    from core.knowledge.lookup import build_knowledge
    from core.knowledge.readers import read_affect, read_general
    from core.models.pairs.datasets import choose_splits
    from core.models.runs import check_folder

    planned, notes = choose_splits(documents, next(iter(runs.values())))
    for note in notes:
        say(f"Note: {note}")
    for folder in runs:
        check_folder(folder)
    general = read_general(flags.general, flags.min_confidence) if flags.general else None
    affect = read_affect(flags.affect) if flags.affect else None

    from core.models.pairs.training import check_requirements, train

    for config in runs.values():
        check_requirements(config)
    parses: list[Parse] = []
    knowledge = build_knowledge(
        planned, parse_for_mining(documents, flags.cluster, parses), general, affect, cutoff=cutoff
    )
    labelled = [document for document in documents if document.is_labelled]
    _describe(knowledge, documents)
    results = []
    for folder, config in runs.items():
        say(f"Run {config.variant} in {folder}")
        results.append(train(labelled, parses, config, folder, knowledge, ProgressLines()))
        for note in results[-1]["notes"]:
            if note not in notes:
                say(f"Note: {note}")
    return results


def parse_all(documents: Sequence[Document], cluster: str | None, phase: str = "Parsing") -> Iterator["Parse"]:
    from core.cluster import spread
    from core.text.parsing import parse_documents

    report = ProgressLines()
    for done, parse in enumerate(spread(parse_documents, documents, cluster)):
        report(Progress(phase, done, len(documents)))
        yield parse


def parse_for_mining(documents: Sequence[Document], cluster: str | None, keep: list["Parse"]) -> Iterator["Parse"]:
    """Only the labelled documents' parses stay in memory, in `keep`."""
    for document, parse in zip(documents, parse_all(documents, cluster, "Parsing and mining"), strict=True):
        if document.is_labelled:
            keep.append(parse)
        yield parse


def _describe(knowledge: "Knowledge", documents: Sequence[Document]) -> None:
    say(f"Knowledge {knowledge.version}: {', '.join(knowledge.sources) or 'none'}")
    labelled = {document.domain_name for document in documents if document.is_labelled}
    if labelled and (idle := sorted(set(knowledge.domains) - labelled)):
        say(f"Note: no labelled document has the domain {', '.join(idle[:5])}, so its knowledge is not trained on.")
