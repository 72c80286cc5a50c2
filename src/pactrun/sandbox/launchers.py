"""How each mechanism is started."""

import marshal
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from pactrun.core.errors import Unavailable
from pactrun.sandbox.mounts import HOME, KIT, mount_words
from pactrun.sandbox.policy import Command, Folder, Overlay, Policy
from pactrun.settings.programs import safe_path

MECHANISMS = ("bwrap", "namespaces", "landlock") if sys.platform == "linux" else ("seatbelt",)
"""In order of preference. There is also "none", which is never chosen unasked."""

MOUNTING = ("bwrap", "namespaces")
"""These show the stage at the project's own path, and give a step its own network and processes."""

PYTHON = (os.path.realpath(sys.executable), "-I", "-S")
"""The base interpreter, with only the standard library. It runs in the sandbox too."""

_BWRAP = ("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session")
# Without a network, npm and Cargo would retry for a minute before they used their caches.
_OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "npm_config_fetch_retries": "0", "CARGO_NET_RETRY": "0"}
_ENTER = """
import os, sys
sys.path.append({root!r})
from pactrun.sandbox.entry.kernel import complain
from pactrun.sandbox.entry.{program} import main
try: os._exit(main())
except OSError as error: os._exit(complain(error))
"""


class SandboxError(Unavailable):
    """The sandbox could not be set up, so the command did not run."""

    code = "sandbox"


class Wiring(Struct, frozen=True):
    """The descriptors that a launcher inherits, and the addresses that lead to the engine."""

    status: int
    alive: int
    control: int
    """A pipe. Closing it lets a mounted command start, and tells a keeper to end its command."""
    channel: int = -1
    addresses: Sequence[tuple[str, int]] = ()


def launcher(mechanism: str) -> list[str]:
    if mechanism not in (*MECHANISMS, "none"):
        raise SandboxError("not available on this system")
    if mechanism != "bwrap":
        return entry("namespaces" if mechanism == "namespaces" else "keeper")
    if program := shutil.which("bwrap", path=safe_path()):
        return [program, *_BWRAP]
    raise SandboxError("bwrap is not installed")


def entry(program: str) -> list[str]:
    """The command for a program in `entry`. It is imported, so that Python reuses its compiled form."""
    root = os.path.abspath(f"{__file__}/../../..")
    return [*PYTHON, "-c", _ENTER.format(root=root, program=program)]


def mounting_orders(policy: Policy, stage: Overlay | Folder, command: Command, wiring: Wiring) -> bytes:
    """A launcher reads its orders from a descriptor, so no secret shows in `ps` or in its environment."""
    env = _environment(policy, command, HOME=HOME, PACT_KIT=KIT, GIT_CONFIG_SYSTEM=f"{KIT}/gitconfig")
    words = [
        *mount_words(policy, stage),
        *(word for name, value in env.items() for word in ("--setenv", name, value)),
        *("--chdir", policy.cwd, "--json-status-fd", str(wiring.status), "--sync-fd", str(wiring.alive)),
        *(("--block-fd", str(wiring.control)) if wiring.addresses else ()),
    ]
    return os.fsencode("\0".join([*words, ""]))


def keeper_orders(mechanism: str, policy: Policy, command: Command, wiring: Wiring, private: str) -> bytes:
    places = {"HOME": f"{private}/home", "TMPDIR": f"{private}/tmp", "PACT_KIT": policy.kit}
    # As root, Yarn would choose a folder of the system's, which looks writable under Landlock.
    places["XDG_CACHE_HOME"] = f"{private}/home/.cache"
    orders: dict[str, object] = {
        "cwd": policy.cwd,
        "env": _environment(policy, command, **places, GIT_CONFIG_SYSTEM=f"{policy.kit}/gitconfig-unmounted"),
        "status": wiring.status,
        "lifeline": wiring.control,
        "private": [each for each in (wiring.status, wiring.control, wiring.channel) if each >= 0],
    }
    if mechanism == "landlock":
        from pactrun.sandbox.grants import landlock_grants, own_paths

        orders["landlock"] = {
            "grants": landlock_grants(policy, private),
            "own": own_paths(policy, private),
            "doors": list(wiring.addresses),
            "channel": wiring.channel,
        }
    return marshal.dumps(orders)


def seatbelt_prefix(policy: Policy, wiring: Wiring, private: str) -> tuple[str, ...]:
    from pactrun.sandbox.seatbelt import PROGRAM, profile

    return (PROGRAM, "-p", profile(policy, private, (port for _, port in wiring.addresses)))


def beside_servers(command: Command) -> tuple[str, ...]:
    if not command.servers:
        return through_shell(command.argv)
    source = Path(__file__).with_name("entry").joinpath("servers.py").read_text("utf-8")
    return through_shell(
        (*PYTHON, "-c", source, msgspec.json.encode(command.servers).decode(), *command.argv)
    )


def through_shell(argv: tuple[str, ...]) -> tuple[str, ...]:
    """`argv` so that a missing program is the command's failure (127), not the sandbox's."""
    return argv if argv[0] == "/bin/sh" else ("/bin/sh", "-c", 'exec "$@"', "sh", *argv)


def _environment(policy: Policy, command: Command, **places: str) -> dict[str, str]:
    # With no network uv cannot sync, and in a mirror it would try to: it goes by inode change times.
    offline = {} if command.network else _OFFLINE
    return {**places, "PWD": policy.cwd, **offline, **policy.env, **command.env}
