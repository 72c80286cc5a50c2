"""A recording as a person sees it: plain words, no secrets, and placeholders for what is not known yet."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from pactrun.apps.effects import Change, Recording, Row
from pactrun.apps.generated import Generated
from pactrun.apps.masking import MASK, Secrets
from pactrun.core.text import count, one_line

_NAMING = ("name", "title", "full_name", "display_name", "username", "label", "email")
_SUMMARY_WORDS = {
    "added": ("adds", "row"),
    "modified": ("changes", "row"),
    "deleted": ("deletes", "row"),
    "sent": ("sends", "message"),
}

Lookup = Callable[[str, str, Any], Row | None]
"""The row of a table that holds a value in a column."""


class Field(Struct, frozen=True):
    column: str
    before: str | None
    after: str | None


class Effect(Struct, frozen=True):
    kind: str
    """`added`, `modified`, `deleted`, or `sent` for a message."""
    table: str
    name: str
    fields: list[Field]
    text: str


def name_of(row: Row, key: tuple[str, ...]) -> str:
    name = _title(row)
    number = "/".join(one_line(str(row[column]), 40) for column in key)
    return f"{name} (#{number})" if name and number else name or (f"#{number}" if number else "a row")


def describe(recording: Recording, secrets: Secrets, lookup: Lookup, *, final: bool = False) -> list[Effect]:
    """With `final`, the run is being committed, and its keys and times are the real ones."""
    words = _Words(recording, secrets, lookup, None if final else Generated(recording))
    effects = [words.effect(change) for change in recording.changes]
    for message in recording.messages:
        fields = [
            Field(name, None, shown(value)) for name, value in secrets.hide(None, message.payload).items()
        ]
        text = f"Send {one_line(message.topic)}: {_listed(fields)}."
        effects.append(Effect("sent", "outbox", one_line(message.topic), fields, text))
    return effects


def summary(effects: list[Effect]) -> str:
    """In the present tense, which is as true of a plan as of its commit."""
    counts = Counter(effect.kind for effect in effects)
    parts = [
        f"{verb} {count(counts[kind], noun)}" for kind, (verb, noun) in _SUMMARY_WORDS.items() if counts[kind]
    ]
    return ", ".join(parts) or "changes nothing"


class _Words:
    def __init__(
        self, recording: Recording, secrets: Secrets, lookup: Lookup, generated: Generated | None
    ) -> None:
        self._tables, self._secrets, self._lookup, self._generated = (
            recording.tables,
            secrets,
            lookup,
            generated,
        )

    def effect(self, change: Change) -> Effect:
        table = self._tables[change.table]
        before, after = (row and self._secrets.hide(table.name, row) for row in (change.before, change.after))
        fields = [
            Field(
                column,
                self._value(table.name, column, before[column], new=False) if before else None,
                self._value(table.name, column, after[column], new=True) if after else None,
            )
            for column in change.columns
        ]
        if before:
            name = name_of(before, table.key)
        else:
            name = name_of(after or {}, () if self._generated else table.key)
        text = {
            "added": f"Add to {table.name}: {_listed(fields)}.",
            "modified": f"In {table.name}, change {name}: {_listed(fields)}.",
            "deleted": f"Delete from {table.name}: {_listed(fields)}.",
        }[change.kind]
        return Effect(change.kind, table.name, name, fields, text)

    def _value(self, table: str, column: str, value: Any, *, new: bool) -> str:
        if value is None or value == MASK:
            return shown(value)
        target = self._tables[table].references.get(column)
        if new and self._generated:
            source = target or (table, column)
            if number := self._generated.number(*source, value):
                which = f" no. {number}" if number > 1 else ""
                return f"(new {source[0]}.{source[1]}{which}, assigned at commit)"
            if self._generated.is_now(value):
                return "(the current time)"
        if target and (row := self._lookup(*target, value)):
            return name_of(self._secrets.hide(target[0], row), target[1:])
        return shown(value)


def _title(row: Row) -> str:
    return next(
        (one_line(str(row[name]), 80) for name in _NAMING if row.get(name) not in (None, "", MASK)), ""
    )


def shown(value: Any) -> str:
    """Whole, and on one line. Text is quoted, so that it cannot pass for a placeholder or another field."""
    return MASK if value == MASK else one_line(json.dumps(value, ensure_ascii=False))


def _listed(fields: list[Field]) -> str:
    return ", ".join(
        f"{field.column} from {field.before} to {field.after}"
        if field.before and field.after
        else f"{field.column} {field.before or field.after}"
        for field in fields
    )
