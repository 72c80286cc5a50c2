import json
import re
from datetime import timedelta

import httpx2
import pytest

from pactrun.apps.demo.company import Grant
from support import chromium
from support.desk import eventually
from support.planning import answer, verdict
from support.planning import plan as planned

pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    with chromium.launch() as browser:
        yield browser.new_page()


def sign_in(page, app, who):
    page.context.add_cookies([{"name": "who", "value": who, "url": app.origin}])


def test_the_commit_tool_appears_on_approval_and_vanishes_in_all_four_ways(app, page):
    @app.pact.operation(lasts=timedelta(seconds=5))
    def briefly(session, grant_id: int):
        session.get_one(Grant, grant_id).level = "none"

    def offered():
        return {tool["name"] for tool in page.webmcp.tools()}

    def call(name, **given):
        return json.loads(page.webmcp.call_tool(name, input=given)["content"][0]["text"])

    def commit(plan):
        return call("commit_plan", plan=plan["plan"], plan_hash=plan["plan_hash"])

    sign_in(page, app, "guest")
    page.goto(app.origin)
    eventually(lambda: "plan_status" in offered())
    endings = {
        "committed": commit,
        "revoked": lambda plan: app.do("revoke", plan),
        "stale": lambda plan: app.sql("UPDATE grants SET level = 'other' WHERE id = 3"),
        "expired": lambda plan: None,
    }
    for grant, (status, end) in enumerate(endings.items(), 1):
        plan = call("preview_briefly" if status == "expired" else "preview_revoke_access", grant_id=grant)
        assert "commit_plan" not in offered()
        app.do("approve", plan)
        eventually(lambda: "commit_plan" in offered())
        end(plan)
        eventually(lambda: "commit_plan" not in offered())
        assert call("plan_status", plan=plan["plan"])["status"] == status
    assert app.sql("SELECT id FROM grants ORDER BY id") == [(2,), (3,), (4,)]


def test_a_visitor_of_the_demo_plays_the_agent_causes_a_stale_plan_and_reads_a_receipt(desk, page, tmp_path):
    page.goto(link := desk.start("apps", "demo", env={"TMPDIR": str(tmp_path)}).stdout.readline())
    for stale in (True, False):
        page.get_by_label("Offboard Cy Sample").click()
        page.get_by_role("button", name="Commit").click()
        page.get_by_text("Refused: Nobody has approved").wait_for()
        page.screenshot(path=tmp_path / "demo.png", full_page=True)
        page.get_by_role("link", name="Review").first.click()
        page.screenshot(path=tmp_path / "review.png", full_page=True)
        page.get_by_role("button", name="Approve").click()
        page.get_by_role("button", name="Revoke").wait_for()
        page.goto(link)
        if stale:
            with page.expect_navigation():
                page.get_by_role("button", name="contractors' access").click()
        page.get_by_role("button", name="Commit").click()
        page.get_by_text(re.compile("deleted too" if stale else "^offboarded$")).wait_for()
    page.get_by_role("link", name="Read the receipt").click()
    assert "read back on a new connection, and matches" in page.inner_text("main")


def test_the_demo_shows_a_commit_whose_reply_was_lost_as_committed(desk, page, tmp_path):
    page.goto(link := desk.start("apps", "demo", env={"TMPDIR": str(tmp_path)}).stdout.readline())
    chromium.press(page, "button", "Offboard Cy Sample")
    chromium.press(page, "link", "Review")
    chromium.press(page, "button", "Approve")
    page.get_by_role("button", name="Revoke").wait_for()
    page.goto(link)
    page.route("**/commit", lambda route: (route.fetch(), route.abort()))
    chromium.press(page, "button", "Commit")
    page.get_by_role("link", name="Read the receipt").wait_for()
    assert "Refused" not in page.inner_text("main") and "offboarded" in page.inner_text("main")


def test_every_control_of_the_demo_is_on_the_screen_of_a_phone(desk, page, tmp_path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(desk.start("apps", "demo", env={"TMPDIR": str(tmp_path)}).stdout.readline())
    page.screenshot(path=tmp_path / "phone.png", full_page=True)
    boxes = [each.bounding_box() for each in page.locator("button, select").all()]
    assert boxes and all(0 <= box["x"] <= 375 - box["width"] for box in boxes)


def test_pacts_own_agent_completes_an_offboarding_through_browser_tool(desk, provider, page, tmp_path):
    link = desk.start("apps", "demo", env={"TMPDIR": str(tmp_path)}).stdout.readline()
    origin = link.partition("/?")[0]

    def tool(name, **given):
        return {"action": "browser_tool", "name": name, "input": given}

    def commit_once_approved(request):
        with httpx2.Client(headers={"Origin": origin}, follow_redirects=True, timeout=60) as ada:
            ada.get(link.strip())
            [proposed] = ada.get(f"{origin}/pact/plans").json()
            named = {"plan_hash": proposed["plan_hash"]}
            ada.post(f"{origin}/pact/plans/{proposed['plan']}/approve", json=named).raise_for_status()
        assert proposed["plan_hash"] in request.text
        return planned(opening, tool("commit_plan", plan=proposed["plan"], **named), more=True)

    opening = {"action": "browser_open", "url": origin}
    previewing = planned(opening, tool("preview_offboard_contractor", person_id=3, successor_id=2), more=True)
    desk.use(provider, "planner", "verifier")
    provider.script("planner", previewing, commit_once_approved, answer("Done."))
    provider.script("verifier", verdict("CONFIRMED"))
    contract = f"---\nnetwork: [{origin.removeprefix('http://')}]\n---\n# Offboard Cy Sample\n"
    job = desk.json("run", desk.contract(contract), "--yes")
    assert job["waiting_for"] == "action", provider.calls("planner")[-1].text[-1500:]
    assert desk.json("approve", job["job"])["state"] == "answered"
    page.goto(origin)
    assert "offboarded" in page.get_by_role("row", name="Cy Sample #3").inner_text()
