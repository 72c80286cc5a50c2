"""The engine's end of the browser: starting it in a sandbox, and giving it orders.

A thread watches the sandbox. It only passes things on, so the journal is written by the engine's own thread,
and a connection that a page wants between two orders waits for the next one.
"""

import os
import queue
import shutil
import sys
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgspec

from pactrun.agents.browser.messages import ORDERS, Order, Report
from pactrun.core.change import within
from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.text import duration, one_line
from pactrun.sandbox.launchers import PYTHON
from pactrun.sandbox.mounts import copy_system_files
from pactrun.sandbox.orphans import end_orphans
from pactrun.sandbox.policy import Command, Folder, Limits, Policy
from pactrun.sandbox.process import Sandbox, Watcher
from pactrun.settings.extras import require_extra
from pactrun.settings.sources import Settings

_PATIENCE = 120
_TICK = 0.1
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_PACKAGES = ("pactrun", "msgspec", "playwright", "greenlet", "pyee", "typing_extensions")
_ENTER = """
import sys
sys.path += sys.argv[2:]
from pactrun.agents.browser.inside.driver import main
main()
"""


class BrowserStopped(Unavailable):
    """The browser's process ended, or no longer answers."""


class _Connection(NamedTuple):
    host: str
    port: int
    allowed: bool
    journaled: Future[None]


def find_chromium(settings: Settings) -> str:
    """The browser's program. Raises, with the remedy, if it or Playwright is missing."""
    require_extra("browser")
    named = settings.get("chromium")
    for name in [os.path.expanduser(named)] if named else _PROGRAMS:
        if program := shutil.which(name, path=settings.environ.get("PATH")):
            return os.path.realpath(program)
    problem = f'chromium "{one_line(named)}" is not a program' if named else "Chromium is not on PATH"
    raise UsageError(f"{problem}. Install Chromium, or give its path in PACT_CHROMIUM.")


class Session:
    """One run of the browser. What a later one needs to take up the same page stays in `folder`."""

    def __init__(
        self,
        settings: Settings,
        folder: Path,
        mechanism: str,
        hosts: tuple[str, ...],
        limits: Limits,
    ) -> None:
        self.folder = folder
        chromium, packages = find_chromium(settings), _package_folders()
        policy = _policy(settings, folder, [os.path.dirname(chromium), *packages], limits)
        # Reports are scrubbed by their reader: a preview has to come back exactly as it was given.
        sandbox = Sandbox(mechanism, policy, frozenset(), settings.environ)
        command = Command((*PYTHON, "-c", _ENTER, chromium, *packages), network=hosts)

        pipe = Path(policy.top, ORDERS)
        pipe.unlink(missing_ok=True)
        os.mkfifo(pipe)
        self._orders = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)  # Opened for reading too, it needs no reader.
        self._news: queue.SimpleQueue[bytes | _Connection | Exception] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(sandbox, command), daemon=True)
        self._thread.start()

    def ask(self, order: Order, watcher: Watcher) -> Report:
        unsent, heard = msgspec.json.encode(order) + b"\n", bytearray()
        deadline = time.monotonic() + _PATIENCE
        while not heard.endswith(b"\n"):
            if time.monotonic() > deadline:
                raise BrowserStopped(f"The browser did not answer within {duration(_PATIENCE)}.")
            watcher.tick()
            with suppress(BlockingIOError):
                unsent = unsent and unsent[os.write(self._orders, unsent) :]
            try:
                news = self._news.get(timeout=_TICK)
            except queue.Empty:
                continue
            if isinstance(news, Exception):
                raise news
            if isinstance(news, _Connection):
                watcher.connecting(news.host, news.port, news.allowed)
                news.journaled.set_result(None)
            else:
                heard += news
        try:
            return msgspec.json.decode(heard, type=Report)
        except msgspec.DecodeError:
            raise BrowserStopped(
                f"The browser failed: {one_line(heard.decode(errors='replace'), 500)}"
            ) from None

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self._thread.join()
            os.close(self._orders)

    def _watch(self, sandbox: Sandbox, command: Command) -> None:
        watcher = Watcher(self._news.put, self._stop_if_closing, self._connecting)
        try:
            outcome = sandbox.run(Folder(sandbox.policy.top), command, watcher)
            self._news.put(BrowserStopped(f"The browser {outcome.stopped or f'exited {outcome.exit_code}'}."))
        except Exception as error:
            self._news.put(error)

    def _connecting(self, host: str, port: int, allowed: bool) -> None:
        connection = _Connection(host, port, allowed, Future())
        self._news.put(connection)
        while not wait([connection.journaled], _TICK).done:
            self._stop_if_closing()

    def _stop_if_closing(self) -> None:
        if self._closing.is_set():
            raise BrowserStopped("The browser was closed.")


def _package_folders() -> list[str]:
    """Where the process's imports come from: it runs on the base interpreter."""
    folders = set()
    for spec in filter(None, map(find_spec, _PACKAGES)):
        folder = Path(spec.origin or "").resolve().parent
        is_package = bool(spec.submodule_search_locations)
        folders.add(folder.parent if is_package else folder)
    return sorted(map(str, folders))


def _policy(settings: Settings, folder: Path, programs: list[str], limits: Limits) -> Policy:
    top, kit, home = folder / "state", folder / "kit", str(settings.home)
    top.mkdir(parents=True, exist_ok=True)
    end_orphans(str(kit))
    copy_system_files(str(kit))
    python = (sys.base_prefix, os.path.realpath(sys.base_prefix))  # uv and Homebrew reach theirs by a link.
    wanted = (*python, *programs, "/etc/chromium", "/etc/chromium.d")
    readable = tuple(filter(os.path.exists, wanted))
    return Policy(
        project=str(top),
        top=str(top),
        cwd=str(top),
        readable=readable,
        pinned={},
        hidden=(home,) if any(within(home, path) for path in readable) else (),
        kit=str(kit),
        env={"PATH": os.defpath, "LANG": "C.UTF-8"},
        limits=limits,
    )
