"""What to do next in a project."""

from typing import NamedTuple

from annotations.campaigns.progress import ProjectProgress
from annotations.knowledge import list_sources
from annotations.labelling.adjudication import workload
from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import check_labels
from core.errors import InputError
from core.models.pairs.config import PairConfig


class Step(NamedTuple):
    advice: str
    page: str | None


def next_step(member: Member, progress: ProjectProgress) -> Step:
    label = Step("label the documents that are waiting.", "Annotate")
    if not member.can("adjudicator"):
        return label if progress.passes_done < progress.passes_wanted else Step("wait for more documents.", None)
    if not progress.documents:
        return Step("import reviews or threads.", "Data")
    if disputed := workload(member).disputed:
        return Step(f"settle the disagreements. Documents that have some: {disputed:,}.", "Adjudicate")
    if list_runs(member):
        return Step("see where the model fails, then label more of what it gets wrong.", "Errors")
    try:
        check_labels(member, progress.domains, PairConfig())
    except InputError:
        return label
    if not list_sources(member).mined:
        return Step("mine the domain knowledge, and see what the model will be told.", "Knowledge")
    return Step("train a model.", "Train")
