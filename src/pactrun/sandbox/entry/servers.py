"""Runs a command with servers beside it: the job's `services:`, and those that an agent left running.

    ORDERS COMMAND...

No process outlives its command, so a server is started anew for each, on the files as they then are. This
runs in the sandbox, from its source and on the standard library alone.
"""

import ctypes
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

NOT_READY = 125
_PATIENCE, _GRACE, _LOG_BYTES = 60, 2, 3000
_SET_CHILD_SUBREAPER, _FORKED_ONLY = 36, 0x40


def family(root: int) -> dict[int, int]:
    """The living descendants of `root`, each with its parent, parents first."""
    children: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ())):
        with suppress(OSError, IndexError):
            if (fields := status(pid))[0] != b"Z":
                children.setdefault(int(fields[1]), []).append(pid)
    found: dict[int, int] = {}
    waiting = [root]
    for parent in waiting:
        found |= dict.fromkeys(children.get(parent, ()), parent)
        waiting += children.get(parent, ())
    return found


def status(pid: int) -> list[bytes]:
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def ports(pid: int) -> set[int]:
    """The TCP ports on which a process listens."""
    held, found = set(), set()
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                held.add(os.readlink(f"/proc/{pid}/fd/{name}"))
    for table in ("tcp", "tcp6") if any(each.startswith("socket:") for each in held) else ():
        with suppress(OSError), open(f"/proc/net/{table}") as rows:
            listening = (row for row in map(str.split, rows) if row[3] == "0A")
            found |= {int(row[1][-4:], 16) for row in listening if f"socket:[{row[9]}]" in held}
    return found


