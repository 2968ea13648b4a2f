"""A researcher prepares a corpus, builds a mix, trains a chain resolver and reads its choices."""

import pytest
from playwright.sync_api import expect

from tests.annotations.test_corpora import TEXT
from tests.core.corpora.test_representative import corpus
from tests.core.evaluation.analysis.marked import marked
from tests.core.models.samples import of_genres, reviews, threads
from tests.projects import add_documents, finish_jobs, new_project, open_workspace
from tests.webapp.driving import App, choose, go, press, rows, sees, type_in, view

MARKUP = "<b>5$</b> *x* :smile:"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The test's own process does the jobs, which spares two workers their start."""
    with App(tmp_path_factory.mktemp("app"), COREFDESK_LOCAL_WORKER="false") as running:
        running.workspace = open_workspace(running.home)
        yield running
    assert "Traceback" not in running.log("web")


def test_a_test_set_is_chosen_and_an_alignment_is_previewed_made_and_undone(app, visit):
    admin = new_project(app.workspace, name="Corpora")
    page = visit(f"{app.url}/corpora?project={admin.project_id}")
    sees(page, "No document has complete gold chains")
    add_documents(admin, [*corpus()[::2], marked(f"{TEXT} {MARKUP}", name=MARKUP)], MARKUP)
    page.reload()
    press(page, "Propose a test set")
    assert [row[0] for row in rows(page, "Share")] == ["Tokens", "Chains", "Mentions"]
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    press(page, "Use this test set")
    sees(page, "Restore the earlier splits")

    view(page, "Scheme alignment")
    press(page, "Preview the changes")
    assert [row[1:] for row in rows(page, "Doubtful") if row[1] != "0"] == [["1", "0", "1"]] * 3
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    page.get_by_role("button", name="Leave", exact=True).click()
    press(page, "Make 2 changes")
    sees(page, "Made 2 changes.")
    press(page, "Undo the alignment of 1 document")
    sees(page, "Restored the earlier chains of 1 document.")


def test_a_mix_trains_a_resolver_whose_chains_and_antecedents_can_be_inspected(app, visit):
    admin = new_project(app.workspace, [{"id": "raw", "text": "I got a lamp on day 50 and it looks good."}], "Mixes")
    add_documents(admin, threads(), "threads")
    add_documents(admin, of_genres(reviews(train=4, dev=0, test=0), "tc", "nw"), "others")
    page = visit(f"{app.url}/train?project={admin.project_id}")
    page.get_by_role("radio", name="Experiments A to E").click()
    assert [row[1] for row in rows(page, "In domain")] == ["4", "12", "16", "14", "14"]
    page.get_by_role("radio", name="Chain resolver").click()
    sees(page, "These are the training documents")
    page.get_by_label("Token limit").last.fill("40")
    page.get_by_label("Token limit").last.press("Enter")
    expect(page.get_by_role("row").filter(has_text="others").get_by_role("cell").nth(1)).to_have_text("1")
    choose(page, "Start from", "The pretrained encoder")
    choose(page, "Preset", "Quick")
    page.get_by_text("More settings").click()
    type_in(page, "Epochs with the encoder frozen", "8")
    press(page, "Train")
    sees(page, "No worker is running")
    finish_jobs(admin, "train_chains")
    sees(page, "Trained. Test CoNLL F1 is")

    go(page, "Inspect")
    choose(page, "Mention", "you")
    best, *_ = rows(page, "Antecedent")
    assert (best[0] in ("I", "@ann", "@bob", "@cat", "@dan"), best[-1]) == (True, "✓")
    expect(page.locator(".cd-versions > div > b")).to_have_text(["Gold", "Run 1"])
    choose(page, "Document", "raw")
    press(page, "Resolve this document")
    sees(page, "No worker is running")
    finish_jobs(admin, "predict")
    expect(page.locator(".cd-versions mark")).to_have_text(["a lamp", "it"])
    go(page, "Errors")
    view(page, "Chains")
    assert rows(page, "Type of error")
