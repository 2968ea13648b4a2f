"""The Annotate page in a real browser: each way of labelling, and what can go wrong on the way."""

import random

import pytest
from playwright.sync_api import expect

from annotations.campaigns.campaign import change_campaign, read_campaign
from annotations.labelling.adjudication import cases
from core.documents import Chain, Span
from tests.projects import chains_for, colleague, new_project, one_pair_documents, send, take, with_pairs
from tests.webapp.driving import go, press, rows, saved, sees, settle, start_labelling

KEYS = {"y": "yes", "n": "no", "u": "unsure"}
STORY = "A lamp and a fan came. It glows. This is odd. The light went."
LAMP, FAN, IT, THIS, LIGHT = Span(0, 6), Span(11, 16), Span(23, 25), Span(33, 37), Span(46, 55)
EARLIER = {"It": ["A lamp", "a fan"], "This": ["A lamp", "It"], "The light": ["A lamp", "a fan", "It", "This"]}
STORY_RECORD = with_pairs("story", STORY, *((mention, anaphor) for anaphor in EARLIER for mention in EARLIER[anaphor]))


@pytest.fixture
def begin(app, visit, request):
    """Makes a project of the records, and opens its Annotate page as ann."""

    def open_project(records, **campaign):
        admin = new_project(app.workspace, records, request.node.name)
        change_campaign(admin, **campaign)
        page = visit("about:blank")
        page.request.post(f"{app.url}/api/name", data={"name": "ann"})
        page.goto(f"{app.url}/annotate?project={admin.project_id}")
        expect(page.locator(".cd-page")).to_be_visible()
        return admin, page

    return open_project


def long_documents(number, pairs):
    words = [f"w{n}x" for n in range(pairs)]
    return [with_pairs(f"d{n}", f"{' '.join(words)} It {n}", *((word, "It") for word in words)) for n in range(number)]


def judgements(admin):
    return [said for case in cases(admin) for said in case.document.judgements]


def answers(admin):
    return [said.answer for said in judgements(admin)]


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def label_by(page, way):
    page.get_by_role("button", name=way, exact=True).click()
    expect(page.locator(".cd-page")).to_be_visible()


def drag_over(page, words):
    """Select the words with the mouse."""
    left, right, height = page.locator(".cd-page").evaluate(
        """(root, words) => {
          const nodes = [...root.querySelectorAll("[data-start]")].map((segment) => segment.firstChild);
          const edge = (offset) => {
            const node = nodes.find((node) => (offset -= node.length) < 0 && ((offset += node.length), true));
            const range = new Range();
            range.setStart(node, offset), range.setEnd(node, offset + 1);
            return range.getBoundingClientRect();
          };
          const start = nodes.map((node) => node.data).join("").indexOf(words);
          const [first, last] = [edge(start), edge(start + words.length - 1)];
          return [first.left, last.right, first.top + first.height / 2];
        }""",
        words,
    )
    page.mouse.move(left + 1, height)
    page.mouse.down()
    page.mouse.move(right - 1, height, steps=3)
    page.mouse.up()


def test_no_label_is_lost_or_misplaced_at_twenty_keys_a_second(begin):
    admin, page = begin(long_documents(3, 60) + one_pair_documents(12)[3:])
    typed = "".join(random.Random(0).choices("ynu", k=100))
    page.keyboard.type(typed[:50], delay=50)
    expect(page.locator(".cd-status")).to_have_text("All saved")
    page.keyboard.type(typed[50:], delay=50)
    saved(page)
    assert answers(admin) == [KEYS[key] for key in typed]
    asked = [pair.spans for case in cases(admin) for pair in case.document.pairs]
    assert [(said.mention, said.anaphor) for said in judgements(admin)] == asked[:100]


def test_labels_outlast_a_killed_server_and_a_reload(app, begin):
    admin, page = begin(long_documents(1, 5))
    page.keyboard.type("y")
    saved(page)
    app.kill()
    page.keyboard.type("n")
    expect(page.locator(".cd-status")).to_contain_text("1 unsent, safe in this browser")
    address = page.url
    page.goto("about:blank")
    app.start()
    assert answers(admin) == ["yes"]
    page.goto(address)
    expect(page.locator(".cd-place")).to_contain_text("Pair 3 of 5")
    assert [(said.annotator, said.answer) for said in judgements(admin)] == [("ann", "yes"), ("ann", "no")]

    app.kill()
    page.keyboard.type("uy")
    app.start()
    saved(page)
    page.keyboard.type("n")
    sees(page, "nothing left for you")
    assert answers(admin) == ["yes", "no", "unsure", "yes", "no"]


