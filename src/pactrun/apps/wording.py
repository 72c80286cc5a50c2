"""A recording as a person sees it: plain words, no secrets, and placeholders for what is not known yet."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from pactrun.apps.effects import Change, Message, Recording, Table
from pactrun.apps.generated import Generated
from pactrun.apps.masking import Secrets
from pactrun.apps.values import MASK, Path, Row, Word, bare, changed_paths, shown, shown_path, value_at
from pactrun.core.text import count, one_line

_NAMING = ("name", "title", "full_name", "display_name", "username", "label", "email")
_SUMMARY_WORDS = {
    "added": ("adds", "row"),
    "modified": ("changes", "row"),
    "deleted": ("deletes", "row"),
    "sent": ("sends", "message"),
}

Lookup = Callable[[str, str, Any], Row | None]
"""The typed row of a table that holds a value in a column."""


class Field(Struct, frozen=True, omit_defaults=True):
    column: str
    before: str | None
    after: str | None
    path: str = ""
    """Where in a JSON column the change is, as in `.limits.daily`."""


class Effect(Struct, frozen=True):
    kind: str
    """`added`, `modified`, `deleted`, or `sent` for a message."""
    table: str
    name: str
    fields: list[Field]
    text: str


def name_of(row: Row, key: tuple[str, ...]) -> str:
    name = _title(row)
    number = "/".join(one_line(bare(row[column]), 40) for column in key)
    return f"{name} (#{number})" if name and number else name or (f"#{number}" if number else "a row")


def describe(recording: Recording, secrets: Secrets, lookup: Lookup, *, final: bool = False) -> list[Effect]:
    """With `final`, the run is being committed, and its keys and times are the real ones."""
    words = _Words(secrets, lookup, None if final else Generated(recording))
    changes = [words.change(recording.tables[change.table], change) for change in recording.changes]
    return changes + [words.message(message) for message in recording.messages]


def summary(effects: list[Effect]) -> str:
    """In the present tense, which is as true of a plan as of its commit."""
    counts = Counter(effect.kind for effect in effects)
    parts = [
        f"{verb} {count(counts[kind], noun)}" for kind, (verb, noun) in _SUMMARY_WORDS.items() if counts[kind]
    ]
    return ", ".join(parts) or "changes nothing"


class _Words:
    def __init__(self, secrets: Secrets, lookup: Lookup, generated: Generated | None) -> None:
        self._secrets, self._lookup, self._generated = secrets, lookup, generated

    def change(self, table: Table, change: Change) -> Effect:
        before = self._secrets.hide(table.name, table.typed(change.before))
        after = self._as_it_will_be(table.name, table.typed(change.after))
        fields = list(self._fields(table, change, before, after))
        name = name_of(before, table.key) if before else name_of(after, () if self._generated else table.key)
        text = {
            "added": f"Add to {table.name}: {_listed(fields)}.",
            "modified": f"In {table.name}, change {name}: {_listed(fields)}.",
            "deleted": f"Delete from {table.name}: {_listed(fields)}.",
        }[change.kind]
        return Effect(change.kind, table.name, name, fields, text)

    def message(self, message: Message) -> Effect:
        payload, topic = self._as_it_will_be("", message.payload), one_line(message.topic)
        fields = [Field(name, None, shown(value)) for name, value in payload.items()]
        return Effect("sent", "outbox", topic, fields, f"Send {topic}: {_listed(fields)}.")

    def _as_it_will_be(self, table: str, row: Row) -> Row:
        hidden = self._secrets.hide(table or None, row)
        if not self._generated:
            return hidden
        return {name: self._generated.foretold(name, value, table) for name, value in hidden.items()}

    def _fields(self, table: Table, change: Change, before: Row, after: Row) -> Iterator[Field]:
        old, new = table.typed(change.before), table.typed(change.after)
        for column in change.rewritten:
            if not (before and after):
                value = self._value(table, change.row, before or after, column)
                yield Field(column, value if before else None, value if after else None)
            elif column not in change.columns:
                yield Field(column, None, "(the same value, spelt otherwise)")
            elif (paths := list(changed_paths(old[column], new[column]))) == [()]:
                sides = ((change.before or {}, before), (change.row, after))
                was, becomes = (self._value(table, *side, column) for side in sides)
                yield Field(column, was, becomes)
            else:
                for path in dict.fromkeys(_visible(path, before[column], after[column]) for path in paths):
                    was, becomes = (shown(value_at(row[column], path)) for row in (before, after))
                    yield Field(column, was, becomes, self._secrets.hide_text(shown_path(path)))

    def _value(self, table: Table, stored: Row, visible: Row, column: str) -> str:
        """A foreign key is shown as the row that it points at."""
        value, target = visible[column], table.references.get(column)
        if target and not isinstance(value, Word | None) and (row := self._lookup(*target, stored[column])):
            return name_of(self._secrets.hide(target[0], row), target[1:])
        return shown(value)


def _visible(path: Path, *documents: Any) -> Path:
    """As much of `path` as no mask or placeholder covers."""
    for length in range(len(path)):
        if not all(isinstance(value_at(each, path[:length]), dict | list) for each in documents):
            return path[:length]
    return path


def _title(row: Row) -> str:
    return next(
        (one_line(bare(row[name]), 80) for name in _NAMING if row.get(name) not in (None, "", MASK)), ""
    )


def _listed(fields: list[Field]) -> str:
    return ", ".join(
        f"{field.column}{field.path} from {field.before} to {field.after}"
        if field.before and field.after
        else f"{field.column} {field.before or field.after}"
        for field in fields
    )
