"""Listening inside a sandbox's network namespace, on the engine's behalf.

A socket stays in the namespace that it was made in, so this sends the listeners to the engine and exits.
It enters as the namespace's owner, who may use any address and any port.
"""

import _socket
import fcntl
import os
import struct

from pactrun.sandbox.entry.kernel import call

NS_GET_USERNS, SIOCSIFADDR, IP_FREEBIND, LOOPBACK_INDEX = 0xB701, 0x8916, 15, 1


def hand_over(channel: _socket.socket, label: bytes, descriptor: int) -> None:
    channel.sendmsg([label], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", descriptor))])


def claim(address: str, number: int) -> None:
    """Make `address` one of this namespace's own."""
    if ":" in address:
        family = _socket.AF_INET6
        request = struct.pack("16sIi", _socket.inet_pton(family, address), 128, LOOPBACK_INDEX)
    else:
        family = _socket.AF_INET
        request = struct.pack("16sHH4s16x", b"lo:%d" % number, family, 0, _socket.inet_aton(address))
    probe = _socket.socket(family)
    fcntl.ioctl(probe, SIOCSIFADDR, request)


def main(pid: int, addresses: list[tuple[str, int]], channel: int) -> int:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    call("setns", fcntl.ioctl(network, NS_GET_USERNS), 0)
    call("setns", network, 0)
    engine = _socket.socket(fileno=os.dup(channel))
    for number, address in enumerate({address for address, _ in addresses}):
        if not address.startswith("127.") and address != "::1":
            claim(address, number)
    for number, (address, port) in enumerate(addresses):
        listener = _socket.socket(_socket.AF_INET6 if ":" in address else _socket.AF_INET)
        listener.setsockopt(_socket.IPPROTO_IP, IP_FREEBIND, 1)  # Loopback may not be up yet.
        listener.bind((address, port))
        listener.listen(128)
        hand_over(engine, b"listener %d" % number, listener.fileno())
    return 0
