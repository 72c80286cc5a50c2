"""The objects that steps may read: what the branches and tags reach, without the content of hidden files.

The repository's own store also holds the stash, and everything that was ever staged. Git cannot be kept from
part of a store, so the rest is packed into another. A cache keeps the packs, and a base links to them.
Later jobs add only new commits, until a hidden file gains a token. A hidden file is also withheld under the
earlier names from which git sees it renamed.
"""

import marshal
import os
import shutil
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from pactrun.core.digest import digest
from pactrun.git.command import GitError, git
from pactrun.git.listing import repository_at
from pactrun.git.renames import earlier_versions
from pactrun.git.secret_values import LARGEST, present_in
from pactrun.settings.files import write_whole

Hides = Callable[[str, Callable[[], bytes]], object]
"""Takes a path in the repository, and a way to read the file."""

PLACEHOLDER = b"[redacted]\n"

# Fewer new objects than this are packed anew for each base, or the cache would gain a pack with every commit.
_WORTH_KEEPING = 200
_AT_ONCE = 2000


class History:
    def __init__(self, top: Path, real: Path, env: Mapping[str, str], hides: Hides, objects: Path) -> None:
        """`env` names the repository, `real` is its common git folder, and `objects` is the store to fill."""
        self._top, self._real, self._hides, self._objects = top, real, hides, objects
        self._env = {**env, "GIT_NO_REPLACE_OBJECTS": "1", "GIT_NO_LAZY_FETCH": "1"}
        self.withheld: set[str] = set()
        self.paths: set[str] = set()
        """Where the withheld objects are, in some commit."""
        self._unpacked: list[str] = []
        self._small: list[str] = []
        (objects / "pack").mkdir(parents=True)

    def add_commits(self, tips: set[str], secret: set[str], values: set[bytes], kept: Path) -> None:
        """Withhold the `secret` blobs under any name, and each that holds one of `values`.

        The caller holds a lock on the cache, `kept`.
        """
        known: set[str] = set()
        sought = secret | set(map(digest, values))
        with suppress(OSError, ValueError, EOFError, TypeError):
            packs, looked_for, *contents = marshal.loads((kept / "contents").read_bytes())
            if packs <= set(os.listdir(kept)) and sought <= looked_for:
                known, self.withheld, self.paths = contents
        if not known and kept.exists():
            shutil.rmtree(kept)
        self.withheld |= secret
        kept.mkdir(parents=True, exist_ok=True)
        if new := tips - known:
            wanted = _lines([*new, *(f"^{tip}" for tip in known)])
            options = ("--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
            lines = os.fsdecode(git(self._top, "rev-list", *options, stdin=wanted, env=self._env))
            hidden = self.add(line.partition(" ")[::2] for line in lines.split("\n")[:-1])
            earlier = earlier_versions(self._top, self._env, wanted.decode().split(), hidden)
            if known and earlier.keys() - self.withheld - set(self._unpacked):
                shutil.rmtree(kept)  # Its packs have what is now known to be secret.
                self._unpacked = []
                return self.add_commits(tips, secret, values, kept)
            self.withheld |= earlier.keys()
            self.paths |= {*hidden, *earlier.values()}
            self.withheld |= self._holding(values)
            self._unpacked = [name for name in self._unpacked if name not in self.withheld]
            if not known or len(self._unpacked) > _WORTH_KEEPING:
                self._pack(kept, {})
                packs = {file.name for file in kept.glob("pack-*")}
                write_whole(
                    kept / "contents", marshal.dumps((packs, sought, tips, self.withheld, self.paths))
                )
        os.utime(kept.parent)
        for file in kept.glob("pack-*"):
            os.link(file, self._objects / "pack" / file.name)

    def add(self, objects: Iterable[tuple[str, str]]) -> set[str]:
        """Each is an id and its path, if it has one. Returns the hidden paths."""
        hidden = set()
        for name, path in objects:
            if path and self._hides(path, partial(self.content, name)):
                self.withheld.add(name)
                hidden.add(path)
            elif name not in self.withheld:
                self._unpacked.append(name)
        return hidden

    def finish(self, public: Collection[str]) -> None:
        """`public` are the blobs of files that steps see, as when `.env` is a copy of `.env.example`."""
        if self.withheld:
            lines = self._ask("--batch-check", self.withheld).decode().splitlines()
            about = [line.split(" ") for line in lines]
            found = {words[0]: words[1] for words in about}
            self._small = [words[0] for words in about if words[1] == "blob" and int(words[2]) < 1024]
            # A hidden folder keeps its tree, so that git can still walk and compare commits.
            harmless = {n for n, kind in found.items() if kind == "tree" or (kind == "blob" and n in public)}
            self._unpacked += harmless
            self.withheld -= harmless
        self._pack(self._objects / "pack", {"core.fsync": "none"})
        for name in self.withheld:
            # Git commits no tree with a missing blob, but does not compare a blob with its id to show it.
            write_blob(self._objects, name, PLACEHOLDER)

    def withholds_an_lfs_file(self) -> bool:
        return bool(self._small) and b"\nversion https://git-lfs" in self._ask("--batch", self._small)

    def among(self, blobs: Collection[str]) -> dict[str, int]:
        """Those that the repository has, with their sizes."""
        lines = self._ask("--batch-check", blobs).decode().splitlines() if blobs else ()
        return {words[0]: int(words[2]) for words in map(str.split, lines) if words[1] == "blob"}

    def _holding(self, values: set[bytes]) -> set[str]:
        """The small blobs, of those about to be packed, that hold one of `values`."""
        sizes = self.among(self._unpacked if values else ())
        small, found = [name for name, size in sizes.items() if size <= LARGEST], set()
        for first in range(0, len(small), _AT_ONCE):
            text, end = self._ask("--batch", names := small[first : first + _AT_ONCE]), 0
            present = present_in(text, values)
            for name in names if present else ():
                start = text.index(b"\n", end) + 1
                end = start + sizes[name] + 1
                found |= {name for value in present if text.find(value, start, end) >= 0}
        return found

    def content(self, name: str) -> bytes:
        head, _, content = self._ask("--batch", [name]).partition(b"\n")
        return content[:-1] if b" blob " in head else b""

    def _ask(self, option: str, names: Iterable[str]) -> bytes:
        return git(self._top, "cat-file", option, stdin=_lines(names), env=self._env, settings=())

    def _pack(self, folder: Path, config: Mapping[str, str]) -> None:
        if self._unpacked:
            # Git's own way would put a temporary file in the user's repository.
            quoted = '"' + str(self._real / "objects").replace("\\", "\\\\").replace('"', '\\"') + '"'
            env = {"GIT_OBJECT_DIRECTORY": str(self._objects), "GIT_ALTERNATE_OBJECT_DIRECTORIES": quoted}
            wanted = _lines(self._unpacked)
            options = ("-q", "--window=0", "--delta-base-offset", "--compression=1", f"{folder}/pack")
            git(self._top, "pack-objects", *options, stdin=wanted, env=self._env | env, config=config)
            self._unpacked = []


def holds_a_secret(top: Path, hides: Hides) -> bool:
    """Whether a repository has a stash, or a hidden file in any commit. One that git cannot read may."""
    run = partial(git, top, env={**repository_at(top), "GIT_NO_LAZY_FETCH": "1"})
    try:
        if run("for-each-ref", "refs/stash"):
            return True
        lines = run("rev-list", "--objects", "--all", "--reflog", "--indexed-objects", "--missing=allow-any")
        objects = (line.partition(" ") for line in os.fsdecode(lines).split("\n"))
        return any(path and hides(path, partial(run, "cat-file", "-p", name)) for name, _, path in objects)
    except GitError:
        return (top / ".git/objects").exists()


def write_blob(objects: Path, name: str, content: bytes) -> None:
    (objects / name[:2]).mkdir(exist_ok=True)
    (objects / name[:2] / name[2:]).write_bytes(zlib.compress(b"blob %d\0%b" % (len(content), content)))


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
