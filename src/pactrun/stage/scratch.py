"""Telling work from scratch.

The ignore rules are read from the user's tree, never from the stage, so a step cannot hide a change by
editing `.gitignore`. Paths here are relative to the top of the working tree; a folder ends in a slash.
"""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pactrun.core.change import parents
from pactrun.core.scope import Scope
from pactrun.git.command import GitError, git, names
from pactrun.settings.places import Project

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_DISPOSABLE = r"(__pycache__|\.(pytest|mypy|ruff|import_linter)_cache|\.hypothesis)/|(\.coverage|[^/]*\.pyc)$"
_INSTALLED = r"(node_modules|\.venv|\.tox|\.nox|\.gradle|[^/]*\.egg-info)/"
_CACHE = re.compile(f"(^|/)({_DISPOSABLE}|{_INSTALLED})")


def is_disposable(path: str) -> bool:
    """Whether `path` is a cache that its tool makes again unasked, so that nobody misses it."""
    return re.search(f"(^|/)({_DISPOSABLE})", path) is not None


def is_cache(path: str) -> bool:
    """Whether `path` is one of the usual caches or installed dependencies, ignored or not."""
    return _CACHE.search(path) is not None


class Scratch:
    def __init__(self, project: Project, scope: Scope, git_config: Mapping[str, str]) -> None:
        self._project = project
        self._scope = scope
        self._prefix = project.prefix
        self._repository_rules = (
            [Path(git_config["core.excludesfile"]), project.common_dir / "info" / "exclude"]
            if project.common_dir
            else []
        )
        self._rules: dict[str, GitIgnoreSpec | None] = {}
        self._folders: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        special: Callable[[str], bool]
        if is_cache(path.removeprefix(self._prefix)):
            special = is_cache
        elif self._is_ignored(path):
            special = self._is_ignored_example
        else:
            return False
        inside = path.startswith(self._prefix)
        if inside and self._scope.singles_out(path.removeprefix(self._prefix).rstrip("/"), special):
            return False
        return is_disposable(path) or path.rstrip("/") not in self._tracked

    def all_below(self, folder: str) -> bool:
        """Whether everything in `folder` is scratch, so that nobody need look inside."""
        return folder in self and not self._scope_points_at_scratch

    @cached_property
    def _scope_points_at_scratch(self) -> bool:
        examples = (re.sub(r"\*+", "_", pattern) + end for pattern in self._scope.write for end in ("", "/"))
        return any(is_cache(example) or self._is_ignored_example(example) for example in examples)

    @cached_property
    def _tracked(self) -> set[str]:
        """Git goes on tracking a file that an ignore rule matches, so a change to it is work."""
        with suppress(GitError):
            if self._project.git_dir:
                files = names(git(self._project.top, "ls-files", "-z"))
                return {*files, *(parent for file in files for parent in parents(file))}
        return set()

    def _is_ignored_example(self, example: str) -> bool:
        return self._is_ignored(self._prefix + example.replace("//", "/"))

    def _is_ignored(self, path: str) -> bool:
        if self._prefix.startswith(path):
            return False  # The user chose to work in here, even if the repository around it ignores it.
        if path in self._folders:
            return self._folders[path]
        above = [f"{parent}/" for parent in parents(path.rstrip("/"))]
        ignored = bool(above) and self._is_ignored(above[0])
        for folder in () if ignored else (*above, ""):
            rules = self._rules_in(folder)
            if rules and (verdict := rules.check_file(path.removeprefix(folder)).include) is not None:
                ignored = verdict
                break
        if path.endswith("/"):
            self._folders[path] = ignored
        return ignored

    def _rules_in(self, folder: str) -> "GitIgnoreSpec | None":
        if folder not in self._rules:
            files = [*([] if folder else self._repository_rules), self._project.top / folder / ".gitignore"]
            lines = [line for file in files if os.path.isfile(file) for line in _lines(file)]
            self._rules[folder] = _compile(lines) if lines else None
        return self._rules[folder]


def _lines(file: Path) -> list[str]:
    lines = file.read_text("utf-8-sig", errors="surrogateescape").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def _compile(lines: list[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        # Git passes over a pattern that it cannot read.
        return GitIgnoreSpec.from_lines(
            line for line in lines if len(lines) > 1 and _compile([line]).patterns
        )
