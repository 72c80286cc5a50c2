"""The git folder that steps start with: a repository as it was when the base was taken, without its secrets.

It is a layer of the stage, so steps write to it as to any file, and the real one is out of their reach. The
user's uncommitted work is a commit on top of HEAD. So `git clean`, `stash` and `reset --hard` go back to the
files that the job started from, and no further. A file above 32 MiB is empty in that commit, and git leaves
it alone. The files of a merge or rebase in progress are uncommitted work, conflict markers included.

A checkout never writes a hidden file, so `git status` may speak of a sparse checkout.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from pactrun.core.change import parents
from pactrun.core.digest import digest
from pactrun.git.command import LFS, GitError, git, listed, names, read_config
from pactrun.git.config import attribute, config_text
from pactrun.git.history import Hides, History, write_blob
from pactrun.git.listing import SUBMODULE, repository_at
from pactrun.git.secret_values import contents_of

# Any other setting may hold a token, or name a program that needs one.
_HARMLESS = (
    r"core\.(repositoryformatversion|filemode|ignorecase|symlinks|precomposeunicode|autocrlf|eol|whitespace"
    r"|abbrev|quotepath|sparsecheckout(cone)?)|index\.sparse|extensions\.objectformat|user\.(name|email)"
    r"|branch\..+\.(remote|merge)|remote\..+\.(url|fetch)|submodule\.(.+\.)?(url|active|ignore)"
)
_FOR_A_COPY = {
    # The base keeps each file's size and time, but not its inode.
    "core.checkStat": "minimal",
    "core.trustctime": "false",
    "core.untrackedCache": "false",
    "core.splitIndex": "false",
    "core.logAllRefUpdates": "true",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_SPARSE = {
    "core.sparseCheckout": "true",
    "core.sparseCheckoutCone": "false",
    "index.sparse": "false",
    "sparse.expectFilesOutsideOfPatterns": "true",
}
_NOBODY = {"user.name": "Pact", "user.email": "pact@localhost"}
_PUBLIC_REFS = ("refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/replace")
_QUICKLY = {
    "core.fsync": "none",
    "core.bigFileThreshold": "1",
    "core.compression": "0",
    "core.safecrlf": "false",
}
_FEW = 50
"""Searching a large index for this many paths is quicker than reading all of it."""
_LARGEST_DRAFT = 32 << 20
"""A larger uncommitted file would slow every job, so git is told to leave it alone."""


class FrozenGit:
    """Makes `folder`, with `store`/objects as its store, from the repository whose working tree is `top`."""

    def __init__(self, top: Path, git_dirs: tuple[Path, Path] | None, folder: Path, store: Path) -> None:
        """`git_dirs` are its own and its common git folder, if they are known."""
        self._top, self._folder, self._store = top, folder, store
        self._git_dir, self._common_dir = git_dirs or _git_dirs(top)
        self._real = repository_at(top, self._git_dir)
        self._own = {**repository_at(top, folder), "GIT_OBJECT_DIRECTORY": f"{store}/objects"}
        self._config = read_config(top, self._real)
        for name in ("refs/heads", "objects/info", "info"):
            (folder / name).mkdir(parents=True)
        for name in ("shallow", "info/exclude", "info/attributes"):
            _copy(self._common_dir / name, folder / name)
        _copy(self._git_dir / "info/sparse-checkout", folder / "info")
        self._write_config()
        self.head = ""
        """Its commit, if it has one."""
        self.hidden: set[str] = set()
        """The hidden files that it tracks."""
        self._left_out: set[str] = set()
        self.lfs_objects: Path | None = None
        """The repository's LFS store, if steps may read it."""

    def take(
        self,
        revision: str | None,
        hidden: Collection[str],
        hides: Hides,
        values_in: Callable[[Mapping[str, bytes]], set[bytes]],
        caches: Path,
        key: str,
    ) -> None:
        """With `revision`, HEAD and the index are that commit's. `key` names what `hides` goes by.

        `values_in` gives the secrets in hidden files, from their contents by path.
        """
        tips = self._write_refs(revision)
        for source in (self._git_dir / "index", *self._git_dir.glob("sharedindex.*")):
            _copy(
                source, self._folder
            )  # With its time, or git would trust entries that it should read again.
        env = {**self._real, "GIT_INDEX_FILE": f"{self._folder}/index"}
        on_real = partial(git, self._top, env=env, config={"core.splitIndex": "false"}, settings=self._config)
        if revision:
            on_real("read-tree", "--reset", "-i", revision)
        elif self.head:
            # What is staged becomes part of the commit of uncommitted work, if the file still has it.
            if on_real("diff-index", "--cached", "--name-only", "--ignore-submodules=none", self.head):
                on_real("read-tree", "--reset", "-i", self.head)
        else:
            (self._folder / "index").unlink(missing_ok=True)
        self._index = on_real("ls-files", "-zsv")
        # A hidden path is mostly an untracked file, and then the index need not be read.
        is_tracked = len(hidden) >= _FEW or any(os.fsencode(f"\t{path}") in self._index for path in hidden)
        entries = self._entries() if is_tracked else {}
        self.hidden = {path for path in entries if path in hidden or any(p in hidden for p in parents(path))}
        secret = {path: entries[path] for path in self.hidden}

        shallow = (self._folder / "shallow").read_text() if (self._folder / "shallow").exists() else ""
        kept = caches / digest(ascii((str(self._top), key, shallow, sorted(secret.items()))).encode())[:16]
        history = History(
            self._top,
            self._common_dir,
            self._real,
            lambda path, content: path in secret or hides(path, content),
            self._store / "objects",
        )
        contents = contents_of(self._top, hidden)
        values = values_in(contents)
        copies = history.among({blob_id(self._folder, content) for content in contents.values()})
        history.add_commits(tips, {*secret.values(), *copies}, values, kept)
        entries = entries or (self._entries() if history.withheld else {})
        self._left_out = self.hidden | {
            path for path in history.paths - entries.keys() if os.fsencode(f"\t{path}/") not in self._index
        }
        history.finish(
            {
                blob
                for path, blob in entries.items()
                if blob in history.withheld
                and path not in self.hidden
                and (revision or _still_shows(self._top / path, history.content(blob), values))
            }
        )
        write_blob(self._store / "objects", blob_id(self._folder, b""), b"")
        if (lfs := self._common_dir / "lfs/objects").is_dir() and not history.withholds_an_lfs_file():
            self.lfs_objects = lfs
        # Or `git diff` would show a hidden file as deleted.
        self._update_index("--skip-worktree", self.hidden)
        self._from_tree = not revision
        self._drafts = self._status() if self._from_tree else set()

    def commit_drafts(
        self, file: Callable[[str], str | None], inner: Mapping[str, str]
    ) -> dict[str, str | None]:
        """Commit whatever differs from HEAD. `file` says where the base has a path's content, if it does.

        `inner` has the HEAD of each repository inside this one, with its own uncommitted work.

        Returns the paths of uncommitted work, each with its blob in HEAD: empty if it has none, and None if
        the work was too large to commit.
        """
        unwatched = set(map(os.fsdecode, re.findall(rb"\0[a-zS] [^\t]*\t([^\0]*)", b"\0" + self._index)))
        self._absent = {path for path in unwatched if not file(path)}
        unwatched -= self._absent
        for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
            self._update_index(flag, unwatched)
        drafts = self._status() if unwatched and self._from_tree else self._drafts
        # Steps get no filter, since one may need a key. Their git has such files as they are in the tree.
        filtered = self._filtered()
        paths = (drafts | filtered) - self.hidden
        self._left_out -= paths
        links = self._entries(inner, submodules=True) if self._from_tree else {}
        if moved := [
            f"{SUBMODULE} {inner[path]}\t{path}" for path, commit in links.items() if inner[path] != commit
        ]:
            self._git("update-index", "-z", "--index-info", stdin=listed(moved))
        elif not paths:
            return {}
        committed, files = self._entries(paths), {path: file(path) for path in paths}
        large = {path for path, full in files.items() if full and os.lstat(full).st_size > _LARGEST_DRAFT}
        # What the index lists, `git clean` spares.
        stand_ins = [f"100644 {blob_id(self._folder, b'')}\t{path}" for path in large - committed.keys()]
        if stand_ins:
            self._git("update-index", "--add", "--replace", "-z", "--index-info", stdin=listed(stand_ins))
        self._update_index("--skip-worktree", large)
        self._left_out |= large
        with open(self._folder / "info/exclude", "ab") as exclude:
            exclude.write(_patterns("", (path for path in paths if path.endswith("/"))))
        # A filtered file looks unchanged to the index, so git would keep its filtered content.
        anew = (path for path in paths - large if path in filtered or not files[path])
        self._update_index("--force-remove", [path for path in anew if path in committed])
        by_layer: dict[str, list[str]] = {}
        for path, full in files.items():
            if full and path not in large:
                by_layer.setdefault(full.removesuffix(path), []).append(path)
        for layer, found in by_layer.items():
            self._update_index("--add --replace", found, layer)
        self._commit()
        return {p: None if p in large else committed.get(p, "") for p in drafts & paths}

    def leave_out(self) -> None:
        """Make it a sparse checkout, so that no checkout writes a stand-in over a hidden or a large file."""
        if not self._left_out:
            return
        file, config = self._folder / "info/sparse-checkout", self._folder / "config"
        is_sparse = file.exists() and b'sparsecheckout = "true"' in config.read_bytes()
        own = file.read_bytes() if is_sparse else b"/*" + _patterns("!", self._absent)
        file.write_bytes(own + _patterns("!", self._left_out))
        config.write_bytes(config.read_bytes() + config_text(_SPARSE.items()))

    def _status(self) -> set[str]:
        options = ("-z", "--porcelain", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
        return {entry[3:] for entry in names(self._git("status", *options))}

    def _filtered(self) -> set[str]:
        filters = {key[7:].rpartition(".")[0] for _, key, _ in self._config if key.startswith("filter.")} - {
            LFS
        }
        found = attribute(self._top, "filter", list(self._entries()), self._own) if filters else {}
        return {path for path, name in found.items() if name in filters}

    def _commit(self) -> None:
        tree = self._git("write-tree", "--missing-ok").decode().strip()
        if self.head and tree == self._git("rev-parse", f"{self.head}^{{tree}}").decode().strip():
            return
        parent = ("-p", self.head) if self.head else ()
        message = ("--no-gpg-sign", "-m", "Uncommitted work, as it was when the job began")
        commit = self._git("commit-tree", *parent, *message, tree)
        (ref := self._folder / (self._branch or "HEAD")).parent.mkdir(parents=True, exist_ok=True)
        ref.write_bytes(commit)
        self.head = commit.decode().strip()

    def _entries(self, paths: Collection[str] | None = None, *, submodules: bool = False) -> dict[str, str]:
        """The blob of each file in the user's HEAD, or of those among `paths`. Or each submodule's commit."""
        if paths is not None and len(paths) < _FEW:
            ends = (self._index.find(os.fsencode(f"\t{path}\0")) for path in paths)
            starts = (self._index.rfind(b"\0", 0, end) + 1 for end in ends if end >= 0)
            lines = [os.fsdecode(self._index[start : self._index.index(b"\0", start)]) for start in starts]
        else:
            lines = names(self._index)
        return {
            path: about[9:-2]
            for about, _, path in (line.partition("\t") for line in lines)
            if (about[2:8] == SUBMODULE) == submodules and (paths is None or path in paths)
        }

    def _update_index(self, options: str, paths: Collection[str], tree: str | None = None) -> None:
        if paths:
            self._git("update-index", *options.split(), "-z", "--stdin", stdin=listed(paths), tree=tree)

    def _git(self, *arguments: str, stdin: bytes = b"", tree: str | None = None) -> bytes:
        env = self._own | {"GIT_WORK_TREE": tree or str(self._top)}
        return git(
            tree or self._top, *arguments, stdin=stdin, env=env, config=_QUICKLY, settings=self._config
        )

    def _write_config(self) -> None:
        settings = [
            (key, _without_login(value))
            for scope, key, value in self._config
            if key.startswith(f"filter.{LFS}.")
            or (scope in ("local", "worktree") and re.fullmatch(_HARMLESS, key) and "://" not in key)
        ]
        known = {key for _, key, _ in self._config}
        nobody = ((key, value) for key, value in _NOBODY.items() if key not in known)
        (self._folder / "config").write_bytes(config_text([*settings, *nobody, *_FOR_A_COPY.items()]))

    def _write_refs(self, revision: str | None) -> set[str]:
        """Returns the objects that they name."""
        form = "--format=%(HEAD)%(objectname) %(refname)"
        lines = os.fsdecode(git(self._top, "for-each-ref", form, *_PUBLIC_REFS, env=self._real)).split("\n")[
            :-1
        ]
        (self._folder / "packed-refs").write_bytes(os.fsencode("".join(f"{line[1:]}\n" for line in lines)))
        self.head, _, self._branch = next((line[1:] for line in lines if line[0] == "*"), "").partition(" ")
        if revision and self.head != revision:
            self.head, self._branch = revision, ""
        elif not self.head:
            try:
                self._branch = os.fsdecode(git(self._top, "symbolic-ref", "HEAD", env=self._real)).strip()
            except GitError:
                self.head = git(self._top, "rev-parse", "HEAD", env=self._real).decode().strip()
        head = f"ref: {self._branch}" if self._branch else self.head
        (self._folder / "HEAD").write_bytes(os.fsencode(f"{head}\n"))
        return {self.head, *(line[1:].partition(" ")[0] for line in lines)} - {""}


def list_in_index(folder: Path, added: Mapping[str, int], removed: Iterable[str], store: Path) -> None:
    """Make the index in `folder` list other files. Like `git add -N`, this stages no content."""
    empty = blob_id(folder, b"")
    entries = [f"0 {empty}\t{path}" for path in removed]
    entries += (f"{mode:o} {empty}\t{path}" for path, mode in added.items())
    env = {**repository_at(folder.parent, folder), "GIT_OBJECT_DIRECTORY": f"{store}/objects"}
    options = ("--add", "--replace", "-z", "--index-info")
    git(folder.parent, "update-index", *options, stdin=listed(entries), env=env, config=_QUICKLY, settings=())


def read_blob(folder: Path, store: Path, name: str) -> bytes:
    env = {**repository_at(folder.parent, folder), "GIT_OBJECT_DIRECTORY": f"{store}/objects"}
    return git(folder.parent, "cat-file", "--batch", stdin=name.encode(), env=env).partition(b"\n")[2][:-1]


def older_refs(folder: Path) -> set[str]:
    """Each name of each ref in `folder`, but for the branch that has the user's uncommitted work."""
    own = os.fsdecode((folder / "HEAD").read_bytes()).split()[-1]
    refs = {line.partition(" ")[2] for line in os.fsdecode((folder / "packed-refs").read_bytes()).split("\n")}
    return {
        ref.removesuffix(end).split("/", n)[-1]
        for ref in refs - {own, ""}
        for n in range(3)
        for end in ("", "/HEAD")
    }


def converted(folder: Path, top: Path, paths: list[str]) -> list[str]:
    """Those of `paths` whose line ends git may convert."""
    env = repository_at(top, folder)
    automatic = {key: value for _, key, value in read_config(top, env)}.get(
        "core.autocrlf", "false"
    ) != "false"
    text, eol = (attribute(top, name, paths, env) for name in ("text", "eol"))
    return [
        path
        for path in paths
        if text.get(path) != "unset"
        and (automatic or text.get(path) in ("set", "auto") or eol.get(path) in ("lf", "crlf"))
    ]


def _still_shows(file: Path, committed: bytes, values: set[bytes]) -> bool:
    """Whether steps can read in `file` whatever secrets its last commit has."""
    with suppress(OSError):
        if file.is_file():
            now = file.read_bytes()
            return all(value in now for value in values if value in committed)
    return False


def _patterns(sign: str, paths: Iterable[str]) -> bytes:
    """Lines as in .gitignore, each for one path."""
    escaped = (re.sub(r"[\\*?[ ]", r"\\\g<0>", path).replace("\n", "?") for path in sorted(paths))
    return os.fsencode("".join(f"\n{sign}/{path}" for path in escaped) + "\n")


def blob_id(folder: Path, content: bytes) -> str:
    """What the frozen git folder `folder` would call `content`."""
    is_new = b'objectformat = "sha256"' in (folder / "config").read_bytes()
    return hashlib.new("sha256" if is_new else "sha1", b"blob %d\0%b" % (len(content), content)).hexdigest()


def _git_dirs(top: Path) -> tuple[Path, Path]:
    said = git(top, "rev-parse", "--absolute-git-dir", "--git-common-dir", env=repository_at(top))
    own, common = os.fsdecode(said).split("\n")[:2]
    return Path(own), (top / common).resolve()


def _without_login(value: str) -> str:
    """A token may be a URL's password, its user name or its query. An SSH user such as `git` is none."""
    if not re.match(r"[\w+:]+://", value):
        return value
    login = r"(?<=://)[^/]*:[^/]*@" if "ssh" in value.partition(":")[0] else r"(?<=://).*@"
    return re.sub(login, "", value.partition("?")[0])


def _copy(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        shutil.copy2(source, target)
