"""The Annotate page in a real browser: each way of labelling, and what can go wrong on the way."""

import json
import random

import pytest
from playwright.sync_api import expect

from annotations.campaigns.aside import list_flags
from annotations.campaigns.campaign import campaign_of, change_campaign
from annotations.campaigns.rounds import close_round, list_rounds, start_round
from annotations.campaigns.suggestions import edition
from annotations.documents.stored import stored_documents
from annotations.erasing import erase_documents
from annotations.labelling.adjudication import cases
from annotations.storage.tables.campaigns import SuggestedRow, SuggestionRow
from core.documents import Chain, Span
from core.formats.native import chain_to_record
from core.predictions import Antecedent, MentionChoice, Resolved
from core.proposals.suggested import suggested_links
from tests.annotations.test_labellings import thread
from tests.projects import colleague, new_project, one_pair_documents, take, with_pairs
from tests.webapp.driving import go, press, saved, sees, start_labelling, view

KEYS = {"y": "yes", "n": "no", "u": "unsure"}
STORY = "A lamp and a fan came. It glows. This is odd. The light went."
LAMP, FAN, IT, THIS, LIGHT = Span(0, 6), Span(11, 16), Span(23, 25), Span(33, 37), Span(46, 55)
EARLIER = {"It": ["A lamp", "a fan"], "This": ["A lamp", "It"], "The light": ["A lamp", "a fan", "It", "This"]}
STORY_RECORD = with_pairs("story", STORY, *((mention, anaphor) for anaphor in EARLIER for mention in EARLIER[anaphor]))
CASE_TEXT = "This phone came in the case. It tore. The phone works."
PHONE, CASE, IT_TORE, THE_PHONE = Span(0, 10), Span(19, 27), Span(29, 31), Span(38, 47)
READ_BY = {"source": "rules", "version": 0, "title": "the rules", "notice": "", "doubt": 0}
NEVER_BLIND = {"assisted": True, "overlap": 0, "blind_share": 0, "blind_held_out": False}


@pytest.fixture
def begin(app, visit, request):
    """Makes a project of the records, and opens its Annotate page as ann."""

    def open_project(records, by="pair", prepare=None, **campaign):
        admin = new_project(app.workspace, records, request.node.name)
        change_campaign(admin, **campaign)
        if prepare:
            prepare(admin)
        page = visit("about:blank")
        page.set_viewport_size({"width": 1280, "height": 800})
        page.request.post(f"{app.url}/api/name", data={"name": "ann"})
        page.goto(f"{app.url}/annotate?project={admin.project_id}&by={by}")
        expect(page.locator(".cd-page")).to_be_visible()
        return admin, page

    return open_project


def long_documents(number, pairs):
    words = [f"w{n}x" for n in range(pairs)]
    return [with_pairs(f"d{n}", f"{' '.join(words)} It {n}", *((word, "It") for word in words)) for n in range(number)]


def store_suggestions(admin):
    """As a worker would, from a model that takes the case for the phone, and that says yes to every pair."""
    hangs = {CASE: (PHONE, 0.6), IT_TORE: (CASE, 0.9), THE_PHONE: (PHONE, 0.99)}
    choices = tuple(MentionChoice(span, 1, (Antecedent(on, 1, chance),)) for span, (on, chance) in hangs.items())
    chain = Chain((PHONE, *hangs), "object")
    links = [link.to_record() for link in suggested_links(Resolved((chain,), choices))]
    with admin.writing("admin") as session:
        asked = edition(session, admin.project_id, campaign_of(session, admin.project_id))
        about = READ_BY | {"edition": asked}
        for stored in list(stored_documents(session, admin.project_id)):
            session.add(SuggestedRow(document_id=stored.id, chains=[chain_to_record(chain)], links=links, **about))
            session.add_all(SuggestionRow(pair_id=key, label=1, probability=0.9) for key in stored.pair_ids.values())


def store_mentions(admin, spans=(LAMP, FAN, IT, THIS, LIGHT)):
    """So that the keys in a test do not depend on what the parser proposes."""
    with admin.writing("admin") as session:
        (stored,) = stored_documents(session, admin.project_id)
        session.add(SuggestedRow(document_id=stored.id, edition="", mentions=list(spans), links=[], **READ_BY))


def entities(page):
    return page.locator(".cd-entities button")


def stored_chains(admin, page):
    saved(page)
    return cases(admin)[0].gold.chains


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
    keys(page, "Shift+T")
    page.keyboard.type("not sure, you?")
    page.reload()
    expect(page.get_by_label("Note on this pair")).to_have_value("not sure, you?")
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


