"""A project's files as a plan names them, whether in the working tree, a base or a job's stage."""

import os
from collections.abc import Mapping
from typing import Protocol

from pactrun.core.change import Change, Entry, is_folder
from pactrun.stage.tree import Intake, only_hash


class View(Protocol):
    def entry(self, path: str, store: Intake = only_hash) -> Entry | None: ...

    def outline(self, path: str) -> Entry | None:
        """The entry's type, for which nothing has to be read."""

    def names(self, path: str) -> list[str]: ...


class Changed:
    """A view from the top of a working tree, seen from the project's folder in it, and with changes made."""

    def __init__(self, below: View, prefix: str, changes: Mapping[str, Change]) -> None:
        self._below, self._prefix, self._changes = below, prefix, changes

    def entry(self, path: str, store: Intake = only_hash) -> Entry | None:
        if path in self._changes:
            return self._changes[path].after
        return self._below.entry(from_top(path, self._prefix), store)

    def outline(self, path: str) -> Entry | None:
        if path in self._changes:
            return self._changes[path].after
        return self._below.outline(from_top(path, self._prefix))

    def names(self, path: str) -> list[str]:
        if not is_folder(self.outline(path)):
            return []
        changed = (each.rpartition("/") for each in self._changes)
        names = {*self._below.names(from_top(path, self._prefix)), *(n for up, _, n in changed if up == path)}
        return [name for name in names if self.outline(f"{path}/{name}")]


def from_top(path: str, prefix: str) -> str:
    """A path of the project, from the top of its working tree. The project is at `prefix` there."""
    return os.path.normpath(prefix + path) if path.startswith("..") else prefix + path


def from_project(path: str, prefix: str) -> str:
    """The reverse."""
    return path.removeprefix(prefix) if path.startswith(prefix) else os.path.relpath(f"/{path}", f"/{prefix}")
