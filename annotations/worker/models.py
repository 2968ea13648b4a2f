"""A project's models, kept warm in the worker and given the project's knowledge."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from annotations.knowledge import list_edits, read_source, source_rows
from annotations.people.rights import Member
from annotations.runs.choices import Choice, builtin_notice, rules_notice
from annotations.runs.finished import is_builtin, model_row
from core.errors import SetupError
from core.knowledge.curation import Edit
from core.knowledge.general import GeneralKnowledge
from core.knowledge.lookup import Knowledge, bundle_knowledge
from core.knowledge.mining import MinedDomain
from core.models.contract import Model
from core.models.loading import load_folder, load_named
from core.models.names import BUILTIN, RULES, name_title


class ProjectModel(NamedTuple):
    """`title` is as it stands in a sentence. `notice` says why the rules stand in for the built-in model."""

    model: Model
    title: str
    notice: str | None = None


def project_model(member: Member, choice: Choice | None) -> ProjectModel:
    """None asks for the project's first model: the built-in one or, if that cannot be had, the rules."""
    notice = builtin_notice() if choice is None else None
    source: str | Path
    if isinstance(choice, int):
        with member.reading("adjudicator") as session:
            run = model_row(session, member, choice)
        source = BUILTIN if is_builtin(run.manifest) else member.workspace.artefacts.fetch(run.artefact)
        title = name_title(BUILTIN) if source == BUILTIN else f"the project's model, run {run.id} ({run.name})"
    else:
        source = choice or (RULES if notice else BUILTIN)
        title = name_title(source)
    try:
        model = warm_model(source)
    except SetupError as error:
        if choice is not None:
            raise
        model, title, notice = warm_model(RULES), name_title(RULES), rules_notice(str(error))
    return ProjectModel(model.knowing(curated_knowledge(member)), title, notice)


def curated_knowledge(member: Member) -> Knowledge:
    """Gives what people have told the project: their edits and the uploaded triples. Nothing is mined for it."""
    with member.reading("adjudicator") as session:
        keys = [row.artefact for row in source_rows(session, member.project_id) if row.kind == "general"]
    return _bundled(member.workspace.artefacts.fetch(keys[0]) if keys else None, tuple(list_edits(member)))


@lru_cache(maxsize=3)
def warm_model(source: str | Path) -> Model:
    """Loads the resolver of that name, or the run in that folder, unless it is still in memory."""
    return load_named(source) if isinstance(source, str) else load_folder(source)


@lru_cache(maxsize=4)
def _bundled(triples: Path | None, edits: tuple[Edit, ...]) -> Knowledge:
    general = _read(triples) if triples else None
    return bundle_knowledge({edit.domain: MinedDomain() for edit in edits}, general, None, edits)


@lru_cache(maxsize=2)
def _read(triples: Path) -> GeneralKnowledge:
    return GeneralKnowledge.from_record(read_source(triples))
