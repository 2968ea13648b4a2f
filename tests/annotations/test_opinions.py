import csv

import pytest

from annotations.campaigns.progress import project_progress
from annotations.documents.imports import list_corpora
from annotations.erasing import erase_documents
from annotations.runs.finished import list_runs
from annotations.runs.training_requests import start_training
from annotations.surveys import edits
from annotations.surveys.downloads import write_download
from annotations.surveys.requests import Choices, start_on_documents, start_on_upload
from annotations.surveys.stored import KIND, delete_survey, last_survey, list_surveys, name_when_taken, rename_survey
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.formats.io.values import text_digest
from core.models.pairs.config import PairConfig
from core.opinions.findings import WHOLE
from core.opinions.indexed import Among
from tests.projects import add_documents, finish_jobs, labelled_demo_documents, new_project, open_workspace, upload_of

EVERY = Among()
REVIEWS = "product,review\nBreeze,I bought this fan. It is noisy.\nGlow,The shade is beautiful.\n"


def upload(admin, content=REVIEWS, model="rules", **choices):
    start_on_upload(admin, [upload_of("reviews.csv", content)], ReadOptions(), model, Choices(**choices))
    return finish_jobs(admin, KIND)


def quoted(admin, among=EVERY, survey=None):
    with (survey or last_survey(admin)).open() as index:
        return list(index.opinions(among))


def said(admin, among=EVERY, survey=None):
    return [(o.product, o.attribute, o.polarity) for o, _, _ in quoted(admin, among, survey)]


def test_uploads_are_read_alone_are_kept_by_name_and_are_not_queued_for_annotators(workspace):
    admin = new_project(workspace, [{"text": "The lid is flimsy.", "domain": "kettle"}])
    queued = project_progress(admin).for_labelling
    assert last_survey(admin) is None
    for _ in range(2):
        assert upload(admin).state == "done"
        assert said(admin) == [("Breeze", "noise", -1), ("Glow", "shade", 1)]
    assert (project_progress(admin).documents, project_progress(admin).for_labelling) == (3, queued)

    start_on_documents(admin, list_corpora(admin)[-1].id, "rules", Choices(name="Kettles"))
    finish_jobs(admin, KIND)
    kettles, second, first = list_surveys(admin)
    assert (kettles.name, second.name, first.name) == ("Kettles", "reviews.csv (2)", "reviews.csv")
    assert (said(admin), len(said(admin, survey=first))) == ([("kettle", "lid", -1)], 2)
    with pytest.raises(InputError, match="already named"):
        rename_survey(admin, first.id, "Kettles")
    delete_survey(admin, kettles.id)
    upload(admin, name="March")
    assert (last_survey(admin).name, last_survey(admin).id > kettles.id) == ("March", True)


def test_an_analysis_depends_only_on_its_own_file_and_choices(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    upload(admin, "id,product,shop,review\n1,Breeze,North,The cord is flimsy.\n2,Breeze,North,The lamp is great.\n")
    upload(admin, "id,product,review\n1,Glow,The cord is  flimsy.\n2,Glow,The shade is ugly.\n")
    assert said(admin) == [("Glow", "cord", -1), ("Glow", "shade", -1)]
    assert [(o.document, o.cue[0].of(text)) for o, text, _ in quoted(admin)] == [("1", "flimsy"), ("2", "ugly")]
    upload(admin, "id,shop,review\n2,South,The lamp is great.\n", product_column="shop", product_kind="lamp")
    assert said(admin) == [("South", WHOLE, 1)]
    start_on_documents(admin, list_corpora(admin)[-1].id, "rules", Choices("shop", "lamp"))
    finish_jobs(admin, KIND)
    assert said(admin) == [("North", "cord", -1), ("North", WHOLE, 1)]

    edits.reject_opinion(admin, quoted(admin, survey=list_surveys(admin)[2])[1])
    erase_documents(admin, [name_when_taken("2", text_digest("The shade is ugly."))])
    assert [survey.id for survey in list_surveys(admin)] == [4, 3, 1]
    assert not edits.project_edits(admin).rejected


def test_edits_hold_for_later_analyses_and_for_downloads_and_can_be_undone(workspace, tmp_path):
    admin = new_project(workspace)
    upload(admin, "product,review\nA,The screen is good. The glass is awful. The chair is nice.\nA,The lid is good.\n")
    edits.merge_attributes(admin, ["screen", "glass"])
    edits.merge_attributes(admin, ["glass"], "Front")
    edits.hide_attributes(admin, ["chair"])
    for clicked in quoted(admin, Among(attribute="lid")) * 2:
        edits.reject_opinion(admin, clicked)
    upload(admin, "product,review\nB,The lid is good.\nB,The display is great. The chair is bad. The lid is awful.\n")
    assert said(admin) == [("B", "Front", 1), ("B", "lid", -1)]
    with write_download(admin, last_survey(admin).id, "summary.csv", tmp_path).open(encoding="utf-8-sig") as file:
        rows = [(row["attribute"], row["reviews"], row["product_reviews"]) for row in csv.DictReader(file)]
    assert rows == [("Front", "1", "2"), ("lid", "1", "2")]

    edits.restore_opinion(admin, rejected(admin)[0])
    for edit in set(edits.project_edits(admin).attributes.values()):
        edits.undo_attribute_edit(admin, edit)
    assert [attribute for _, attribute, _ in said(admin)] == ["lid", "display", "chair", "lid"]


def rejected(admin):
    with last_survey(admin).open() as index:
        return index.rejected()


def test_a_failure_keeps_the_last_opinions_and_no_other_project_sees_them(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    upload(admin)
    assert upload(admin, b"\x89PNG\x00\x00").state == "failed"
    survey, other = last_survey(admin), new_project(admin.workspace, name="Other")
    assert len(said(admin)) == 2
    start_on_documents(other, list_corpora(admin)[0].id)
    assert "no documents" in finish_jobs(other, KIND).message
    for member, name in ((other, "summary.csv"), (admin, "findings.db")):
        with pytest.raises(InputError):
            write_download(member, survey.id, name, tmp_path)


def test_the_projects_model_resolves_when_it_is_chosen_and_is_named(tmp_path):
    admin = new_project(open_workspace(tmp_path))
    documents = labelled_demo_documents()
    add_documents(admin, documents)
    start_training(admin, {document.domain_name for document in documents}, [PairConfig(variant="rules")])
    finish_jobs(admin, "train")
    run = next(run for run in list_runs(admin) if not run.is_builtin)
    start_on_documents(admin, None, run.id)
    finish_jobs(admin, KIND)
    assert last_survey(admin).resolver.startswith(f"the project's model, run {run.id}")
    assert said(admin, Among(linked=True))
    with pytest.raises(InputError, match="no run 9"):
        start_on_documents(admin, None, 9)
