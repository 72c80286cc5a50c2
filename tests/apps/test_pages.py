"""The approver's pages in Chromium, at desktop and phone width, by keyboard alone."""

import re
from uuid import uuid4

import pytest
from sqlalchemy import JSON, Column, Text, Uuid

from support import chromium
from support.chromium import cut_off, press, tab_to

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("app", ["sqlite"], indirect=True)]


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as browser:
        yield browser


@pytest.fixture(params=chromium.SCREENS)
def page(request, app, browser):
    with browser.new_context(viewport=chromium.SCREENS[request.param]) as context:
        context.add_cookies([{"name": "who", "value": "ada", "url": app.origin}])
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert (errors, cut_off(page)) == ([], [])


def reaches(page, status):
    page.locator("#status", has_text=status).wait_for()


def enrol(page, code):
    tab_to(page, page.get_by_label("Enrolment code"))
    page.keyboard.press("Control+a")
    page.keyboard.type(code)
    page.keyboard.press("Enter")


def test_a_signed_out_approver_signs_in_approves_audits_the_receipt_and_reverses(app, page, desk):
    page.context.clear_cookies()
    page.goto((plan := app.offboard())["approval_url"])
    press(page, "link", "Sign in")
    press(page, "button", "Approve")
    reaches(page, "approved")
    app.commit(plan)
    reaches(page, "committed")
    assert cut_off(page) == []
    for link in ("Signed receipt", "Public key"):
        with page.expect_download() as download:
            press(page, "link", link)
        download.value.save_as(desk.root / download.value.suggested_filename)
    assert desk.pact(*page.inner_text(".receipt code").split()[1:]).returncode == 0

    press(page, "button", "Preview a reversal")
    reaches(page, "previewed")
    app.do("approve", app.http.get("/plans", headers=app.headers("ada")).json()[0], "bo")
    press(page, "button", "Commit")
    reaches(page, "committed")
    assert app.sql("SELECT status FROM people WHERE id = 3") == [("active",)]
    press(page, "link", "an earlier plan")
    page.get_by_role("link", name="reversed by a later plan").wait_for()


def test_a_passkey_is_enrolled_on_the_page_that_asks_for_it_and_approves_one_plan_once(app, page, tmp_path):
    chromium.add_authenticator(page)
    page.goto((plan := app.offboard("ada"))["approval_url"])
    press(page, "button", "Send me a code")
    page.get_by_text("A code is on its way").wait_for()
    page.screenshot(path=tmp_path / "enrol.png", full_page=True)
    enrol(page, "a guess")
    page.get_by_text("wrong, used, expired").wait_for()
    assert cut_off(page) == []
    [(_, code)] = app.codes
    enrol(page, f" {code[:10].upper()} {code[10:]} ")
    with page.expect_request("**/approve") as sent:
        press(page, "button", "Approve this plan with your passkey")
    assertion = sent.value.post_data_json
    press(page, "button", "Revoke")
    reaches(page, "revoked")
    assert app.do("approve", plan)["code"] == "step_up"
    assert app.post(f"/plans/{plan['plan']}/approve", assertion, "ada")["code"] == "step_up"
    press(page, "button", "Approve")
    press(page, "button", "Commit")
    page.get_by_text("Approved by person:ada with a passkey").wait_for()

    press(page, "link", "Your passkey")
    page.get_by_text("Your passkey is enrolled").wait_for()
    enrol(page, code)
    page.get_by_text("wrong, used, expired").wait_for()


@pytest.mark.parametrize("loss", ["reply", "reply at a proxy", "request"])
def test_when_no_reply_comes_the_page_looks_the_outcome_up(app, page, loss):
    def lose(route):
        if loss != "request":
            route.fetch()
        route.fulfill(status=504, body="Gateway Timeout") if "proxy" in loss else route.abort()

    app.do("approve", plan := app.offboard("ada"), "bo")
    page.route("**/check", lambda route: route.abort())  # Or the page's own polling could find it out.
    page.route("**/commit", lose, times=1)
    page.route(f"**/plans/{plan['plan']}", lambda route: route.abort(), times=1)
    page.goto(plan["approval_url"])
    press(page, "button", "Commit")
    if loss == "request":
        page.get_by_text("the plan is still approved").wait_for()
        page.keyboard.press("Enter")
    reaches(page, "committed")
    assert len(app.sql("SELECT * FROM pact_outbox")) == 1


def test_one_key_of_a_document_is_shown_alone_and_long_keys_stay_readable(app, page, tmp_path):
    terms = {"limits": {"daily": 5, "weekly": 20}, "notes": "untouched"}
    row = {"id": uuid4(), "name": "x" * 80, "terms": terms}
    deals = app.table("deals", row, id=Column("id", Uuid, primary_key=True), name=Text, terms=JSON)

    def revise(session):
        session.execute(deals.update().values(terms=terms | {"limits": {"daily": 9, "weekly": 20}}))
        session.execute(deals.insert().values(id=uuid4(), name=str(row["id"])))

    page.goto(app.attempt(revise)["approval_url"])
    page.screenshot(path=tmp_path / "keys.png", full_page=True)
    assert re.search(r"terms\.limits\.daily\s+5 → 9", page.inner_text("main"))
    assert "untouched" not in page.inner_text("main")
    assert min(each.bounding_box()["width"] for each in page.locator("dd").all()) > 250


def test_the_oldest_of_forty_waiting_plans_is_two_links_away(app, page, tmp_path):
    oldest = app.offboard()
    for _ in range(39):
        app.preview("revoke_access", grant_id=3)
    page.goto(f"{app.origin}/pact/")
    page.screenshot(path=tmp_path / "inbox.png")
    assert cut_off(page) == []
    press(page, "link", "10 older plans")
    press(page, "link", "Offboard a contractor")
    page.wait_for_url(oldest["approval_url"])
    press(page, "button", "Deny")
    reaches(page, "denied")


def test_an_open_page_learns_that_its_plan_went_stale_and_why(app, page):
    page.goto(app.offboard()["approval_url"])
    app.sql("UPDATE people SET role = 'away' WHERE id = 2")
    page.get_by_text("Bo Placeholder (#2) has changed: role").wait_for()
    assert page.get_by_role("button", name="Approve").count() == 0
