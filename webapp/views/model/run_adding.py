"""Adding a model that was trained elsewhere: in another project, for the whole workspace, or on another machine."""

from functools import partial

import streamlit as st

from annotations.people.rights import Member
from annotations.runs import shared_models, transfers
from annotations.runs.finished import LONGEST_NAME
from webapp.components import address
from webapp.components.buttons import button, button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.text import quiet


def show_adding(member: Member) -> None:
    quiet("The model becomes one of this project's runs, and is scored on its dev and test gold.")
    forms = {"From another project": _show_copying, "From a file": _show_upload}
    if shared_models.models_on_offer(member) or address.get("from") == "shared-with-every-project":
        forms["Shared with every project"] = _show_shared
    forms[address.view(forms, "from")](member)
    show_jobs(member, [transfers.COPY, transfers.UPLOAD, shared_models.KIND])


def _show_copying(member: Member) -> None:
    titles = {key: f"{project}: {run.title}" for key, (project, run) in transfers.runs_elsewhere(member).items()}
    if not titles:
        quiet("None of the other projects in which you adjudicate has a trained model.")
        return
    key = st.selectbox("Run", titles, format_func=titles.__getitem__)
    button("Add it to this project", partial(transfers.use_run, member, key), f"copy-{key}", type="primary")


def _show_upload(member: Member) -> None:
    if not member.can("admin"):
        quiet("Only an admin of the project can upload a run.")
        return
    upload = st.file_uploader("A downloaded run, or a run's folder as a zip file", type="zip")
    name = st.text_input("Name of the run", max_chars=LONGEST_NAME, placeholder="The file's name")
    button_after_fields(
        "Add it to this project",
        partial(transfers.upload_run, member, upload, name),
        "upload",
        type="primary",
        disabled=upload is None,
    )


def _show_shared(member: Member) -> None:
    names = {model.id: model.name for model in shared_models.models_on_offer(member)}
    if not names:
        quiet("This project has all the shared models.")
        return
    key = st.selectbox("Model", names, format_func=names.__getitem__)
    button("Add it to this project", partial(shared_models.add_to_project, member, key), f"add-{key}", type="primary")
