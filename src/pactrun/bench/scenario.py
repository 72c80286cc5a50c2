"""Scenarios: a small project, a task for each of two agents, and tests that neither sees."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from pactrun.board.surfaces import canonical, parse_surface
from pactrun.core.digest import canonical_digest
from pactrun.core.errors import UsageError
from pactrun.settings.files import read_text

Files = dict[str, str]
_SHIPPED = Path(__file__).with_name("scenarios")


class Role(Struct, frozen=True, forbid_unknown_fields=True):
    task: str
    changes: tuple[str, ...] = ()
    relies: tuple[str, ...] = ()
    script: Files = {}
    """What a scripted agent writes."""
    mended: Files = {}
    """What it writes when its work is sent back."""


class Scenario(Struct, frozen=True, forbid_unknown_fields=True):
    v: Literal[1]
    name: str
    about: str
    test: str
    files: Files
    hidden: Files
    agents: tuple[Role, Role]
    check: str | None = None
    """The project's own, visible tests, which are each job's check."""

    @property
    def digest(self) -> str:
        return canonical_digest(msgspec.to_builtins(self))


def load(names: Sequence[str] = ()) -> list[Scenario]:
    """Each is a shipped scenario's name, or a file. With none, all that are shipped."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    for name in names:
        if name not in shipped and not Path(name).is_file():
            raise UsageError(f'"{name}" is neither a file nor a scenario: {", ".join(shipped)}.')
    return [_read(shipped.get(name, Path(name))) for name in dict.fromkeys(names or shipped)]


def _read(path: Path) -> Scenario:
    try:
        scenario = msgspec.convert(tomllib.loads(read_text(path)), Scenario)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UsageError(f"{path}: {error}.") from None
    scripted = [name for role in scenario.agents for name in (*role.script, *role.mended)]
    for name in (*scenario.files, *scenario.hidden, *scripted):
        if ".git" in parse_surface(f"file:{name}").name.split("/"):
            raise UsageError(f"{path}: {name} is inside .git.")
    for role in scenario.agents:
        canonical((*role.changes, *role.relies))
    return scenario
