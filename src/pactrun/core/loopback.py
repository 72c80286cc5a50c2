"""Which host names mean this machine, whatever any name server says."""

import ipaddress


def is_loopback(host: str) -> bool:
    """0.0.0.0 counts: a connection to it arrives on loopback."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