def test_someone_who_has_finished_their_round_is_told_that_it_keeps_them_from_the_queue(begin):
    def start_rounds(admin):
        for name, person in (("Pilot", "ann"), ("Other", "ben")):
            colleague(admin, person)
            start_round(admin, name, [person], 0, 2, size=1)

    admin, page = begin(one_pair_documents(3), prepare=start_rounds)
    page.keyboard.type("y")
    sees(page, "in the round “Pilot”. You get no other documents from the queue until an admin closes it.")
    close_round(admin, next(found.id for found in list_rounds(admin) if found.name == "Pilot"))
    expect(page.locator(".cd-place")).to_contain_text("d2")
    page.keyboard.type("y")
    sees(page, "There is nothing left for you to label. New work")


def test_tab_passes_through_the_editors_buttons_to_finish(begin):
    _, page = begin([{"id": "case", "text": CASE_TEXT}], "document", store_suggestions, **NEVER_BLIND)
    finish = page.get_by_role("button", name="and finish")
    expect(finish).to_be_visible()
    page.get_by_role("button", name="Document", exact=True).focus()
    for _ in range(60):
        page.keyboard.press("Tab")
        if finish.evaluate("button => button.matches(':focus')"):
            break
    expect(finish).to_be_focused()
    page.keyboard.press("Enter")
    sees(page, "nothing left for you")


def test_by_anaphor_any_earlier_entity_is_chosen_and_the_labelling_is_completed(begin):
    text = "I got a lamp, and my brother came. He loves it. I do too."
    admin, page = begin([{"id": "gift", "text": text}], "anaphor")
    page.keyboard.type("pop1")
    expect(entities(page)).to_have_text(["1I · myperson×2", "2a lampobject", "3my brotherperson"])
    expect(page.locator(".cd-page mark").last).to_have_text("He")
    page.keyboard.type("xb3")
    page.reload()
    page.locator("mark[data-badge='2']").dblclick()
    expect(page.locator(".cd-place")).to_contain_text("Mention 7 of 7")
    keys(page, "f")
    sees(page, "has no answer yet")
    keys(page, "1")
    sees(page, "nothing left for you")
    named = [(chain.kind, [span.of(text) for span in chain.mentions]) for chain in stored_chains(admin, page)]
    assert named == [("person", ["I", "my", "I"]), ("object", ["a lamp", "it"]), ("person", ["my brother", "He"])]


def test_suggestions_follow_a_correction_and_are_labels_only_once_accepted(begin):
    admin, page = begin([{"id": "case", "text": CASE_TEXT}], "document", store_suggestions, **NEVER_BLIND)
    expect(page.locator("mark.cd-suggested[data-badge='1']")).to_have_count(4)
    expect(page.get_by_role("button", name="Accept 4 and finish")).to_be_in_viewport(ratio=1)
    keys(page, "d")
    expect(page.locator(".cd-choices button").first).to_have_text("EnterAccept: This phone60%")
    keys(page, "Shift+A")
    corrected = ["1This phone · The phoneobject×2", "2the case · Itattribute×2"]
    expect(entities(page)).to_have_text(corrected)
    keys(page, "z")
    expect(entities(page)).to_have_count(1)
    keys(page, "Shift+Z")
    assert stored_chains(admin, page) is None
    page.reload()
    expect(entities(page)).to_have_text(corrected)
    keys(page, "h")
    expect(entities(page)).to_have_text(["2the caseattribute"])
    keys(page, "h", "f")
    assert stored_chains(admin, page) == (Chain((PHONE, THE_PHONE), "object"), Chain((CASE, IT_TORE), "attribute"))
    assert cases(admin)[0].document.chain_judgements[-1].suggested_by == ("rules",)


def test_a_pair_answer_corrects_the_chains_on_screen_and_in_gold(begin):
    admin, page = begin([STORY_RECORD], "document", store_mentions)
    page.keyboard.type("on1x1f")
    assert stored_chains(admin, page) == (Chain((LAMP, IT, LIGHT), "object"),)
    keys(page, "b")
    sees(page, "Finished")
    label_by(page, "Pair")
    expect(page.get_by_role("button", name="Yes")).to_have_attribute("aria-pressed", "true")
    keys(page, "n")
    label_by(page, "Document")
    expect(entities(page).first).to_have_text("1A lamp · The lightobject×2")
    assert stored_chains(admin, page) == (Chain((LAMP, LIGHT), "object"),)


