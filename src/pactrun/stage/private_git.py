"""A base's git folders: one for the project's repository, and one for each submodule or repository inside it.

git         a layer with a `.git` at the top of each; what a step writes there is scratch
stores/N    the objects of the Nth, which steps can only read
repositories  a list of them, with the user's uncommitted work
tracked-secrets  the hidden files that they track

A landing waits if a step took files from another commit (`checkout`, `restore`, `reset`, `revert`,
`show REV:file`, `diff REV | git apply`), and a line that the user added is gone, or one that they removed is
back. If git only printed history, as for `patch` or `tar`, it waits for a file that is exactly as last
committed again. Any other edit of uncommitted lines is the job's ordinary work.
"""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from pactrun.core.change import Change, Effects, Entry, parents, within
from pactrun.core.digest import digest
from pactrun.git.command_log import LOG, CommandLog, logging_to
from pactrun.git.frozen import FrozenGit, converted, list_in_index, older_refs, read_blob
from pactrun.journal import Blobs
from pactrun.sandbox.mounts import GIT_STORES
from pactrun.settings.places import Project
from pactrun.stage.base.base import Base
from pactrun.stage.base.manifest import is_folder_state
from pactrun.stage.committed_values import CommittedValues
from pactrun.stage.git_traces import empty_folders, loses_work, with_its_line_ends, with_its_mode
from pactrun.stage.layer import Layer
from pactrun.stage.secret_scan import CACHE_FOLDER
from pactrun.stage.secrets import SecretRules
from pactrun.stage.settings_files import MOST_HIDDEN_VALUES, secrets_in_hidden
from pactrun.stage.tree import Tree, remove
from pactrun.stage.view import from_project, from_top

_LARGEST_TEXT = 32 << 20


def history_cache(home: Path, top: Path) -> Path:
    return home / "histories" / digest(os.fsencode(top))[:16]


