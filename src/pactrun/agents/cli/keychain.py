"""Claude Code's login on macOS, which is in the Keychain. This has not been run on macOS."""

import hashlib
import subprocess
import unicodedata
from collections.abc import Mapping

SECURITY = "/usr/bin/security"
_SECONDS = 60  # macOS may ask the user first.


def claude_item(environ: Mapping[str, str], security: str = SECURITY) -> tuple[str, bytes] | None:
    """The item's name, and the same JSON that the login's file would have."""
    service = "Claude Code-credentials"
    if folder := environ.get("CLAUDE_CONFIG_DIR"):
        composed = unicodedata.normalize("NFC", folder).encode(errors="replace")
        service += f"-{hashlib.sha256(composed).hexdigest()[:8]}"
    # Another account's item of the same name holds the logins of MCP servers.
    account = ("-a", environ["USER"]) if environ.get("USER") else ()
    argv = [security, "find-generic-password", *account, "-s", service, "-w"]
    try:
        found = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if found.returncode else (service, found.stdout)
