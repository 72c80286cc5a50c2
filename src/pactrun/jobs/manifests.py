"""The files that list a project's dependencies. When one changes, they are installed again."""

import re
import shlex
from collections.abc import Collection, Iterable
from contextlib import suppress

from pactrun.core.change import Change, Entry
from pactrun.journal import Blobs

_MANIFEST = re.compile(
    r"(^|/)(package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?|pyproject\.toml|setup\.(py|cfg)"
    r"|(uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer|mix)\.lock|Pipfile|Gemfile|Cargo\.toml|go\.(mod|sum)"
    r"|composer\.json|mix\.exs|pom\.xml|build\.gradle(\.kts)?|environment\.ya?ml"
    r"|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$"
)
LOCK_FILES = {
    "package-lock.json": "npm install",
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "go.sum": "go mod download",
    "Cargo.lock": "cargo fetch",
}
_NOT_THE_PROJECTS = re.compile(r"(^|/)(node_modules|vendor|testdata|fixtures|examples?|docs)/")


def needs_setup(paths: Iterable[str]) -> bool:
    return any(map(_MANIFEST.search, paths))


def installs(paths: Iterable[str]) -> list[str]:
    """The commands that bring an environment up to date with the lock files among `paths`."""
    commands = []
    for path in paths:
        folder, _, name = path.rpartition("/")
        command = LOCK_FILES.get(name)
        if re.fullmatch(r"[\w.-]*requirements[\w.-]*\.txt", name):
            command = f"python3 -m pip install -r {shlex.quote(name)}"
        if command and not _NOT_THE_PROJECTS.search(path):
            commands.append(f"cd {shlex.quote(f'./{folder}')} && {command}" if folder else command)
    return commands


def installs_after(changes: Collection[Change], blobs: Blobs) -> tuple[str, ...]:
    """The same for `changes`. A Python project may have no lock file, and only a longer list of its needs."""
    commands = installs(change.path for change in changes if change.after)
    for change in changes:
        if change.path == "pyproject.toml" and not commands:
            old, new = (_python_needs(entry, blobs) for entry in (change.before, change.after))
            commands += ["python3 -m pip install -e ."] if new - old else []
    return tuple(commands)


def _python_needs(entry: Entry | None, blobs: Blobs) -> set[str]:
    import tomllib

    with suppress(ValueError, KeyError, TypeError):
        if entry and entry.blob:
            return set(tomllib.loads(blobs.text(entry.blob))["project"]["dependencies"])
    return set()
