"""What the Train page proposes, from the amount of gold and the workers' devices."""

from dataclasses import dataclass

from annotations.jobs.workers import training_gpus
from annotations.labelling.gold_counts import chain_corpora, split_sizes
from annotations.people.rights import Member
from core.models import builtin
from core.models.manifest import Kind

# Up to so many training documents, a project adapts the built-in model. A GPU makes tuning the encoder pay sooner.
SMALL_PROJECT, SMALL_WITH_GPU = 300, 50


@dataclass(frozen=True)
class TrainingDefaults:
    """`builtin_problem` says why no run can start from the built-in model."""

    kind: Kind
    adapts: bool
    has_gpu: bool
    builtin_problem: str | None

    @property
    def preset(self) -> str:
        """For a run that adapts nothing."""
        return "gpu" if self.has_gpu else "default"


def training_defaults(member: Member) -> TrainingDefaults:
    has_gpu, problem = bool(training_gpus(member)), builtin.problem()
    documents = sum(size.documents for size in split_sizes(member) if size.split == "train")
    adapts = problem is None and documents <= (SMALL_WITH_GPU if has_gpu else SMALL_PROJECT)
    return TrainingDefaults("chains" if adapts or chain_corpora(member) else "pairs", adapts, has_gpu, problem)
