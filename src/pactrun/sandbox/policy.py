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
    writable: Mapping[str, Overlay | Folder] = {}
    """The home folder and the caches, by where they are mounted. With none, HOME does not last."""


class Home(Struct, frozen=True):
    """A home folder that outlasts the command."""

    layers: tuple[str, ...]
    """Top first. The command writes to the first."""
    warm: tuple[str, ...] = ()
    """Further layers, of which only the caches show."""
    round: str = ""
    """Changes when the lower layers may have."""
    fetches: bool = True
    """Whether the job may need a dependency that the user has not downloaded."""


class Servers(Struct, frozen=True):
    """What runs beside a command."""

    services: tuple[str, ...]
    required: bool
    """Whether the command fails, without running, if a service does not start."""
    kept_as: str = ""
    """Commands that have the same name here, and one home, get the servers that the last left running."""


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    env: Mapping[str, str] = {}
    stdin: bytes | int = b""
    """All of its input, or a descriptor from which it reads for as long as it runs."""
    timeout: float | None = None
    network: tuple[str, ...] = ()
    """The hosts, or host:port, that it may reach."""
    gateway: str | None = None
    """A unix socket of the engine's. The command reaches it at the URL in $PACT_GATEWAY."""
    read: tuple[str, ...] = ()
    """Folders that it may read, beyond the policy's."""
    home: Home | None = None
    servers: Servers | None = None
    unredacted: bool = False
    """Its output is a protocol, which a redaction would garble. The watcher gets it whole, and must scrub."""

    @classmethod
    def shell(cls, script: str, timeout: float | None = None, *, bash: bool = False) -> "Command":
        """A script of several lines stops at the first that fails."""
        shell = "bash" if bash else "/bin/sh"
        return cls((shell, "-ec" if "\n" in script.strip() else "-c", script), timeout=timeout)
