"""Putting recorded rows back, in an order that the database's constraints allow."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy.exc import IntegrityError

from pactrun.apps.capture import Capture
from pactrun.apps.effects import Change, Recording, Table

Place = tuple[str, str, Any]
"""A table, a column of its key, and a value in that column."""


class _Step(NamedTuple):
    """One row, from the image that it has to the one that it should have. None is no row."""

    change: Change
    table: Table
    now: str | None
    wanted: str | None


def restore(capture: Capture, done: Recording, new_keys: Mapping[Place, int]) -> list[Change]:
    """Undo the changes of `done`, and return those that a constraint would not let go back.

    A deleted row that is in `new_keys` comes back under that key, and restored rows point at it there.
    """
    steps = [_step(capture, done.tables[each.table], each, new_keys) for each in _in_order(done)]
    adoptive = _adoptive_parents(done)
    blocked = _put_all(capture, [step for step in steps if id(step.change) not in adoptive])
    if last := [step for step in steps if id(step.change) in adoptive]:
        blocked = _put_all(capture, last + blocked)
    return [step.change for step in blocked]


def _put_all(capture: Capture, waiting: list[_Step]) -> list[_Step]:
    """Returns those that stay blocked."""
    if _put(capture, *waiting):  # Most orders are right, and a savepoint for each row is slow.
        return []
    detoured = False
    while waiting:
        blocked = [step for step in waiting if not _put(capture, step)]
        if len(blocked) == len(waiting):
            if detoured:
                break
            blocked, detoured = [_detour(capture, step) for step in blocked], True
        waiting = blocked
    return waiting


def _adoptive_parents(done: Recording) -> set[int]:
    """The `id()` of each added row that an older row was moved under, and of the added rows above those.

    They go last. Deleted any sooner, they would take the older row with them by `ON DELETE CASCADE`.
    """
    added = {
        (change.table, column, repr(value)): change
        for change in done.changes
        if change.kind == "added"
        for column, value in change.row.items()
    }
    found: set[int] = set()
    children = [change for change in done.changes if change.kind == "modified"]
    while children:
        child = children.pop()
        for column, target in done.tables[child.table].references.items():
            if column in child.columns and child.row[column] is not None:
                parent = added.get((*target, repr(child.row[column])))
                if parent and id(parent) not in found:
                    found.add(id(parent))
                    children.append(parent)
    return found


def _in_order(done: Recording) -> list[Change]:
    """Rows first stop pointing at those that will go, and those go before their unique values are needed.

    A row points again at one that was deleted only once that is back, or it could point at its successor.
    """
    returning = {
        (change.table, column, change.row[column])
        for change in done.changes
        if change.kind == "deleted"
        for column in done.tables[change.table].key
    }

    def rank(change: Change) -> int:
        if change.before and change.after:
            links = done.tables[change.table].references.items()
            return 3 * any((*target, change.before[column]) in returning for column, target in links)
        return 1 if change.after else 2

    return sorted(done.changes, key=rank)


def _step(capture: Capture, table: Table, change: Change, new_keys: Mapping[Place, int]) -> _Step:
    (wanted, now), columns = change.images, change.rewritten
    renumbered = {
        column: new_keys[place]
        for column, value in (change.before or {}).items()
        if column in columns
        and (place := (*table.references.get(column, (table.name, column)), value)) in new_keys
    }
    return _Step(change, table, now, capture.edited(table, wanted, renumbered) if wanted else None)


def _detour(capture: Capture, step: _Step) -> _Step:
    """Rows that point at each other, or have swapped a unique value, go back by way of a third state."""
    for image in _halfway(capture, step):
        if _put(capture, step._replace(wanted=image)):
            return step._replace(now=image)
    return step


def _halfway(capture: Capture, step: _Step) -> Iterator[str]:
    """A state that the row passed through in the plan, or the row without its optional links."""
    if step.change.passed:
        yield step.change.passed
    table, image = step.table, step.wanted or step.now
    if image and table.key and (links := table.nullable & {*table.references}):
        yield capture.edited(table, image, dict.fromkeys(links))


def _put(capture: Capture, *steps: _Step) -> bool:
    """All or none. False if a constraint wants another row to go back first."""
    try:
        with capture.connection.begin_nested():
            for step in steps:
                if columns := _to_write(capture, step):
                    capture.put(step.table, step.now, step.wanted, columns)
    except IntegrityError:
        return False
    return True


def _to_write(capture: Capture, step: _Step) -> list[str]:
    columns = [column for column in step.table.columns if column not in step.table.computed]
    if not (step.now and step.wanted):
        return columns
    now, wanted = capture.decode(step.table, step.now), capture.decode(step.table, step.wanted)
    return [column for column in columns if repr(now[column]) != repr(wanted[column])]
