"""A base's git folders: one for the project's repository, and one for each submodule or repository inside it.

git         a layer with a `.git` at the top of each; what a step writes there is scratch
stores/N    the objects of the Nth, which steps can only read
repositories  a list of them, with the user's uncommitted work
"""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property, partial
from pathlib import Path

from pactrun.core.change import Change, Entry, within
from pactrun.core.digest import digest
from pactrun.git.frozen import FrozenGit, blob_id, list_in_index
from pactrun.journal import Blobs
from pactrun.sandbox.mounts import GIT_STORES
from pactrun.settings.places import Project
from pactrun.stage.base.base import Base
from pactrun.stage.base.manifest import is_folder_state
from pactrun.stage.layer import Layer
from pactrun.stage.secrets import SecretRules
from pactrun.stage.tree import is_real_folder, remove
from pactrun.stage.view import from_top


def history_cache(home: Path, top: Path) -> Path:
    return home / "histories" / digest(os.fsencode(top))[:16]


class Freezer:
    """Freezes the repositories of the base in `folder`."""

    def __init__(self, folder: Path, project: Project, rules: SecretRules, home: Path) -> None:
        self._folder, self._project, self._rules = folder, project, rules
        self._caches = history_cache(home, project.top)
        self._early: tuple[set[str], Future[FrozenGit]] | None = None

    def start(self, pool: ThreadPoolExecutor, hidden: set[str]) -> None:
        """Begin with the project's own, which takes git about as long as the scan of the tree takes Pact."""
        self._early = hidden, pool.submit(self._freeze, 0, "", None, hidden)

    def freeze(self, number: int, root: str, revision: str | None, hidden: set[str]) -> FrozenGit:
        if self._early and not root:
            frozen = self._early[1].result()
            if self._early[0] == hidden:
                return frozen
            for made in ("git/.git", "stores/0"):
                remove(f"{self._folder}/{made}")
        return self._freeze(number, root, revision, hidden)

    def _freeze(self, number: int, root: str, revision: str | None, hidden: set[str]) -> FrozenGit:
        project, top, own = self._project, self._project.top / root, None
        if not root and project.git_dir and project.common_dir:
            own = (project.git_dir, project.common_dir)
        frozen = FrozenGit(
            top, own, self._folder / "git" / root / ".git", self._folder / "stores" / str(number)
        )
        self._caches.parent.mkdir(exist_ok=True)
        with open(f"{self._caches}.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            frozen.take(
                revision, hidden, partial(self._rules.hides_committed, top), self._caches, self._rules.key
            )
        return frozen


