"""Where a project stands in the loop, and what the person who asks can do next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from annotations.campaigns.aside import count_flags
from annotations.campaigns.campaign import read_campaign
from annotations.campaigns.progress import ProjectProgress, project_progress
from annotations.campaigns.queue import has_work, open_rounds
from annotations.campaigns.rounds import Round, list_rounds
from annotations.documents.releases import Release, list_releases
from annotations.labelling.adjudication import workload
from annotations.labelling.gold_counts import split_sizes
from annotations.people.rights import Member
from annotations.runs.finished import list_runs

# With fewer training documents than this, more labels do more good than a run.
_WORTH_TRAINING = 20


@dataclass(frozen=True)
class Standing:
    """`disputed`, `flagged`, `gold` and `training` count documents. `runs` counts those that can be analysed."""

    progress: ProjectProgress
    open_rounds: list[Round]
    disputed: int
    awaits_review: bool
    flagged: int
    gold: int
    training: int
    releases: list[Release]
    trained: int
    runs: int


class Step(NamedTuple):
    """`page` is None if there is only waiting to do. `query` is for its address."""

    advice: str
    page: str | None = None
    query: Mapping[str, str] = {}


_LABEL = Step("label the documents that are waiting for you.", "Annotate")


def standing(member: Member) -> Standing:
    sizes, work, runs = split_sizes(member), workload(member), list_runs(member)
    return Standing(
        progress=project_progress(member),
        open_rounds=[round_ for round_ in list_rounds(member) if round_.is_open],
        disputed=work.disputed,
        awaits_review=read_campaign(member).needs_review and work.unanimous_pairs > 0,
        flagged=count_flags(member),
        gold=sum(size.documents for size in sizes),
        training=sum(size.documents for size in sizes if size.split == "train"),
        releases=list_releases(member),
        trained=sum(run.snapshot is not None and not run.is_builtin for run in runs),
        runs=len(runs),
    )


def annotators_step(member: Member) -> Step:
    if has_work(member):
        return _LABEL
    with member.reading("annotator") as session:
        if open_rounds(session, member):
            return Step("wait for an admin to close your round. None of its documents is left for you.")
    return Step("wait for more documents. None is free for you now.")


def next_step(member: Member, now: Standing) -> Step:
    """Never advises what this person's role cannot do, nor labelling when the queue has nothing for them."""
    is_admin, can_label = member.can("admin"), has_work(member)
    if not now.progress.documents:
        return (
            Step("import reviews or threads.", "Data") if is_admin else Step("wait for an admin to import documents.")
        )
    if can_label and any(member.person.name in r.people and r.done < r.wanted for r in now.open_rounds):
        return _LABEL
    if now.disputed:
        return Step("settle the documents that need a decision.", "Adjudicate")
    if now.awaits_review:
        return Step("accept the labels that nobody disputes, so that they become gold.", "Adjudicate")
    if is_admin and any(round_.done >= round_.wanted for round_ in now.open_rounds):
        return Step("close the round that is complete, and revise the guidelines for the next.", "Rounds")
    if not now.trained and now.training >= _WORTH_TRAINING:
        return Step("train a model on the gold labels.", "Train")
    if not now.trained and can_label:
        return _LABEL
    is_labelled = now.progress.passes_done >= now.progress.passes_wanted
    if is_admin and is_labelled and now.progress.passes_done and now.gold and not now.releases:
        return Step("freeze the gold labels as a release.", "Releases")
    if now.trained:
        return Step("see where the model fails, then label more of what it gets wrong.", "Errors")
    if not is_labelled:
        advice = "the documents that are left need other people."
        return Step(f"{advice} Invite some, or lower the overlap.", "Campaign") if is_admin else Step(f"wait: {advice}")
    if now.training:
        return Step("train a model on the gold labels, though they are few.", "Train")
    if not is_admin:
        return Step("wait for an admin to queue more documents.")
    return Step("queue some documents for labelling, or import more.", "Documents", {"state": "not-queued"})