def start(server: dict[str, Any], log: str) -> str | None:
    """Start `server` and wait until it listens. Returns why it does not."""
    with open(log, "ab") as output:
        try:
            process = subprocess.Popen(
                server["argv"],
                cwd=server.get("cwd"),
                env={**os.environ, **server.get("env", {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            return f"cannot start: {error.strerror}"
    wanted, deadline = set(server.get("ports", ())), time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        if code := process.poll():
            return f"exited {code}"
        pids = family(os.getpid()) if wanted else (process.pid, *family(process.pid))
        listening = set().union(*map(ports, pids))
        if listening >= wanted if wanted else listening or code == 0:
            return None
        time.sleep(0.02)
    return f"listens on no port after {_PATIENCE} s (if it never does, end its line with &)"


def how_to_restart(pid: int) -> dict[str, Any] | None:
    with suppress(OSError, IndexError, ValueError):
        argv = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).rstrip("\0").split("\0")
        if len(argv) == 1 and not os.path.exists(argv[0]):
            argv = shlex.split(argv[0])  # It has set its title, as npm does.
        pairs = os.fsdecode(Path(f"/proc/{pid}/environ").read_bytes()).split("\0")
        env = dict(pair.split("=", 1) for pair in pairs if "=" in pair)
        cwd, program = os.readlink(f"/proc/{pid}/cwd"), os.readlink(f"/proc/{pid}/exe")
        # A subshell has the command line of its whole script, and `go run` a program that is soon gone.
        is_subshell = int(status(pid)[6]) & _FORKED_ONLY and program.endswith("sh")
        is_built = program.startswith(f"{tempfile.gettempdir()}/go-build")
        name = os.path.join(cwd, argv[0]) if "/" in argv[0] else argv[0]
        if not (is_subshell or is_built) and shutil.which(name, path=env.get("PATH")):
            log = os.readlink(f"/proc/{pid}/fd/1")
            own = {name: value for name, value in env.items() if os.environ.get(name) != value}
            return {"argv": argv, "cwd": cwd, "env": own, "log": log if os.path.isfile(log) else None}
    return None


def left_running(service_ports: set[int]) -> list[dict[str, Any]]:
    """For each server, the nearest process that can be started again."""
    parents, found, taken = family(os.getpid()), [], set(service_ports)
    for pid in parents:
        if own := ports(pid) - taken:
            taken |= own
            while pid in parents and not (server := how_to_restart(pid)):
                pid = parents[pid]
            if pid in parents and server:
                found.append(server | {"ports": sorted(own)})
            else:
                say(f"The server on port {min(own)} ends with this command. Start it in each that needs it.")
    return found


def stop_all() -> None:
    """Ask first, so that a database can save its files."""
    for pid in family(os.getpid()):
        with suppress(OSError):
            os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE
    while family(os.getpid()) and time.monotonic() < deadline:
        time.sleep(0.005)


@cache
def say(text: str) -> None:
    """Once."""
    os.write(1, f"Pact: {text}\n".encode(errors="replace"))


def show(log: str) -> None:
    with suppress(OSError), open(log, "rb") as file:
        title = file.readline()
        file.seek(max(os.path.getsize(log) - _LOG_BYTES, file.tell()))
        os.write(1, title + file.read())


def main() -> int:
    orders, logs = json.loads(sys.argv[1]), tempfile.mkdtemp(prefix="services-")
    signal.signal(signal.SIGTERM, lambda *_: None)  # A `pkill` that is meant for a server can match this too.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number, script in enumerate(orders["services"]):
        Path(log := f"{logs}/{number}").write_text(
            f"Pact: The log of the service `{script.splitlines()[0]}`:\n"
        )
        if failure := start({"argv": ["/bin/sh", "-c", script]}, log):
            say(f"The service `{script}` {failure}.")
            if orders["required"]:
                show(log)
                return NOT_READY
    service_ports = set().union(*map(ports, family(os.getpid())))
    notes, earlier = Path.home() / f".pact-servers-{orders['kept_as']}", []
    with suppress(OSError, ValueError):
        earlier = json.loads(notes.read_text())
    for server in earlier:
        name = f"Your server `{shlex.join(server['argv'])[:200]}`"
        Path(log := f"{logs}/port-{server['ports'][0]}").write_text(f"Pact: {name} printed:\n")
        if (
            server["log"]
            and os.path.isdir(os.path.dirname(server["log"]))
            and "/services-" not in server["log"]
        ):
            log = server["log"]
        if failure := start(server, log):
            say(f"{name} {failure}.")
            show(log)

    sessions = set()
    for pid in family(os.getpid()):
        with suppress(OSError):
            sessions.add(os.getsid(pid))
    argv = ["/bin/sh", "-c", 'exec "$@"', "sh", *sys.argv[2:]]
    code = subprocess.call(argv, env={**os.environ, "PACT_SERVICE_LOGS": logs})
    for log in sorted(os.listdir(logs)) if code and os.path.isdir(logs) else ():
        show(f"{logs}/{log}")
    if orders["kept_as"] and family(os.getpid()):
        if still_silent(sessions):
            say("A process was left running that listens on no port. It ends with this command.")
        servers = left_running(service_ports)
        for server in servers:
            if server["ports"] not in [each["ports"] for each in earlier]:
                say(
                    f"The server on port {server['ports'][0]} is started afresh for each later command of"
                    " this step, with a new process id and nothing that it held in memory. To test its state,"
                    " send the requests in one command. To end it, use pkill."
                )
        notes.write_text(json.dumps(servers))
    elif earlier:
        notes.unlink(missing_ok=True)
    stop_all()
    return code if code >= 0 else 128 - code


def still_silent(earlier: set[int]) -> list[int]:
    """Wait for what the command left behind to listen, while it is busy. Returns what never did.

    `earlier` are the sessions of the servers that were there before the command.
    """
    began = last_busy = time.monotonic()
    spent = 0
    while True:
        parents, silent, ticks = family(os.getpid()), [], 0
        for pid in (pid for pid, parent in parents.items() if parent == os.getpid()):
            with suppress(OSError):
                if os.getsid(pid) not in earlier and not any(map(ports, members := (pid, *family(pid)))):
                    silent.append(pid)
                    ticks += sum(int(field) for each in members for field in status(each)[11:15])
        now = time.monotonic()
        if ticks != spent:
            spent, last_busy = ticks, now
        if not silent or now > min(last_busy + _GRACE, began + _PATIENCE / 2):
            return silent
        time.sleep(0.05)


if __name__ == "__main__":
    sys.exit(main())
