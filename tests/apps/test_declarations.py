"""What a developer declares: secret and generated columns, and guarantees as queries."""

from decimal import Decimal
from secrets import token_hex

import pytest
from sqlalchemy import bindparam, select, text

from pactrun.apps import Principal, Run
from pactrun.apps.demo.company import Grant, Invoice, Person
from pactrun.apps.keys import Keys
from pactrun.apps.operation import read_function
from pactrun.core.errors import UsageError
from pactrun.settings.signing import fresh_pem


@pytest.mark.parametrize("options", [{"secret": ["people.role"], "generated": ["grants.level"]}])
def test_a_secret_stays_masked_wherever_it_is_copied_and_a_generated_column_may_vary(app):
    def recast(session, run: Run, to: str):
        person, known = session.get(Person, 3), session.get(Person, 2).api_token
        session.get(Invoice, 1).month = f"was {person.role}"
        session.get(Invoice, 2).month = '{"password": "hunter2-in-json"}'
        session.get(Grant, 1).level = (code := token_hex())
        run.send("notice", link=f"/reset/{known}", invitation=f"/join/{code}")
        person.role = to

    app.pact.operation()(recast)
    plan = app.preview("recast", to="undercover")
    shown = str([plan, app.land(plan)["receipt"], app.sql("SELECT * FROM pact_events")])
    assert [s for s in ("contractor", "undercover", "sample-token", "hunter2") if s in shown] == []
    assert "was ••••••" in shown and "(new grants.level, assigned at commit)" in shown
    assert app.sql("SELECT month FROM invoices WHERE id = 1") == [("was contractor",)]


@pytest.mark.parametrize(("app", "options"), [("sqlite", {"secret": ["people"]})], indirect=["app"])
def test_a_declaration_that_would_do_nothing_is_refused(app):
    assert '"people" is a table' in app.offboard()["detail"]
    with pytest.raises(UsageError, match="timedelta"):
        app.pact.operation(lasts=60)
    for person in (Principal("ada"), "person:ada"):
        with app.engine.connect() as connection, pytest.raises(UsageError, match="id of a Principal"):
            app.pact.issue_token(connection, "aide", acts_for=person)


def test_the_state_that_a_plan_rests_on_has_one_hash_whatever_the_order_of_its_sets():
    keys, one, other = Keys(fresh_pem()), frozenset([0, 8]), frozenset([8, 0])
    assert list(one) != list(other)
    assert keys.tag("basis", one) == keys.tag("basis", other)


def test_a_guarantee_is_a_select_or_sql_and_gets_typed_input_by_name(app):
    @app.pact.operation(
        never={"bill over 5000": select(Invoice.id).where(Invoice.dollars > 5000)},
        ensure={
            "it is billed": select(Invoice.dollars > 0).where(Invoice.id == bindparam("invoice")),
            "it is exact": "SELECT dollars = :amount FROM invoices WHERE id = :invoice",
        },
    )
    def bill(session, invoice: int, amount: Decimal):
        session.get_one(Invoice, invoice).dollars = int(amount)

    for amount, said in {"5001": "would bill over 5000", "0": "it is billed", "1.5": "it is exact"}.items():
        assert said in app.preview("bill", invoice=1, amount=amount)["detail"]
    app.land(app.preview("bill", invoice=1, amount="12"))


def test_a_number_in_a_select_is_part_of_the_rules_that_an_approval_relies_on():
    def rules(limit):
        never = {"bill too much": select(Invoice.id).where(Invoice.dollars > limit)}
        guarantees = {"protect": (), "never": never, "ensure": {}, "step_up": False, "lasts": None}

        def bill(session):
            """Do nothing."""

        return read_function(bill, **guarantees).rules()

    assert rules(100) == rules(100) != rules(9000)


def test_a_changed_value_is_stale_even_if_it_moved_just_as_a_new_key_did(app):
    def grant(session):
        session.execute(text("SELECT holder_id FROM locks"))
        session.add(Grant(person_id=4, project_id=1, level="read"))

    # The preview's second run makes grant 6 where sequences do not roll back, and the commit the next one.
    planned = 5 if app.sqlite else 6
    app.sql("CREATE TABLE locks (holder_id INTEGER)", f"INSERT INTO locks VALUES ({planned})", reinstall=True)
    plan = app.attempt(grant)
    app.sql("UPDATE locks SET holder_id = holder_id + 1")
    if app.sqlite:
        app.sql("INSERT INTO grants (person_id, project_id, level) VALUES (1, 1, 'read')")
    assert app.do("check", plan)["reasons"] == ["In locks, a row has changed: holder_id."]


@pytest.mark.parametrize(
    ("app", "form"),
    [
        ("sqlite", "sql"),
        ("sqlite+aiosqlite", "construct"),
        ("postgres", "sql"),
        ("postgres+psycopg", "construct"),
        ("postgres+asyncpg", "construct"),
    ],
    indirect=["app"],
)
def test_a_phantom_that_only_a_subquery_reads_is_stale_and_a_row_that_it_skips_is_not(app, form):
    def demote(session, role: str):
        if form == "sql":
            chosen = "SELECT id FROM people WHERE role = :role AND name <> ')?'"
            query = text(f"UPDATE grants SET level = :level WHERE person_id IN ({chosen})")
            session.execute(query, {"role": role, "level": "none"})
        else:
            chosen = select(Person.id).where(Person.role.in_([role, "intern"]))
            theirs = select(Invoice.person_id).where(Invoice.person_id == Grant.person_id)
            billed = Grant.person_id.in_(theirs)  # Correlated, so it fails when it is run alone.
            session.query(Grant).filter(billed, Grant.person_id.in_(chosen)).update({"level": "none"}, False)

    app.pact.operation()(demote)
    plan = app.preview("demote", role="contractor")
    app.sql("INSERT INTO people (name, role, status) VALUES ('Ed', 'employee', 'active')")
    assert app.do("check", plan)["status"] == "previewed"
    app.sql("UPDATE people SET role = 'contractor' WHERE name = 'Ed'")
    assert app.do("check", plan)["reasons"] == ["In people, #5 is new, or now matches."]


@pytest.mark.parametrize("test", ["FROM people p WHERE {}", "WHERE EXISTS (SELECT 1 FROM people p WHERE {})"])
def test_a_change_to_what_a_join_or_a_correlated_subquery_reads_cannot_alter_a_commit(app, test):
    chosen = test.format("p.id = grants.person_id AND p.role = 'contractor'")
    app.do("approve", plan := app.running(f"UPDATE grants SET level = 'none' {chosen}"))
    app.sql("UPDATE people SET role = 'employee'")
    before = app.rows()
    assert app.commit(plan)["code"] == "stale" and app.rows() == before
