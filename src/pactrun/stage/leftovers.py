"""Reading the scratch that an ended job's commands left in its stage."""

from collections.abc import Iterator
from pathlib import Path

from pactrun.core.change import Entry
from pactrun.settings.places import Project
from pactrun.stage.layer import Layer, PlainLayer
from pactrun.stage.tree import Intake, Tree


class Leftovers:
    def __init__(self, folder: Path, project: Project) -> None:
        self._tree = Tree(str(folder / "kept" / project.prefix))
        self._marks = Layer(self._tree.root, ()), PlainLayer(self._tree.root, ())

    def paths(self, path: str) -> Iterator[str]:
        """`path` and all below it. The marks that say what a step removed are not files."""
        if self._tree.stat(path) and not any(
            layer.is_whiteout(f"{self._tree.root}/{path}") for layer in self._marks
        ):
            yield path
            for name in self._tree.names(path):
                yield from self.paths(f"{path}/{name}")

    def entry(self, path: str, store: Intake) -> Entry | None:
        return self._tree.entry(path, store)
