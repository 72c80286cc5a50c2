"""Reading an agent's output: lines go in, and readable progress and one Ending come out."""

from abc import ABC, abstractmethod
from typing import Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from pactrun.core.text import clip
from pactrun.models.rates import Usage

_TAIL = 8_000

E = TypeVar("E")


class Ending(Struct, frozen=True):
    kind: Literal["finished", "failed", "cut_off"]
    """`cut_off` is a failure that the program blames on its model's provider."""
    text: str
    """Its last message, or else what went wrong, as the end of a sentence about it."""


class Transcript(ABC):
    def __init__(self) -> None:
        self.turns = 0
        self.usage: Usage | None = None
        """The program's own count. No cap rests on it."""
        self._partial = bytearray()
        self._tail = ""

    def feed(self, data: bytes) -> str:
        """The progress that `data` completes. Empty data ends the output."""
        whole, newline, rest = data.rpartition(b"\n")
        if data and not newline:
            self._partial += data
            return ""
        lines = (self._partial + whole).split(b"\n") if data or self._partial else []
        self._partial = bytearray(rest)
        progress = "".join(f"{said}\n" for line in lines for said in self._read(bytes(line)))
        self._tail = (self._tail + progress)[-_TAIL:]
        return progress

    def ending(self, exit_code: int | None, stopped: str | None) -> Ending:
        """Success takes both the program's word and exit code 0."""
        stated = self._stated()
        if stopped:
            return Ending("failed", stopped)
        if stated and (stated.kind != "finished" or exit_code == 0):
            return stated
        last = self._tail.strip().rpartition("\n")[2]
        how = f"exited {exit_code}" if exit_code else "exited without saying that it had finished"
        return Ending("failed", f"{how}: {clip(last, 400)}" if last else how)

    @abstractmethod
    def _read(self, line: bytes) -> list[str]: ...

    @abstractmethod
    def _stated(self) -> Ending | None: ...


class PlainTranscript(Transcript):
    """For a program that prints text. The end of that is its last message."""

    def _read(self, line: bytes) -> list[str]:
        return [line.decode(errors="replace")]

    def _stated(self) -> Ending:
        return Ending("finished", self._tail.strip())


class EventTranscript(Transcript, Generic[E]):
    """For a program that prints a JSON event on each line, and its warnings in between."""

    event_type: type[E]

    def __init__(self) -> None:
        super().__init__()
        self._ending: Ending | None = None

    def _read(self, line: bytes) -> list[str]:
        if not line.startswith(b"{"):
            return [line.decode(errors="replace")] if line.strip() else []
        try:
            event = msgspec.json.decode(line, type=self.event_type)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return []  # New versions add events.
        return [said.strip() for said in self._describe(event) if said.strip()]

    def _stated(self) -> Ending | None:
        return self._ending

    @abstractmethod
    def _describe(self, event: E) -> list[str]: ...
