"""Starting a step process, watching it, and making sure that it is gone."""

import errno
import fcntl
import glob
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from msgspec import Struct

from pactrun.core.text import duration, size
from pactrun.sandbox.launchers import SandboxError, launcher, launcher_options, through_shell
from pactrun.sandbox.output import Recording, Redactor
from pactrun.sandbox.policy import Command, Overlay, Policy

_TICK = 0.2
_ORPHAN_PATIENCE = 10


class Outcome(Struct, frozen=True):
    exit_code: int | None
    """None if Pact stopped the command, or could not start it. Then `stopped` says why."""
    output: bytes
    printed: int
    seconds: float
    stopped: str | None = None


class Watcher(Struct, frozen=True):
    output: Callable[[bytes], None] = lambda _: None
    tick: Callable[[], None] = lambda: None
    """Called several times a second. If it raises, the command is killed."""
    connecting: Callable[[str, int, bool], None] = lambda host, port, allowed: None
    """Called on the thread of `run`, before a connection is made or refused."""


class Sandbox:
    def __init__(self, mechanism: str, policy: Policy, secrets: frozenset[str] = frozenset()) -> None:
        self.mechanism = mechanism
        self.policy = policy
        self._secrets = secrets
        self._launcher = launcher(mechanism)

    def run(self, stage: Overlay, command: Command, watcher: Watcher) -> Outcome:
        began = time.monotonic()  # This clock stops while the machine sleeps.
        recording = Recording()
        with ExitStack() as stack:
            status = stack.enter_context(tempfile.TemporaryFile("a+b", dir=self.policy.kit))
            try:
                process = self._start(stage, command, status.fileno())
            except OSError as error:
                if error.errno == errno.E2BIG:
                    return Outcome(None, b"", 0, 0, "is longer than the system allows; put it in a script")
                raise SandboxError(f"Cannot start {self._launcher[0]}: {error.strerror}.") from None
            with process:
                try:
                    stopped = self._follow(process, command, watcher, recording)
                    if stopped is None:
                        process.wait()
                finally:
                    _end(process, status)
            exit_code = _reported(status, "exit-code")
        if exit_code is None and stopped is None:
            said = recording.kept()[-500:].decode(errors="replace").strip()
            raise SandboxError(said if process.returncode > 0 else "The sandbox was killed from outside.")
        seconds = round(time.monotonic() - began, 3)
        return Outcome(None if stopped else exit_code, recording.kept(), recording.total, seconds, stopped)

    def _start(self, stage: Overlay, command: Command, status: int) -> subprocess.Popen[bytes]:
        with ExitStack() as stack:
            alive = stack.enter_context(open(_lock_path(self.policy.kit), "w"))
            fcntl.flock(alive, fcntl.LOCK_SH)
            options = launcher_options(self.policy, stage, command)
            options += ["--json-status-fd", str(status), "--sync-fd", str(alive.fileno())]
            words = stack.enter_context(_in_memory(b"".join(os.fsencode(word) + b"\0" for word in options)))
            return subprocess.Popen(
                [*self._launcher, "--args", str(words), "--", *through_shell(command.argv)],
                stdin=stack.enter_context(_in_memory(command.stdin)) if command.stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=(words, status, alive.fileno()),
                env={},
                start_new_session=True,
            )

    def _follow(
        self, process: subprocess.Popen[bytes], command: Command, watcher: Watcher, recording: Recording
    ) -> str | None:
        """Read output until it ends. Returns why the command has to be stopped, if it does."""
        assert process.stdout
        redactor = Redactor(self._secrets)
        began = ticked = time.monotonic()
        while True:
            if select.select([process.stdout], [], [], _TICK)[0]:
                chunk = os.read(process.stdout.fileno(), 1 << 16)
                if released := redactor.feed(chunk):
                    recording.add(released)
                    watcher.output(released)
                if not chunk:
                    return None
            now = time.monotonic()
            if recording.total > self.policy.limits.output:
                return f"printed more than {size(self.policy.limits.output)} (raise it with output:)"
            if command.timeout is not None and now - began > command.timeout:
                return f"timed out after {duration(command.timeout)}"
            if now - ticked >= _TICK:
                ticked = now
                watcher.tick()


def end_orphans(kit: str) -> None:
    """Kill what a dead engine left running. Every step process holds a lock, which is how they are found."""
    path = _lock_path(kit)
    if not os.path.exists(path):
        return
    deadline = time.monotonic() + _ORPHAN_PATIENCE
    with open(path) as lock:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            for descriptor in glob.iglob("/proc/[0-9]*/fd/*"):
                with suppress(OSError):
                    if (
                        os.readlink(descriptor) == path
                        and (pid := int(descriptor.split("/")[2])) != os.getpid()
                    ):
                        os.kill(pid, signal.SIGKILL)
            time.sleep(0.02)
    raise SandboxError(f"A process of the interrupted step still holds {path}. End it, then resume.")


def _lock_path(kit: str) -> str:
    return f"{kit}.lock"


def _end(process: subprocess.Popen[bytes], status: IO[bytes]) -> None:
    """Return once process 1 of the sandbox is dead. bubblewrap itself returns earlier than that."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    if pid := _reported(status, "child-pid"):
        with suppress(ProcessLookupError), open(os.pidfd_open(pid), "rb", buffering=0) as first:
            signal.pidfd_send_signal(first.fileno(), signal.SIGKILL)
            select.select([first], [], [])


def _reported(status: IO[bytes], key: str) -> int | None:
    found = re.search(rb'"%b": *(\d+)' % key.encode(), os.pread(status.fileno(), 4096, 0))
    return int(found[1]) if found else None


@contextmanager
def _in_memory(data: bytes) -> Iterator[int]:
    with open(os.memfd_create("pact"), "w+b") as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()
