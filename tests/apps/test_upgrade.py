"""Plans of format 1 still open, commit and reverse.

`format1/` holds dumps of what release 0.1.0 stored on each database. It previewed `reprice` for deals 1 to 3,
committed the first two, and previewed a reversal of the second. Like any released sample, they never change.
"""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from sqlalchemy import text

from pactrun.apps import Run, install
from support.notes_app import NotesApp
from support.postgres import fresh_database
from support.samples import KEY


def reprice(session, run: Run, deal: int):
    session.execute(text("SELECT * FROM deals WHERE id = :deal"), {"deal": deal})
    change = """terms = '{"rate": 0.2, "on": true}', price = 80, changed = CURRENT_TIMESTAMP"""
    session.execute(text(f"UPDATE deals SET {change} WHERE id = :deal"), {"deal": deal})
    session.execute(
        text("INSERT INTO log (deal_id, at) VALUES (:deal, :at)"), {"deal": deal, "at": str(run.now)}
    )


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, tmp_path):
    dump = (Path(__file__).with_name("format1") / f"{request.param}.sql").read_text()
    with ExitStack() as stack:
        if request.param == "sqlite":
            with closing(sqlite3.connect(database := tmp_path / "old.db")) as connection:
                connection.executescript(dump)
        else:
            database = stack.enter_context(fresh_database())
            with pytest.importorskip("psycopg").connect(database) as connection:
                connection.execute(dump)
        app = stack.enter_context(closing(NotesApp(database, KEY)))
        app.pact.operation()(reprice)
        with app.engine.begin() as connection:
            install(connection)
            app.token = app.pact.issue_token(connection, "bot")
        yield app


def test_a_committed_plan_is_reversed_and_waiting_ones_are_committed(old):
    def land(plan):
        old.approve(plan)
        assert old.commit(plan)["receipt"]["mismatches"] == []

    waiting_reversal, waiting, _, committed = old.ask("GET", "/plans")
    assert {plan["document"]["v"] for plan in (waiting_reversal, waiting, committed)} == {1}
    assert "reprice" in old.web.get(committed["approval_url"]).text.lower()
    land(waiting_reversal)
    land(waiting)
    land(old.ask("POST", f"/plans/{committed['plan']}/reversal"))
    with old.engine.begin() as connection:
        query = "SELECT CAST(terms ->> 'rate' AS float), CAST(price AS float), changed IS NULL FROM deals ORDER BY id"
        assert connection.execute(text(query)).all() == [
            (0.15, 79.9, True),
            (0.15, 79.9, True),
            (0.2, 80, False),
        ]
        assert connection.execute(text("SELECT deal_id FROM log")).all() == [(3,)]
        assert old.pact.audit(connection) == []
