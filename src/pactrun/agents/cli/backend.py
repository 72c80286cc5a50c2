"""What all outside agents have in common, and the Command that starts one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from pactrun.agents.cli.transcript import Transcript
from pactrun.agents.protocol import Login
from pactrun.sandbox.launchers import PYTHON
from pactrun.sandbox.policy import Command


class Launch(Struct, frozen=True):
    """How a program is started. The marks in launch.py stand for the task and the gateway's address."""

    argv: tuple[str, ...]
    env: Mapping[str, str] = {}
    files: Mapping[str, str] = {}
    """Below HOME."""
    room: int | None = 200_000
    """A task of more bytes than this goes in a file, and the program is told where."""


@dataclass(frozen=True)
class Backend(ABC):
    """It reaches models through the gateway (`provider`), by its own `login`, or not at all."""

    name: str
    model: str | None = None
    provider: str | None = None
    login: Login | None = None
    turns: int | None = None

    @abstractmethod
    def launch(self, token: str, *, read_only: bool) -> Launch:
        """`token` is the gateway's, if there is a provider."""

    @abstractmethod
    def transcript(self) -> Transcript:
        """A reader for the output of one run."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.model})" if self.model else self.name

    def command(self, task: str, token: str, *, guides: tuple[str, ...], read_only: bool) -> Command:
        """`guides` are the folders whose CLAUDE.md and AGENTS.md come before the task."""
        launch = self.launch(token, read_only=read_only)
        files = {**launch.files, **({self.login.path: self.login.text} if self.login else {})}
        orders = msgspec.structs.asdict(launch) | {"files": files, "guides": guides}
        orders["login"] = self.login.path if self.login else None
        orders["task"] = task.encode(errors="replace").decode()
        return Command(
            (*PYTHON, "-c", Path(__file__).with_name("launch.py").read_text("utf-8")),
            stdin=msgspec.json.encode(orders),
            network=self.login.hosts if self.login else (),
        )
