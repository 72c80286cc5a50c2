"""Pact's tables in an application's database. A released migration never changes. Add another."""

import re

from sqlalchemy import Connection, inspect

from pactrun.apps.capture.postgres import CAPTURE_FUNCTION, MACHINERY, PostgresCapture
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import Hosted
from pactrun.journal.database import WRITERS_LOCK, pending_migrations
from pactrun.journal.schema import STREAM_TABLES

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE pact_format (version INTEGER NOT NULL)",
        "INSERT INTO pact_format VALUES (0)",
        *STREAM_TABLES,
        # `encrypted` holds the real input and rows, which the journal shows only masked.
        """CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, encrypted TEXT
        )""",
        "CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state)",
        "CREATE INDEX pact_plans_by_time ON pact_plans (created)",
        """CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        )""",
        "CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL)",
        # Tokens and enrolment codes, by their SHA-256.
        """CREATE TABLE pact_credentials (
            hash TEXT PRIMARY KEY, kind TEXT NOT NULL, principal TEXT NOT NULL, terms TEXT NOT NULL,
            expires TEXT NOT NULL
        )""",
        """CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        )""",
    ),
    # On PostgreSQL, this format also has another `pact_capture` function.
    ("CREATE INDEX pact_plans_by_state ON pact_plans (state, created)",),
)
_NAME = "This database's pact_ schema"


def install(connection: Connection) -> None:
    """Create or upgrade Pact's tables and triggers, in the caller's transaction. Repeating it is harmless."""
    database, postgres = Hosted(connection), connection.dialect.name == "postgresql"
    if postgres:
        database.execute(WRITERS_LOCK)
    version = _version(connection)
    for statement in pending_migrations(MIGRATIONS, version, _NAME):
        database.execute(statement)
    database.execute("UPDATE pact_format SET version = ?", (len(MIGRATIONS),))
    if postgres:
        if not version:
            for statement in MACHINERY:
                connection.exec_driver_sql(statement)
        connection.exec_driver_sql(CAPTURE_FUNCTION)
        PostgresCapture(connection).add_triggers()


def uninstall(connection: Connection) -> None:
    """Drop the `pact_*` tables and triggers, including the journal and the receipts."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("DROP FUNCTION IF EXISTS pact_capture, pact_refuse CASCADE")
        connection.exec_driver_sql("DROP TABLE IF EXISTS pact_changes")
    for table in re.findall(r"CREATE TABLE (\w+)", " ".join(pending_migrations(MIGRATIONS, 0, _NAME))):
        Hosted(connection).execute(f"DROP TABLE IF EXISTS {table}")


def require_installed(connection: Connection) -> None:
    if pending_migrations(MIGRATIONS, _version(connection), _NAME):
        raise Problem(
            "not_installed", "Pact's tables are missing or old. Run pactrun.apps.install(connection)."
        )


def _version(connection: Connection) -> int:
    if not inspect(connection).has_table("pact_format"):
        return 0
    return int(connection.exec_driver_sql("SELECT version FROM pact_format").scalar_one())
