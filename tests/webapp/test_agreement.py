"""The Agreement page in a real browser: the whole project, one round, and from round to round."""

from playwright.sync_api import expect

from annotations.campaigns.rounds import close_round, start_round
from tests.projects import colleague, label_next, new_project, one_pair_documents
from tests.webapp.driving import choose, rows, sees, view


def label_round(admin, name, answers):
    """Everyone labels the same documents, with one answer for each."""
    people = [colleague(admin, person) for person in answers]
    size = len(answers["ann"])
    round_id = start_round(admin, name, list(answers), overlap=1, annotators=2, size=size)
    for member in people:
        for key in answers[member.person.name]:
            label_next(member, {"y": "yes", "n": "no"}[key])
    close_round(admin, round_id)


def between(page):
    """The number of shared pairs, the observed agreement and Cohen's kappa."""
    ((_, shared, observed, kappa, _),) = rows(page, "Cohen's kappa")
    return shared, observed, kappa.split()[0]


def test_each_round_has_its_own_figures_and_the_address_keeps_the_round(app, visit):
    admin = new_project(app.workspace, one_pair_documents(8))
    label_round(admin, "Pilot", {"ann": "yynn", "ben": "ynnn"})
    label_round(admin, "Second", {"ann": "yynn", "ben": "yynn"})
    page = visit(f"{app.url}/agreement?project={admin.project_id}")
    assert between(page) == ("8", "0.875", "0.750")
    choose(page, "Round", "Pilot")
    sees(page, "0.500")
    page.reload()
    assert between(page) == ("4", "0.750", "0.500")

    view(page, "By round")
    fleiss_and_alpha = [["Pilot", "4", "0.467", "0.533"], ["Second", "4", "1.000", "1.000"]]
    assert [row[:4] for row in rows(page, "Shared pairs")] == fleiss_and_alpha
    expect(page.locator(".scatterlayer .point")).to_have_count(2)
    page.go_back()
    assert between(page) == ("4", "0.750", "0.500")
