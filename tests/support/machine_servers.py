"""Servers on loopback, for a step to reach or fail to reach."""

import socket
import socketserver
import threading
from contextlib import contextmanager


@contextmanager
def serving(reply, address=("127.0.0.1", 0)):
    """A server that answers each connection with `reply(stream)`. Its `visits` counts them."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            server.visits += 1
            self.wfile.write(reply(self.rfile))

    unix = isinstance(address, str)
    server = (socketserver.UnixStreamServer if unix else socketserver.TCPServer)(address, Handler)
    server.visits, server.port = 0, None if unix else server.server_address[1]
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def shout(stream):
    return stream.readline().upper()


def repeat_request(stream):
    head = b"".join(iter(stream.readline, b"\r\n"))
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(head), head)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