def test_back_notes_and_keys_that_must_not_label(begin):
    admin, page = begin(one_pair_documents(2))
    page.keyboard.type("tnot sure, you?")
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("not sure, you?")
    keys(page, "Control+y")
    page.keyboard.down("u")
    expect(page.locator(".cd-place")).to_contain_text("d1")
    page.keyboard.down("u")  # Still held, so the key repeats.
    page.keyboard.up("u")
    page.get_by_role("combobox", name="Project").press("n")
    saved(page)
    assert [(said.answer, said.note) for said in judgements(admin)] == [("unsure", "not sure, you?")]
    page.reload()
    expect(page.locator(".cd-place")).to_contain_text("d1")
    keys(page, "b")
    expect(page.get_by_role("button", name="Unsure")).to_have_attribute("aria-pressed", "true")
    keys(page, "y")
    saved(page)
    assert answers(admin) == ["unsure", "yes"]


def test_a_stale_tab_loses_nothing_and_shows_the_conflict(begin):
    admin, first = begin(long_documents(1, 3))
    second = first.context.new_page()
    second.goto(first.url)
    expect(second.locator(".cd-place")).to_contain_text("Pair 1 of 3")
    first.keyboard.type("y")
    saved(first)
    second.keyboard.type("nn")
    sees(second, "In another tab you said yes")
    saved(second)
    assert answers(admin) == ["yes", "no", "no"]


def test_two_people_get_different_documents_and_a_left_one_comes_back(begin, visit):
    admin, ann = begin(one_pair_documents(2), overlap=0)
    ben = visit(ann.url)
    start_labelling(ben, "ben")
    expect(ann.locator(".cd-place")).to_contain_text("d0")
    expect(ben.locator(".cd-place")).to_contain_text("d1")
    ann.close()
    ben.keyboard.type("y")
    sees(ben, "nothing left for you")
    with admin.workspace.writing() as session:
        session.connection().exec_driver_sql("UPDATE assignment SET expires = 0")
    expect(ben.locator(".cd-place")).to_contain_text("d0")


def test_one_key_settles_an_anaphor_and_nothing_implied_is_asked(begin):
    admin, page = begin([STORY_RECORD])
    label_by(page, "Anaphor")
    choices = page.locator(".cd-choices button")
    expect(choices).to_have_text(["1a fan", "2A lamp"])
    page.keyboard.type("2x")
    expect(choices).to_have_text(["1A lamp · It", "2a fan"])
    page.keyboard.type("1")
    sees(page, "nothing left for you")
    gold = cases(admin)[0].gold.pairs
    assert {spans for spans, state in gold.items() if state.label} == {(LAMP, IT), (LAMP, LIGHT), (IT, LIGHT)}
    assert all(state.status == "unanimous" for state in gold.values())
    keys(page, "b")
    expect(choices).to_have_count(2)
    page.keyboard.type("+12")
    saved(page)
    assert cases(admin)[0].gold.pairs[FAN, LIGHT].answers["ann"].answer == "yes"


def test_a_document_is_edited_by_keyboard(begin):
    admin, page = begin([STORY_RECORD])
    label_by(page, "Document")
    chains = page.locator(".cd-choices button")
    keys(page, "n", "o", "ArrowRight")
    while page.locator(".cd-focus").inner_text() != "a fan":
        keys(page, "ArrowRight")
    keys(page, "n", "ArrowRight", "2", "ArrowRight", "Delete", "n", "m", "2")
    expect(chains).to_have_text(["1A lampobject", "2a fan · It · The light"])
    keys(page, "x", "a")
    expect(chains).to_have_text(["1A lampobject", "2a fan · It", "3The lightattribute"])
    keys(page, "Shift+ArrowRight", "]")
    expect(chains.last).to_have_text("3light wentattribute")
    keys(page, "Control+z", "z", "y")
    expect(chains.last).to_have_text("3The light wentattribute")
    keys(page, "s", "ArrowRight", "Enter", "1")  # "light", nested
    saved(page)
    page.reload()
    expect(page.locator("mark mark[data-badge='1']")).to_have_text("light")
    assert cases(admin)[0].gold.chains is None
    keys(page, "f")
    sees(page, "nothing left for you")
    expected = Chain((LAMP, Span(50, 55)), "object"), Chain((FAN, IT)), Chain((Span(46, 60),), "attribute")
    assert cases(admin)[0].gold.versions["ann"] == expected


