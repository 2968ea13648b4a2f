"""From a name or a run's folder to a model. Each kind is imported only when it is asked for, as torch is slow to."""

from os import PathLike
from pathlib import Path

from core.errors import InputError
from core.knowledge.lookup import Knowledge
from core.models import builtin
from core.models.chains.pair_answers import ChainAnswers
from core.models.contract import Model
from core.models.manifest import finished_run
from core.models.names import BUILTIN, RULES, name_title, resolver_names
from core.models.plugins import load_plugin
from core.models.rules.model import RuleModel

Source = str | PathLike[str] | None


def load_model(source: Source = None, device: str = "auto", knowledge: Knowledge | None = None) -> Model:
    """Loads the run in a folder, or else the resolver of that name. None stands for the rules."""
    name = name_of(source)
    model = load_named(name, device) if name else load_folder(run_folder(source), device)
    return model if knowledge is None else model.knowing(knowledge)


def load_named(name: str, device: str = "auto") -> Model:
    """Never takes the name for a folder, so it is safe for a name that comes from a request."""
    if name not in resolver_names():
        raise InputError(f"There is no resolver {name!r}. The names are: {', '.join(resolver_names())}.")
    if name == RULES:
        return RuleModel()
    if name == BUILTIN:
        return load_folder(builtin.folder(), device)
    return ChainAnswers(load_plugin(name))


def load_folder(folder: Path, device: str = "auto") -> Model:
    if finished_run(folder).kind == "chains":
        from core.models.chains.resolver import load_chain_resolver

        return ChainAnswers(load_chain_resolver(folder, device))
    from core.models.pairs.resolver import load_resolver

    return load_resolver(folder, device)


def name_of(source: Source) -> str | None:
    """Gives None for a folder, which wins over a resolver of the same name."""
    if source is None:
        return RULES
    path = Path(source)
    return str(path) if not path.is_dir() and str(path) in resolver_names() else None


def run_folder(source: Source) -> Path:
    """Gives the folder of a run or of the built-in model."""
    name = name_of(source)
    if name is None:
        return Path(source or "")
    if name != BUILTIN:
        raise InputError(f"{name_title(name).capitalize()} has no weights. Name a run's folder, or {BUILTIN}.")
    return builtin.folder()


def model_title(source: Source) -> str:
    """As it stands in a sentence."""
    name = name_of(source)
    return name_title(name) if name else f"the run in {source}"
