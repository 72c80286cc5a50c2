"""Worktrees as commits, and merges that happen nowhere.

Only objects are added to the repository, and no script of the project is run.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pactrun.core.change import parents
from pactrun.core.errors import UsageError
from pactrun.git.command import GitError, git, names
from pactrun.git.commit import fixed_identity
from pactrun.git.config import sandboxed_filters
from pactrun.settings.places import Project
from pactrun.stage.secrets import CREDENTIALS, is_secret_name

# With a fixed author and time, the same work is always the same commit.
_AUTHOR = fixed_identity("2000-01-01T00:00:00Z")
_CONFIG = {"core.splitIndex": "false", "core.safecrlf": "false"}
_ORIGIN = "refs/remotes/origin/"
_PATHS_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Worktree(NamedTuple):
    path: Path
    branch: str | None


class Branch(NamedTuple):
    name: str
    revision: str


class Merge(NamedTuple):
    tree: str
    conflicts: list[str]


class Repository:
    def __init__(self, folder: Path) -> None:
        """`folder` is the top of a worktree, or a bare repository."""
        self.folder = folder

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        try:
            way_up = cls(folder).ask("rev-parse", "--show-cdup")
        except GitError as error:
            outside = "not a git repository" in str(error)
            cause = (
                f"{folder.resolve()} is not in one. Go to your project, or run git init."
                if outside
                else error
            )
            raise UsageError(f"The board needs a git repository. {cause}") from None
        return cls((folder / way_up).resolve())

    @cached_property
    def project(self) -> Project:
        common = self.folder / self.ask("rev-parse", "--git-common-dir")
        return Project(self.folder, self.folder, common_dir=common.resolve())

    def ask(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(git(self.folder, *arguments, stdin=stdin, env=env, config=_CONFIG)).removesuffix(
            "\n"
        )

    def commit_at(self, name: str) -> str | None:
        with suppress(GitError):
            return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return None

    def worktrees(self) -> list[Worktree]:
        found = []
        for entry in self.ask("worktree", "list", "--porcelain", "-z").split("\0\0"):
            fields = dict(line.partition(" ")[::2] for line in entry.split("\0"))
            if "HEAD" in fields and Path(fields["worktree"], ".git").exists():
                branch = fields.get("branch", "").removeprefix("refs/heads/")
                found.append(Worktree(Path(fields["worktree"]), branch or None))
        return found

    def default_branch(self) -> Branch | None:
        """What origin calls its default, else a branch with a usual name, else the main worktree's."""
        listed = self.ask(
            "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", _ORIGIN + "HEAD"
        )
        local: dict[str, Branch] = {}
        origins = None
        for line in filter(None, listed.split("\n")):  # A name may hold U+2028, where splitlines would cut.
            ref, revision, target = line.split(" ")
            if ref.startswith("refs/heads/"):
                name = ref.removeprefix("refs/heads/")
                local[name] = Branch(name, revision)
            elif target:
                origins = Branch(target.removeprefix(_ORIGIN), revision)
        if origins:
            return local.get(origins.name, Branch(f"origin/{origins.name}", origins.revision))
        return next((local[name] for name in self._usual_branches() if name in local), None)

    def shared_branch(self) -> Branch | None:
        """The default branch as origin had it at the last fetch. Other clones lack any later local commit."""
        default = self.default_branch()
        if default and (fetched := self.commit_at(_ORIGIN + default.name)):
            return Branch(f"origin/{default.name}", fetched)
        return default

    def stamp(self) -> object:
        """Something that differs whenever the work does, at a fraction of the cost of a snapshot."""
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "-z")
        entries, times = names(git(self.folder, "status", "--ignore-submodules=dirty", *options)), []
        for entry in entries:
            with suppress(OSError, KeyError):
                info = os.lstat(self.folder / entry.split(" ", {"1": 8, "u": 10, "?": 1}[entry[0]])[-1])
                times.append((info.st_ctime_ns, info.st_size))
        return entries, times

    def snapshot(self) -> str:
        """The worktree as a commit on top of HEAD, untracked files included; HEAD itself if it is clean."""
        with self._index() as env:
            with suppress(FileNotFoundError):
                # With its time, or git would trust entries that it should look at again.
                shutil.copy2(
                    self.folder / self.ask("rev-parse", "--git-path", "index"), env["GIT_INDEX_FILE"]
                )
            withheld = self._withheld(env)
            if withheld:  # They may have been staged.
                listed = os.fsencode("\0".join(f":(literal){path}" for path in withheld))
                self.ask("reset", "--quiet", "--no-refresh", *_PATHS_ON_STDIN, stdin=listed, env=env)
            listed = os.fsencode("\0".join([".", *(f":(exclude,literal){path}" for path in withheld)]))
            try:
                self.ask("add", "-A", "--ignore-errors", *_PATHS_ON_STDIN, stdin=listed, env=env)
            except GitError as error:
                if "fatal:" in str(error):  # Otherwise it only skipped a path, such as an empty repository.
                    raise
            tree = self.ask("write-tree", env=env)
        try:
            head, head_tree = self.ask("rev-parse", "HEAD", "HEAD^{tree}").split()
        except GitError:
            return self.commit(tree)
        return head if tree == head_tree else self.commit(tree, head)

    def with_files(self, base: str, files: Mapping[str, tuple[str, bytes] | None]) -> str:
        """A commit on `base` in which each path has this git mode and content, or with None is gone."""
        with self._index() as env:
            self.ask("read-tree", base, env=env)
            scratch = Path(env["GIT_INDEX_FILE"]).parent
            written = {path: file for path, file in files.items() if file}
            for number, (_, content) in enumerate(written.values()):
                (scratch / str(number)).write_bytes(content)
            listing = b"".join(os.fsencode(f"{scratch}/{number}\n") for number in range(len(written)))
            ids = self.ask("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()
            entries = [f"0 {'0' * len(base)}\t{path}\0" for path in files if path not in written]
            entries += [
                f"{written[path][0]} {blob}\t{path}\0" for path, blob in zip(written, ids, strict=True)
            ]
            self.ask("update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)), env=env)
            return self.commit(self.ask("write-tree", env=env), base)

    def commit(self, tree: str, *parents: str) -> str:
        flags = [flag for parent in dict.fromkeys(parents) for flag in ("-p", parent)]
        return self.ask("commit-tree", "--no-gpg-sign", "-m", "Work in progress", *flags, tree, env=_AUTHOR)

    def merge_base(self, one: str, other: str) -> str | None:
        """None if they share no history, or if one is not in this repository."""
        with suppress(GitError):
            return self.ask("merge-base", one, other)
        return None

    def merge(self, one: str, other: str) -> Merge:
        # Only with --stdin does the exit code tell a conflict from a failure.
        options = ("--stdin", "--name-only", "--no-messages")
        pair = f"{one} {other}\n".encode()
        clean, tree, *paths = names(git(self.folder, "merge-tree", *options, stdin=pair))
        return Merge(tree, [] if clean == "1" else paths or ["."])

    def holds(self, revision: str, other: str) -> bool:
        """Whether merging `other` would change nothing."""
        with suppress(GitError):
            return self.merge(revision, other) == Merge(self.ask("rev-parse", f"{revision}^{{tree}}"), [])
        return False

    def patch(self, base: str, revision: str, env: Mapping[str, str] | None = None) -> bytes:
        return git(self.folder, "diff-tree", "-p", "--binary", "--full-index", "-M", base, revision, env=env)

    def apply(self, patch: bytes) -> None:
        """Change the worktree's files, wholly or not at all. The index stays as it is."""
        self.ask("apply", "--whitespace=nowarn", "--allow-empty", stdin=patch)

    def contents(self, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        wanted = list(ids)
        data, at = git(self.folder, "cat-file", "--batch", stdin="\n".join([*wanted, ""]).encode()), 0
        for name in wanted:
            start = data.index(b"\n", at) + 1
            if not (length := data[at:start].split()[-1]).isdigit():
                raise GitError(f"The object {name[:12]} is missing from the repository.")
            yield name, data[start : start + int(length)]
            at = start + int(length) + 1

    def _usual_branches(self) -> Iterator[str]:
        yield from ("main", "master")
        yield from (self.ask("config", "--default=", "init.defaultBranch"), "develop", "trunk")
        common = Repository(self.folder / self.ask("rev-parse", "--git-common-dir"))
        with suppress(GitError):  # Its HEAD is detached.
            yield common.ask("symbolic-ref", "HEAD").removeprefix("refs/heads/")

    def _withheld(self, env: Mapping[str, str]) -> set[str]:
        """What a snapshot leaves as it is in HEAD: secrets, and files whose filter is not run."""

        def matching(*patterns: str) -> list[str]:
            options = ("-z", "--cached", "--others", "--exclude-standard")
            return names(git(self.folder, "ls-files", *options, "--", *patterns, env=env)) if patterns else []

        near = {
            each
            for path in matching(*(f":(glob)**/{name}{end}" for name in CREDENTIALS for end in ("", "/**")))
            for each in (path, *parents(path))
        }
        secrets = {path for path in near if is_secret_name(path.rpartition("/")[2])}
        return secrets.union(*(matching(f":(attr:filter={name})") for name in sandboxed_filters(self.folder)))

    @contextmanager
    def _index(self) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory(prefix="pact-index-") as folder:
            yield {
                "GIT_INDEX_FILE": f"{folder}/index",
                "GIT_LITERAL_PATHSPECS": "0",
                "LC_ALL": "C",
            }