class PrivateGit:
    def __init__(self, base: Base) -> None:
        self._base, self._stores = base, base.folder / "stores"
        self.layer = base.folder / "git"
        self.roots = [
            root
            for root, is_repository in sorted(base.manifest.rule_roots.items())
            if is_repository and root in base.manifest.folders
        ]
        """The top of each repository, from that of the working tree. It is empty or ends in a slash."""
        self._listed: object = None

    def make(self, freezer: Freezer, revisions: Mapping[str, str]) -> None:
        """`revisions` has the commit of each root, if the base is a commit's."""
        base = self._base
        lfs: dict[int, str] = {}
        drafts: dict[str, str | None] = {}
        heads: dict[str, str] = {}
        for number, root in reversed(list(enumerate(self.roots))):
            hidden = {path.removeprefix(root) for path in base.manifest.secrets if path.startswith(root)}
            frozen = freezer.freeze(number, root, revisions.get(root), hidden)
            inner = {at.removeprefix(root)[:-1]: head for at, head in heads.items() if at.startswith(root)}
            found = frozen.commit_drafts(partial(self._file, root), inner)
            drafts |= {root + path: blob for path, blob in found.items()}
            if frozen.head:
                heads[root] = frozen.head
            if frozen.lfs_objects:
                lfs[number] = str(frozen.lfs_objects)
        (base.folder / "repositories").write_text(json.dumps([lfs, drafts]))

    def pinned(self, *, mounted: bool) -> dict[str, str]:
        """Tell each git folder where steps will find its objects. Returns the mounts that put them there."""
        if not self.layer.exists():
            return {}
        stores = GIT_STORES if mounted else str(self._stores)
        pinned = {stores: str(self._stores)}
        for number, root in enumerate(self.roots):
            file = self.layer / root / ".git/objects/info/alternates"
            if not file.exists() or file.read_bytes() != os.fsencode(f"{stores}/{number}/objects\n"):
                file.write_bytes(os.fsencode(f"{stores}/{number}/objects\n"))
        for store, real in self._notes[0].items():
            # Git LFS looks for its files beside each alternate store.
            pinned[seen_at := f"{GIT_STORES}-lfs/{store}" if mounted else real] = real
            (link := self._stores / store / "lfs/objects").parent.mkdir(exist_ok=True)
            if not (link.is_symlink() and os.readlink(link) == seen_at):
                link.unlink(missing_ok=True)
                link.symlink_to(seen_at)
        return pinned

    def write_fresh(self, layer: Layer, changes: Iterable[Change]) -> None:
        """Fill `layer` with a git folder that no step has touched, whose index lists the job's files."""
        added, removed = {}, []
        for change in changes:
            path = from_top(change.path, self._base.project.prefix)
            was, now = _git_mode(change.before), _git_mode(change.after)
            if any(within(path, root) for root in self.roots if root):
                continue
            if now and not was:
                added[path] = now
            elif was and not now:
                removed.append(path)
        if self._listed != (added, removed):
            remove(layer.path)
            shutil.copytree(self.layer / ".git", folder := Path(layer.path, ".git"), copy_function=os.link)
            if added or removed:
                list_in_index(folder, added, removed, self._stores / "0")
            layer.make_opaque(str(folder))
            self._listed = (added, removed)

    def forget(self, layer: str, *, top_too: bool) -> None:
        """Drop what a process wrote to the git folders."""
        for root in filter(lambda root: root or top_too, self.roots):
            if os.path.realpath(folder := f"{layer}/{root}") == os.path.realpath(layer) + f"/{root}".rstrip(
                "/"
            ):
                remove(f"{folder}.git")

    def reverted(self, layer: str, changes: Iterable[Change], blobs: Blobs) -> tuple[str, ...]:
        """Which of the user's uncommitted files a process took back to an older commit."""
        prefix, drafts = self._base.project.prefix, self._notes[1]
        left_head = cache(lambda: _left_its_commit(layer))

        def is_reverted(after: Entry | None, committed: str | None) -> bool:
            if left_head() or not after:
                return left_head() or committed is None
            return bool(
                committed
                and after.blob
                and blob_id(self.layer / self.roots[0] / ".git", blobs.get(after.blob)) == committed
            )

        return tuple(
            change.path
            for change in changes
            if (path := from_top(change.path, prefix)) in drafts and is_reverted(change.after, drafts[path])
        )

    @cached_property
    def _notes(self) -> tuple[dict[str, str], dict[str, str | None]]:
        file = self._base.folder / "repositories"
        return json.loads(file.read_text()) if file.exists() else ({}, {})

    def _file(self, root: str, path: str) -> str | None:
        state = self._base.manifest.state(root + path)
        return self._base.file(root + path) if state and not is_folder_state(state) else None


def _git_mode(entry: Entry | None) -> int:
    if not entry or entry.type not in ("file", "link"):
        return 0
    return 0o120000 if entry.type == "link" else 0o100755 if entry.mode & 0o100 else 0o100644


def _left_its_commit(layer: str) -> bool:
    """Whether the reflog in `layer` shows a reset or a checkout of another commit."""
    if not (is_real_folder(f"{layer}/.git") and is_real_folder(f"{layer}/.git/logs")):
        return False
    if (
        (log := Path(layer, ".git/logs/HEAD")).is_symlink()
        or not log.is_file()
        or not os.access(log, os.R_OK)
    ):
        return False
    with log.open("rb") as file:
        moves = (line.partition(b"\t") for line in file.read(1 << 20).splitlines())
    return any(
        why.startswith((b"reset:", b"checkout:")) and len(set(ids.split()[:2])) == 2 for ids, _, why in moves
    )
