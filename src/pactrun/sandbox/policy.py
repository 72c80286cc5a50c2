"""What a step process may see and use, whichever mechanism enforces it."""

from collections.abc import Mapping

from msgspec import Struct


class Overlay(Struct, frozen=True):
    """A stage that the kernel assembles. Writes go to `upper`; `lowers` are listed top first."""

    lowers: tuple[str, ...]
    upper: str
    work: str


class Folder(Struct, frozen=True):
    """A stage that is an ordinary folder."""

    path: str


class Limits(Struct, frozen=True):
    memory: int
    processes: int
    output: int


class Policy(Struct, frozen=True):
    project: str
    """The real path of the working tree. A step never sees what is really there."""
    top: str
    """Where the stage appears: at `project`, if the mechanism can mount it there."""
    cwd: str
    readable: tuple[str, ...]
    """Files and folders beyond the system's, read-only at their own paths."""
    pinned: Mapping[str, str]
    """Read-only mounts on top of all else, as target: source. They hold git's objects.

    Where nothing can be mounted, the sources are readable where they are.
    """
    hidden: tuple[str, ...]
    """Paths that look empty even though something readable holds them."""
    kit: str
    """A folder of files that Pact made for the step, which finds it at $PACT_KIT."""
    env: Mapping[str, str]
    limits: Limits


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    env: Mapping[str, str] = {}
    stdin: bytes = b""
    timeout: float | None = None
    network: tuple[str, ...] = ()
    """The hosts, or host:port, that it may reach."""
    gateway: str | None = None
    """A unix socket of the engine's. The command reaches it at the URL in $PACT_GATEWAY."""
    read: tuple[str, ...] = ()
    """Folders that it may read, beyond the policy's."""

    @classmethod
    def shell(cls, script: str, timeout: float | None = None) -> "Command":
        """A script of several lines stops at the first that fails."""
        return cls(("/bin/sh", "-ec" if "\n" in script.strip() else "-c", script), timeout=timeout)
