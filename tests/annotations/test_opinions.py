import csv

import pytest

from annotations import surveys
from annotations.campaigns.progress import project_progress
from annotations.documents.imports import list_corpora
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import start_training
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.models.pairs.config import PairConfig
from core.opinions.indexed import Among
from tests.projects import add_documents, finish_jobs, labelled_demo_documents, new_project, open_workspace, upload_of

EVERY = Among()
REVIEWS = "product,review\nBreeze,I bought this fan. It is noisy.\nGlow,The shade is beautiful.\n"


def upload(admin, content=REVIEWS):
    surveys.start_on_upload(admin, [upload_of("reviews.csv", content)], ReadOptions(), None, None)
    return finish_jobs(admin, surveys.KIND)


def found(admin, among=EVERY):
    with surveys.last_survey(admin).open() as index:
        return [(o.product, o.attribute, o.polarity) for o, _ in index.opinions(among, 0, 100)]


def test_an_upload_is_read_alone_also_a_second_time_and_is_not_queued_for_annotators(workspace):
    admin = new_project(workspace, [{"text": "The lid is flimsy.", "domain": "kettle"}])
    queued = project_progress(admin).for_labelling
    assert surveys.last_survey(admin) is None
    for _ in range(2):
        assert upload(admin).state == "done"
        assert found(admin) == [("Breeze", "noise", -1), ("Glow", "shade", 1)]
    survey = surveys.last_survey(admin)
    assert (survey.source, survey.resolver) == ("reviews.csv", "the rule-based resolver")
    assert (project_progress(admin).documents, project_progress(admin).for_labelling) == (3, queued)

    surveys.start_on_documents(admin, list_corpora(admin)[-1].id, None)
    finish_jobs(admin, surveys.KIND)
    assert found(admin) == [("kettle", "lid", -1)]
    with pytest.raises(InputError, match="replaced"):
        surveys.table_path(admin, survey.id, "summary.csv")


def test_a_failure_keeps_the_last_opinions_and_no_other_project_sees_them(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    upload(admin)
    assert upload(admin, b"\x89PNG\x00\x00").state == "failed"
    survey, other = surveys.last_survey(admin), new_project(admin.workspace, name="Other")
    assert len(found(admin)) == 2
    surveys.start_on_documents(other, list_corpora(admin)[0].id, None)
    assert "no documents" in finish_jobs(other, surveys.KIND).message
    for member, name in ((other, "summary.csv"), (admin, "findings.db")):
        with pytest.raises(InputError):
            surveys.table_path(member, survey.id, name)


def test_the_projects_model_resolves_when_it_is_chosen_and_is_named(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    documents = labelled_demo_documents()
    add_documents(admin, documents)
    start_training(admin, {document.domain_name for document in documents}, [PairConfig(variant="rules")])
    finish_jobs(admin, "train")
    surveys.start_on_documents(admin, None, list_runs(admin)[0].id)
    finish_jobs(admin, surveys.KIND)
    survey = surveys.last_survey(admin)
    assert survey.resolver.startswith("the project's model, run 1")
    assert found(admin, Among(linked=True))
    with survey.open() as index, (survey.folder / "summary.csv").open(encoding="utf-8-sig") as file:
        shown = [{name: str(cell) for name, cell in index.table_row(row).items()} for row in index.topics(EVERY, 1000)]
        assert shown == list(csv.DictReader(file))
    with pytest.raises(InputError, match="no run 9"):
        surveys.start_on_documents(admin, None, 9)
