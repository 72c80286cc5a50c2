"""Trying a project's own tests in the sandbox, outside any job."""

import os
import re
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from pactrun.contract.model import Contract
from pactrun.jobs.needs import needs_of
from pactrun.jobs.store import Store
from pactrun.sandbox.policy import Command, Home, Servers
from pactrun.sandbox.process import Outcome, Watcher
from pactrun.settings.sources import Settings
from pactrun.settings.terms import Terms
from pactrun.stage.tree import remove
from pactrun.stage.workspace import Workspace

SECONDS = 60
_SETUP_SECONDS = 300
# A file, what it must hold, and the command. The first that fits is taken.
_SIGNS = (
    ("Makefile", r"(?m)^test *:", "make test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("package.json", r'"test"\s*:\s*"(?!echo)', "npm test"),
    ("uv.lock", r'name = "pytest"', "uv run pytest -q"),
    ("poetry.lock", r'name = "pytest"', "poetry run pytest -q"),
    (".venv/bin/pytest", "", ".venv/bin/pytest -q"),
    *((name, "pytest", "pytest -q") for name in ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")),
)
_INSTALLS = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package.json": "npm install --no-package-lock",
    "uv.lock": "uv sync --frozen",
    "poetry.lock": "poetry install",
    "go.mod": "go mod download",
    "Cargo.toml": "cargo fetch",
}


def own_check(root: Path) -> str | None:
    for name, pattern, command in _SIGNS:
        with suppress(OSError):
            if os.path.isfile(root / name) and re.search(pattern, (root / name).read_text(errors="replace")):
                return command
    tests = (path for pattern in ("test*.py", "test*/test*.py") for path in root.glob(pattern))
    if not (first := next(tests, None)):
        return None
    return "python3 -m unittest -q" if "TestCase" in first.read_text(errors="replace") else "pytest -q"


def own_setup(root: Path, check: str) -> tuple[str, str] | None:
    """What installs the project's dependencies and changes none of its files, and the check after that."""
    if setup := next((command for name, command in _INSTALLS.items() if (root / name).exists()), None):
        return setup, check
    if not (found := re.match(r"pytest|python3 -m unittest", check)):
        return None
    listed = [
        f"-r {path.name}"
        for path in sorted(root.glob("*requirements*.txt"))
        if re.fullmatch(r"[\w.-]+", path.name)
    ]
    is_a_package = any((root / name).exists() for name in ("pyproject.toml", "setup.py"))
    wanted = [*listed, *["-e ."] * is_a_package, *["pytest"] * (found[0] == "pytest")]
    return (
        (f"python3 -m venv .venv && .venv/bin/pip install -q {' '.join(wanted)}", f".venv/bin/{check}")
        if wanted
        else None
    )


def try_check(
    store: Store, settings: Settings, check: str, terms: Terms, *, offline: bool
) -> tuple[str, Outcome]:
    """Run the setup of `terms` and then `check`, and keep nothing. Returns the last command that ran."""
    folder = store.home / "probes" / store.new_id()
    needs = needs_of(settings, Contract("", (), terms=terms), None)
    hosts, home = () if offline else terms.network or (), Home((f"{folder}/home",))
    try:
        with (
            closing(Workspace(settings, folder, needs, store.journal.blobs, "probe")) as workspace,
            closing(workspace.open_stage(workspace.take_base(Watcher()))) as stage,
        ):
            stage.recover(0)
            for script in (*(terms.setup or ()), check):
                servers = Servers(terms.services, True) if terms.services and script == check else None
                command = replace(
                    Command.shell(script, SECONDS if script == check else _SETUP_SECONDS),
                    network=hosts,
                    home=home,
                    servers=servers,
                )
                if (outcome := workspace.run(stage, command, Watcher())).exit_code != 0:
                    break
                stage.keep("kept")
            return script, outcome
    finally:
        remove(str(folder))
