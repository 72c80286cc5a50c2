"""The stage: three layers over the working tree.

    live    the writes of the process that is running; dropped if it is cut off
    work    what an agent step or a round of checks has done so far; its scratch ends with it
    kept    finished steps: their changes, and the scratch of commands
    (a sub-job's parent; masks; for a job that lands on a branch, its commit; the working tree)

The stage is a cache of the journal, and stays in step with it through a crash. `live` is renamed to
`ready-N-TARGET` before the Nth effects are journaled, and merged into TARGET afterwards. So whoever finds
such a folder merges it if the journal has N effects, and drops it if not.
"""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

from pactrun.core.change import Change, Effects, Entry, within
from pactrun.core.scope import Scope
from pactrun.journal import Blobs
from pactrun.journal.faults import durable
from pactrun.sandbox.policy import Overlay
from pactrun.settings.places import Project
from pactrun.stage.branch import check_out
from pactrun.stage.capture import Capture, Ground, SoFar
from pactrun.stage.layer import Layer, PlainLayer
from pactrun.stage.scratch import Scratch
from pactrun.stage.tree import remove

STAGE_VERSION = 1

Target = Literal["work", "kept"]
Kind = Literal["overlay", "mirror"]


class Stage:
    def __init__(
        self,
        folder: Path,
        project: Project,
        scope: Scope,
        git_config: Mapping[str, str],
        masked: Sequence[str],
        blobs: Blobs,
        holder: str,
        revision: str | None = None,
        kind: Kind = "overlay",
        under: Path | None = None,
    ) -> None:
        self.kind = kind
        self.folder, self._project = folder, project
        self._blobs, self._holder = blobs, holder
        top = str(project.top)
        self.scratch = Scratch(project, scope, git_config)
        self._masked = {os.path.relpath(path, top) for path in masked if within(path, top)}
        self._revision = revision
        self._origin = f"{folder}/revision" if revision else top
        layer = Layer if kind == "overlay" else PlainLayer
        self._masks = layer(f"{folder}/masks", (self._origin, top) if revision else (top,))
        inherited = (f"{under}/work", f"{under}/kept") if under else ()
        self._kept = layer(f"{folder}/kept", (*inherited, self._masks.path, *self._masks.below))
        self._work = layer(f"{folder}/work", (self._kept.path, *self._kept.below))
        self._live = layer(f"{folder}/live", (self._work.path, *self._work.below))

    def recover(self, journaled: int) -> bool:
        """Agree with a journal that has this many effects. False if the stage is lost, and now empty."""
        intact = self._seal.exists() and self._seal.read_text() == seal_text(self.kind)
        if not intact:
            self._seal.unlink(missing_ok=True)
            remove(f"{self.folder}/revision")
        for layer in (self._live, *(() if intact else (self._work, self._kept))):
            self._clear(layer)
        self.mask()
        for ready in self.folder.glob("ready-*"):
            _, number, target = ready.name.split("-")
            if intact and int(number) == journaled:
                self._merge(str(ready), "kept" if target == "kept" else "work")
            remove(str(ready))
        return intact

    def mask(self) -> None:
        """Hide the secrets and, for a job that lands on a branch, all that is uncommitted by now."""
        uncommitted = check_out(self._project, self._revision, Path(self._origin)) if self._revision else []
        self._clear(self._masks)
        self._masks.write(((path, None) for path in (*self._masked, *uncommitted)), self._blobs)

    def declare_intact(self) -> None:
        with durable("stage.seal"):
            self._seal.write_text(seal_text(self.kind))

    def mount(self) -> Overlay:
        """The overlay for the next process."""
        work = f"{self.folder}/overlay"
        remove(f"{work}/work")  # The kernel refuses what a volatile mount leaves there.
        Path(work).mkdir(exist_ok=True)
        return Overlay(tuple(self._live.below), self._live.path, work)

    def mirrored(self) -> PlainLayer:
        """The live layer, for a mirror to show and to add to."""
        return PlainLayer(self._live.path, self._live.below)

    def capture(self, so_far: SoFar) -> Effects:
        """What the last process did."""
        ground = Ground(self._origin, self._project.prefix, self.scratch, self._masked)
        return Capture(self._live, ground, so_far, self._blobs, self._holder).effects()

    def write(self, changes: Iterable[Change]) -> None:
        """Add `changes` to the live layer, as if a process had made them."""
        self._live.write(((self._from_top(change.path), change.after) for change in changes), self._blobs)

    def write_from_top(self, files: Mapping[str, Entry | None]) -> None:
        self._live.write(files.items(), self._blobs)

    def discard(self) -> None:
        """Forget the live layer."""
        self._clear(self._live)

    def discard_work(self) -> None:
        self._clear(self._work)

    @contextmanager
    def keeping(self, number: int, target: Target) -> Iterator[None]:
        """Keep the live layer if, and only if, the body journals the `number`th effects."""
        ready = f"{self.folder}/ready-{number}-{target}"
        with durable("stage.ready"):
            os.rename(self._live.path, ready)
        yield
        self._merge(ready, target)
        os.rename(ready, self._live.path)  # That is far cheaper than removing one folder and making another.
        self.discard()

    def keep(self, target: Target) -> None:
        """Keep the live layer, where the journal has no part in it."""
        self._merge(self._live.path, target)
        self.discard()

    def _merge(self, upper: str, target: Target) -> None:
        with durable("stage.merge"):
            if target == "kept":
                self._clear(self._work)
            (self._kept if target == "kept" else self._work).absorb(upper)

    def _clear(self, layer: Layer) -> None:
        if not layer.is_blank():
            remove(layer.path)
        layer.create()

    def _from_top(self, path: str) -> str:
        return os.path.relpath(f"{self._project.root}/{path}", self._project.top)

    @property
    def _seal(self) -> Path:
        return self.folder / "intact"


def seal_text(kind: Kind) -> str:
    """Nothing in a stage is synced to disk, so it can be believed only until the machine restarts.

    Nor can a stage of the other kind be: its whiteouts would be taken for files.
    """
    return f"{STAGE_VERSION} {kind} {_boot()}"


@cache
def _boot() -> str:
    if sys.platform == "linux":
        return Path("/proc/sys/kernel/random/boot_id").read_text()
    return subprocess.check_output(["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"], text=True)
