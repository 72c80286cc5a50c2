"""A Policy as a profile for macOS's sandbox-exec. Of the rules that match, the last one counts.

A rule that names one operation also beats a later rule for its whole family, such as `file-read*`.
So a rule that is to undo another names the same operations.
"""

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
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
(allow pseudo-tty)
(allow file-read* file-write-data file-ioctl (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
"""
_CONTENT = "file-read-data file-read-xattr"
_READ = f"file-read* {_CONTENT} file-map-executable"


def profile(policy: Policy, private: str, ports: Iterable[int]) -> str:
    own = _below(own_paths(policy, private))
    roots = " ".join(f"(literal {_quoted(path)})" for path in own_paths(policy, private))
    rules = [
        _BASE,
        f"(allow {_READ} {_below((*_SYSTEM, *readable_paths(policy)))})",
        *_nested_rules(policy, private),
        f"(allow network-bind network-inbound network-outbound {own})",
        f"(deny file-write-unlink {roots})",
        *(f'(allow network-outbound (remote tcp "localhost:{port}"))' for port in ports),
    ]
    if policy.env.get("https_proxy"):
        rules.append(
            '(allow mach-lookup (global-name "com.apple.trustd.agent"))'
        )  # It verifies certificates.
    return "\n".join(rules)


def _nested_rules(policy: Policy, private: str) -> list[str]:
    """Outermost path first. Git's objects lie in a hidden folder, and a secret can lie in theirs."""
    kinds = (
        (sorted(hidden_paths(policy)), f"(deny {_CONTENT} file-write* %s)"),
        (exempt_paths(policy), f"(allow {_READ} %s)"),
        (exempt_paths(policy), "(deny file-write* %s)"),
        (own_paths(policy, private), f"(allow {_READ} file-write* %s)"),
    )
    rules = [(path.count("/"), rule % _below([path])) for paths, rule in kinds for path in paths]
    return [rule for _, rule in sorted(rules, key=lambda each: each[0])]


def _below(paths: Iterable[str]) -> str:
    return " ".join(f"(subpath {_quoted(path)})" for path in paths)


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
