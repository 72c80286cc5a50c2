"""Reversing a committed plan: an operation like any other, whose function puts the recorded rows back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

from pactrun.apps.capture import Capture, capture_for
from pactrun.apps.effects import Change, Recording
from pactrun.apps.errors import Refusal
from pactrun.apps.masking import Secrets
from pactrun.apps.operation import Operation
from pactrun.apps.restoring import Place, restore
from pactrun.apps.values import unequal
from pactrun.apps.wording import name_of
from pactrun.core.text import some


def moved_rows(capture: Capture, recording: Recording) -> Iterator[Change]:
    """The changes whose rows are not as `recording` left them."""
    copies = Counter((change.table, change.images[1]) for change in recording.changes)
    refilled = {
        (each.table, recording.tables[each.table].identify(each.after))
        for each in recording.changes
        if each.after
    }
    for change in recording.changes:
        table, (before, after) = recording.tables[change.table], change.images
        found = capture.images(table, table.key or table.columns, after or before or "")
        if after:
            wanted = table.typed(change.after)
            alike = [each for each in found if not unequal(table.typed(capture.decode(table, each)), wanted)]
            if len(alike) < copies[table.name, after]:
                yield change
        # Without a key, a twin of a deleted row may rightly remain.
        elif found and table.key and (table.name, table.identify(change.row)) not in refilled:
            yield change


def row_name(recording: Recording, change: Change, secrets: Secrets) -> str:
    table = recording.tables[change.table]
    return f"{table.name} {name_of(secrets.hide(table.name, table.typed(change.row)), table.key)}"


def reversing(original: Operation, done: Recording, secrets: Secrets, reversed_by: str | None) -> Operation:
    """It takes the original's input, and keeps its protected resources and the queries under `never`."""
    secrets = Secrets(secrets.columns, secrets.public, done.copied)

    def put_back(session: Session, /, **_: Any) -> None:
        if reversed_by:
            raise Refusal(f"Plan {reversed_by} has reversed it already.")
        capture = capture_for(session.connection())
        moved = list(moved_rows(capture, done))
        if edited := [row_name(done, change, secrets) for change in moved if change.after]:
            raise Refusal(
                f"{some(edited)} changed since the commit, and reversing would overwrite newer work."
            )
        if blocked := restore(capture, done, _new_keys(capture, done, moved, secrets)):
            names = some(row_name(done, change, secrets) for change in blocked)
            raise Refusal(
                f"A constraint keeps {names} from going back:"
                " another row has its unique value or points at it, or a row that it points at is gone."
            )

    def verify(capture: Capture, changes: list[Change]) -> list[str]:
        added = {_identity(done, change) for change in done.changes if change.kind == "added"}
        doomed = {
            change.table
            for change in changes
            if change.kind == "deleted"
            and (change.table not in done.tables or _identity(done, change) not in added)
        }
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
        checks_its_reads=True,
    )


def _identity(done: Recording, change: Change) -> tuple[str, str]:
    return change.table, done.tables[change.table].identify(change.row)


def _new_keys(capture: Capture, done: Recording, ousted: list[Change], secrets: Secrets) -> dict[Place, int]:
    """A key for each deleted row whose own the database has given to another row since."""
    keys: dict[Place, int] = {}
    for name in dict.fromkeys(change.table for change in ousted):
        table, own = done.tables[name], [change for change in ousted if change.table == name]
        spare = capture.spare_keys(
            table, [each.row[table.key[0]] for each in done.changes if each.table == name]
        )
        if spare is None:
            names = some(row_name(done, change, secrets) for change in own)
            raise Refusal(f"{names} cannot come back, because another row has taken its key.")
        keys |= {(name, table.key[0], change.row[table.key[0]]): next(spare) for change in own}
    return keys


def _orphaned(capture: Capture, changes: list[Change]) -> Iterator[str]:
    """By default SQLite does not enforce the foreign keys that a schema declares."""
    deleted = [change for change in changes if change.kind == "deleted"]
    if not deleted or capture.connection.dialect.name != "sqlite":
        return
    tables = {name: capture.reflect(name) for name in capture.tables()}
    restored = {(change.table, change.images[1]) for change in changes}
    for table in tables.values():
        for column, (parent, key) in table.references.items():
            gone = [c.row[key] for c in deleted if c.table == parent and tables[parent].key == (key,)]
            pointing = (image for value in gone for image in capture.images(table, [column], {column: value}))
            if any((table.name, image) not in restored for image in pointing):
                yield table.name
