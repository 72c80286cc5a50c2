"""The files that list a project's dependencies. When one changes, they are installed again."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pactrun.core.change import Change, Entry, parents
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
# A manifest's lock files. A project that keeps none gets the command of the first, or else pip's.
_LOCKS_OF = {
    "package.json": ("package-lock.json", "pnpm-lock.yaml", "yarn.lock"),
    "Cargo.toml": ("Cargo.lock",),
    "pyproject.toml": ("uv.lock", "poetry.lock"),
    "setup.py": (),
    "setup.cfg": (),
}
_NOT_THE_PROJECTS = re.compile(r"(^|/)(node_modules|vendor|testdata|fixtures|examples?|docs)/")


def needs_setup(paths: Iterable[str]) -> bool:
    return any(map(_MANIFEST.search, paths))


def installs(paths: Iterable[str], root: Path) -> list[str]:
    """The commands that bring the environment at `root` up to date with the lock files among `paths`."""
    commands = []
    for path in paths:
        folder, name = os.path.split(path)
        if _NOT_THE_PROJECTS.search(path):
            continue
        if name in LOCK_FILES:
            commands.append(_in(folder, LOCK_FILES[name]))
        elif re.search(r"(^|/)([\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt$", path):
            commands.append(_pip(root, folder, ["-r", f"./{path}" if path[0] == "-" else path]))
    return commands


def installs_after(changes: Collection[Change], blobs: Blobs, root: Path) -> tuple[str, ...]:
    """The same for `changes`, in which a manifest may have grown while no lock file changed."""
    written = {change.path for change in changes if change.after}
    commands = installs(sorted(written), root)
    for change in changes:
        folder, name = os.path.split(change.path)
        if name not in _LOCKS_OF or _NOT_THE_PROJECTS.search(change.path):
            continue
        old, new = (_requirements(name, entry, blobs) for entry in (change.before, change.after))
        if not (added := sorted(new - old)):
            continue
        locks = (os.path.join(at, lock) for at in _upwards(folder) for lock in _LOCKS_OF[name])
        if lock := next((each for each in locks if each in written or (root / each).exists()), None):
            commands += installs([lock], root)
        elif name in ("package.json", "Cargo.toml"):
            commands.append(_in(folder, LOCK_FILES[_LOCKS_OF[name][0]]))
        elif by_name := [each for each in added if re.match(r"[A-Za-z0-9]", each)]:
            commands.append(_pip(root, folder, by_name))
        else:
            commands.append(_in(folder, LOCK_FILES["poetry.lock"]))
    return tuple(dict.fromkeys(commands))


def _in(folder: str, command: str) -> str:
    return f"cd {shlex.quote(f'./{folder}')} && {command}" if folder else command


def _upwards(folder: str) -> list[str]:
    return [*parents(f"{folder}/"), ""]


def _pip(root: Path, folder: str, arguments: list[str]) -> str:
    """Into the nearest virtualenv, whether or not it is active. One that uv made has no pip."""
    venvs = (os.path.join(at, name) for at in _upwards(folder) for name in (".venv", "venv", "env"))
    venv = next((each for each in venvs if (root / each / "pyvenv.cfg").exists()), None)
    python = f"{venv}/bin/python" if venv else "python3"
    if venv and not (root / venv / "bin/pip").exists():
        return shlex.join(["uv", "pip", "install", "--python", python, *arguments])
    return shlex.join([python, "-m", "pip", "install", *arguments])


def _requirements(name: str, entry: Entry | None, blobs: Blobs) -> set[str]:
    """Those that pip would take as they stand, and an entry of a table as JSON."""
    import configparser
    import tomllib

    with suppress(ValueError, SyntaxError, RecursionError, configparser.Error):
        text = blobs.text(entry.blob).removeprefix("\ufeff") if entry and entry.blob else ""
        if name == "setup.py":
            return set(_given_to_setup(text))
        if name == "setup.cfg":
            (config := configparser.RawConfigParser()).read_string(text)
            lists = [config.get("options", "install_requires", fallback="")]
            lists += config["options.extras_require"].values() if "options.extras_require" in config else ()
            lines = (line.partition(" #")[0].strip() for each in lists for line in each.splitlines())
            return {line for line in lines if line and not line.startswith("file:")}
        return set(_listed(json.loads(text) if name == "package.json" else tomllib.loads(text)))
    return set()


def _listed(table: Any) -> Iterator[str]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key in ("optional-dependencies", "dependency-groups") and isinstance(value, dict):
            yield from (each for group in value.values() for each in _listed({"dependencies": group}))
        elif not key.lower().endswith("dependencies"):
            yield from _listed(value)
        elif isinstance(value, dict):
            yield from (json.dumps(pair, default=str) for pair in value.items())
        elif isinstance(value, list):
            yield from (each for each in value if isinstance(each, str))


def _given_to_setup(source: str) -> Iterator[str]:
    """The literal lists of requirements in a setup.py, which is not run."""
    import ast

    nodes = list(ast.walk(ast.parse(source)))
    named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg in ("install_requires", "extras_require"):
            for part in ast.walk(named.get(ast.unparse(node.value), node.value)):
                items = part.elts if isinstance(part, ast.List | ast.Tuple) else ()
                yield from (str(each.value) for each in items if isinstance(each, ast.Constant))
