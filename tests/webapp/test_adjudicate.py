"""The Adjudicate and Agreement pages in a real browser, and one long history across them and Annotate."""

import random
from collections import defaultdict

import pytest
from playwright.sync_api import expect

from annotations.campaigns.campaign import change_campaign
from annotations.labelling import adjudication
from annotations.labelling.agreement import agreement_report
from core.documents import Chain, Span
from tests.annotations import test_any_history as history
from tests.annotations.test_labellings import exported
from tests.labelling_model import Project, assert_export_matches
from tests.projects import colleague, edit_for, label_next, new_project, send, take, with_pairs
from tests.webapp.driving import go, rows, saved, sees, settle, view

STORY = "A lamp and a fan came. It glows. This is odd. The light went. I like my lamp."
LAMP, FAN, IT, THIS, LIGHT = Span(0, 6), Span(11, 16), Span(23, 25), Span(33, 37), Span(46, 55)
ME, MY = Span(62, 63), Span(69, 71)
PAIRS = ("A lamp", "It"), ("a fan", "It"), ("A lamp", "This"), ("A lamp", "The light")
RECORD = with_pairs("story", STORY, *PAIRS)


@pytest.fixture
def admin(app, request):
    return new_project(app.workspace, [RECORD], request.node.name)


@pytest.fixture
def open_page(app, visit):
    def open_as(member, name, path, **options):
        page = visit("about:blank", **options)
        page.set_viewport_size({"width": 1280, "height": 800})
        page.request.post(f"{app.url}/api/name", data={"name": name})
        page.goto(f"{app.url}/{path}{'&' if '?' in path else '?'}project={member.project_id}")
        return page

    return open_as


def finish(admin, name, *chains, kind=None):
    task = take(member := colleague(admin, name))
    edit = edit_for(task, *chains, complete=True)
    send(member, edit | {"entities": {edit["put"][0]["entity"]: {"kind": kind}}})


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def mark(page, span):
    return page.locator(f".cd-page [data-span='{span.start}-{span.end}']")


def chains_on_screen(page):
    members = defaultdict(list)
    for span, badge in page.locator(".cd-page [data-badge]").evaluate_all(
        "m => m.map(e => [e.dataset.span, e.dataset.badge])"
    ):
        members[badge].append(Span(*map(int, span.split("-"))))
    return sorted(tuple(spans) for spans in members.values() if len(spans) > 1)


def test_differences_are_decided_by_key_with_names_hidden_and_gold_is_edited_afterwards(admin, open_page):
    finish(admin, "annabel", [LAMP, IT, LIGHT], [ME, MY], kind="object")
    finish(admin, "benedict", [LAMP, LIGHT], [FAN, IT], [ME, MY], kind="attribute")
    page = open_page(admin, "eve", "adjudicate?anonymous=1", color_scheme="dark")
    sees(page, "2 differences, 2 to decide")
    sees(page, "1 link, 1 kind")
    expect(page.get_by_test_id("stMain").get_by_text("benedict")).to_have_count(0)
    (case,) = adjudication.cases(admin)
    annabel, benedict = (case.alias(name)[-1] for name in ("annabel", "benedict"))
    keys(page, annabel, "f")
    sees(page, "1 is left")
    page.reload()
    sees(page, "2 differences, 1 to decide")
    keys(page, benedict)
    assert chains_on_screen(page) == [(LAMP, LIGHT), (FAN, IT), (ME, MY)]
    page.keyboard.type("tFans glow\n")
    page.get_by_role("button", name="Save as gold").dblclick()
    sees(page, "Nothing needs a decision")
    assert exported(admin)[0].chains == (Chain((LAMP, LIGHT), "object"), Chain((FAN, IT)), Chain((ME, MY)))

    view(page, "History")
    assert [row[1:5] for row in rows(page, "Reason")] == [["eve", "story", "The whole document: 3 chains", "Fans glow"]]
    page.get_by_role("link", name="story").click()
    sees(page, "2 differences, 0 to decide")
    keys(page, "v")
    mark(page, THIS).click()
    keys(page, "1", "Shift+T", "f")
    sees(page, "These chains are now the gold.")
    assert exported(admin)[0].chains[0] == Chain((LAMP, THIS, LIGHT), "object")
    assert [decision.made.reason for decision in adjudication.history(admin)] == ["Fans glow"] * 2


def test_pairs_are_decided_by_key_from_a_cell_of_the_confusion_table(admin, open_page):
    change_campaign(admin, reason_required=True)
    label_next(colleague(admin, "ann"), "yes", "no", "unsure", "yes")
    label_next(colleague(admin, "ben"), "no", "yes", "no", "yes")
    page = open_page(admin, "eve", "agreement")
    page.get_by_role("row", name="ann: yes").get_by_role("link").last.click()
    sees(page, "1 pair where ann said yes and ben said no")
    page.get_by_role("link", name="Decide").click()
    sees(page, "4 pairs, 3 to decide")
    keys(page, "1")
    sees(page, "This campaign requires a reason")
    page.keyboard.type("Lamps glow\n")
    sees(page, "4 pairs, 1 to decide")
    sees(page, "Saved.")

    (seen,) = adjudication.cases(admin)
    adjudication.decide_pair(admin, seen, (LAMP, THIS), 1, "It is the lamp.")
    keys(page, "Shift+T", "n")
    sees(page, "admin made a decision “yes” on this pair while you were deciding")
    sees(page, "Decided yes by admin")
    keys(page, "n")
    sees(page, "Decided no by eve")
    assert [pair.label for pair in exported(admin)[0].pairs] == [1, 0, 0, 1]


