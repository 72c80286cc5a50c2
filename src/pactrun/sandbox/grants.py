"""A Policy as a list of paths and rights, for the mechanisms that cannot mount anything."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache

from pactrun.core.change import within
from pactrun.sandbox.mounts import outermost, system_paths
from pactrun.sandbox.policy import Folder, Policy
from pactrun.sandbox.toolchains import without_credentials

_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
# Runtimes size their heaps and thread pools by these.
_ABOUT_THE_MACHINE = ("/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage")


def readable_paths(policy: Policy) -> list[str]:
    return _real_paths(policy.kit, policy.readable)


@lru_cache(maxsize=8)
def _real_paths(kit: str, readable: tuple[str, ...]) -> list[str]:
    """Links are resolved once for each job, which its `kit` stands for, and not for each step."""
    return outermost([os.path.realpath(path) for path in (*system_paths(), *readable)])


def hidden_paths(policy: Policy) -> set[str]:
    return {os.path.realpath(path) for path in (*policy.hidden, policy.project)}


def exempt_paths(policy: Policy) -> list[str]:
    """What stays readable although it lies in a hidden folder."""
    return [os.path.realpath(path) for path in (policy.kit, *policy.pinned.values())]


def own_paths(policy: Policy, private: str) -> list[str]:
    """The folders that a step may write."""
    lasting = (place.path for place in policy.writable.values() if isinstance(place, Folder))
    return [policy.top, private, *lasting]


def landlock_grants(policy: Policy, private: str) -> list[tuple[str, str]]:
    hidden = hidden_paths(policy)
    # Cargo's git library gives up if it sees this file and cannot read it.
    readable = outermost(
        [*readable_paths(policy), *_ABOUT_THE_MACHINE, *without_credentials("/etc/gitconfig")]
    )
    return [
        *(grant for path in readable for grant in _around(path, hidden, "read")),
        ("/proc", "list"),  # `entry/procfs.py` opens its files.
        *_around("/dev/shm", hidden, "write"),  # Semaphores live there, so multiprocessing needs it.
        *(
            grant
            for path in exempt_paths(policy)
            for grant in _around(path, [each for each in hidden if not within(path, each)], "read")
        ),
        *((path, "write") for path in (*own_paths(policy, private), *_DEVICES)),
    ]


def _around(path: str, hidden: Collection[str], access: str) -> Iterator[tuple[str, str]]:
    """Landlock cannot take back part of a grant, so a folder with a secret is granted piece by piece."""
    if any(within(path, secret) for secret in hidden):
        return
    if not (inside := [secret for secret in hidden if within(secret, path)]):
        yield path, access
        return
    if not any(map(os.path.isdir, inside)):
        yield path, "list"
    with suppress(OSError):
        for name in os.listdir(path):
            yield from _around(os.path.join(path, name), inside, access)
