import asyncio
import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

import httpx2
import pytest

from pactrun.apps.demo.company import Invoice


def test_a_commit_gives_one_receipt_that_pact_audit_verifies(app, desk):
    done = app.land(plan := app.offboard())
    assert app.sql("SELECT status FROM people WHERE id = 3") == [("offboarded",)]
    assert app.commit(plan, key="k") == app.commit(plan, key="k") == done
    assert app.commit(app.preview("revoke_access", grant_id=3), key="k")["code"] == "key_reused"
    desk.write(
        {
            "r.json": json.dumps(done["envelope"]),
            "k.pem": app.http.get("/key", headers=app.headers("ada")).text,
        }
    )
    assert desk.pact("audit", "r.json", "--key", "k.pem").returncode == 0
    with app.engine.connect() as connection:
        assert app.pact.audit(connection, [done["envelope"]]) == []
        connection.exec_driver_sql("UPDATE pact_events SET data = '{}' WHERE type = 'plan.approved'")
        assert "was edited" in app.pact.audit(connection)[0]


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (
            "INSERT INTO grants (person_id, project_id, level) VALUES (3, 3, 'read')",
            "would now be deleted too",
        ),
        ("UPDATE people SET role = 'x' WHERE id = 2", "In people, Bo Placeholder (#2) has changed: role."),
    ],
)
def test_a_phantom_or_a_change_to_what_was_read_is_stale_and_an_unrelated_write_is_not(app, write, said):
    app.do("approve", plan := app.offboard())
    app.sql("UPDATE people SET name = 'Di Other' WHERE id = 4")
    assert app.do("check", plan)["status"] == "approved"
    app.sql(write)
    before, refused = app.rows(), app.commit(plan)
    assert (refused["code"], app.rows()) == ("stale", before)
    assert said in refused["changed"][0]


def test_an_invariant_that_fails_at_the_commit_rolls_it_all_back_and_spends_the_authority(app):
    app.do("approve", plan := app.offboard())
    app.sql("UPDATE people SET status = 'away' WHERE id = 1")
    before = app.rows()
    assert (app.commit(plan)["code"], app.rows()) == ("rolled_back", before)
    app.sql("UPDATE people SET status = 'active' WHERE id = 1")
    assert (app.commit(plan)["code"], app.sql("SELECT * FROM pact_outbox")) == ("rolled_back", [])


def test_a_plan_cannot_be_reversed_once_its_rows_have_changed(app):
    app.land(plan := app.offboard())
    app.sql("UPDATE projects SET name = 'Renamed' WHERE id = 1")
    assert "would overwrite newer work" in app.do("reversal", plan, "agent")["detail"]


def test_bad_input_and_forged_borrowed_or_cross_site_authority_are_refused(app):
    before, plan, own = app.rows(), app.offboard(), app.offboard("ada")
    approve, named = f"/plans/{plan['plan']}/approve", {"plan_hash": plan["plan_hash"]}
    for given in ({}, {"grant_id": "1"}, {"grant_id": 1 << 70}, {"grant_id": 1, "more": 2}):
        assert app.preview("revoke_access", **given)["code"] == "invalid_input"
    assert app.preview("revoke_access", grant_id=99)["code"] == "refused"
    assert app.do("approve", plan, "agent")["code"] == app.do("approve", plan, "guest")["code"] == "forbidden"
    assert app.do("approve", own)["code"] == "step_up"
    assert app.post("/passkeys", {"code": "guess"}, "ada")["code"] == "forbidden"
    assert app.post(approve, named, "ada", Origin="http://other.example")["code"] == "cross_site"
    assert app.http.post(approve, json=named, headers={"Cookie": "who=ada"}).json()["code"] == "cross_site"
    assert app.post(approve, named, "ada", Host="other.example")["code"] == "wrong_host"
    assert app.post(approve, named, Authorization="Bearer pact_forged")["code"] == "unauthenticated"
    assert app.post(approve, {"plan_hash": own["plan_hash"]}, "ada")["code"] == "no_authority"
    assert app.commit(plan)["code"] == app.commit(own, "ada")["code"] == "no_authority"
    app.do("approve", plan)
    assert app.do("commit", plan, "agent")["code"] == "bad_request"
    assert (app.commit(plan, "rival")["code"], app.commit(plan, "ada")["code"]) == (
        "not_found",
        "no_authority",
    )
    with app.engine.begin() as connection:
        app.pact.revoke_tokens(connection, "agent")
    assert (app.commit(plan)["code"], app.rows()) == ("unauthenticated", before)


def test_an_agent_that_acts_for_you_or_a_step_up_operation_takes_more_than_your_click(app):
    with app.engine.begin() as connection:
        app.tokens["aide"] = app.pact.issue_token(connection, "aide", acts_for="ada")
    plan = app.offboard("aide")
    assert app.do("approve", plan, "aide")["code"] == "forbidden"
    assert app.do("approve", plan, "ada")["code"] == "step_up"
    assert app.commit(plan, "aide")["code"] == "no_authority"
    assert app.do("approve", plan, "bo")["status"] == "approved"
    app.pact.operation(step_up=True)(charge)
    assert app.do("approve", plan := app.preview("charge", invoice_id=1), "bo")["code"] == "step_up"
    assert app.commit(plan)["code"] == "no_authority"


