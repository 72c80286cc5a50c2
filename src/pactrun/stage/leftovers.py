"""The scratch that a job's commands left in its stage, which can land on request after the job has ended."""

from collections.abc import Iterator
from pathlib import Path

from pactrun.core.change import Entry
from pactrun.settings.places import Project
from pactrun.stage.layer import PlainLayer
from pactrun.stage.tree import Intake, Tree


class Leftovers:
    def __init__(self, folder: Path, project: Project) -> None:
        self._tree = Tree(str(folder / "kept" / project.prefix))

    def paths(self, path: str) -> Iterator[str]:
        """`path` and all below it. The marks that say what a step removed are not files."""
        if self._tree.stat(path) and not PlainLayer("", ()).is_whiteout(f"{self._tree.root}/{path}"):
            yield path
            for name in self._tree.names(path):
                yield from self.paths(f"{path}/{name}")

    def entry(self, path: str, store: Intake) -> Entry | None:
        return self._tree.entry(path, store)
