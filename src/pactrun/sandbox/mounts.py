"""A Policy as a list of mounts, in bubblewrap's words. The namespaces launcher reads the same words."""

import glob
import os
import shutil
from functools import cache, lru_cache

from pactrun.core.change import within
from pactrun.sandbox.policy import Folder, Overlay, Policy

HOME = "/run/home"
KIT = "/run/pact"
GIT_STORES = "/run/git"

_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/nix/store",
    "/sys/devices/system/cpu",
)
# By name, because root can read the secrets in the rest of /etc.
_ETC = """
    alternatives ca-certificates/extracted fonts group host.conf hosts ld.so.cache ld.so.conf ld.so.conf.d/*
    localtime magic maven/m2.conf mime.types nsswitch.conf os-release passwd perl/*/* pki/ca-trust
    pki/tls/certs protocols python3*/* services ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo/? timezone
    java* crypto-policies php debian_version
""".split()  # noqa: SIM905


@cache
def system_paths() -> tuple[str, ...]:
    found = (path for name in _ETC for path in glob.glob(f"/etc/{name}"))
    return tuple(path for path in (*_SYSTEM, *found) if os.path.exists(path))


@cache
def _system_files() -> frozenset[str]:
    files = (path for path in system_paths() if os.path.isfile(path) and not os.path.islink(path))
    return frozenset(path for path in files if os.access(path, os.R_OK))


def copy_system_files(kit: str) -> None:
    """A link to a copy in the kit costs a step next to nothing, and a mount a third of a millisecond."""
    os.makedirs(f"{kit}/system", exist_ok=True)
    for path in _system_files():
        shutil.copyfile(path, kit + _copy_of(path))


def _copy_of(path: str) -> str:
    return "/system/" + path.replace("/", "-")


def mount_words(policy: Policy, stage: Overlay | Folder) -> list[str]:
    scratch_size = str(policy.limits.memory)
    mounts: list[tuple[str, ...]] = [
        ("--proc", "/proc"),
        # The kernel lets uid 0 write most settings here, with or without capabilities.
        ("--ro-bind", "/proc/sys", "/proc/sys"),
        ("--dev", "/dev"),
        *(("--size", scratch_size, "--tmpfs", path) for path in ("/tmp", "/var/tmp", "/dev/shm")),
        *([] if policy.writable else [("--size", scratch_size, "--tmpfs", HOME)]),
        ("--ro-bind", policy.kit, KIT),
        *_readable_mounts(policy.kit, policy.readable, (*policy.pinned, *policy.hidden)),
        *(_stage(place, target) for target, place in policy.writable.items()),
        _stage(stage, policy.top),
        *(("--ro-bind", source, target) for target, source in policy.pinned.items()),
        *(
            ("--tmpfs", path) if os.path.isdir(path) else ("--ro-bind", os.devnull, path)
            for path in policy.hidden
        ),
    ]
    # Outer mounts first: the project may lie under /tmp, or under a folder that is readable.
    mounts.sort(key=lambda words: words[-1].count("/"))
    return [*(word for words in mounts for word in words), "--remount-ro", "/"]


@lru_cache(maxsize=8)
def _readable_mounts(kit: str, readable: tuple[str, ...], covered: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Links are resolved once for each job, which its `kit` stands for, and not for each step."""
    paths = outermost([*system_paths(), *readable])
    return [_readable(path) for path in paths if not (path in _system_files() and path in covered)]


def outermost(paths: list[str]) -> list[str]:
    """`paths` without those that lie inside another."""
    kept: list[str] = []
    for path in sorted(set(paths), key=lambda path: path.split("/")):
        if not (kept and within(path, kept[-1])):
            kept.append(path)
    return kept


def _readable(path: str) -> tuple[str, ...]:
    if path in _SYSTEM and os.path.islink(path):
        return ("--symlink", os.readlink(path), path)
    if (
        path.startswith("/etc/")
        and os.path.islink(path)
        and (real := os.path.realpath(path)).startswith("/usr/")
    ):
        return ("--symlink", real, path)
    if path in _system_files():
        return ("--symlink", KIT + _copy_of(path), path)
    return ("--ro-bind", os.path.realpath(path), path)


def _stage(stage: Overlay | Folder, top: str) -> tuple[str, ...]:
    if isinstance(stage, Folder):
        return ("--bind", stage.path, top)
    lowers = (word for lower in reversed(stage.lowers) for word in ("--overlay-src", lower))
    return (*lowers, "--overlay", stage.upper, stage.work, top)
