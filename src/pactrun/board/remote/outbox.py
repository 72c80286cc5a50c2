"""Calls that wait for the team service: a file each, which all of a clone's processes deliver in order.

A file goes only once the service has answered it. A request keeps its id, so a delivery that was cut off
is repeated without effect.
"""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pactrun.board import protocol as p
from pactrun.core.errors import Damaged
from pactrun.settings.files import write_whole

Send = Callable[[p.Request], p.Reply]


class Queued(Struct, frozen=True):
    v: Literal[1]
    request: p.Request
    join: p.Join | None
    """How its agent comes back, if the outage outlasts its time to live."""


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def waiting(self) -> list[Path]:
        return sorted(self._folder.glob("waiting/*.json"))

    def refusals(self) -> list[str]:
        """What the board said to queued calls that it would not take, oldest first."""
        log = self._folder / "refused.log"
        return log.read_text(errors="replace").splitlines() if log.exists() else []

    def add(self, request: p.Request) -> None:
        with self._alone():
            waiting = self.waiting()
            number = int(waiting[-1].name.partition("-")[0]) + 1 if waiting else 0
            # An observation is the whole of the work, so only the newest is worth sending. But what a
            # test found stands until the next test, and a later observation does not say it again.
            call = request.call
            replaceable = isinstance(call, p.Observe) and all(trial.kind != "test" for trial in call.trials)
            name = f"{'latest' if replaceable else _operation(request)}-{request.agent}.json"
            entry = Queued(1, request, self._join_of(request.agent))
            write_whole(self._folder / f"waiting/{number:09}-{name}", msgspec.json.encode(entry))
            for earlier in waiting if replaceable else ():
                if earlier.name.partition("-")[2] == name:
                    earlier.unlink()

    def deliver(self, send: Send) -> None:
        if not self.waiting():
            return
        with self._alone():
            for path in self.waiting():
                try:
                    entry = msgspec.json.decode(path.read_bytes(), type=Queued)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    raise Damaged(
                        f"{path} is damaged, or from a newer Pact. Upgrade, or delete it."
                    ) from None
                self._deliver(entry, send)
                path.unlink()

    def remember(self, request: p.Request) -> None:
        """Keep what a call that was taken, or queued, says about how its agent joins."""
        path, call = self._folder / f"agents/{request.agent}.json", request.call
        if isinstance(call, p.Join):
            write_whole(path, msgspec.json.encode(call))
        elif isinstance(call, p.Refine) and (join := self._join_of(request.agent)):
            refined = {part: new for part, new in msgspec.structs.asdict(call).items() if new is not None}
            write_whole(path, msgspec.json.encode(replace(join, **refined)))
        elif isinstance(call, p.Leave):
            path.unlink(missing_ok=True)

    def remember_open(self, agent: str | None, actions: tuple[p.Action, ...]) -> None:
        """Keep the actions that a reply says are open, so that an outage does not seem to close them."""
        if actions != self.last_open(agent):
            write_whole(self._folder / f"open/{agent or '_'}.json", msgspec.json.encode(actions))

    def last_open(self, agent: str | None) -> tuple[p.Action, ...]:
        try:
            data = (self._folder / f"open/{agent or '_'}.json").read_bytes()
            return msgspec.json.decode(data, type=tuple[p.Action, ...])
        except (FileNotFoundError, msgspec.DecodeError):
            return ()

    def _deliver(self, entry: Queued, send: Send) -> None:
        request, agent = entry.request, entry.request.agent
        reply = send(request)
        if isinstance(reply, p.Failure) and reply.code in ("agent_gone", "unknown_agent") and entry.join:
            send(p.Request(1, os.urandom(8).hex(), entry.join, agent))
            reply = send(request)
        if isinstance(reply, p.Failure):
            text = f"The {_operation(request)} that {agent} made offline was refused. {reply.message}"
            text = text[: p.LONGEST_PROSE]
            # As a required action it reaches the agent by every route. The log is for one that has gone.
            send(p.Request(1, f"{request.id[:56]}.refused", p.Require(agent or "", text), agent))
            with (self._folder / "refused.log").open("a") as log:
                print(" ".join(text.split()), file=log)

    def _join_of(self, agent: str | None) -> p.Join | None:
        try:
            return msgspec.json.decode((self._folder / f"agents/{agent}.json").read_bytes(), type=p.Join)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _operation(request: p.Request) -> str:
    return type(request.call).__name__.lower()
