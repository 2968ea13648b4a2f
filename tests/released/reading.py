"""What a user would see in a released workspace. This may change with the code; the sets' values may not."""

from sqlmodel import select

import corefdesk
from annotations import knowledge, surveys
from annotations.analysis import inspection
from annotations.analysis.results import results_of
from annotations.documents.exports import Contents, export_project
from annotations.documents.releases import list_releases
from annotations.labelling.adjudication import workload
from annotations.people.sign_in import identify, sign_in
from annotations.projects import open_project
from annotations.runs import shared_models
from annotations.runs.finished import list_runs
from annotations.storage.tables.runs import RunRow
from core.opinions.indexed import Among

PASSWORD = "only for these tests"
_ASKED = {"text": "I bought a kettle on day 3. The lid is flimsy and it looks good.", "domain": "kettle"}
_PAIRS = [{"mention": mention, "anaphor": [50, 52]} for mention in ([9, 17], [28, 35])]


def signed_in(workspace):
    return open_project(identify(workspace, sign_in(workspace, "admin", PASSWORD), False), "Kettles")


def export(workspace, path):
    export_project(signed_in(workspace), path, None, Contents(judgements=True, unlabelled=True))


def observe(workspace):
    """Plain data. Each run's folder is loaded, and asked about two pairs."""
    admin = signed_in(workspace)
    key, thread = inspection.document_with_gold(admin, "t5")
    with workspace.reading() as session:
        folders = {row.id: workspace.artefacts.fetch(row.artefact) for row in session.exec(select(RunRow))}
    with knowledge.mined_domain(admin, "kettle") as mined:
        words = sorted(word for word, _ in mined.frequent_words())
    with surveys.last_survey(admin).open() as found:
        opinion_count = sum(found.products(Among(), 10).values())
    seen = {
        "workload": list(workload(admin)),
        "mined words": words,
        "edits": [edit.phrase for edit in knowledge.list_edits(admin)],
        "shared": [model.name for model in shared_models.models_on_offer(admin)],
        "opinions": opinion_count,
        "releases": [release.name for release in list_releases(admin)],
        "choices": [len(own.choices) for own in inspection.resolutions(admin, folders, key, thread.text).values()],
    }
    for run in list_runs(admin):
        (results,) = results_of(admin, [run], "test", singletons=False)
        seen[f"run {run.id}"] = [run.name, len(results.pairs), len(results.mentions)]
        if run.can_predict:
            pairs = corefdesk.load(folders[run.id]).resolve(_ASKED | {"pairs": _PAIRS}).pairs
            seen[f"run {run.id} says"] = [pair.probability for pair in pairs]
    return seen
