"""Which team service a clone uses. It is kept in PACT_HOME, so nothing in the project can change it."""

from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.loopback import is_loopback
from pactrun.settings.files import write_whole
from pactrun.settings.places import make_home


class Access(Struct, frozen=True):
    url: str
    token: str
    ca: str | None = None
    """The certificates to trust, as PEM, in place of the system's."""


class Login(Struct, frozen=True):
    v: Literal[1]
    access: Access
    project: str
    member: str
    git_remote: str | None = None
    """The address that overlays and handoffs are pushed to. Without one, no code leaves the clone."""


def find_login(folder: Path) -> Login | None:
    try:
        return msgspec.json.decode((folder / "login.json").read_bytes(), type=Login)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise UsageError(
            f"{folder}/login.json is damaged, or from a newer Pact. Run pact team login or logout."
        ) from None


def save_login(folder: Path, login: Login) -> None:
    make_home(folder.parent.parent)
    write_whole(folder / "login.json", msgspec.json.encode(login))


def forget_login(folder: Path) -> bool:
    """Whether there was one. What is queued stays, for the same member's next login."""
    existed = (folder / "login.json").exists()
    (folder / "login.json").unlink(missing_ok=True)
    return existed


def service_address(text: str) -> str:
    """`text` as a base URL, if a token may be sent there."""
    try:
        parts = urlsplit(text)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or any(mark in text for mark in "@?# "):
        raise UsageError("That is not a service's address. Write https://HOST or https://HOST:PORT.")
    if parts.scheme == "http" and not is_loopback(host):
        raise UsageError(f"A token does not travel over plain HTTP, except to loopback. Use https://{host}.")
    return parts.geturl().rstrip("/")
