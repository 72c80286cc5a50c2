"""Runs in the sandbox, on the standard library alone: starts an ACP agent and relays its messages.

    FILES COMMAND...

FILES is a JSON list of those that the agent rewrites as it starts, which is no part of its work.

Requests for files and terminals are served here, so they have the agent's own confinement. Whatever else
the agent prints goes to the engine as a notification, so that it cannot break into a message.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

STDERR, STRAY, BROKEN = "_pact/stderr", "_pact/stray", "_pact/broken"
"""A line of its error output; a line of its output that is no message; a message that cannot be read."""

_LONGEST_MESSAGE = 32 << 20
_LONGEST_FILE = 16 << 20
_LONGEST_QUOTE = 2_000
_TERMINAL_BYTES = 1 << 20
_GRACE = 1.0
_NOT_FOUND, _BAD_PARAMS, _FAILED = -32002, -32602, -32603

Params = dict[str, Any]


class Outlet:
    """A pipe that several threads write whole lines to."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def write(self, line: bytes) -> None:
        with self._lock, suppress(OSError, ValueError):
            self._pipe.write(line.rstrip(b"\r\n") + b"\n")
            self._pipe.flush()

    def send(self, **message: object) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def quote(self, method: str, line: bytes) -> None:
        text = line.decode(errors="replace").rstrip()
        # Between words, so that no half of a secret gets past the redaction.
        short = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rpartition(" ")[0] + " …"
        self.send(method=method, params={"text": short})


