"""What each mechanism cannot guarantee, and what would give a better one."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pactrun.core.loopback import is_loopback, literal
from pactrun.sandbox.launchers import MOUNTING


def gaps(mechanism: str, network: Iterable[str]) -> tuple[str, ...]:
    """One line for each, with what would close it."""
    if mechanism in MOUNTING:
        return ()
    lines = {"landlock": _landlock, "seatbelt": _seatbelt, "none": _none}[mechanism]()
    if mechanism != "none" and (named := _named_doors(network, mechanism)):
        able = "the proxy or glibc's resolver" if mechanism == "landlock" else "the proxy"
        lines.append(f"Only programs that use {able} reach {', '.join(named)}")
    fix = "unset PACT_SANDBOX" if mechanism == "none" else remedy()
    return tuple(f"{line} (to close: {fix})" for line in lines)


def remedy() -> str:
    """How to get user namespaces, which leave no gap."""
    if sys.platform != "linux":
        return "run Pact in a Linux virtual machine"
    for setting, blocking, wanted in (
        ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
        ("kernel.unprivileged_userns_clone", "0", "1"),
        ("user.max_user_namespaces", "0", "15000"),
    ):
        with suppress(OSError):
            if Path("/proc/sys", *setting.split(".")).read_text().strip() == blocking:
                return f"sudo sysctl {setting}={wanted}"
    return "unset PACT_SANDBOX, or in a container allow user namespaces"


def _landlock() -> list[str]:
    from pactrun.sandbox.entry.landlock import KNOWS_SCOPES, KNOWS_TRUNCATE, version

    abi = version()
    return [
        "Steps see which files and process ids exist outside, and share /dev/shm",
        "A server that a step starts can be reached from outside",
        "Steps run at another path, and cannot use /tmp (only $TMPDIR), UDP or a terminal",
        *(["Steps can signal your other processes"] if abi < KNOWS_SCOPES else []),
        *(["Steps can empty a file outside the project"] if abi < KNOWS_TRUNCATE else []),
    ]


def _seatbelt() -> list[str]:
    return [
        "Seatbelt support is untested",
        "Steps see which files exist outside, and a daemon that one starts can outlive it",
        "Steps run at another path, and cannot use /tmp (only $TMPDIR) or serve on loopback",
        "Other local programs can reach a running step's proxy and gateway",
    ]


def _none() -> list[str]:
    return ["No sandbox: steps can read, change and reach all that you can, Pact's journal and keys included"]


def _named_doors(network: Iterable[str], mechanism: str) -> list[str]:
    from pactrun.sandbox.hosts import Hosts

    return [
        f"{door.host}:{door.port}"
        for door in Hosts(network).doors()
        if not (is_loopback(door.host) or (mechanism == "landlock" and literal(door.host)))
    ]
