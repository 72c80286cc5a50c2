"""Answering a step's DNS queries where no hosts file can be mounted. Nothing is looked up."""

import ipaddress
import struct
from collections.abc import Mapping

_HEADER, _IPV4, _INTERNET = 12, 1, 1
_ANSWERED, _NO_SUCH_NAME = 0x8580, 3
_NAME_AS_ASKED = 0xC000 | _HEADER


def answer(query: bytes, addresses: Mapping[str, str]) -> bytes:
    """The reply to a DNS message, in a world that has only `addresses`. Empty if it is no query."""
    labels, end = [], _HEADER
    while end < len(query) and query[end]:
        labels.append(query[end + 1 : end + 1 + query[end]].decode("latin-1").lower())
        end += 1 + query[end]
    if end + 5 > len(query):
        return b""
    address, record = addresses.get(".".join(labels)), b""
    if address and int.from_bytes(query[end + 1 : end + 3]) == _IPV4:
        packed = ipaddress.IPv4Address(address).packed
        record = struct.pack("!HHHIH4s", _NAME_AS_ASKED, _IPV4, _INTERNET, 0, len(packed), packed)
    counts = struct.pack("!5H", _ANSWERED | (0 if address else _NO_SUCH_NAME), 1, bool(record), 0, 0)
    return query[:2] + counts + query[_HEADER : end + 5] + record
