"""One run of an ACP agent, as the engine's thread sees it: output goes in, and updates come out.

The SDK needs an event loop, and the engine's thread may already be in one of its caller's. So the
conversation has a thread of its own, which writes straight to the sandbox's standard input.
"""

import asyncio
import json
import logging
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import acp
import msgspec
from pydantic import ValidationError

from pactrun.agents.acp.conversation import Access, Conversation, Failed, Start
from pactrun.agents.acp.inside import BROKEN, STDERR, STRAY
from pactrun.agents.acp.permissions import Limits
from pactrun.core.text import without_colours
from pactrun.jobs.agent_updates import AgentUpdate
from pactrun.sandbox.launchers import PYTHON

_TAIL_LINES, _REASON_ROOM, _MOST_STRAYS = 40, 600, 1_000
_MOST_UNREAD = 500
_STACK_FRAME = re.compile(r"at .*(:\d+\)?|\(<anonymous>\))( \{)?")  # Node's trace would push its error out.

# The SDK logs a traceback for each update of a kind that it does not know.
logging.getLogger("acp").addHandler(logging.NullHandler())

Message = dict[str, Any]


def relayed(argv: Sequence[str], rewrites: Sequence[str]) -> tuple[str, ...]:
    """The command that runs the agent `argv` for a `Session`, and undoes its start-up `rewrites`."""
    relay = Path(__file__).with_name("inside.py").read_text("utf-8")
    return (*PYTHON, "-c", relay, json.dumps(rewrites), *argv)


