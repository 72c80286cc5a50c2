"""How a run differs from the one that was previewed. It names rows and columns, never a secret value."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from pactrun.apps.effects import Change, Read, Recording
from pactrun.apps.generated import Generated
from pactrun.apps.masking import Secrets
from pactrun.apps.values import Row, unequal
from pactrun.apps.wording import name_of
from pactrun.core.text import some

_MOST = 20


def differences(planned: Recording, found: Recording, secrets: Secrets) -> tuple[str, ...]:
    """Changes to what was read, or failing that, to the effects: the first are the cause of the second."""
    pair = _Pair(planned, found, secrets)
    said = pair.reads() or ([] if found.refusal else list(pair.effects()))
    said = list(dict.fromkeys(said))
    return (*said[:_MOST], f"And {len(said) - _MOST:,} more.") if len(said) > _MOST else tuple(said)


class _Pair:
    def __init__(self, planned: Recording, found: Recording, secrets: Secrets) -> None:
        self._planned, self._found, self._secrets = planned, found, secrets
        self._then, self._now = Generated(planned), Generated(found)

    def reads(self) -> list[str]:
        # After the first difference the function may take another path, so later queries do not pair up.
        for then, now in zip(self._planned.reads, self._found.reads, strict=False):
            if then.source != now.source:
                return [f"The operation now reads {now.source} where it read {then.source}."]
            if said := list(self._read(then, now)):
                return said
        if len(self._planned.reads) != len(self._found.reads) and not self._found.refusal:
            return ["The operation now makes other queries."]
        return []

    def effects(self) -> Iterator[str]:
        then, now = _by_row(self._planned), _by_row(self._found)
        for place in then | now:
            old, new = then.get(place), now.get(place)
            if old and new:
                typed = self._planned.tables[old.table].typed
                if columns := unequal(typed(old.before), typed(new.before)):
                    yield f"{self._name(old)} has changed: {some(columns)}."
                elif columns := self._differing(typed(old.after), typed(new.after), old.table):
                    yield f"{self._name(old)} would get another {some(columns)}."
            elif new:
                yield f"{self._name(new)} would now be {new.kind} too."
            elif old:
                yield f"{self._name(old)} would no longer be {old.kind}."
        for sent, resent in zip_longest(self._planned.messages, self._found.messages):
            if not (sent and resent and sent.topic == resent.topic) or not self._then.same(
                self._now, "", sent.payload, resent.payload
            ):
                yield f'The message "{(sent or resent).topic}" would differ.'
        if more := sorted(set(self._found.touched) - set(self._planned.touched)):
            yield f"The operation now also uses {some(more)}."

    def _read(self, then: Read, now: Read) -> Iterator[str]:
        """Order is no difference: if it matters, the effects show it."""
        gone, come = _without(then.rows, now.rows), _without(now.rows, then.rows)
        differing = unequal if then.stored else self._differing
        for row in gone:
            twin = next((each for each in come if not differing(row, each)), None)
            if twin is None:
                twin = next(
                    (each for each in come if _first(each) == _first(row) or len(then.rows) == 1), None
                )
                if twin is None:
                    yield f"{self._row(then.source, row)} is gone, or no longer matches."
                    continue
                columns = (_unlabelled(then.source, name) for name in differing(row, twin))
                yield f"{self._row(then.source, row)} has changed: {some(columns)}."
            come.remove(twin)
        for row in come:
            yield f"{self._row(now.source, row)} is new, or now matches."

    def _differing(self, then: Row, now: Row, table: str = "") -> list[str]:
        return [
            name
            for name in then | now
            if not self._then.same(self._now, name, then.get(name), now.get(name), table)
        ]

    def _name(self, change: Change) -> str:
        table = self._found.tables.get(change.table) or self._planned.tables[change.table]
        if not change.before:
            return f"A new row of {table.name}"
        row = self._secrets.hide(table.name, table.typed(change.before))
        return f"In {table.name}, {name_of(row, table.key)}"

    def _row(self, source: str, row: Row) -> str:
        row = self._secrets.hide(None, {_unlabelled(source, name): value for name, value in row.items()})
        return f"In {source}, {name_of(row, ('id',) if 'id' in row else ())}"


def _by_row(recording: Recording) -> dict[tuple[str, str, str, int], Change]:
    rows: dict[tuple[str, str, str], list[Change]] = {}
    for change in recording.changes:
        identity = recording.tables[change.table].identify(change.before) if change.before else ""
        rows.setdefault((change.table, change.kind, identity), []).append(change)
    return {(*place, at): change for place, changes in rows.items() for at, change in enumerate(changes)}


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    spare, left = Counter(map(repr, others)), []
    for row in rows:
        if spare[repr(row)]:
            spare[repr(row)] -= 1
        else:
            left.append(row)
    return left


def _first(row: Row) -> object:
    return next(iter(row.values()), None)


def _unlabelled(source: str, label: str) -> str:
    """The ORM calls a column `table_column`."""
    return label.removeprefix(f"{source}_")
