"""The scratch that a job's commands left in its stage, which can land on request after the job has ended."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from pactrun.core.change import Entry
from pactrun.settings.places import Project
from pactrun.stage.caches import is_disposable
from pactrun.stage.layer import PlainLayer
from pactrun.stage.stamps import stamp_of
from pactrun.stage.tree import Intake, Tree

LEFTOVER_PARTS = ("kept", "covered")
"""What of a stage's folder they need."""


class Leftovers:
    def __init__(self, folder: Path, project: Project) -> None:
        self._project, self._notes = project, folder / "covered"
        self._tree = Tree(str(folder / "kept" / project.prefix))

    def paths(self, path: str) -> Iterator[str]:
        """`path` and all below it."""
        return _paths(self._tree, path)

    def entry(self, path: str, store: Intake) -> Entry | None:
        return self._tree.entry(path, store)

    def note_covered(self, layer: str, left: Iterable[str]) -> None:
        """Note the stamps of the user's files that the scratch in `layer` covers."""
        written, users = Tree(f"{layer}/{self._project.prefix}"), Tree(str(self._project.root))
        tops = (top.rstrip("/") for top in left if not is_disposable(top))
        paths = (path for top in tops if users.stat(top) for path in _paths(written, top))
        if stamps := {path: stamp_of(found) for path in paths if (found := users.stat(path))}:
            with self._notes.open("a") as notes:
                notes.write(f"{json.dumps(stamps)}\n")

    def covers(self, path: str) -> bool:
        """Whether the user's file at `path` is still the one that a command wrote its scratch over."""
        found = Tree(str(self._project.root)).stat(path)
        return found is not None and self._covered.get(path) == list(stamp_of(found))

    @cached_property
    def _covered(self) -> dict[str, list[int]]:
        lines = self._notes.read_text().split("\n")[:-1] if self._notes.exists() else []
        return {path: stamp for line in reversed(lines) for path, stamp in json.loads(line).items()}


def _paths(tree: Tree, path: str) -> Iterator[str]:
    """The marks that say what a step removed are not files."""
    if tree.stat(path) and not PlainLayer(tree.root, ()).is_whiteout(f"{tree.root}/{path}"):
        yield path
        for name in tree.names(path) if os.access(f"{tree.root}/{path}", os.R_OK | os.X_OK) else ():
            yield from _paths(tree, f"{path}/{name}")
