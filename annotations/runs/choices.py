"""The models that a project can use: its runs, and the resolvers that have a name."""

from annotations.people.rights import Member
from annotations.runs.finished import list_runs, model_row
from core.errors import InputError
from core.models import builtin
from core.models.names import BUILTIN, RULES, name_title, plugin_names, resolver_names

# A run's id or a resolver's name.
Choice = int | str


def model_choices(member: Member) -> dict[Choice, str]:
    """Gives each with its title: the built-in model, the project's runs from the newest, plug-ins, the rules."""
    choices: dict[Choice, str] = {} if builtin_notice() else {BUILTIN: "Built-in model"}
    choices |= {run.id: f"Run {run.title}" for run in list_runs(member) if run.can_predict and not run.is_builtin}
    return choices | {name: f"Plug-in {name}" for name in plugin_names()} | {RULES: "Rules"}


def check_choice(member: Member, choice: Choice | None) -> None:
    with member.reading("adjudicator") as session:
        if isinstance(choice, int):
            model_row(session, member, choice)
    if isinstance(choice, str) and choice not in resolver_names():
        raise InputError(
            f"There is no model {choice!r}. Give a run's number, or one of: {', '.join(resolver_names())}."
        )


def builtin_notice() -> str | None:
    """Says why the rules stand in for the built-in model, if they do."""
    problem = builtin.problem()
    return problem and rules_notice(problem)


def rules_notice(problem: str) -> str:
    return f"The built-in model cannot be used, so Corefdesk is using {name_title(RULES)}. {problem}"
