"""Which host names mean this machine."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Whether it does so whatever any name server says."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def may_be_loopback(host: str) -> bool:
    """Also 0.0.0.0, since a connection to it arrives on loopback, and names such as a.localhost."""
    address = _address(host)
    return is_loopback(host) or host.endswith(".localhost") or bool(address and address.is_unspecified)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
