"""The ways in which a write could get past a preview, or outlive a commit that failed."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from sqlalchemy import create_engine, event, text

from support.desk import eventually

on_sqlite = pytest.mark.parametrize("app", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("app", ["postgres"], indirect=True)


@on_postgres
def test_a_function_cannot_write_through_another_engine_or_a_connection_that_is_open_already(app):
    before, other = app.rows(), create_engine(app.url, isolation_level="AUTOCOMMIT")

    @app.pact.operation()
    def stray(session, fresh: bool):
        (other.connect() if fresh else opened).execute(text("DELETE FROM grants"))

    with other.connect() as opened:
        for fresh in (False, True):
            assert "second connection" in app.preview("stray", fresh=fresh)["detail"]
    other.dispose()
    assert app.rows() == before


@on_postgres
def test_a_schema_change_in_a_stored_function_or_a_second_statement_is_refused(app):
    app.sql("CREATE FUNCTION tidy() RETURNS void LANGUAGE sql AS 'ALTER TABLE invoices DROP dollars'")
    before = app.rows()
    assert "changes the schema" in app.running("SELECT tidy()")["detail"]
    assert "several statements" in app.running("SELECT 1; ROLLBACK; DELETE FROM grants; COMMIT")["detail"]
    assert app.rows() == before
    assert app.running("UPDATE grants SET level = 'a;b' WHERE id = 1; -- c;d")["summary"] == "changes 1 row"


@on_postgres
def test_writes_are_captured_while_ordinary_triggers_are_off(app):
    quiet = "SELECT set_config('session_replication_role', 'replica', true)"
    loud = quiet.replace("replica'", "origin'")
    assert app.running(quiet, "DELETE FROM invoices", loud)["summary"] == "deletes 3 rows"


@on_postgres
def test_a_protected_table_must_be_named_as_its_changes_are(app):
    assert "no table" in app.running("DELETE FROM invoices", protect=["public.invoices"])["detail"]


@on_postgres
def test_a_writer_that_races_a_commit_waits_for_it_or_makes_it_stale(app):
    phantom = "INSERT INTO grants (person_id, project_id, level) VALUES (4, 1, 'read')"
    armed, reading = Event(), Event()

    def someone_waits():
        with watcher.connect() as connection:
            return connection.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    def tally(session):
        held = session.scalar(text("SELECT count(*) FROM grants"))
        if armed.is_set():
            reading.set()
            pool.submit(eventually, someone_waits).result()
        session.execute(text("UPDATE invoices SET dollars = :held WHERE id = 1"), {"held": held})

    watcher = create_engine(app.url)
    app.do("approve", early := app.attempt(tally))
    with ThreadPoolExecutor(2) as pool:
        with app.engine.begin() as writer:
            writer.execute(text(phantom))
            answer = pool.submit(app.commit, early)
            eventually(someone_waits)
        assert answer.result()["code"] == "stale"

        app.do("approve", late := app.preview("tally"))
        armed.set()
        answer = pool.submit(app.commit, late)
        eventually(reading.is_set)
        app.sql(phantom)
        assert app.sql("SELECT dollars FROM invoices WHERE id = 1") == [(5,)]
        assert "receipt" in answer.result()
    watcher.dispose()


@on_sqlite
def test_the_row_that_a_replace_pushes_out_is_in_the_plan_and_comes_back(app):
    app.sql("CREATE TABLE seats (id INTEGER PRIMARY KEY, place UNIQUE)", "INSERT INTO seats VALUES (1, 'a')")
    before, plan = app.rows(), app.running("INSERT OR REPLACE INTO seats VALUES (2, 'a')")
    assert plan["summary"] == "adds 1 row, deletes 1 row"
    app.land(plan)
    app.land(app.do("reversal", plan, "agent"))
    assert app.rows() == before


@on_sqlite
def test_a_commit_that_the_database_refuses_leaves_no_open_transaction_in_the_pool(app):
    app.sql("CREATE TABLE badges (person_id REFERENCES people (id) DEFERRABLE INITIALLY DEFERRED)")
    app.do("approve", plan := app.running("INSERT INTO badges VALUES (99)"))
    assert app.commit(plan)["code"] == "rolled_back"
    assert app.sql("SELECT * FROM badges") == []
    assert app.do("check", plan)["status"] == "rolled_back"


@on_sqlite
def test_a_trigger_that_rolls_the_transaction_back_is_a_refusal_and_no_outage(app):
    app.sql("CREATE TRIGGER keep BEFORE DELETE ON grants BEGIN SELECT RAISE(ROLLBACK, 'no'); END")
    assert app.preview("revoke_access", grant_id=1)["code"] == "refused"


@on_sqlite
def test_a_replace_is_seen_through_a_comment_or_a_trigger_and_disturbs_no_other_table(app):
    app.sql(
        "CREATE TABLE seats (place UNIQUE ON CONFLICT REPLACE, holder)",
        "INSERT INTO seats VALUES ('a', 1)",
        "CREATE TRIGGER seat AFTER DELETE ON grants BEGIN INSERT INTO seats VALUES ('a', 2); END",
        "CREATE TRIGGER stamp AFTER UPDATE ON people BEGIN UPDATE people SET role = 'x' WHERE id = 1; END",
    )
    assert app.running("UPDATE people SET name = 'Al' WHERE id = 1")["summary"] == "changes 1 row"
    assert app.running("DELETE FROM grants WHERE id = 1")["summary"] == "adds 1 row, deletes 2 rows"
    hidden = app.running("UPDATE OR -- why\n REPLACE invoices SET id = 2 WHERE id = 1")
    assert hidden["summary"] == "adds 1 row, deletes 2 rows"


@on_sqlite
def test_a_replace_is_refused_where_capturing_it_would_fire_a_trigger_that_sqlite_skips(app):
    app.sql(
        "CREATE TABLE seats (place UNIQUE ON CONFLICT REPLACE, holder)",
        "INSERT INTO seats VALUES ('a', 1)",
        "CREATE TRIGGER vacate AFTER DELETE ON Seats BEGIN DELETE FROM invoices; END",
        "INSERT INTO seats VALUES ('a', 2)",
    )
    assert app.rows()["invoices"]
    assert "has a delete trigger" in app.running("INSERT INTO seats VALUES ('a', 3)").get("detail", "")
    assert app.running("INSERT INTO seats VALUES ('b', 3)")["summary"] == "adds 1 row"
    app.land(app.running("DELETE FROM seats"))
    assert not app.rows()["invoices"]


def test_a_guarantee_cannot_write_and_a_postcondition_must_be_true_in_every_row(app):
    before, writing = app.rows(), {"it is tidy": "DELETE FROM invoices RETURNING 1"}
    app.land(app.running("SELECT 1", protect=["invoices"], ensure=writing))
    assert app.rows() == before
    for query in ("SELECT id = 1 FROM grants ORDER BY id", "SELECT 'false'", "SELECT 1 WHERE 1 = 0"):
        assert "not true afterwards" in app.running(query, ensure={"all is well": query})["detail"]


@pytest.mark.parametrize(
    ("kind", "key"), [("INTEGER", "id"), ("TEXT", "'0123456789abcdef0123456789abcde' || id")]
)
def test_a_key_that_the_function_supplies_is_shown_and_must_stay_the_same(app, kind, key):
    app.sql(f"CREATE TABLE admins (who {kind} PRIMARY KEY)", reinstall=True)
    plan = app.running(f"INSERT INTO admins SELECT {key} FROM people WHERE role = 'admin'")
    assert "(new" not in plan["document"]["effects"][0]["text"]
    assert app.do("approve", plan)["status"] == "approved"
    app.sql("UPDATE people SET role = CASE id WHEN 2 THEN 'admin' ELSE 'employee' END")
    assert (app.commit(plan)["code"], app.sql("SELECT * FROM admins")) == ("stale", [])


@on_sqlite
def test_a_reversal_leaves_no_orphan_even_where_foreign_keys_are_not_enforced(app):
    app.land(plan := app.running("INSERT INTO projects (name, owner_id) VALUES ('New', 1)"))
    app.sql("INSERT INTO grants (person_id, project_id, level) VALUES (1, 4, 'read')")
    app.engine.dispose()
    event.listen(app.engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys = OFF"))
    assert "Newer rows of grants" in app.do("reversal", plan, "agent")["detail"]
