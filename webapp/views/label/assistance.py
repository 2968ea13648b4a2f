"""Campaign's view of the model's help: which model suggests, what stays blind, and how the model has adapted."""

from typing import Any

import streamlit as st

from annotations.campaigns.adaptations import FEWEST_NEW, can_adapt, list_attempts
from annotations.campaigns.campaign import ASSISTED, Campaign, change_campaign
from annotations.campaigns.suggestions import latest_notice, refresh_suggestions
from annotations.jobs.requests import recent_jobs
from annotations.people.rights import Member
from annotations.runs.choices import Choice
from annotations.runs.finished import list_runs
from core.models.names import BUILTIN, RULES, plugin_names
from webapp.components.buttons import button
from webapp.components.jobs import show_jobs
from webapp.components.text import heading, moment, notice, quiet, table
from webapp.views.label.settings_form import SettingsForm


def show_assistance(member: Member, campaign: Campaign) -> None:
    if not campaign.assisted:
        notice("Annotators start each document from scratch. Correcting a model's chains takes far fewer keys.")
        button("Start from the model's chains", lambda: _opt_in(member, campaign), done="Suggestions are on.")
    if fallback := campaign.reads_ahead and latest_notice(member):
        notice(fallback, "warning")
    _settings(member, campaign)
    show_jobs(member, ("suggest",), successes=False)
    with member.reading("admin") as session:
        adapts = campaign.assisted and campaign.adapts and can_adapt(session, campaign)
    if adapts:
        heading("How the model has adapted")
        show_jobs(member, ("adapt",))
        _attempts(member)


def show_model_problems(member: Member, campaign: Campaign) -> None:
    if not campaign.reads_ahead:
        return
    if fallback := latest_notice(member):
        notice(fallback, "warning")
    for job in recent_jobs(member, ("suggest",)):
        if job.state == "failed":
            notice(f"Documents open without suggestions, because they could not be made. {job.message}", "error")


def _opt_in(member: Member, campaign: Campaign) -> None:
    """A run or a plug-in that gives the hints goes on to suggest."""
    kept = {} if campaign.resolver == RULES else {"resolver": campaign.resolver}
    change_campaign(member, **ASSISTED | kept)
    refresh_suggestions(member)


def _settings(member: Member, campaign: Campaign) -> None:
    chosen: Choice = campaign.suggesting_run or campaign.resolver
    models = _models(member)
    models.setdefault(chosen, f"{chosen} (not installed)")
    with st.form("model"):
        form, (left, right) = SettingsForm(member, campaign), st.columns(2, gap="large")
        with left:
            field = form.field("model", chosen, _model_settings)
            st.selectbox("Suggestions come from", models, format_func=models.__getitem__, **field)
            st.checkbox("Open documents with its chains as suggestions", wrap=True, **form.field("assisted"))
            st.checkbox(
                "Let it learn from finished training documents",
                help="This works for the built-in model and for chain runs. It never learns from dev or test.",
                wrap=True,
                **form.field("adapts"),
            )
            st.checkbox(
                "Show its answer as a hint when labelling by pair",
                help="An answer given with a hint on screen stays out of the blind agreement figures.",
                wrap=True,
                **form.field("hints"),
            )
            st.checkbox(
                "Let the built-in model propose mentions and pairs",
                help="This gives no link away. Pairs from a file, and pairs that someone has seen, never change.",
                wrap=True,
                **form.field("model_proposals"),
            )
        with right:
            quiet(
                "People tend to accept a model's mistakes. So some documents are labelled blind, with no suggestions."
            )
            st.checkbox("Dev and test documents are blind", wrap=True, **form.field("blind_held_out"))
            st.checkbox("Documents labelled by several people are blind", wrap=True, **form.field("blind_overlap"))
            st.number_input("Other documents that are blind (%)", **form.percentage("blind_share"))
        form.save("Save the model's help", lambda _: refresh_suggestions(member))


def _models(member: Member) -> dict[Choice, str]:
    models: dict[Choice, str] = {BUILTIN: "The built-in model"}
    for run in list_runs(member):
        if not run.is_builtin:
            models[run.id] = f"Run {run.title}" if run.can_predict else f"Imported predictions {run.title}"
    return models | {name: f"Plug-in {name}" for name in plugin_names()} | {RULES: "The rule-based resolver"}


def _model_settings(choice: Choice) -> dict[str, Any]:
    return {"suggesting_run": choice} if isinstance(choice, int) else {"suggesting_run": None, "resolver": choice}


def _attempts(member: Member) -> None:
    if not (attempts := list_attempts(member)):
        quiet(f"It has not adapted yet. It first tries once {FEWEST_NEW} training documents are finished.")
        return
    quiet(
        "A new version takes over only if it needs no more corrections than the one in use, on finished documents that "
        "neither has seen. The figures are corrections per 100 mentions."
    )
    table(
        ["When", "Documents learnt from", "Documents compared on", "Old version", "New version", "Outcome"],
        [
            (
                *(
                    moment(one.created),
                    f"{one.learnt:,}",
                    f"{one.held_back:,}",
                    f"{one.before:.1f}",
                    f"{one.after:.1f}",
                ),
                f"Version {one.version}{', in use' if one.is_in_use else ''}" if one.version else "Worse, so not used",
            )
            for one in attempts
        ],
    )
