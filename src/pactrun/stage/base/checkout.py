"""Turning a base of the working tree into one of a commit.

Files that the two share stay as they are. That spares a checkout, and keeps the times by which build tools
judge the ignored outputs beside them.
"""

import os
import shutil
from pathlib import Path

from pactrun.core.change import parents
from pactrun.git.command import GitError
from pactrun.git.commit import PrivateIndex
from pactrun.git.filters import Confined, Filters
from pactrun.git.listing import SUBMODULE, commit_files, unlike_commit, unwatched
from pactrun.stage.base.base import Base
from pactrun.stage.base.copies import Copies
from pactrun.stage.base.manifest import Listing, Manifest, State, folder_state, is_folder_state
from pactrun.stage.base.scan import read_state
from pactrun.stage.caches import is_disposable
from pactrun.stage.layer import LAYERS
from pactrun.stage.secrets import SecretRules
from pactrun.stage.tree import remove

_NEW_FOLDER = folder_state(0o755)


class Checkout:
    def __init__(self, base: Base, revision: str, doubtful: set[str], rules: SecretRules) -> None:
        """`doubtful` are the paths that differed from `revision` just before `base` was taken."""
        self._base, self._tree, self._revision = base, base.manifest, revision
        self._rules = rules
        self.revisions: dict[str, str] = {}
        """The commit of each repository, by its folder."""
        self._states: dict[str, dict[str, State]] = {"": {}}
        self._secrets = set(self._tree.secrets)
        self._copies = self._new_copies()
        self._index, self._written = self._add("", revision, doubtful)
        self._finish()

    def smudge(self, confined: Confined) -> None:
        """Pass the files that were checked out through their filters, which completes the base."""
        filters, index = Filters(self._base.project.top, "smudge"), self._index
        if paths := filters.among(self._written, index.files, index.env):
            self._tree, self._copies = self._base.manifest, self._new_copies()
            with filters.run(confined, [f"{self._revision}:{path}" for path in paths], {}) as out:
                for number, path in enumerate(paths):
                    self._take(path, shutil.copyfile(out / str(number), index.files / path))
            self._finish()
        remove(str(self._base.folder / "scratch"))

    def _add(self, root: str, revision: str, doubtful: set[str]) -> tuple[PrivateIndex, list[str]]:
        """Add a commit of the repository at `root`. Returns the regular files that had to be checked out."""
        top = self._base.project.top / root
        self.revisions[root] = revision
        files, flagged = commit_files(top, revision), unwatched(top)
        doubtful = doubtful | unlike_commit(top, revision) | flagged.keys()
        wanted = []
        for path, entry in files.items():
            state = self._tree.state(root + path)
            if entry.mode == SUBMODULE:
                self._add_submodule(root + path, entry.id)
            elif state and not is_folder_state(state) and path not in doubtful:
                self._put(root + path, state)
            elif secret := next(
                (p for p in (root + path, *parents(root + path)) if p in self._secrets), None
            ):
                self._hide(secret)
            elif state or not flagged.get(path):
                wanted.append(path)
        (scratch := self._base.folder / "scratch" / os.urandom(4).hex()).mkdir(parents=True)
        index = PrivateIndex(top / ".git", revision, scratch)
        index.check_out(wanted)
        written = []
        for path in wanted:
            file, is_regular = index.files / path, files[path].mode.startswith("100")
            if secret := self._rules.hides_committed(top, path, file.read_bytes if is_regular else bytes):
                self._hide(root + secret)
            else:
                self._take(root + path, file)
                written += [path] * is_regular
        return index, written

    def _finish(self) -> None:
        live = {path for path in self._tree.live if self._shows_through(path)}
        for path in live:
            self._open(path.rpartition("/")[0])
        folders = {folder: Listing.of(states) for folder, states in self._states.items()}
        self._base.manifest = Manifest(folders, live, self._secrets, self._tree.rule_roots)
        self._copies.finish(self._tree, self._base.manifest)

    def _add_submodule(self, path: str, commit: str) -> None:
        self._open(path)
        if self._tree.rule_roots.get(f"{path}/"):
            try:
                self._add(f"{path}/", commit, set())
            except GitError as error:
                raise GitError(f"The submodule {path} cannot be read at {commit[:12]}. {error}") from None

    def _shows_through(self, path: str) -> bool:
        """Installed dependencies do, even where the commit has no folder for them. A cache does not."""
        above = [self._state(parent) for parent in parents(path)]
        if self._state(path) or any(state and not is_folder_state(state) for state in above):
            return False
        return all(above) or not (is_disposable(f"{path}/") or is_disposable(path) or path.endswith("/.git"))

    def _state(self, path: str) -> State | None:
        folder, slash, name = path.rpartition("/")
        return self._states.get(folder + slash, {}).get(name)

    def _hide(self, path: str) -> None:
        self._secrets.add(path)
        self._open(path.rpartition("/")[0])

    def _take(self, path: str, file: Path) -> None:
        if state := read_state(str(file), path, None, self._copies):
            self._put(path, state)

    def _put(self, path: str, state: State) -> None:
        folder, slash, name = path.rpartition("/")
        if folder + slash not in self._states:
            self._open(folder)
        self._states[folder + slash][name] = state

    def _open(self, path: str) -> None:
        if path and f"{path}/" not in self._states:
            self._states[f"{path}/"] = {}
            state = self._tree.state(path)
            self._put(path, state if state and is_folder_state(state) else _NEW_FOLDER)

    def _new_copies(self) -> Copies:
        return Copies(f"{self._base.folder}/checkout", LAYERS[self._base.kind]("", ()).make_whiteout)
