"""The stage: a job's own layers, over its base.

    live    the writes of the process that is running; dropped if it is cut off
    work    what an agent step or a round of checks has done so far; its scratch ends with it
    kept    finished steps: their changes, and the scratch of commands
    (a sub-job's parent; the base; its git folders; the fence; the working tree)

The stage is a cache of the journal, and stays in step with it through a crash. `live` is renamed to
`ready-N-TARGET` before the Nth effects are journaled, and merged into TARGET afterwards. So whoever finds
such a folder merges it if the journal has N effects, and drops it if not.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from pactrun.core.change import Change, Effects, Entry, parents
from pactrun.core.scope import Scope
from pactrun.journal import Blobs
from pactrun.journal.faults import durable
from pactrun.sandbox.address_tokens import Aliases
from pactrun.sandbox.policy import Overlay
from pactrun.stage.base.base import Base
from pactrun.stage.boot import boot_id
from pactrun.stage.capture import Capture
from pactrun.stage.fence import Fence
from pactrun.stage.layer import LAYERS, Kind, Layer, PlainLayer
from pactrun.stage.private_git import PrivateGit
from pactrun.stage.scratch import Scratch
from pactrun.stage.tree import remove, unlocked
from pactrun.stage.view import Changed, from_top

STAGE_VERSION = 2
_LARGEST_TEXT = 16 << 20

Target = Literal["work", "kept"]
Condition = Literal["intact", "rebased", "lost"]
"""`rebased`: the layers are whole, but were made over an earlier base."""


class Stage:
    def __init__(
        self,
        folder: Path,
        base: Base,
        scope: Scope,
        kind: Kind,
        blobs: Blobs,
        holder: str,
        under: Sequence[str],
        aliases: Aliases,
    ) -> None:
        """`under` are the layers of other stages to start from, which must hold still meanwhile."""
        self.folder, self.base, self.kind = folder, base, kind
        self._blobs, self._holder, self._prefix = blobs, holder, base.project.prefix
        self._aliases = aliases
        self._scratch = Scratch(base, scope, folder / "ignore")
        layer = LAYERS[kind]
        tree = (str(base.project.top),) if base.manifest.live else ()
        self.fence = Fence(layer(f"{folder}/fence", tree), base)
        self.git = PrivateGit(base)
        git = (str(self.git.layer),) if self.git.layer.exists() else ()
        self._fresh_git: tuple[str, ...] = ()
        self._kept = layer(f"{folder}/kept", (*under, *base.layers, *git, f"{folder}/fence", *tree))
        self._inherited = tuple(under)
        self._work = layer(f"{folder}/work", (self._kept.path, *self._kept.below))
        self._live = layer(f"{folder}/live", (self._work.path, *self._work.below))

    def recover(self, journaled: int) -> Condition:
        """Agree with a journal that has this many effects. A stage that is lost is now empty."""
        made_on, _, base = (self._seal.read_text() if self._seal.exists() else "").rpartition(" ")
        whole = made_on == self._made_on
        if not whole:
            self._seal.unlink(missing_ok=True)
        for layer in (self._live, *(() if whole else (self._work, self._kept))):
            self._clear(layer)
        for ready in self.folder.glob("ready-*"):
            _, number, target = ready.name.split("-")
            if whole and int(number) == journaled:
                self._merge(str(ready), "kept" if target == "kept" else "work")
            remove(str(ready))
        if not whole:
            return "lost"
        return "intact" if base == self.base.folder.name else "rebased"

    def keep_only_scratch(
        self, scratch: Iterable[str], changes: Mapping[str, Change], merged: Iterable[str]
    ) -> None:
        """Empty the layers but for the `scratch` that covers nothing of the base, `changes` or `merged`."""
        top = partial(from_top, prefix=self._prefix)
        work = {each for path in map(top, (*changes, *merged)) for each in (path, *parents(path))}
        shown = Changed(self.base, "", {top(path): change for path, change in changes.items()})
        with durable("stage.prune"):
            self._clear(self._work)
            self._kept.keep_only(
                {top(path.rstrip("/")) for path in scratch},
                lambda path: path in work or self.base.manifest.state(path) is not None,
                shown.outline,
            )

    def finished_layers(self, *, own: bool) -> tuple[str, ...]:
        """For another stage to start from: what this one inherits and, with `own`, its finished steps."""
        return (self._kept.path, *self._inherited) if own else self._inherited

    @staticmethod
    def invalidate(folder: Path) -> None:
        """For whoever journals effects without an engine. The next one makes the stage again."""
        (folder / "intact").unlink(missing_ok=True)

    def declare_intact(self) -> None:
        with durable("stage.seal"):
            self._seal.write_text(f"{self._made_on} {self.base.folder.name}")

    def close(self) -> None:
        self._scratch.close()

    @contextmanager
    def using_git(self, changes: Iterable[Change] | None) -> Iterator[None]:
        """Around a process. Given the job's `changes`, it gets a git of its own that no step has touched."""
        if changes is not None and (self.git.layer / ".git").exists():
            self.git.write_fresh(layer := LAYERS[self.kind](f"{self.folder}/fresh-git", ()), changes)
            self._fresh_git = (layer.path,)
        try:
            yield
        finally:
            self._fresh_git = ()
        with unlocked(self._live.path):
            self.git.read_log(self._live)
            self.git.forget(self._live.path, top_too=changes is not None)

    def mount(self) -> Overlay:
        """The overlay for the next process."""
        work = f"{self.folder}/overlay"
        remove(f"{work}/work")  # The kernel refuses what a volatile mount leaves there.
        Path(work).mkdir(exist_ok=True)
        return Overlay((*self._fresh_git, *self._live.below), self._live.path, work)

    def mirrored(self) -> PlainLayer:
        """The live layer, for a mirror to show and to add to."""
        return PlainLayer(self._live.path, (*self._fresh_git, *self._live.below))

    def capture(self, known: Mapping[str, Change], *, deliberate: bool = False) -> Effects:
        """What the last process did, after the `known` changes. `deliberate` writes are never scratch."""

        def read() -> Effects:
            capture = Capture(self._live, self.base, self._scratch, known, self._blobs, self._holder)
            effects = capture.effects(self.fence.hidden, deliberate=deliberate)
            real = (replace(c, after=self._rewritten(c.after, self._aliases.reveal)) for c in effects.changes)
            return replace(effects, changes=tuple(c for c in real if c.before != c.after))

        effects = read()
        if not deliberate and (repairs := self.git.repairs(effects.changes, self._blobs, self._holder)):
            self.put(repairs)
            effects = read()
        unseen = (*effects.unseen, *self.git.left_behind(effects))
        return replace(effects, unseen=unseen, reverted=self.git.reverted(effects.changes, self._blobs))

    def write(self, changes: Iterable[Change]) -> None:
        """Add `changes` to the live layer, as if a process had made them."""
        self.put({from_top(change.path, self._prefix): change.after for change in changes})

    def write_over_kept(self, changes: Iterable[Change]) -> None:
        """The same, for a live layer that takes the place of `work`, whose deletions it must then repeat."""
        layer = LAYERS[self.kind](self._live.path, self._work.below)
        self._write(layer, {from_top(change.path, self._prefix): change.after for change in changes})

    def put(self, entries: Mapping[str, Entry | None]) -> None:
        """As `write`, for paths from the top of the working tree."""
        self._write(self._live, entries)

    def _write(self, layer: Layer, entries: Mapping[str, Entry | None]) -> None:
        layer.write(
            ((at, self._rewritten(each, self._aliases.hide)) for at, each in entries.items()), self._blobs
        )

    def _rewritten(self, entry: Entry | None, rewrite: Callable[[str], str]) -> Entry | None:
        """The layers have the aliases of registries' tokens, and the journal has the tokens."""
        if not (self._aliases.of and entry and entry.blob and entry.size <= _LARGEST_TEXT):
            return entry
        old = self._blobs.get(entry.blob)
        if b"\0" in old or (new := os.fsencode(rewrite(os.fsdecode(old)))) == old:
            return entry
        return replace(entry, blob=self._blobs.put(new, self._holder), size=len(new))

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

    @property
    def _made_on(self) -> str:
        """The whiteouts of another kind of stage would be taken for files."""
        return f"{STAGE_VERSION} {self.kind} {boot_id()}"

    @property
    def _seal(self) -> Path:
        return self.folder / "intact"