def test_the_answers_and_a_refusal_are_in_view_beside_a_long_text_and_a_contradiction(app, open_page):
    pairs = ("A lamp", "It"), ("A lamp", "The light"), ("It", "The light")
    admin = new_project(app.workspace, [with_pairs("long", STORY + " Nothing else happened." * 60, *pairs)], "Long")
    for name in ("ann", "ben"):
        label_next(colleague(admin, name), "yes", "no", "yes")
    page = open_page(admin, "eve", "adjudicate?view=pairs")
    sees(page, "These labels cannot all be right")
    adjudication.decide_pair(admin, adjudication.cases(admin)[0], (LAMP, IT), 1)
    keys(page, "n")
    expect(page.get_by_text("admin made a decision “yes” on this pair")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Yes, the same")).to_be_in_viewport(ratio=1)


def test_one_long_history_leaves_the_screens_agreement_and_export_equal_to_the_models(app, open_page):
    admin = new_project(app.workspace, [history.RECORD], "A long history")
    model, chance = Project(history.PAIRS, history.NAMES), random.Random(3)
    ann, ben = model.people.values()
    task = take(colleague(admin, "ben"))
    pairs = {pair["id"]: (Span(*pair["mention"]), Span(*pair["anaphor"])) for pair in task["pairs"]}
    send(colleague(admin, "ben"), edit_for(task, history.SPANS[::2], complete=True))
    ben.edit(dict.fromkeys(history.SPANS[::2], ("e", "passed")), complete=True)
    page, told = open_page(admin, "ann", "annotate?by=pair"), set()

    def tell_model(request):
        for sent in request.post_data_json["operations"] if request.url.endswith("/exchange") else ():
            if sent["id"] not in told and sent["type"] == "answer":
                ann.answer(pairs[sent["pair"]], sent["answer"])
            elif sent["id"] not in told and sent["type"] == "edit":
                put = {Span(*placed["span"]): (placed["entity"], placed["state"]) for placed in sent.get("put", ())}
                kinds = {key: entity["kind"] for key, entity in sent.get("entities", {}).items() if "kind" in entity}
                ann.edit(put, kinds, sent.get("complete"))
            told.add(sent["id"])

    def check():
        saved(page)
        for mention in send(colleague(admin, "ann"), labellings=[task["id"]])["labellings"][task["id"]]["mentions"]:
            ann.rename(Span(*mention["span"]), mention["entity"])
        assert_export_matches(model, exported(admin, unlabelled=True)[0])
        kappa = agreement_report(admin).overall.pairs.get(history.NAMES)
        assert (kappa.confusion if kappa else {}) == model.confusion(*history.NAMES)

    def label_by(way):
        page.goto(f"{app.url}/annotate?project={admin.project_id}&document={task['id']}&by={way}")
        expect(page.locator(".cd-page")).to_be_visible()

    def answer_some_pairs():
        label_by("pair")
        keys(page, *["ArrowLeft"] * len(pairs))
        for _ in range(len(pairs) - 1):
            pair = pairs[int(page.locator(".cd-panel").get_attribute("data-pair"))]
            if pair in ann.answers:
                expect(page.locator(".cd-panel [aria-pressed=true]")).to_contain_text(
                    ann.answers[pair][0], ignore_case=True
                )
            keys(page, chance.choice(["y", "n", "ArrowRight"] if pair in ann.answers else "ynu"))
            check()

    def edit_some_chains():
        label_by("document")
        for _ in range(3):
            assert chains_on_screen(page) == [spans for spans, _ in ann.chains if len(spans) > 1]
            mention, anaphor = chance.choice(history.PAIRS)
            mark(page, anaphor).click()
            if links := chance.random() < 0.6:
                mark(page, mention).click(modifiers=["Shift"])
            else:
                keys(page, "n")
            check()
            assert ann.linked(mention, anaphor) == links

    page.on("request", tell_model)
    expect(page.locator(".cd-page")).to_be_visible()
    keys(page, "y", "n")
    check()
    label_by("anaphor")
    for _ in range(3 * len(history.SPANS)):
        keys(page, *([] if ann.complete else chance.choice("n1")))
        check()
    assert ann.complete
    answer_some_pairs()
    edit_some_chains()

    go(page, "Adjudicate")
    sees(page, "to decide")
    view(page, "Documents")
    sees(page, "Type a person's key")
    keys(page, "*", "1")
    assert chains_on_screen(page) == [spans for spans, _ in ann.chains]
    keys(page, "f")
    sees(page, "Nothing needs a decision")
    model.decide_chains(ann.chains)
    assert model.gold()[0] is not None
    page.goto(f"{app.url}/adjudicate?project={admin.project_id}&document={task['id']}&view=pairs")
    sees(page, "6 pairs, 0 to decide")
    settle(page)
    other_way = 1 - model.gold()[1][history.PAIRS[0]]
    keys(page, "ny"[other_way])
    sees(page, "Saved.")
    model.decide_pair(history.PAIRS[0], other_way)
    assert_export_matches(model, exported(admin)[0])
    answer_some_pairs()
    go(page, "Agreement")
    confusion = model.confusion(*history.NAMES)
    assert [row[1:] for row in rows(page, "ben: yes")] == [
        [str(confusion[a, b]) for b in ("yes", "no")] for a in ("yes", "no")
    ]
