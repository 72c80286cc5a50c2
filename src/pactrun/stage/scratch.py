"""Telling work from scratch.

A path is ignored if both the base's rules and the job's say so. A step can thus make a path work by editing
`.gitignore`, and cannot hide a change that way.
Paths here are relative to the top of the working tree; a folder ends in a slash.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

from pactrun.core.change import parents
from pactrun.core.scope import Scope
from pactrun.git.ignore import IgnoreRules
from pactrun.git.listing import no_repository, repository_at
from pactrun.stage.base.base import Base
from pactrun.stage.caches import is_cache, is_disposable
from pactrun.stage.tree import remove

Edits = Callable[[str], bytes | None]
"""What a job has made of the ignore file at a path. None if it has left that alone."""


class Scratch:
    def __init__(self, base: Base, scope: Scope, folder: Path) -> None:
        """`folder` is for its own use."""
        self._base, self._scope, self._folder = base, scope, folder
        self._prefix = base.project.prefix
        self._bases = _Rules(base, folder / "base", lambda _: None)
        self._jobs: _Rules | None = None
        self._edits: Edits = lambda _: None

    def follow(self, edits: Edits) -> None:
        """Take up the job's ignore files as they are now."""
        if self._jobs:
            self._jobs.close()
        self._jobs, self._edits = None, cache(edits)

    def __contains__(self, path: str) -> bool:
        # Git goes on tracking a file that an ignore rule matches, so a change to it is work.
        if self._base.manifest.state(path.rstrip("/")) and not is_disposable(path):
            return False
        special: Callable[[str], bool]
        if is_cache(path.removeprefix(self._prefix)):
            special = is_cache
        elif self._is_ignored(path):
            special = self._is_ignored_example
        else:
            return False
        inside = path.startswith(self._prefix)
        return not (inside and self._scope.singles_out(path.removeprefix(self._prefix).rstrip("/"), special))

    def all_below(self, folder: str) -> bool:
        """Whether everything in `folder` is scratch, so that nobody need look inside."""
        return folder in self and not self._scope_points_at_scratch

    def close(self) -> None:
        self.follow(lambda _: None)
        self._bases.close()

    @cached_property
    def _scope_points_at_scratch(self) -> bool:
        examples = (re.sub(r"\*+", "_", pattern) + end for pattern in self._scope.write for end in ("", "/"))
        return any(is_cache(example) or self._is_ignored_example(example) for example in examples)

    def _is_ignored_example(self, example: str) -> bool:
        return self._is_ignored(self._prefix + example.replace("//", "/"))

    def _is_ignored(self, path: str) -> bool:
        if not self._bases.ignore(path):
            return False
        if all(self._edits(file) is None for file in _ignore_files(path)):
            return True
        self._jobs = self._jobs or _Rules(self._base, self._folder / "job", self._edits)
        return self._jobs.ignore(path)


class _Rules:
    """One set of ignore files, copied into `folder` as they are needed."""

    def __init__(self, base: Base, folder: Path, edits: Edits) -> None:
        self._base, self._folder, self._edits, self._prefix = base, folder, edits, base.project.prefix
        self._rules: dict[str, IgnoreRules] = {}
        self._copied: set[str] = set()
        remove(str(folder))

    def close(self) -> None:
        while self._rules:
            self._rules.popitem()[1].close()

    def ignore(self, path: str) -> bool:
        name, manifest = path.rstrip("/"), self._base.manifest
        if (root := manifest.rule_root(name)) is None:
            return False
        for file in set(_ignore_files(path)) - self._copied:
            self._copy(file)
        in_subfolder = path.startswith(self._prefix) and len(self._prefix) > len(root)
        if in_subfolder and self._ignores(root, self._prefix):
            return False  # The user chose to work in here, although the repository around it ignores it.
        return self._ignores(root, path)

    def _ignores(self, root: str, path: str) -> bool:
        if root not in self._rules:
            (tree := self._folder / "tree" / root).mkdir(parents=True, exist_ok=True)
            git_dir = self._base.project.top / root / ".git"
            if self._base.manifest.rule_roots[root] and git_dir.exists():
                env = repository_at(tree, git_dir)
            else:
                env = no_repository(tree, self._folder / "git")
            self._rules[root] = IgnoreRules(tree, env)
        return self._rules[root].ignores(path.removeprefix(root).rstrip("/"), is_folder=path.endswith("/"))

    def _copy(self, file: str) -> None:
        self._copied.add(file)
        content, entry = self._edits(file), self._base.outline(file)
        if content is None and entry and entry.type == "file":
            content = Path(self._base.file(file)).read_bytes()
        if content:
            (copy := self._folder / "tree" / file).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)


def _ignore_files(path: str) -> list[str]:
    return [".gitignore", *(f"{parent}/.gitignore" for parent in parents(path.rstrip("/")))]