def test_a_later_token_of_the_same_name_inherits_no_approval(app):
    app.do("approve", plan := app.offboard())
    with app.engine.begin() as connection:
        app.tokens["aide"] = app.pact.issue_token(connection, "agent", acts_for="ada")
    assert app.commit(plan, "aide")["code"] == "no_authority"
    with app.engine.begin() as connection:
        app.pact.revoke_tokens(connection, "agent")
        app.tokens["agent"] = app.pact.issue_token(connection, "agent")
    assert app.commit(plan)["detail"] == "The approval was revoked."


@pytest.mark.parametrize("app", ["sqlite"], indirect=True)
def test_a_wrong_route_a_wrong_method_and_input_nested_too_deeply_are_problems(app):
    @app.pact.operation()
    def keep(session, value: Any):
        """Do nothing."""

    for path in ("/nowhere", "/static/nothing.js"):
        missing = app.http.get(path)
        assert (missing.headers["content-type"], missing.status_code) == ("application/problem+json", 404)
    wrong = app.http.get("/mcp")
    assert (wrong.status_code, wrong.json()["code"], wrong.headers["allow"]) == (405, "wrong_method", "POST")
    for depth in (100, 600, 985):
        given = f'{{"value": {"[" * depth}{"]" * depth}}}'
        answer = app.http.post("/operations/keep/preview", content=given, headers=app.headers("agent"))
        assert answer.status_code in (400, 422), depth


def test_markup_in_a_name_stays_text(app):
    app.sql("UPDATE people SET name = '<img src=x>' WHERE id = 3")
    page = app.http.get(app.offboard()["approval_url"], headers=app.headers("ada"))
    assert "&lt;img src=x&gt;" in page.text and "<img" not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_openapi_describes_the_operations_and_an_mcp_client_commits_one(app):
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    described = app.http.get("/openapi.json", headers=app.headers("agent")).json()
    assert described["components"]["schemas"]["revoke_access_input"]["required"] == ["grant_id"]

    async def talk():
        http = httpx2.AsyncClient(headers=app.headers("agent"), timeout=60)
        async with http, Client(streamable_http_client(f"{app.origin}/pact/mcp", http_client=http)) as client:
            assert "preview_revoke_access" in [tool.name for tool in (await client.list_tools()).tools]
            plan = json.loads(
                (await client.call_tool("preview_revoke_access", {"grant_id": 1})).content[0].text
            )
            named = {key: plan[key] for key in ("plan", "plan_hash")}
            assert (await client.call_tool("commit_plan", named)).is_error
            app.do("approve", plan)
            assert not (await client.call_tool("commit_plan", named)).is_error

    asyncio.run(talk())
    assert app.sql("SELECT * FROM grants WHERE id = 1") == []


def charge(session, invoice_id: int):
    session.get_one(Invoice, invoice_id).dollars += 1


def charge_briefly(session, invoice_id: int):
    charge(session, invoice_id)


@pytest.mark.slow
def test_fifty_racing_commits_apply_once(app):
    app.pact.operation()(charge)
    app.do("approve", plan := app.preview("charge", invoice_id=1))
    with ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(lambda _: app.commit(plan), range(50)))
    assert "receipt" in answers[0] and answers == [answers[0]] * 50
    assert app.sql("SELECT dollars FROM invoices WHERE id = 1") == [(4201,)]


@pytest.mark.slow
def test_no_sequence_of_moves_commits_without_a_live_approval_of_that_very_plan(app):
    app.pact.operation()(charge)
    app.pact.operation(lasts=timedelta(0))(charge_briefly)
    chance, plans, dollars, commits = random.Random(7), [], 4200, 0
    for step in range(120):
        if step % 8 == 0:
            name = chance.choice(["charge", "charge", "charge", "charge_briefly"])
            plans = [*plans[-1:], app.preview(name, invoice_id=1) | {"read": dollars, "model": "open"}]
        plan, honest = chance.choice(plans), chance.random() < 0.8
        borrowed = next((each["plan_hash"] for each in plans if each is not plan), "0" * 64)
        named = plan if honest else plan | {"plan_hash": borrowed}
        match (
            chance.choices(["approve", "commit", "revoke", "deny", "write"], [8, 8, 2, 1, 1])[0],
            plan["model"],
        ):
            case "approve", model:
                app.do("approve", named, who := chance.choice(["ada", "ada", "ada", "agent"]))
                if honest and (who, model, plan["document"]["operation"]) == ("ada", "open", "charge"):
                    plan["model"] = "live"
            case "commit", model:
                app.commit(named, who := chance.choice(["agent", "agent", "agent", "rival"]))
                if honest and (who, model, plan["read"]) == ("agent", "live", dollars):
                    plan["model"], dollars, commits = "ended", dollars + 1, commits + 1
            case "write", _:
                app.sql(f"UPDATE invoices SET dollars = {(dollars := dollars + 10)} WHERE id = 1")
            case move, model:
                app.do(move, plan)
                plan["model"] = "open" if move == "revoke" and model != "ended" else "ended"
        assert app.sql("SELECT dollars FROM invoices WHERE id = 1") == [(dollars,)], step
    assert commits >= 2
