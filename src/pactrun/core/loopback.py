"""Which host names mean this machine."""

import ipaddress

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


def literal(host: str) -> Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def unmapped(address: Address) -> Address:
    """127.0.0.1 for ::ffff:127.0.0.1."""
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    """Whether it does so whatever any name server says."""
    address = literal(host)
    return unmapped(address).is_loopback if address else host == "localhost"


def may_be_loopback(host: str) -> bool:
    """Also 0.0.0.0, since a connection to it arrives on loopback, and names such as a.localhost."""
    address = literal(host)
    unspecified = address is not None and unmapped(address).is_unspecified
    return is_loopback(host) or unspecified or host.endswith(".localhost")
