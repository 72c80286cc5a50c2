"""A user's application, and one transaction in it: `python application.py DATABASE_URL < KEY`."""

import sys

from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session
from starlette.requests import Request
from starlette.testclient import TestClient

from pactrun.apps import Principal, Refusal, Run, Transactions, install

ORIGIN = "http://localhost"

engine = create_engine(sys.argv[1])
pact = Transactions(engine, key=sys.stdin.read())


@pact.operation(protect=["stock.item"], never={"delete a row": lambda change: change.kind == "deleted"})
def restock(session: Session, count: int, run: Run) -> None:
    """Add to the stock."""
    if count < 1:
        raise Refusal("Add at least one.")
    session.execute(text("UPDATE stock SET count = count + :count"), {"count": count})
    run.send("restocked", count=count)


def login(request: Request) -> Principal | None:
    return Principal("ada", may_approve=True)


with engine.begin() as connection:
    connection.exec_driver_sql("CREATE TABLE stock (item TEXT PRIMARY KEY, count INTEGER)")
    connection.exec_driver_sql("INSERT INTO stock VALUES ('flour', 1)")
    install(connection)
    agent = {"Authorization": f"Bearer {pact.issue_token(connection, 'buyer')}", "Idempotency-Key": "1"}

web = TestClient(pact.routes(origin=ORIGIN, login=login), ORIGIN)
plan = web.post("/operations/restock/preview", json={"count": 2}, headers=agent).raise_for_status().json()
named = {"plan_hash": plan["plan_hash"]}
web.post(f"/plans/{plan['plan']}/approve", json=named, headers={"Origin": ORIGIN}).raise_for_status()
web.post(f"/plans/{plan['plan']}/commit", json=named, headers=agent).raise_for_status()

with engine.begin() as connection:
    count = connection.exec_driver_sql("SELECT count FROM stock").scalar()
    print(count, [message.topic for message in pact.outbox(connection)], pact.audit(connection))
