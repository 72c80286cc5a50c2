"""A row is not its key, and a reversal finds a way to put each row back."""

import pytest

from support.effects import fields

on_sqlite = pytest.mark.parametrize("app", ["sqlite"], indirect=True)
SWAP = ("DELETE FROM shelves WHERE id = 2", "INSERT INTO shelves VALUES (2, 'new')")


@pytest.fixture
def app(app):
    app.sql(
        "CREATE TABLE shelves (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
        "CREATE TABLE books (id INTEGER PRIMARY KEY, shelf_id INTEGER REFERENCES shelves ON DELETE SET NULL)",
        "INSERT INTO shelves VALUES (1, 'first'), (2, 'last')",
        "INSERT INTO books VALUES (1, 2)",
        reinstall=True,
    )
    return app


def test_a_row_that_takes_a_deleted_rows_key_is_another_row(app):
    before, never = app.rows(), {"delete a row": lambda change: change.kind == "deleted"}
    assert app.running(*SWAP, never=never)["detail"] == "It would delete a row."
    plan = app.running(*SWAP)
    assert plan["summary"] == "adds 1 row, changes 1 row, deletes 1 row"
    app.land(plan)
    app.reverse(plan)
    assert app.rows() == before


@on_sqlite
def test_a_plan_is_reversed_once_though_no_key_shows_that_its_row_is_back(app):
    def is_said_to_be_reversed():
        return "reversed by" in app.http.get(plan["approval_url"], headers=app.headers("ada")).text

    app.sql("CREATE TABLE credits (amount integer)", "INSERT INTO credits VALUES (5)")
    app.land(plan := app.running("DELETE FROM credits"))
    back, rival = (app.do("reversal", plan, "agent") for _ in range(2))
    app.do("approve", rival)
    app.land(back)
    app.commit(rival)
    assert app.rows()["credits"] == [(5,)] and is_said_to_be_reversed()

    app.reverse(back)
    assert app.rows()["credits"] == [] and not is_said_to_be_reversed()
    app.reverse(plan)
    assert app.rows()["credits"] == [(5,)]


@on_sqlite
def test_a_deleted_row_whose_key_was_given_away_comes_back_once_under_a_new_one(app):
    app.land(plan := app.running(SWAP[0]))
    app.sql("INSERT INTO shelves (name) VALUES ('new')")
    back, rival = (app.do("reversal", plan, "agent") for _ in range(2))
    assert fields(back)["shelf_id"] == ("null", "last (#3)")
    app.land(back)
    assert app.rows()["shelves"] == [(1, "first"), (2, "new"), (3, "last")]
    assert app.rows()["books"] == [(1, 3)]
    said = f"Plan {back['plan']} has reversed it already."
    assert [app.do("reversal", plan, "agent")["detail"]] == app.do("check", rival)["reasons"] == [said]
    assert back["plan"] in app.http.get(plan["approval_url"], headers=app.headers("ada")).text


@pytest.mark.parametrize("app", ["postgres"], indirect=True)
def test_a_key_that_somebody_chose_to_use_again_is_named_as_the_reason(app):
    app.land(plan := app.running(SWAP[0]))
    app.sql(SWAP[1])
    said = "shelves last (#2) cannot come back, because another row has taken its key."
    assert app.do("reversal", plan, "agent")["detail"] == said


def test_unique_values_that_were_swapped_go_back(app):
    steps = [("spare", 1), ("first", 2), ("last", 1)]
    before = app.rows()
    app.land(plan := app.running(*(f"UPDATE shelves SET name = '{n}' WHERE id = {at}" for n, at in steps)))
    app.reverse(plan)
    assert app.rows() == before


def test_rows_that_point_at_each_other_come_back_and_go_again(app):
    pairs = "CREATE TABLE pairs (id INTEGER PRIMARY KEY, other INTEGER REFERENCES pairs)"
    app.sql(pairs, "INSERT INTO pairs VALUES (1, 2), (2, 1)", reinstall=True)
    before = app.rows()
    app.land(plan := app.running("DELETE FROM pairs"))
    app.land(back := app.do("reversal", plan, "agent"))
    assert app.rows() == before
    app.reverse(back)
    assert app.rows()["pairs"] == []


def test_a_unique_value_that_a_newer_row_has_taken_is_a_refusal(app):
    app.land(plan := app.running("DELETE FROM shelves WHERE id = 1"))
    app.sql("INSERT INTO shelves VALUES (7, 'first')")
    assert "keeps shelves first (#1) from going back" in app.do("reversal", plan, "agent")["detail"]


def test_a_column_that_was_added_since_does_not_stop_a_reversal(app):
    app.land(plan := app.running("UPDATE shelves SET name = 'top' WHERE id = 1"))
    app.sql("ALTER TABLE shelves ADD colour TEXT DEFAULT 'red'")
    app.reverse(plan)
    assert app.rows()["shelves"][0] == (1, "first", "red")


def test_rows_that_were_moved_under_a_new_parent_leave_it_before_its_delete_can_cascade(app):
    app.sql(
        "CREATE TABLE zones (id INTEGER PRIMARY KEY)",
        "CREATE TABLE aisles (id INTEGER PRIMARY KEY,"
        " zone INTEGER NOT NULL REFERENCES zones (id) ON DELETE CASCADE)",
        "CREATE TABLE crates (id INTEGER PRIMARY KEY,"
        " aisle INTEGER NOT NULL REFERENCES aisles (id) ON DELETE CASCADE)",
        "INSERT INTO zones VALUES (1)",
        "INSERT INTO aisles VALUES (1, 1)",
        "INSERT INTO crates VALUES (1, 1)",
        reinstall=True,
    )
    before = app.rows()
    plan = app.running(
        "INSERT INTO zones VALUES (2)",
        "INSERT INTO aisles VALUES (2, 2)",
        "UPDATE crates SET aisle = 2",
        "DELETE FROM zones WHERE id = 1",
    )
    app.land(plan)
    app.reverse(plan)
    assert app.rows() == before
