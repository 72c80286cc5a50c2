"""What the entries of `network:` allow. No I/O."""

import ipaddress
import re
from collections.abc import Iterable

from msgspec import Struct

from pactrun.core.loopback import is_loopback, literal, unmapped

PACKAGES = "packages"
"""The entry that stands for the registries of the user's package managers."""

_WEB_PORTS = (80, 443)
_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


class Door(Struct, frozen=True):
    """An address in the sandbox that leads to `host`, at the same port."""

    address: str
    port: int
    host: str


class Hosts:
    def __init__(self, entries: Iterable[str]) -> None:
        self._allowed: list[tuple[str, int]] = []
        self._plain: list[tuple[str, int]] = []
        for entry in entries:
            host, port = split_authority(entry)
            pairs = [(host, each) for each in ((port,) if port else _WEB_PORTS)]
            self._allowed += pairs
            # Programs are told to reach loopback without the proxy, so that a step's own servers work.
            if (port or is_loopback(host)) and not host.startswith("*."):
                self._plain += pairs

    def allows(self, host: str, port: int) -> bool:
        return any(port == allowed and _matches(pattern, host) for pattern, allowed in self._allowed)

    def doors(self) -> list[Door]:
        """Where plain TCP is caught. A name gets a loopback address that stands for it."""
        stand_ins: dict[str, str] = {"localhost": "127.0.0.1"}
        doors: dict[tuple[str, int], Door] = {}
        for host, port in self._plain:
            unused = str(ipaddress.IPv4Address("127.77.0.0") + len(stand_ins))
            address = host if literal(host) else stand_ins.setdefault(host, unused)
            doors.setdefault((address, port), Door(address, port, host))
        return list(doors.values())


def split_authority(text: str) -> tuple[str, int | None]:
    """The host, in one spelling and without brackets, and the port if there is one."""
    found = re.fullmatch(r"(.*?)(?::([0-9]{1,5}))?", text.lower(), re.DOTALL)
    assert found
    host = found[1].removeprefix("[").removesuffix("]").removesuffix(".")
    return str(literal(host) or host), int(found[2]) if found[2] else None


def is_host(host: str) -> bool:
    return len(host) <= 253 and bool(_NAME.fullmatch(host) or ("%" not in host and literal(host)))


def may_lead_to(host: str, resolved: str) -> bool:
    """Whoever runs a name's DNS chooses its address, so a name must not open loopback or the local link."""
    address = unmapped(ipaddress.ip_address(resolved))
    if literal(host):
        return True
    if host == "localhost":
        return address.is_loopback
    return not (
        address.is_loopback or address.is_link_local or address.is_unspecified or address.is_multicast
    )


def _matches(pattern: str, host: str) -> bool:
    if pattern.startswith("*."):
        return host.endswith(pattern[1:]) and not literal(host)
    return host == pattern
