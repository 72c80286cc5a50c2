from contextlib import suppress
from secrets import token_hex
from uuid import uuid4

import pytest
from sqlalchemy import text

from pactrun.apps import Run
from pactrun.apps.demo.company import Grant


def test_a_preview_is_in_plain_words_hides_secrets_and_changes_nothing(app):
    before, plan = app.rows(), app.offboard()
    said = [effect["text"] for effect in plan["document"]["effects"]]
    assert (
        "In projects, change Moon Bakery (#1): owner_id from Cy Sample (#3) to Bo Placeholder (#2)." in said
    )
    assert plan["summary"] == "adds 1 row, changes 2 rows, deletes 2 rows, sends 1 message"
    assert "(new grants.id, assigned at commit)" in str(said) and "(the time of the commit)" in str(said)
    assert "sample-token" not in str(
        [plan, app.sql("SELECT * FROM pact_events"), app.sql("SELECT * FROM pact_plans")]
    )
    assert (app.rows(), app.sql("SELECT * FROM pact_outbox")) == (before, [])


def test_raw_sql_cascades_and_triggers_are_captured_and_can_be_reversed(app):
    bump = "UPDATE invoices SET dollars = dollars + 1 WHERE id = 1;"
    trigger = [f"CREATE TRIGGER t AFTER DELETE ON tags BEGIN {bump} END"]
    if not app.sqlite:
        trigger = [
            f"CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {bump} RETURN NULL; END $$",
            "CREATE TRIGGER t AFTER DELETE ON tags FOR EACH ROW EXECUTE FUNCTION f()",
        ]
    table = "CREATE TABLE tags (grant_id INTEGER REFERENCES grants (id) ON DELETE CASCADE, weight FLOAT)"
    app.sql(table, "INSERT INTO tags VALUES (1, 0.1), (1, 0.1), (1, NULL)", *trigger, reinstall=True)

    def purge(session):
        session.execute(text("DELETE FROM grants WHERE id = 1"))
        session.commit()

    before, plan = app.rows(), app.attempt(purge)
    assert [effect["table"] for effect in plan["document"]["effects"]] == [
        "grants",
        "invoices",
        *["tags"] * 3,
    ]
    assert "invoices, which is protected" in app.preview("revoke_access", grant_id=1)["detail"]
    assert app.rows() == before
    app.land(plan)
    assert app.rows() != before
    app.land(app.do("reversal", plan, "agent"))
    assert app.rows() == before


def test_what_cannot_be_previewed_is_refused_even_if_the_function_hides_the_error(app):
    before = app.rows()
    escapes = ["COMMIT", "DROP TABLE invoices", "TRUNCATE invoices", "DELETE FROM pact_credentials"]
    steps = [lambda session, sql=sql: session.execute(text(sql)) for sql in escapes]
    steps += [lambda _: app.engine.connect(), lambda session: session.connection().commit()]
    steps += [lambda session: session.connection().connection.commit()]

    @app.pact.operation()
    def escape(session, number: int):
        session.execute(text("DELETE FROM grants"))
        with suppress(Exception):
            steps[number](session)

    for number in range(len(steps)):
        assert app.preview("escape", number=number)["code"] == "refused", number
        assert app.rows() == before, number


def test_generated_keys_cause_no_false_staleness_but_an_unsteady_value_is_refused(app):
    def grant(session, run: Run):
        session.add(row := Grant(person_id=4, project_id=1, level=str(run.uuid())))
        session.flush()
        session.refresh(row)
        run.send("welcome", grant_id=row.id)

    def note(session):
        session.execute(text("INSERT INTO notes VALUES (:id)"), {"id": str(uuid4())})

    def unsteady(session):
        session.get(Grant, 1).level = token_hex()

    app.sql("CREATE TABLE notes (id TEXT PRIMARY KEY)", reinstall=True)
    plan = app.attempt(grant)
    app.sql("INSERT INTO grants (person_id, project_id, level) VALUES (1, 1, 'read')")
    app.land(plan)
    with app.engine.begin() as connection:
        [message] = app.pact.outbox(connection)
        assert app.pact.outbox(connection) == []
    assert [(message.payload["grant_id"],)] == app.sql("SELECT max(id) FROM grants")
    app.land(app.attempt(note))
    assert "would get another level" in app.attempt(unsteady)["detail"]


def test_new_rows_are_listed_in_the_order_of_their_making_whatever_updates_them_later(app):
    adding = "INSERT INTO projects (name, owner_id) VALUES ('One', 1), ('Two', 1)"
    plan = app.running(adding, "UPDATE projects SET owner_id = 2 WHERE name = 'One'")
    assert [effect["name"] for effect in plan["document"]["effects"]] == ["One", "Two"]


def test_broken_and_misspelt_guarantees_refuse_the_plan(app):
    def idle(session):
        """Do nothing."""

    def misspelt(session):
        """Do nothing."""

    assert (
        "without an active owner" in app.preview("offboard_contractor", person_id=3, successor_id=3)["detail"]
    )
    assert (
        "not true afterwards that pigs fly"
        in app.attempt(idle, ensure={"pigs fly": "SELECT 1 = 0"})["detail"]
    )
    assert '"invoice", which is no table' in app.attempt(misspelt, protect=["invoice"])["detail"]


@pytest.mark.parametrize("app", ["sqlite+aiosqlite", "postgres+psycopg", "postgres+asyncpg"], indirect=True)
@pytest.mark.slow
def test_an_async_session_works_beside_a_plain_one(app):
    async def demote(session):
        (await session.get_one(Grant, 1)).level = "read"
        await session.commit()

    app.land(app.attempt(demote))
    assert app.sql("SELECT level FROM grants WHERE id = 1") == [("read",)]
    app.land(plan := app.offboard())
    app.land(app.do("reversal", plan, "agent"))
