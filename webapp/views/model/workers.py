"""The machines that do the workspace's jobs."""

import streamlit as st

from annotations.jobs.workers import gpu_problems, list_workers, live_gpus
from annotations.people.rights import Member
from webapp.components.text import moment, notice, quiet, table

_LANES = {"quick": "Imports, mining and predictions", "training": "Training"}


def show_gpu_problems(member: Member) -> None:
    for problem in gpu_problems(member):
        notice(problem, "warning")


@st.fragment(run_every=5)
def show_workers(member: Member) -> None:
    workers = list_workers(member)
    if workers:
        rows = [
            (w.host, _LANES[w.lane], ", ".join(map(str.upper, w.devices)), w.state.capitalize(), moment(w.seen))
            for w in workers
        ]
        table(["Machine", "Does", "Devices", "State", "Last seen"], rows)
    show_gpu_problems(member)
    if member.workspace.settings.local_worker:
        quiet("The app starts workers on its own machine when there is work, and they stop when they are idle.")
    elif not any(worker.is_live and worker.lane == "training" for worker in workers):
        notice("No worker for training is running. Ask whoever runs the server to start one.", "warning")
    if not live_gpus(workers):
        quiet("No running worker has a GPU. A run that asks for one waits until such a worker starts.")
