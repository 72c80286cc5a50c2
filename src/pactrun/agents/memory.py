"""Durable facts about a project. Only a person adds one; no reply of a model leads here."""

import re
import sqlite3
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from pactrun.core.errors import UsageError
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.journal import Journal

LONGEST_FACT = 1_000
PINNED_ROOM = 8_000
RECALL_ROOM = 3_200
"""Characters of unpinned facts for one step: about 800 tokens."""

_COMMON = re.compile(r"an?|and|are|as|at|be|by|do|for|from|in|is|it|its|of|on|or|so|that|the|this|to|we|with")


class Remembered(Record, frozen=True, tag="memory.added"):
    text: str
    pinned: bool


class Pinned(Record, frozen=True, tag="memory.pinned"):
    id: int
    pinned: bool


class Forgotten(Record, frozen=True, tag="memory.forgotten"):
    id: int


class Fact(Struct, frozen=True):
    id: int
    text: str
    pinned: bool


class Memory:
    def __init__(self, journal: Journal, project: str) -> None:
        self._journal, self._stream = journal, f"memory/{project}"

    def facts(self) -> dict[int, Fact]:
        facts: dict[int, Fact] = {}
        added = 0
        for event in self._journal.read(self._stream):
            if event.type == "memory.added":
                new, added = event.decode(Remembered), added + 1
                facts[added] = Fact(added, new.text, new.pinned)
            elif event.type == "memory.pinned":
                pin = event.decode(Pinned)
                facts[pin.id] = replace(facts[pin.id], pinned=pin.pinned)
            else:
                del facts[event.decode(Forgotten).id]
        return facts

    def add(self, text: str, *, pinned: bool = False) -> Fact:
        text = " ".join(text.encode(errors="replace").decode().split())
        if not 0 < len(text) <= LONGEST_FACT:
            raise UsageError(
                f"A memory is 1 to {LONGEST_FACT:,} characters. Longer guidance belongs in AGENTS.md."
            )
        with self._journal.transaction():
            if not any(fact.text == text for fact in self.facts().values()):
                self._journal.append(self._stream, Remembered(text, False))
            fact = next(fact for fact in self.facts().values() if fact.text == text)
            return self.pin(str(fact.id)) if pinned else fact

    def pin(self, number: str, *, pinned: bool = True) -> Fact:
        with self._journal.transaction():
            fact = self._find(number)
            others = sum(
                len(each.text) for each in self.facts().values() if each.pinned and each.id != fact.id
            )
            if pinned and others + len(fact.text) > PINNED_ROOM:
                raise UsageError(
                    f"Pinned memories are at most {PINNED_ROOM:,} characters in all. Unpin one first."
                )
            self._journal.append(self._stream, Pinned(fact.id, pinned))
        return replace(fact, pinned=pinned)

    def forget(self, number: str) -> Fact:
        with self._journal.transaction():
            fact = self._find(number)
            self._journal.append(self._stream, Forgotten(fact.id))
        return fact

    def recall(self, task: str) -> list[Fact]:
        """The pinned facts, then those that bear most on `task`, as many as fit."""
        facts = self.facts()
        recalled, room = [fact for fact in facts.values() if fact.pinned], RECALL_ROOM
        for fact in _by_relevance({key: fact for key, fact in facts.items() if not fact.pinned}, task):
            if len(fact.text) <= room:
                recalled.append(fact)
                room -= len(fact.text)
        return recalled

    def _find(self, number: str) -> Fact:
        for fact in self.facts().values():
            if str(fact.id) == number.lstrip("#"):
                return fact
        raise UsageError(
            f'There is no memory "{one_line(number, 40)}". pact memory list gives their numbers.'
        )


def _by_relevance(facts: dict[int, Fact], task: str) -> list[Fact]:
    words = [
        word for word in dict.fromkeys(re.findall(r"[^\W_]+", task.lower())) if not _COMMON.fullmatch(word)
    ]
    if not (facts and words):
        return []
    # A project has tens of facts, so indexing them anew costs less than keeping an index true.
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE facts USING fts5(text, tokenize = 'porter unicode61')")
        index.executemany(
            "INSERT INTO facts (rowid, text) VALUES (?, ?)", ((f.id, f.text) for f in facts.values())
        )
        query = " OR ".join(f'"{word}"' for word in words[:300])
        return [facts[row[0]] for row in index.execute("SELECT rowid FROM facts(?) ORDER BY rank", (query,))]
