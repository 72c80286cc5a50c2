"""The files that decide whether work passes. An agent that edits them could make any check say yes."""

import ast
import json
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from pactrun.core.change import Change, Entry, is_folder, significant
from pactrun.jobs.job import Job
from pactrun.journal import Blobs
from pactrun.stage.caches import is_cache, is_disposable

# Compiled on first use: a job with no agent needs none of them.
_TEST = (
    r"(^|/)((tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e)/|test_[^/]*$|tests?\.\w+$)"
    r"|[._-](test|spec)s?\.\w+$|[a-z_]Tests?\.\w+$"
)
_RUNNER = (
    r"(^|/)(\.pact/|\.ci/|\.github/workflows/|\.cargo/|(conftest|sitecustomize|usercustomize|noxfile|pytest|unittest)\.py$|[^/]*\.pth$"
    r"|([Mm]ake|GNUmake|[Jj]ust|Rake)file$|Taskfile\.ya?ml$|\.?(pytest|tox|mypy|ruff)\.(ini|toml)$"
    r"|setup\.cfg$|\.(coveragerc|flake8|rspec|npmrc|pylintrc)$|pyrightconfig\.json$|tsconfig[^/]*\.json$"
    r"|(jest|vitest|vite|playwright|cypress|eslint|karma)\.(config|conf|setup)\.\w+$|biome\.jsonc?$"
    r"|\.(eslintrc|mocharc|nycrc|golangci|pre-commit-config|rubocop)[^/]*$|phpunit\.xml[^/]*$)"
)
# `python -m pytest` looks in the project before it looks for the real one.
_SHADOWS_A_TOOL = (
    r"(_?pytest|pluggy|unittest|doctest|coverage|mypy|ruff|flake8|pylint|black|tox|nox)(/|\.py$)"
)
_CHECK_SCRIPT = r"(?i)check|test|verif|valid|lint|accept|smoke|grade|(^|\W)ci\W"
_TASK_RUNNERS = {"make", "just", "task", "rake", "npm", "pnpm", "yarn", "bun", "tox", "nox"}
# A script in ci/, or one such as run-checks.js at the top or in a folder of scripts.
_BEHIND_A_RUNNER = (
    r"(ci/[^/]+|((scripts?|bin|tools|hack)/)?(run[-_]?)?(checks?|tests?|verify|lint|smoke|ci)([-_]all)?)"
    r"\.(sh|bash|py|[cm]?js|ts|rb)"
)
_DEPENDENCIES = r"dependenc|^(group|sources?|index|features)$"


def _toml(text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


# Manifests hold dependencies beside settings, and only these parts of them are protected.
_MANIFESTS: dict[str, tuple[Callable[[str], Any], tuple[str, ...]]] = {
    "pyproject.toml": (_toml, ("tool",)),
    "Cargo.toml": (_toml, ("lints", "test", "lib")),
    "package.json": (
        json.loads,
        ("scripts", "jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "prettier"),
    ),
}


def protected_changes(job: Job, blobs: Blobs) -> list[str]:
    """The protected paths that an agent changed, whether or not the scope allowed it."""
    read = partial(_text, blobs)
    changes = (
        change for change in significant(job.plan.changes.values()) if change.path in job.plan.by_agent
    )
    own = [change.path for change in changes if _alters_checks(job, change, read)]
    return [*job.created.protected, *own]


def needing_approval(job: Job, blobs: Blobs) -> list[str]:
    """Those of them that no scope pattern asked for."""
    if not job.contract.steps:
        return []  # An override is a person's decision already.
    scope, special = job.contract.scope, partial(_is_protected_name, job)
    return [path for path in protected_changes(job, blobs) if not scope.singles_out(path, special)]


def _is_protected_name(job: Job, path: str) -> bool:
    return bool(re.search(_TEST, path) or _defines_checks(job, path) or os.path.basename(path) in _MANIFESTS)


def _defines_checks(job: Job, path: str) -> bool:
    if re.search(_RUNNER, path) or re.match(_SHADOWS_A_TOOL, path) or is_cache(path):
        return True
    return path == job.created.contract_path or _is_a_checks_script(job, path)


def _is_a_checks_script(job: Job, path: str) -> bool:
    """Whether `path` is named like one, and a check names it or may reach it through a task runner."""
    if not re.search(_CHECK_SCRIPT, path) or re.search(_TEST, path):
        return False
    commands = " ".join(each.command or "" for each in job.contract.all_criteria)
    words = {os.path.normpath(word) for word in re.findall(r"[\w./-]+", commands)}
    as_module = path.removesuffix(".py").replace("/", ".")
    if words & {path, os.path.basename(path), as_module}:
        return True
    return bool(words & _TASK_RUNNERS and re.fullmatch(_BEHIND_A_RUNNER, path))


def _alters_checks(job: Job, change: Change, read: Callable[[Entry | None], str]) -> bool:
    if is_folder(change.before or change.after):
        return False
    if _defines_checks(job, change.path) and (change.after or not is_disposable(change.path)):
        return True
    try:
        if manifest := _MANIFESTS.get(os.path.basename(change.path)):
            before, after = (_settings(*manifest, read(entry)) for entry in (change.before, change.after))
            return bool(before != after)
        if not (change.before and re.search(_TEST, change.path)):
            return False
        return not (change.path.endswith(".py") and _only_adds_tests(read(change.before), read(change.after)))
    except (ValueError, SyntaxError, RecursionError, AttributeError):
        return True  # What cannot be read cannot be cleared.


def _settings(parse: Callable[[str], Any], keys: tuple[str, ...], text: str) -> Any:
    def without_dependencies(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        rest = {
            key: without_dependencies(item)
            for key, item in value.items()
            if not re.search(_DEPENDENCIES, key)
        }
        return {key: item for key, item in rest.items() if item not in ({}, None)}

    document = parse(text) if text else {}
    return without_dependencies({key: document.get(key) for key in keys})


def _only_adds_tests(before: str, after: str) -> bool:
    """Whether a Python test file has gained tests, and imports for them, and is otherwise the same."""
    old, new = ast.parse(before), ast.parse(after)
    taken = set(re.findall(r"\w+", before))
    added = []

    def prune(body: list[ast.stmt]) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                node.names = [name for name in node.names if name.name == "*" or _bound(name) in taken]
                kept += [node] if node.names else []
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                is_new = node.name.lower().startswith("test") and node.name not in taken
                if is_new and "fixture" not in "".join(map(ast.dump, node.decorator_list)):
                    added.append(node)
                    continue
                node.body = prune(node.body) if isinstance(node, ast.ClassDef) else node.body
                kept.append(node)
            else:
                kept.append(node)
        return kept

    new.body = prune(new.body)
    return bool(added) and ast.dump(new) == ast.dump(old)


def _bound(name: ast.alias) -> str:
    return name.asname or name.name.partition(".")[0]


def _text(blobs: Blobs, entry: Entry | None) -> str:
    if entry and (entry.blob is None or entry.size > 1 << 20):
        raise ValueError("not a small file")
    return blobs.get(entry.blob).decode("utf-8-sig") if entry and entry.blob else ""