class Terminal:
    def __init__(self, params: Params) -> None:
        command, args = params["command"], params.get("args")
        self._limit = min(int(params.get("outputByteLimit") or _TERMINAL_BYTES), _LONGEST_FILE)
        self._output, self._truncated = b"", False
        self._process = subprocess.Popen(
            [command, *args] if args else _shell_line(command),
            cwd=params.get("cwd"),
            env={**os.environ, **{each["name"]: each["value"] for each in params.get("env") or ()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._reader = start(self._read)

    def output(self) -> Params:
        status = None if self._process.poll() is None else self.wait_for_exit()
        whole_characters = self._output.lstrip(bytes(range(0x80, 0xC0)))
        text = whole_characters.decode(errors="replace")
        return {"output": text, "truncated": self._truncated, "exitStatus": status}

    def wait_for_exit(self) -> Params:
        code = self._process.wait()
        self._reader.join(_GRACE)  # A server that it has started may hold the pipe open.
        if code < 0:
            return {"exitCode": None, "signal": signal.Signals(-code).name}
        return {"exitCode": code, "signal": None}

    def kill(self) -> Params:
        if self._process.poll() is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        return {}

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._truncated |= len(self._output) + len(chunk) > self._limit
                self._output = (self._output + chunk)[-self._limit :]


class Services:
    """The client's methods that act."""

    def __init__(self) -> None:
        self._terminals: dict[str, Terminal] = {}
        self._numbers = count(1)
        self._methods: dict[str, Callable[[Params], Params]] = {
            "fs/read_text_file": read_text_file,
            "fs/write_text_file": write_text_file,
            "terminal/create": self._create,
            "terminal/output": lambda params: self._terminals[params["terminalId"]].output(),
            "terminal/wait_for_exit": lambda params: self._terminals[params["terminalId"]].wait_for_exit(),
            "terminal/kill": lambda params: self._terminals[params["terminalId"]].kill(),
            "terminal/release": lambda params: self._terminals.pop(params["terminalId"]).kill(),
        }

    def serves(self, message: Params) -> bool:
        return "id" in message and str(message.get("method")) in self._methods

    def answer(self, request: Params, agent: Outlet) -> None:
        try:
            agent.send(id=request["id"], result=self._methods[request["method"]](request["params"]))
            return
        except FileNotFoundError as error:
            code, why = _NOT_FOUND, f"Resource not found: {error.filename}"
        except (OSError, UnicodeError) as error:
            code, why = _FAILED, str(error)
        except Exception as error:  # With no answer, the agent would wait for ever.
            code, why = _BAD_PARAMS, f"Invalid params: {error}"
        agent.send(id=request["id"], error={"code": code, "message": why})

    def _create(self, params: Params) -> Params:
        name = f"terminal-{next(self._numbers)}"
        self._terminals[name] = Terminal(params)
        return {"terminalId": name}


class Originals:
    """Some files as they are now. Those that exist keep their content and mode; the others stay absent."""

    def __init__(self, paths: list[str]) -> None:
        self._absent = [Path(path) for path in paths if not os.path.lexists(path)]
        self._files = {
            path: (path.read_bytes(), path.stat().st_mode)
            for path in map(Path, paths)
            if os.path.isfile(path) and os.access(path, os.R_OK)
        }

    def put_back(self) -> None:
        """Only the first call does anything."""
        while self._absent:
            with suppress(OSError):
                self._absent.pop().unlink()
        while self._files:
            path, (content, mode) = self._files.popitem()
            with suppress(OSError):
                if path.read_bytes() != content:
                    path.write_bytes(content)
                    path.chmod(mode)


def _shell_line(command: str) -> list[str]:
    """With no arguments, it is a program, or else a whole line, which models write for bash."""
    return [command] if shutil.which(command) else [shutil.which("bash") or "/bin/sh", "-c", command]


def read_text_file(params: Params) -> Params:
    """Line ends and a byte order mark stay in the text, so that writing it back changes nothing."""
    path, limit = os.path.abspath(params["path"]), params.get("limit")
    first = max((params.get("line") or 1) - 1, 0)
    with open(path, "rb") as file:
        if first or limit is not None:
            data = b"".join(islice(file, first, None if limit is None else first + limit))
        else:
            data = file.read(_LONGEST_FILE + 1)
    if len(data) > _LONGEST_FILE:
        raise OSError(f"{path} is too large to read at once. Read some of its lines.")
    try:
        return {"content": data.decode()}
    except UnicodeError:
        raise OSError(f"{path} is not UTF-8 text. Use a command to read or change it.") from None


def write_text_file(params: Params) -> Params:
    path, data = os.path.abspath(params["path"]), params["content"].encode()
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)
    return {}


def start(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def from_agent(output: IO[bytes], agent: Outlet, engine: Outlet) -> None:
    services = Services()
    while line := output.readline(_LONGEST_MESSAGE):
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            message = None
        if isinstance(message, dict) and "jsonrpc" in message:
            if services.serves(message):
                start(services.answer, message, agent)
            else:
                engine.write(line.strip())
        elif message is None and (b'"jsonrpc"' in line or b"\0" in line or len(line) == _LONGEST_MESSAGE):
            engine.quote(BROKEN, line)
        elif line.strip():
            engine.quote(STRAY, line)


def from_stderr(errors: IO[bytes], engine: Outlet) -> None:
    while line := errors.readline(_LONGEST_MESSAGE):
        engine.quote(STDERR, line)


def from_engine(process: "subprocess.Popen[bytes]", agent: Outlet, originals: Originals) -> None:
    """The end of the engine's input is the end of the session."""
    for line in sys.stdin.buffer:
        if b'"session/prompt"' in line:
            originals.put_back()
        agent.write(line)
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def main() -> int:
    signal.signal(signal.SIGTERM, lambda *_: None)  # A `pkill` that is meant for a server can match this too.
    pipe, engine = subprocess.PIPE, Outlet(sys.stdout.buffer)
    originals, command = Originals(json.loads(sys.argv[1])), sys.argv[2:]
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        advice = "Put it on PATH, or list its folder in read:."
        engine.quote(STDERR, os.fsencode(f"Cannot start {command[0]}: {error.strerror}. {advice}"))
        return 127
    assert process.stdin
    agent = Outlet(process.stdin)
    errors = start(from_stderr, process.stderr, engine)
    directions = (
        start(from_agent, process.stdout, agent, engine),
        start(from_engine, process, agent, originals),
    )
    while process.poll() is None and all(each.is_alive() for each in directions):
        time.sleep(0.02)
    try:
        code = process.wait(_GRACE)
    except subprocess.TimeoutExpired:
        process.kill()
        code = int(directions[1].is_alive())  # Many agents stay after their session, which is no failure.
    originals.put_back()
    deadline = time.monotonic() + _GRACE  # What the agent has started may hold its pipes open.
    for reader in (directions[0], errors):
        reader.join(max(deadline - time.monotonic(), 0))
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    os._exit(main())  # The usual way out would wait for the threads that are reading.
