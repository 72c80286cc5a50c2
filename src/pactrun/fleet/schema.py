"""The fleet's tables, beside the journal's. A released migration never changes. Add another."""

from pactrun.journal import Journal
from pactrun.journal.database import pending_migrations

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE fleet_format (version INTEGER NOT NULL)",
        "INSERT INTO fleet_format VALUES (0)",
        # `until` is by the database's clock, so the machines' clocks need not agree. It only informs readers:
        # Temporal decides when a job moves. `orphans` are the model calls that earlier turns left open.
        """CREATE TABLE fleet_turns (
            job TEXT PRIMARY KEY, epoch INTEGER NOT NULL, dispatched TIMESTAMPTZ NOT NULL,
            until TIMESTAMPTZ NOT NULL, orphans VARCHAR[] NOT NULL
        )""",
        # Only for those who watch: the evidence is in the journal. `seq` is the event that it follows.
        """CREATE UNLOGGED TABLE fleet_output (
            position INTEGER PRIMARY KEY, job TEXT NOT NULL, seq INTEGER NOT NULL, data BLOB NOT NULL,
            at TIMESTAMPTZ NOT NULL DEFAULT now()
        )""",
        "CREATE INDEX fleet_output_by_job ON fleet_output (job, position)",
    ),
)


def migrate(journal: Journal) -> None:
    if not _pending(journal):
        return
    with journal.transaction():
        for statement in _pending(journal):  # Another machine may have come first.
            journal.execute(statement)
        journal.execute("UPDATE fleet_format SET version = ?", (len(MIGRATIONS),))


def _pending(journal: Journal) -> list[str]:
    version = 0
    if journal.execute(
        "SELECT 1 FROM pg_tables WHERE (schemaname, tablename) = (current_schema, 'fleet_format')"
    ):
        [(version,)] = journal.execute("SELECT version FROM fleet_format")
    return pending_migrations(MIGRATIONS, version, "The fleet's database")
