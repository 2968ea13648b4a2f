from playwright.sync_api import expect

from annotations.campaigns.assigning import holdings
from annotations.campaigns.campaign import change_campaign, read_campaign
from annotations.campaigns.rounds import list_rounds
from tests.projects import colleague, edit_for, label_next, new_project, one_pair_documents, send, take
from tests.webapp.driving import go, press, rows, sees, settle, view, wait_until


def test_an_admin_runs_a_round_changes_the_guidelines_and_answers_a_flag(app, visit):
    admin = new_project(app.workspace, one_pair_documents(30))
    ann, ben = colleague(admin, "ann"), colleague(admin, "ben")
    page, held = visit("about:blank"), []
    page.route("**/corpus/page.js", lambda request: held.append(request), times=1)  # As on a slow line
    page.goto(f"{app.url}/rounds?project={admin.project_id}")
    expect(page.locator(".cd-script")).to_be_attached()  # A busy browser draws the first buttons before it runs this.
    page.get_by_role("button", name="Start the round").dblclick(delay=50)
    sees(page, "It was started on")
    settle(page)
    sees(page, "The round “Pilot” has started.")
    wait_until(lambda: page.wait_for_timeout(50) or held)[0].continue_()
    assert [(one.name, one.documents, one.wanted) for one in list_rounds(admin)] == [("Pilot", 20, 40)]

    label_next(ann, "yes")
    flagged = take(ann)
    send(ann, {"id": "flag", "document": flagged["id"], "aside": "flag", "reason": "spam", "note": "*Buy* <b>now"})
    send(ben, edit_for(take(ben), [[0, 4]]))
    go(page, "Campaign")
    sees(page, "Annotators have flagged 1 document")
    press(page, "Take back")
    assert holdings(admin) == []
    view(page, "Flags")
    sees(page, flagged["text"])
    sees(page, "*Buy* <b>now")
    press(page, "Take out of the queue")
    sees(page, f"{flagged['name']} is out of the queue.")

    view(page, "Guidelines")
    page.get_by_label("Beside reviews").fill("**Be brief** ![x](http://example.org/x.png)")
    press(page, "Save the guidelines")
    sees(page, "Saved as version 2. An open round keeps its own version")
    page.reload()
    expect(page.locator(".cd-markdown strong")).to_have_text("Be brief")

    view(page, "Queue")
    change_campaign(admin, annotators=3)
    page.get_by_text("Adjudicators must give a reason").click()
    press(page, "Save the queue settings")
    sees(page, "Saved.")
    assert (read_campaign(admin).reason_required, read_campaign(admin).annotators) == (True, 3)

    go(page, "Rounds")
    press(page, "Close the round")
    settle(page)
    assert rows(page, "Round")[0][:4] == ["Pilot", "Closed", "admin, ann, ben", "1"]