class Freezer:
    """Freezes the repositories of the base in `folder`."""

    def __init__(self, folder: Path, project: Project, rules: SecretRules, home: Path) -> None:
        self._folder, self._project, self._rules = folder, project, rules
        self._home, self._caches = home, history_cache(home, project.top)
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
            hides, values_in = (
                partial(self._rules.hides_committed, top),
                partial(self._values_in, top, hidden),
            )
            frozen.take(revision, hidden, hides, values_in, self._caches, self._rules.key)
        return frozen

    def _values_in(self, top: Path, hidden: set[str], contents: Mapping[str, bytes]) -> set[bytes]:
        """History withholds what output would have redacted."""

        def is_hidden(path: str) -> bool:
            below = os.path.relpath(path, top)
            return not hidden.isdisjoint((below, *parents(below)))

        found = [each for path, content in contents.items() for each in secrets_in_hidden(path, content)]
        committed = CommittedValues(top, self._home / CACHE_FOLDER, is_hidden)
        public = committed.among(choice for each in found[:MOST_HIDDEN_VALUES] for choice in each.choices)
        return {os.fsencode(value) for each in found if (value := each.to_redact(public))}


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
        self._ran = CommandLog()
        """The git commands of the last process."""
        self._so_far = CommandLog()
        """Those, and the earlier ones whose effect on git lasts."""

    def make(self, freezer: Freezer, revisions: Mapping[str, str]) -> None:
        """`revisions` has the commit of each root, if the base is a commit's."""
        base = self._base
        lfs: dict[int, str] = {}
        drafts: dict[str, str | None] = {}
        heads: dict[str, str] = {}
        secrets: list[str] = []
        for number, root in reversed(list(enumerate(self.roots))):
            hidden = {path.removeprefix(root) for path in base.manifest.secrets if path.startswith(root)}
            frozen = freezer.freeze(number, root, revisions.get(root), hidden)
            inner = {at.removeprefix(root)[:-1]: head for at, head in heads.items() if at.startswith(root)}
            found = frozen.commit_drafts(partial(self._file, root), inner)
            frozen.leave_out()
            secrets += (root + path for path in frozen.hidden)
            drafts |= {root + path: blob for path, blob in found.items()}
            if frozen.head:
                heads[root] = frozen.head
            if frozen.lfs_objects:
                lfs[number] = str(frozen.lfs_objects)
        (base.folder / "repositories").write_text(json.dumps([lfs, drafts]))
        (base.folder / "tracked-secrets").write_text(json.dumps(secrets))

    def untracked(self) -> set[str]:
        """The base's files that no commit of the user's has, from the top of the working tree."""
        return {path for path, blob in self._notes[1].items() if blob == ""} if self.layer.exists() else set()

    def environment(self, top: Path) -> dict[str, str]:
        """For a step that finds the working tree at `top`."""
        return logging_to(f"{top}/{self.roots[0]}{LOG}") if self.roots else {}

    def read_log(self, live: Layer) -> None:
        """After each process. It has added to the log of the layers below."""
        path = "".join(self.roots[:1]) + LOG
        logs = [f"{at}/{path}" for at in (live.path, *live.below) if Tree(at).outline(path) == Entry("file")]
        texts = [Path(log).read_bytes() if os.access(log, os.R_OK) else b"" for log in logs[:2]] + [b"", b""]
        self._so_far = CommandLog(texts[0].splitlines())
        is_new = logs[:1] == [f"{live.path}/{path}"]
        self._ran = CommandLog(texts[0].removeprefix(texts[1]).splitlines() if is_new else ())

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

    def repairs(self, changes: Sequence[Change], blobs: Blobs, holder: str) -> dict[str, Entry | None]:
        """What to put back, by path from the top, so that git's side effects do not become changes."""
        ran, self._ran = self._ran, CommandLog()
        changes = (
            [replace(c, path=from_top(c.path, self._base.project.prefix)) for c in changes] if ran else ()
        )
        found: dict[str, Entry | None] = {}
        if ran.cleaned():
            gone = {change.path: change.before for change in changes if not change.after}
            lost = [c.path for c in empty_folders(changes, lambda path: bool(self._base.outline(path)))]
            if ran.cleaned(repositories_too=True):
                lost += (path for path in gone if self._root_of(path))
            found |= {each: gone[each] for path in lost for each in (path, *parents(path)) if each in gone}
        if ran.rewrote_files:
            found |= self._as_they_were(changes, blobs, holder)
        return found

    def _as_they_were(
        self, changes: Sequence[Change], blobs: Blobs, holder: str
    ) -> Iterator[tuple[str, Entry]]:
        kept = [(c.path, c.before, c.after) for c in changes if c.before and c.after]
        texts = [path for path, *both in kept if all(e.blob and e.size <= _LARGEST_TEXT for e in both)]
        convertible = {
            root + path
            for root in self.roots
            if (own := [path.removeprefix(root) for path in texts if self._root_of(path) == root])
            for path in converted(self.layer / root / ".git", self._base.project.top / root, own)
        }
        for path, before, after in kept:
            entry = with_its_mode(before, after)
            if path in convertible:
                text = with_its_line_ends(_content(before, blobs), _content(after, blobs))
                entry = replace(entry, blob=blobs.put(text, holder), size=len(text))
            if entry != after:
                yield path, entry

    def reverted(self, changes: Iterable[Change], blobs: Blobs) -> tuple[str, ...]:
        """The changes that lose uncommitted work of the user's, after git went back in history."""
        drafts = self._notes[1] if self._so_far else {}
        return tuple(
            change.path
            for change in changes
            if (path := from_top(change.path, self._base.project.prefix)) in drafts
            and self._took_back(path, change, blobs)
        )

    def _took_back(self, path: str, change: Change, blobs: Blobs) -> bool:
        log, committed = self._so_far, self._notes[1][path]
        # Git has only a stand-in for a large file, so any checkout of that is a loss.
        if log.went_back(path, self._older_refs) or (committed is None and log.rewrote_files):
            return self._loses_work(path, change, blobs)
        if committed is None or not log.printed_history(self._older_refs):
            return False
        # Agents read history all the time. So only a file that is exactly as last committed again counts.
        if not (committed and change.after):
            return not (committed or change.after)
        return change.after.size <= _LARGEST_TEXT and _content(change.after, blobs) == self._blob(
            path, committed
        )

    def _blob(self, path: str, name: str) -> bytes:
        root = self._root_of(path) or ""
        return read_blob(self.layer / root / ".git", self._stores / str(self.roots.index(root)), name)

    def left_behind(self, effects: Effects) -> tuple[str, ...]:
        """The tracked hidden files whose folder was moved or removed, which can land only in part."""
        if not effects.spared or not (file := self._base.folder / "tracked-secrets").exists():
            return ()
        thinned = {parent for c in effects.changes if not c.after for parent in parents(c.path)}
        secrets = (from_project(path, self._base.project.prefix) for path in json.loads(file.read_text()))
        spared = {path.rstrip("/") for path in effects.spared}
        return tuple(
            path
            for path in secrets
            if not spared.isdisjoint((path, *parents(path))) and not thinned.isdisjoint(parents(path))
        )

    def _loses_work(self, path: str, change: Change, blobs: Blobs) -> bool:
        committed = self._notes[1][path]
        before, after, draft = change.before, change.after, self._base.entry(path)
        if committed is None or _git_mode(before) != _git_mode(after):
            return True
        if not (draft and draft.blob and after and after.size <= _LARGEST_TEXT):
            return True
        return loses_work(
            self._blob(path, committed) if committed else b"",
            Path(self._base.file(path)).read_bytes(),
            _content(before, blobs),
            _content(after, blobs),
        )

    def _root_of(self, path: str) -> str | None:
        """The innermost repository that `path` is in, or is the top of."""
        return next((root for root in reversed(self.roots) if f"{path}/".startswith(root)), None)

    @cached_property
    def _older_refs(self) -> set[str]:
        return {name for root in self.roots for name in older_refs(self.layer / root / ".git")}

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


def _content(entry: Entry | None, blobs: Blobs) -> bytes:
    return blobs.get(entry.blob) if entry and entry.blob else b""
