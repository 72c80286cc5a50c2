"""Reversing a committed plan: an operation like any other, whose function puts the recorded rows back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from pactrun.apps.capture import Capture, capture_for
from pactrun.apps.effects import Change, Recording
from pactrun.apps.errors import Refusal
from pactrun.apps.masking import Secrets
from pactrun.apps.operation import Operation
from pactrun.apps.wording import name_of
from pactrun.core.text import some

# Rows first stop pointing at those that will go, and those go before their unique values are needed again.
_ORDER = {"modified": 0, "added": 1, "deleted": 2}


def moved_rows(capture: Capture, recording: Recording, secrets: Secrets) -> Iterator[str]:
    """The rows that are not as `recording` left them."""
    copies = Counter((change.table, change.images[1]) for change in recording.changes)
    for change in recording.changes:
        table, (before, after) = recording.tables[change.table], change.images
        found = capture.images(table, table.key or table.columns, after or before or "")
        missing = after and found.count(after) < copies[table.name, after]
        # Without a key, a twin of a deleted row may rightly remain.
        returned = not after and found and table.key
        if missing or returned:
            yield f"{table.name} {name_of(secrets.hide(table.name, change.row), table.key)}"


def reversing(original: Operation, done: Recording, secrets: Secrets) -> Operation:
    """It takes the original's input, and keeps its protected resources and the queries under `never`."""

    def put_back(session: Session, /, **_: Any) -> None:
        capture = capture_for(session.connection())
        if moved := list(moved_rows(capture, done, secrets)):
            raise Refusal(
                f"{some(moved)} changed since the commit, and reversing would overwrite newer work."
            )
        waiting = sorted(done.changes, key=lambda change: _ORDER[change.kind])
        while waiting:
            blocked = [change for change in waiting if not _put_back(session, capture, done, change)]
            if len(blocked) == len(waiting):
                raise Refusal(
                    f"Newer rows keep those of {some({each.table for each in blocked})} from going back."
                )
            waiting = blocked

    def verify(capture: Capture, changes: list[Change]) -> list[str]:
        added = {(change.table, change.images[1]) for change in done.changes if change.kind == "added"}
        doomed = {c.table for c in changes if c.kind == "deleted" and (c.table, c.images[0]) not in added}
        if doomed:
            return [f"It would delete rows of {some(sorted(doomed))} that the plan did not add."]
        orphans = sorted(set(_orphaned(capture, changes)))
        return [f"Newer rows of {some(orphans)} point at rows that it would delete."] if orphans else []

    return replace(
        original,
        title=f"Reverse: {original.title}",
        function=put_back,
        never={sentence: rule for sentence, rule in original.never.items() if not callable(rule)},
        ensure={},
        verify=verify,
    )


def _orphaned(capture: Capture, changes: list[Change]) -> Iterator[str]:
    """By default SQLite does not enforce the foreign keys that a schema declares."""
    deleted = [change for change in changes if change.kind == "deleted"]
    if not deleted or capture.connection.dialect.name != "sqlite":
        return
    tables = {name: capture.reflect(name) for name in capture.tables()}
    for table in tables.values():
        for column, (parent, key) in table.references.items():
            gone = [c.row[key] for c in deleted if c.table == parent and tables[parent].key == (key,)]
            if any(capture.images(table, [column], {column: value}) for value in gone):
                yield table.name


def _put_back(session: Session, capture: Capture, done: Recording, change: Change) -> bool:
    """False if a constraint wants another row to go back first."""
    table = done.tables[change.table]
    columns = [column for column in change.columns if column not in table.computed]
    try:
        with session.connection().begin_nested():
            capture.put(table, change.images[1], change.images[0], columns)
    except IntegrityError:
        return False
    return True
