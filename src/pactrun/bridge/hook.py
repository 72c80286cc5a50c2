"""The hook that an agent CLI runs: it passes the event to its launcher, and prints the answer.

It runs for every tool call, as a script under `python -IS`, so it imports next to nothing.
"""

import _socket
import sys


def main(address: str) -> int:
    try:
        line = _socket.socket(_socket.AF_UNIX)
        line.settimeout(50)
        line.connect(address)
        line.sendall(sys.stdin.buffer.read())
        line.shutdown(_socket.SHUT_WR)
        while answer := line.recv(1 << 16):
            sys.stdout.buffer.write(answer)
    except OSError as error:
        print(
            f"pact: the launcher does not answer ({error}), so the board is not consulted.", file=sys.stderr
        )
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
