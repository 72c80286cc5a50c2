"""How each mechanism is started."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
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
_MOUNTED_PLACES = {"HOME": HOME, "PACT_KIT": KIT, "GIT_CONFIG_SYSTEM": f"{KIT}/gitconfig"}
# Without a network, npm and Cargo would retry for a minute before they used their caches.
_OFFLINE = {"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "npm_config_fetch_retries": "0", "CARGO_NET_RETRY": "0"}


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

    def descriptors(self, *, mounted: bool) -> dict[str, int]:
        """Those that a launcher has a use for. bubblewrap would pass any other on to the command."""
        used = {"status": self.status, "alive": self.alive}
        if self.addresses or not mounted:
            used["control"] = self.control
        if self.addresses and not mounted:
            used["channel"] = self.channel
        return used


def find_bwrap() -> list[str]:
    if program := shutil.which("bwrap", path=safe_path()):
        return [program, *_BWRAP]
    raise SandboxError("bwrap is not installed")


def bwrap_orders(policy: Policy, stage: Overlay | Folder, command: Command, wiring: Wiring) -> bytes:
    """It reads them from a descriptor, so no secret shows in `ps` or in its environment."""
    env = _environment(policy, command, **_MOUNTED_PLACES)
    words = [
        *mount_words(policy, stage),
        *(word for name, value in env.items() for word in ("--setenv", name, value)),
        *("--chdir", policy.cwd, "--json-status-fd", str(wiring.status), "--sync-fd", str(wiring.alive)),
        *(("--block-fd", str(wiring.control)) if wiring.addresses else ()),
    ]
    return os.fsencode("\0".join([*words, ""]))


def namespaces_orders(policy: Policy, stage: Overlay | Folder, command: Command) -> dict[str, object]:
    env = _environment(policy, command, **_MOUNTED_PLACES)
    mounts = list(map(os.fsencode, mount_words(policy, stage)))
    return {"mounts": mounts, **_to_run(beside_servers(command), env, policy.cwd)}


def keeper_orders(
    mechanism: str, policy: Policy, command: Command, wiring: Wiring, private: str
) -> dict[str, object]:
    places = {
        "TMPDIR": private,
        "TMPPREFIX": f"{private}/zsh",  # zsh keeps a here-document in /tmp, whatever TMPDIR says.
        # As root, Yarn would choose a folder of the system's, which looks writable under Landlock.
        "XDG_CACHE_HOME": f"{private}/.cache",
        "PACT_KIT": policy.kit,
        "GIT_CONFIG_SYSTEM": f"{policy.kit}/gitconfig-unmounted",
    }
    if "HOME" not in policy.env:  # Only then, since removing a folder can cost a millisecond.
        places["HOME"] = f"{private}/.home"
        os.mkdir(places["HOME"])
    env = _environment(policy, command, **places)
    argv, rules = beside_servers(command), None
    if mechanism == "seatbelt":
        argv = (*_seatbelt_prefix(policy, wiring, private), *argv)
    if mechanism == "landlock":
        from pactrun.sandbox.grants import landlock_grants, own_paths

        rules = (landlock_grants(policy, private), own_paths(policy, private), list(wiring.addresses))
    return {"landlock": rules, **_to_run(argv, env, policy.cwd)}


def _to_run(argv: Sequence[str], env: Mapping[str, str], cwd: str) -> dict[str, object]:
    """In bytes, since the fork server does not have the user's locale."""
    variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    return {"command": list(map(os.fsencode, argv)), "env": variables, "cwd": os.fsencode(cwd)}


def _seatbelt_prefix(policy: Policy, wiring: Wiring, private: str) -> tuple[str, ...]:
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