class Session:
    def __init__(self, limits: Limits) -> None:
        self._conversation = Conversation(limits)
        self._pipe = _Pipe(self._abandon)
        self._thread: threading.Thread | None = None
        self._partial = bytearray()
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        """The last of what the agent printed besides messages."""
        self._strays = 0
        self._last_message: str | None = None
        self._failure: str | None = None

    def start(self, orders: bytes, access: Access) -> int:
        """Returns the descriptor for the sandbox's standard input, on which `orders` are the first line.

        The sandbox's first message has a `Start` as its parameters.
        """
        self._stdin, ours = os.pipe()
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._run(orders, access, ours))
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._task,), daemon=True)
        self._thread.start()
        return self._stdin

    def feed(self, output: bytes) -> str:
        """Returns what is not from the agent, such as a service's log. Empty output is the end.

        Then an agent that has failed has its error output shown.
        """
        if not output:
            rest = self._read(bytes(self._partial))
            self.close()
            return rest + (
                "" if self._last_message is not None else "".join(f"{line}\n" for line in self._tail)
            )
        whole, newline, unfinished = output.rpartition(b"\n")
        lines = (self._partial + whole).split(b"\n") if newline else []
        if newline:
            self._partial.clear()
        self._partial += unfinished
        return "".join(self._read(bytes(line)) for line in lines)

    def updates(self) -> list[AgentUpdate]:
        if self._thread:
            self._loop.call_soon_threadsafe(self._conversation.updates.flush_after_a_pause)
        ready = self._conversation.updates.ready
        return [ready.popleft() for _ in range(len(ready))]

    @property
    def tool_calls(self) -> int:
        return self._conversation.updates.tool_calls

    def tell(self, new_notes: Callable[[], Sequence[str]]) -> None:
        self._conversation.tell(new_notes)

    def cancel(self) -> None:
        if self._thread:
            self._loop.call_soon_threadsafe(lambda: self._loop.create_task(self._cancel()))

    def close(self) -> None:
        """Returns once all that the agent sent has been read."""
        if thread := self._thread:
            self._thread = None
            self._loop.call_soon_threadsafe(self._pipe.inbox.put_nowait, None)
            thread.join()
            self._loop.close()
            os.close(self._stdin)

    def result(self, exit_code: int | None, stopped: str | None) -> tuple[bool, str]:
        """Whether the agent finished, and its last message or else what went wrong."""
        if self._last_message is not None and not stopped:
            return True, self._last_message
        cause = self._failure or stopped or f"exited {exit_code} before it had finished"
        lines = list(self._tail)
        while sum(map(len, lines)) > _REASON_ROOM and len(lines) > 1:
            del lines[0]
        return False, f"{cause.rstrip('.')}. It printed: {' | '.join(lines)}" if lines else cause

    def _read(self, line: bytes) -> str:
        try:
            # JSON can escape half of a surrogate pair, which no text may hold.
            message = json.loads(line.decode(errors="replace"))
            message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            message = None
        match message:
            case {"method": method, "params": {"text": str(text)}} if method in (STDERR, STRAY, BROKEN):
                text = without_colours(text).strip()
                if text and not _STACK_FRAME.fullmatch(text):
                    self._tail.append(text)
                if method != STDERR:
                    return self._garbage(text, broken=method == BROKEN)
            case {"jsonrpc": _}:
                self._pipe.room.acquire()
                self._loop.call_soon_threadsafe(self._pipe.inbox.put_nowait, message)
            case _ if text := line.decode(errors="replace").strip():
                return f"{text}\n"
        return ""

    def _garbage(self, text: str, *, broken: bool) -> str:
        """Real agents print a banner or a warning among their messages, so a few lines of text pass."""
        self._strays += 1
        self._conversation.strayed_at = self._conversation.strayed_at or time.monotonic()
        if broken or self._strays == _MOST_STRAYS:
            self._loop.call_soon_threadsafe(self._abandon, "sent something that is not ACP")
        return f"{text}\n" if self._strays < _TAIL_LINES else ""

    # On the conversation's thread

    async def _run(self, orders: bytes, access: Access, descriptor: int) -> None:
        stream, _ = await self._loop.connect_write_pipe(asyncio.Protocol, os.fdopen(descriptor, "wb", 0))
        pipe = self._pipe
        pipe.stream = stream
        stream.write(orders + b"\n")
        try:
            if ready := await pipe.receive():
                start = msgspec.convert(ready["params"], Start)
                self._last_message = await self._conversation.hold(pipe, start, access)
        except Failed as failure:
            self._failure = self._failure or str(failure)
        except acp.RequestError as error:
            data = error.data.get("details", error.data) if isinstance(error.data, dict) else error.data
            self._failure = f"reported an error: {error}" + (f": {data}" if data else "")
        except ValidationError as error:
            first = error.errors()[0]  # Its own text quotes the answer, with any secret cut in two.
            place = ".".join(map(str, first["loc"])) or error.title
            self._failure = f"sent an answer that is not ACP ({place}: {first['msg']})"
        except (AttributeError, TypeError):
            self._failure = "sent an answer that is not ACP"
        except ConnectionError:
            pass  # Its exit code and its last words say more.
        finally:
            stream.close()
            while not pipe.ended:
                await pipe.receive()
            if stream.get_write_buffer_size():
                stream.abort()
            for task in (others := asyncio.all_tasks() - {self._task}):
                task.cancel()
            await asyncio.gather(*others, asyncio.sleep(0), return_exceptions=True)

    async def _cancel(self) -> None:
        try:
            await self._conversation.cancel()
        except (Failed, ConnectionError):
            self._abandon("was cancelled")

    def _abandon(self, why: str) -> None:
        self._failure = self._failure or why
        if self._pipe.stream:
            self._pipe.stream.close()  # The sandbox ends the agent when its input ends.


class _Pipe:
    """The SDK's `Transport`."""

    def __init__(self, abandon: Callable[[str], None]) -> None:
        self.stream: asyncio.WriteTransport | None = None
        self.inbox: asyncio.Queue[Message | None] = asyncio.Queue()
        self.room = threading.Semaphore(_MOST_UNREAD)
        """Taken for each message in `inbox`, so that an agent cannot print faster than it is read."""
        self.ended = False
        self._abandon = abandon
        self._asked: list[object] = []

    async def send(self, message: Message) -> None:
        if not self.stream or self.stream.is_closing():
            raise ConnectionError
        if "method" in message:
            self._asked.append(message.get("id"))  # Some agents answer a notification too.
        self.stream.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Message | None:
        message = None if self.ended else await self.inbox.get()
        self.room.release()
        self.ended = message is None
        if message and "method" not in message and message.get("id") not in self._asked:
            # The SDK would pass over it, and wait for ever for the answer that it was meant to be.
            error = f": {message['error']}" if message.get("error") else ""
            self._abandon(f"answered a request that Pact had not made{error}")
        return message

    async def close(self) -> None:
        if self.stream:
            self.stream.close()
