"""The manual's web application, on a database file, with an agent and a person to visit it."""

from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session
from starlette.testclient import TestClient

from pactrun.apps import Principal, Run, Transactions

ORIGIN = "http://localhost"


def archive_notes(session: Session, author: str, run: Run) -> None:
    """Archive an author's notes."""
    session.execute(text("UPDATE notes SET archived = 1 WHERE author = :author"), {"author": author})
    run.send("archived", author=author)


class NotesApp:
    def __init__(self, database, key):
        """`database` is an SQLite file, or a URL."""
        self.engine = create_engine(database if "://" in str(database) else f"sqlite:///{database}")
        self.pact = Transactions(self.engine, key=key)
        self.pact.operation(protect=["notes.body"])(archive_notes)
        routes = self.pact.routes(origin=ORIGIN, login=lambda _: Principal("ada", may_approve=True))
        self.web = TestClient(routes, ORIGIN)
        self.token = None

    def close(self):
        self.engine.dispose()

    def ask(self, method, path, body=None, **headers):
        """A request by the agent."""
        headers["Authorization"] = f"Bearer {self.token}"
        return self.web.request(method, path, json=body, headers=headers).raise_for_status().json()

    def approve(self, plan):
        named = {"plan_hash": plan["plan_hash"]}
        self.web.post(
            f"/plans/{plan['plan']}/approve", json=named, headers={"Origin": ORIGIN}
        ).raise_for_status()

    def commit(self, plan):
        named = {"plan_hash": plan["plan_hash"]}
        return self.ask("POST", f"/plans/{plan['plan']}/commit", named, **{"Idempotency-Key": plan["plan"]})
