"""The code in which a name is looked up."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from pactrun.board.code.languages import reader_for
from pactrun.board.code.outline import Outline


class Blobs(Protocol):
    """Reads git's blobs, by their ids."""

    def source(self, blob: str, /) -> bytes: ...

    def outline(self, path: str, blob: str, /) -> Outline | None: ...


class Tree:
    """The files of one commit."""

    def __init__(self, reader: Blobs, blobs: dict[str, str]) -> None:
        self._reader, self.blobs = reader, blobs

    def __contains__(self, path: str) -> bool:
        return path in self.blobs

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def inside(self, folder: str) -> list[str]:
        return self._by_folder.get(folder, [])

    def source(self, path: str) -> bytes:
        return self._reader.source(self.blobs[path])

    def outline(self, path: str | None) -> Outline | None:
        return (
            self._reader.outline(path, self.blobs[path]) if path in self.blobs and reader_for(path) else None
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self.blobs, posixpath.basename)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped(self.blobs, posixpath.dirname)


class Restored(Tree):
    """The files after a change, with every file and name that it removed put back."""

    def __init__(self, reader: Blobs, before: Tree, after: Tree) -> None:
        super().__init__(reader, before.blobs | after.blobs)
        self._before = before

    def outline(self, path: str | None) -> Outline | None:
        old, new = self._before.outline(path), super().outline(path)
        if old is None or new is None or old is new:
            return new
        return replace(new, definitions=old.definitions | new.definitions)


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups
