import re
import signal
import subprocess
import sys
from inspect import signature
from pathlib import Path

import pytest
from sqlalchemy import inspect

import pactrun.apps
from pactrun.apps import Transactions, install, uninstall
from pactrun.core.errors import PactError
from pactrun.settings.extras import how_to_install
from pactrun.settings.signing import fresh_pem

ROOT = Path(__file__).parents[2]

VISITOR = """
import sys, notes
from starlette.testclient import TestClient
web = TestClient(notes.app, "http://localhost:8000/pact/", cookies={"user": "ada"})
agent = {"Authorization": f"Bearer {sys.argv[1]}", "Idempotency-Key": "1"}
plan = web.post("operations/archive_notes/preview", json={"author": "cy"}, headers=agent).json()
path, named = f"plans/{plan['plan']}", {"plan_hash": plan["plan_hash"]}
web.post(f"{path}/approve", json=named, headers={"Origin": "http://localhost:8000"})
print(web.post(f"{path}/commit", json=named, headers=agent).json()["receipt"]["effects"][0]["text"])
"""

COMMITTER = """
import sys
from sqlalchemy import create_engine
from starlette.testclient import TestClient
from pactrun.apps import Transactions
from pactrun.apps.demo import company
url, key, token, plan, plan_hash = sys.argv[1:]
company.declare(pact := Transactions(create_engine(url), key=key))
web = TestClient(pact.routes(origin="http://testserver", login=lambda request: None))
headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": "1"}
web.post(f"/plans/{plan}/commit", json={"plan_hash": plan_hash}, headers=headers)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "framework", ["starlette.applications import Starlette", "fastapi import FastAPI as Starlette"]
)
def test_the_example_in_the_docs_works(tmp_path, framework):
    pytest.importorskip(framework.split()[0])
    for name in ("notes.py", "prepare.py"):
        source = (ROOT / "examples/apps" / name).read_text()
        assert source in (ROOT / "docs/apps.md").read_text()
        (tmp_path / name).write_text(source.replace("starlette.applications import Starlette", framework))

    options = {"cwd": tmp_path, "env": {"APP_SIGNING_KEY": fresh_pem().decode()}, "text": True}
    token = subprocess.check_output([sys.executable, "prepare.py"], **options).strip()
    said = subprocess.check_output([sys.executable, "-c", VISITOR, token], **options)
    assert said == "In notes, change #1: archived from 0 to 1.\n"


@pytest.mark.slow
@pytest.mark.parametrize(("point", "status"), [("apps.before", "approved"), ("apps.after", "committed")])
def test_after_a_crash_the_outcome_is_known_and_a_repeat_gets_the_receipt(app, point, status):
    app.do("approve", plan := app.offboard())
    before, arguments = app.rows(), [app.url, app.key, app.tokens["agent"], plan["plan"], plan["plan_hash"]]
    killed = subprocess.run([sys.executable, "-c", COMMITTER, *arguments], env={"PACT_FAULT": point})
    assert killed.returncode == -signal.SIGKILL
    assert (app.do("check", plan)["status"], app.rows() == before) == (status, status == "approved")
    assert app.commit(plan, key="1")["receipt"]["mismatches"] == []
    assert len(app.sql("SELECT * FROM pact_outbox")) == 1


def test_the_docs_name_exactly_the_public_names_with_their_parameters():
    section = (ROOT / "docs/python-reference.md").read_text().partition("## `pactrun.apps`")[2]
    documented = dict(re.findall(r"^- `([.\w]+)(?:\((.*)\))?`", section, re.MULTILINE))
    public = {name: getattr(pactrun.apps, name) for name in pactrun.apps.__all__}
    public |= {f".{name}": method for name, method in vars(Transactions).items() if not name.startswith("_")}
    assert documented.keys() == public.keys()
    for name, parameters in documented.items():
        if parameters:
            real = [each for each in signature(public[name]).parameters if each != "self"]
            assert re.findall(r"(?:^|, )(\w+)", parameters) == real


def test_tables_that_are_missing_or_of_a_newer_pact_are_named(app):
    with app.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE pact_format SET version = version + 1")
        for use in (install, app.pact.outbox, app.pact.audit):
            with pytest.raises(PactError, match="written by a newer Pact"):
                use(connection)
    assert "written by a newer Pact" in app.offboard()["detail"]
    with app.engine.begin() as connection:
        uninstall(connection)
        with pytest.raises(PactError, match=r"Run pactrun\.apps\.install"):
            app.pact.issue_token(connection, "agent")


def test_an_alembic_migration_can_remove_and_install_pact(app):
    migration = pytest.importorskip("alembic.migration")
    from alembic.operations import Operations

    with app.engine.begin() as connection:
        op = Operations(migration.MigrationContext.configure(connection))
        uninstall(op.get_bind())
        assert sorted(inspect(connection).get_table_names()) == ["grants", "invoices", "people", "projects"]
        install(op.get_bind())
        app.tokens["agent"] = app.pact.issue_token(connection, "agent")
    app.land(app.offboard())


@pytest.mark.parametrize(
    ("missing", "extra", "use"),
    [
        ("sqlalchemy", "apps", "import pactrun.apps"),
    ],
)
def test_a_missing_extra_is_named_in_the_usual_words(missing, extra, use):
    script = f"import sys; sys.modules['{missing}'] = None; {use}"
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert failed.stderr.endswith(f"UsageError: {how_to_install(extra)}\n")
