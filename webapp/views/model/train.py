"""Train: choose data, model and device, watch the run, and use or compare the finished ones."""

from annotations.people.rights import Member
from annotations.runs.finished import list_runs
from annotations.runs.training_defaults import training_defaults
from webapp.components import address
from webapp.components.held_back import show_held_back
from webapp.views.model.chain_form import show_mix_form
from webapp.views.model.experiments_form import show_experiments_form
from webapp.views.model.pair_form import show_pair_form
from webapp.views.model.paper_tables import show_baselines, show_experiments
from webapp.views.model.resolve_form import show_resolve_form
from webapp.views.model.run_adding import show_adding
from webapp.views.model.run_list import show_runs
from webapp.views.model.workers import show_gpu_problems, show_workers

_FORMS = {"Chain resolver": show_mix_form, "Pair model": show_pair_form, "Experiments A to E": show_experiments_form}


def render(member: Member) -> None:
    views = {
        "New run": _show_new_run,
        "Runs": show_runs,
        "Add a run": show_adding,
        "Resolve": show_resolve_form,
        "Baselines and ablations": lambda member: show_baselines(list_runs(member)),
        "Training mixes": lambda member: show_experiments(list_runs(member)),
        "Workers": show_workers,
    }
    views[address.view(views)](member)


def _show_new_run(member: Member) -> None:
    defaults = training_defaults(member)
    kind = address.view(_FORMS, "kind", "Chain resolver" if defaults.kind == "chains" else "Pair model")
    show_held_back(member)
    show_gpu_problems(member)
    _FORMS[kind](member, defaults)