def test_the_mouse_selects_exact_code_points(begin):
    text = "🔋🔋 The lamp died. It was new.\r\nThe  cafe\u0301 fan hums."
    admin, page = begin([with_pairs("d", text, ("The lamp", "It"))])
    label_by(page, "Document")
    assert page.locator(".cd-page").text_content() == text
    while page.locator(".cd-focus").count():
        keys(page, "Delete")
    drag_over(page, "It")
    page.get_by_role("button", name="New chain").click()
    drag_over(page, "cafe\u0301 fan ")
    page.locator(".cd-choices button").click()
    drag_over(page, "The  cafe\u0301")
    sees(page, "they cannot cross")
    page.get_by_role("button", name="Resize").click()
    drag_over(page, "The  cafe\u0301 fan")
    keys(page, "f")
    saved(page)
    assert cases(admin)[0].gold.versions["ann"] == (Chain((Span(18, 20), Span(31, 45))),)


def test_labels_given_with_a_hint_on_screen_are_marked(app, visit):
    admin = new_project(app.workspace, one_pair_documents(2), "Hints")
    page = visit(f"{app.url}/campaign?project={admin.project_id}")
    page.get_by_label("Documents labelled by several people (%)").fill("20")
    press(page, "Save the queue settings")
    sees(page, "Saved.")
    assert read_campaign(admin).overlap == 0.2
    page.get_by_role("tab", name="Model help").click()
    page.get_by_text("Show annotators its suggestions").click()
    press(page, "Save and score the documents")
    sees(page, "Scored 2 documents")
    start_labelling(page, "ann")
    sees(page, "The model says")
    page.keyboard.type("hy")
    expect(page.locator(".cd-place")).to_contain_text("d1")
    page.keyboard.type("y")
    saved(page)
    assert [said.hinted for said in judgements(admin)] == [True, False]


def test_a_whole_document_is_adjudicated_anonymously(app, visit):
    admin = new_project(app.workspace, [STORY_RECORD], "Whole")
    for name, chain in (("ann", [LAMP, IT]), ("ben", [FAN, IT])):
        send(colleague(admin, name), chains_for(take(colleague(admin, name)), chain))
    page = visit(f"{app.url}/adjudicate?project={admin.project_id}", color_scheme="dark")
    page.get_by_text("Hide names").click()
    page.get_by_role("radio", name="Documents").click()
    sees(page, "Annotator 2")
    expect(page.get_by_test_id("stMain").get_by_text("ben", exact=True)).to_have_count(0)
    expect(page.locator("mark[data-badge='1']")).to_have_count(4)
    settle(page)
    for span, key in ((LAMP, "n"), (LIGHT, "1")):
        page.locator(f"[data-span='{span.start}-{span.end}']").click()
        keys(page, key)
    page.keyboard.type("fNeither is right\n")
    sees(page, "Documents to decide: 0")
    (case,) = cases(admin)
    assert (case.gold.chains, case.document.chain_adjudications[0].reason) == (
        (Chain((LAMP, LIGHT)),),
        "Neither is right",
    )


def test_markup_is_shown_as_typed(app, visit):
    markup = "Paid $20, now 15$ :smile: *wow* <b> ![i](http://127.0.0.1:1/i.png) <img src=x> :red[x]"
    turns = [{"start": 0, "end": len(markup) + 9, "speaker": markup}]
    admin = new_project(
        app.workspace, [with_pairs(markup, f"{markup} It  hums", (markup, "It"), turns=turns, domain=markup)], markup
    )
    change_campaign(admin, thread_guidelines=markup)
    page = visit(f"{app.url}/?project={admin.project_id}")
    main = page.get_by_test_id("stMain")

    def shows_it(times):
        expect(main.get_by_text(markup).locator("visible=true").nth(times - 1)).to_be_visible()
        expect(main.locator("img, .cd-error")).to_have_count(0)

    shows_it(1)
    start_labelling(page, markup)
    shows_it(5)
    assert page.locator(".cd-page .cd-words").inner_text().endswith("It  hums")
    page.get_by_label("Note").fill(markup)
    keys(page, "Enter", "u")
    saved(page)
    go(page, "Adjudicate")
    assert rows(page, "Note") == [[markup, "unsure", markup]]
    shows_it(5)
    go(page, "Agreement")
    page.get_by_role("tab", name="By annotator").click()
    shows_it(1)
    go(page, "Home")
    page.get_by_label("Name of a new project").fill(markup)
    press(page, "Create project")
    expect(main.locator(".cd-error")).to_contain_text(markup)