def test_a_document_is_edited_by_keyboard(app, visit):
    admin = new_project(app.workspace, [STORY_RECORD], "Keyboard")
    change_campaign(admin, kinds=["product", "part"])
    store_mentions(admin)
    page = visit("about:blank")
    page.request.post(f"{app.url}/api/name", data={"name": "ann"})
    page.goto(f"{app.url}/?project={admin.project_id}")
    go(page, "Annotate")  # The menu's link keeps the focus, and must not take Enter.
    expect(page.locator(".cd-page")).to_be_visible()
    keys(page, "v", "v")
    expect(page.locator(".cd-focus")).to_have_text("A lamp")
    keys(page, "p", "Enter", "2", "Delete", "n", "m", "2")
    expect(entities(page)).to_have_text(["1A lampproduct", "2a fan · The light · It×3"])
    keys(page, "/", "a")
    expect(entities(page)).to_have_text(["1A lampproduct", "2a fan · It×2", "3The lightpart"])
    keys(page, "Shift+ArrowRight", "]")
    expect(entities(page).last).to_have_text("3light wentpart")
    keys(page, "Control+z", "z", "Shift+Z", "s", "Delete")
    expect(entities(page).last).to_have_text("3The light wentpart")
    keys(page, "s", "ArrowRight", "Enter", "1", "g")
    keys(page, page.locator(f"[data-span='{IT.start}-{IT.end}']").get_attribute("data-letter"), "u")
    saved(page)
    page.reload()
    expect(page.locator("mark mark[data-badge='1']")).to_have_text("light")
    expect(page.locator("mark.cd-unsure")).to_have_text("It")
    keys(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Its entity's kind is part")
    keys(page, "f", "Escape")
    assert stored_chains(admin, page) is None
    keys(page, "f")
    saved(page)
    expected = Chain((LAMP, Span(50, 55)), "product"), Chain((FAN, IT)), Chain((Span(46, 60),), "part")
    assert cases(admin)[0].gold.versions["ann"] == expected


def test_the_mouse_selects_exact_code_points(begin):
    text = "🔋🔋 The lamp died. It was new.\r\nThe  cafe\u0301 fan hums."
    admin, page = begin([with_pairs("d", text, ("The lamp", "It"))], "document")
    assert page.locator(".cd-page").text_content() == text
    while page.locator(".cd-proposed").count():
        keys(page, "Delete")
    drag_over(page, "It")
    page.get_by_role("button", name="New entity").click()
    drag_over(page, "cafe\u0301 fan ")
    entities(page).click()
    drag_over(page, "The  cafe\u0301")
    sees(page, "they cannot cross")
    page.get_by_role("button", name="Resize").click()
    drag_over(page, "The  cafe\u0301 fan")
    keys(page, "f")
    saved(page)
    assert cases(admin)[0].gold.versions["ann"] == (Chain((Span(18, 20), Span(31, 45))),)


def test_a_hint_once_read_marks_the_answer_even_after_a_reload(begin):
    records = [with_pairs("case", CASE_TEXT, ("This phone", "It"), ("the case", "It"))]
    admin, page = begin(records, "pair", store_suggestions, hints=True)
    sees(page, "The model says yes")
    keys(page, "h")
    page.reload()
    expect(page.locator(".cd-place")).to_contain_text("Pair 1 of 2")
    page.keyboard.type("ny")
    saved(page)
    assert [said.hinted for said in judgements(admin)] == [True, False]


def test_an_open_page_hears_of_new_settings_and_of_a_deleted_document(begin):
    records = [with_pairs(name, f"{CASE_TEXT} {name}", ("the case", "It"), rating=4) for name in ("one", "two")]
    admin, page = begin(records, "pair", store_suggestions, hints=True)
    sees(page, "The model says yes")
    sees(page, "rating 4")
    change_campaign(admin, hints=False, review_guidelines="Mind the case.")
    sees(page, "Mind the case.")
    expect(page.locator(".cd-hint")).to_have_count(0)
    erase_documents(admin, ["one"])
    sees(page, "“one” was deleted")
    expect(page.locator(".cd-place")).to_contain_text("two")


def test_a_dialog_keeps_the_keyboard_until_it_closes(begin):
    admin, page = begin(one_pair_documents(2))
    page.get_by_role("button", name="Keys").dblclick()
    expect(page.get_by_role("dialog")).to_be_visible()
    keys(page, "y", "Escape", "!", "Tab", "Tab", "Tab")
    expect(page.get_by_role("dialog").get_by_role("button", name="Spam")).to_be_focused()
    for _ in range(6):
        keys(page, "Tab")
        assert page.evaluate("document.activeElement.matches('body, dialog *')")
    page.get_by_role("button", name="Spam").press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    saved(page)
    assert [(flag.document, flag.reason) for flag in list_flags(admin)] == [("d0", "spam")]
    assert cases(admin) == []


def test_a_double_click_in_a_dialog_adds_no_mention_to_the_text_behind(begin):
    admin, page = begin([{"id": f"d{n}", "text": f"{'Unquestionably ' * 150}{n}"} for n in range(8)], "document")
    keys(page, "!")
    page.get_by_role("button", name="Close").dblclick()
    for reason in ("Not English", "Spam", "Unclear"):
        keys(page, "!")
        page.get_by_role("button", name=reason).dblclick(delay=150)
        saved(page)
        expect(entities(page)).to_have_count(0)
    assert len(list_flags(admin)) == 3
    assert cases(admin) == []


def test_looking_for_news_leaves_the_focus_in_the_editor_alone(begin):
    _, page = begin([STORY_RECORD], "document", store_mentions)
    keys(page, "n", "n", "1")
    saved(page)
    page.get_by_role("button", name="Resize").focus()
    for _ in range(2):
        with page.expect_response(lambda reply: "exchange" in reply.url and reply.request.post_data_json["labellings"]):
            pass
    expect(page.get_by_role("button", name="Resize")).to_be_focused()


def test_skip_flag_a_note_and_a_document_without_pairs(begin):
    admin, page = begin([*one_pair_documents(2), {"id": "bare", "text": "Great!"}])
    page.get_by_role("button", name="Skip").dblclick()
    expect(page.locator(".cd-place")).to_contain_text("d1")
    page.keyboard.type("tAn advert\n!2")
    sees(page, "1 document has no proposed pair")
    assert [(flag.document, flag.reason, flag.note) for flag in list_flags(admin)] == [("d1", "spam", "An advert")]
    page.get_by_role("button", name="Label by document").click()
    expect(page.locator(".cd-place")).to_contain_text("bare")
    keys(page, "f")
    sees(page, "1 finished, 0 left")
    assert cases(admin)[-1].gold.chains == ()


def test_an_outbox_of_format_1_is_delivered_past_a_bad_operation(begin):
    admin, page = begin([STORY_RECORD])
    task = take(colleague(admin, "ann"))
    page.context.set_offline(True)
    keys(page, "u")
    prefix = page.evaluate("Object.keys(localStorage).find((key) => key.includes('outbox'))").rsplit(":", 2)[0]
    common = {"document": task["id"], "hinted": False}
    waiting = [
        {"id": "a", "pair": task["pairs"][1]["id"], "answer": "no", "basis": "new", "note": "half \ud83d"},
        {"id": "b", "pair": task["pairs"][2]["id"], "answer": "perhaps", "basis": "pair", "note": ""},
        {"id": "c", "chains": [{"kind": "object", "mentions": [LAMP, IT]}], "finished": True},
    ]
    entry = [f"{prefix}:0001700000000000:aa", json.dumps([common | operation for operation in waiting])]
    page.evaluate("(entry) => (localStorage.clear(), localStorage.setItem(...entry))", entry)
    page.context.set_offline(False)
    sees(page, "A label was refused")
    assert stored_chains(admin, page) == (Chain((LAMP, IT), "object"),)
    assert judgements(admin)[0].note == "half \ufffd"


def test_a_key_redraws_only_its_own_part_of_a_long_text(begin):
    _, page = begin([{"id": "long", "text": "My lamp hums and it glows. " * 400}], "document")
    count_changes = """() => new MutationObserver((made) => (window.changes = (window.changes ?? 0) + made.length))
      .observe(document.querySelector(".cd-page"), { subtree: true, childList: true, attributes: true })"""
    page.evaluate(count_changes)
    keys(page, "o")
    assert page.locator(".cd-page mark").count() > 1000
    assert 0 < page.evaluate("window.changes") < 10
    expect(page.get_by_role("button", name="Finish")).to_be_in_viewport(ratio=1)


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
    shows_it(4)
    assert page.locator(".cd-page .cd-words").inner_text().endswith("It  hums")
    page.get_by_label("Note on this pair").fill(markup)
    keys(page, "Enter", "u")
    saved(page)
    go(page, "Adjudicate")
    shows_it(4)
    go(page, "Agreement")
    view(page, "By annotator")
    shows_it(1)
    go(page, "Home")
    page.get_by_label("Name of a new project").fill(markup)
    press(page, "Create project")
    expect(main.locator(".cd-error")).to_contain_text(markup)


def test_the_first_posts_that_two_threads_share_are_asked_about_once(begin):
    admin, page = begin([thread("a", "That is nice."), thread("b", "That is odd.")])
    for anaphor, key in (("It", "y"), ("That", "n")):
        expect(page.locator(".cd-question")).to_contain_text(anaphor)
        keys(page, key)
    sees(page, "The first posts share your labels with a")
    expect(page.locator(".cd-question")).to_contain_text("That")
    keys(page, "y")
    saved(page)
    stored = [[said.answer for said in case.document.judgements] for case in cases(admin)]
    assert stored == [["yes", "no"], ["yes", "yes"]]
