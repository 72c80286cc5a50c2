"""A Policy as a profile for macOS's sandbox-exec. Of the rules that match, the last one counts."""

import json
from collections.abc import Iterable

from pactrun.sandbox.grants import exempt_paths, hidden_paths, own_paths, readable_paths
from pactrun.sandbox.policy import Policy

PROGRAM = "/usr/bin/sandbox-exec"

_SYSTEM = (
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/Applications/Xcode.app",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
    "/private/var/select",
)
_BASE = """
(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.notification_center"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
"""


def profile(policy: Policy, private: str, ports: Iterable[int]) -> str:
    own = _below(own_paths(policy, private))
    roots = " ".join(f"(literal {_quoted(path)})" for path in own_paths(policy, private))
    rules = [
        _BASE,
        f"(allow file-read* file-map-executable {_below((*_SYSTEM, *readable_paths(policy)))})",
        f"(deny file-read-data file-read-xattr {_below(sorted(hidden_paths(policy)))})",
        f"(allow file-read* {_below(exempt_paths(policy))})",
        f"(allow file-read* file-write* file-map-executable {own})",
        f"(allow network-bind network-inbound network-outbound {own})",
        f"(deny file-write-unlink {roots})",
        *(f'(allow network-outbound (remote tcp "localhost:{port}"))' for port in ports),
    ]
    if policy.env.get("https_proxy"):
        rules.append(
            '(allow mach-lookup (global-name "com.apple.trustd.agent"))'
        )  # It verifies certificates.
    return "\n".join(rules)


def _below(paths: Iterable[str]) -> str:
    return " ".join(f"(subpath {_quoted(path)})" for path in paths)


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
