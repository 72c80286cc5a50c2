"""One run of an agent CLI, as a program for the host to launch."""

from pactrun.agents.cli.choice import choose_backend
from pactrun.agents.cli.prompt import read_last_message
from pactrun.agents.protocol import Stop
from pactrun.core.errors import Unavailable, UsageError
from pactrun.core.text import count
from pactrun.jobs.records import RunEnding
from pactrun.models.rates import Usage
from pactrun.sandbox.policy import Command
from pactrun.settings.sources import Settings


class CliRun:
    """It gets only `task`, is told to change nothing, and its last message is passed on whole."""

    def __init__(self, settings: Settings, name: str, task: str) -> None:
        try:
            self.backend = choose_backend(settings, name)
        except UsageError as error:
            # It was ready when the job began, so a login has expired, say. Once that is mended, it can go on.
            raise Unavailable(str(error)) from None
        self._settings, self._task, self._transcript = settings, task, self.backend.transcript()

    @property
    def usage(self) -> Usage | None:
        return self._transcript.usage

    def command(self, token: str) -> Command:
        return self.backend.command(self._task, token, guides=(), read_only=True)

    def feed(self, output: bytes) -> str:
        return self._transcript.feed(output)

    def check(self) -> None:
        if (most := self.backend.turns) and self._transcript.turns > most:
            name = self.backend.name
            raise Stop(f"used more than {count(most, 'turn')} (raise it with turns in [backends.{name}])")

    def ending(self, exit_code: int | None, stopped: str | None) -> tuple[RunEnding, str]:
        ending = self._transcript.ending(exit_code, stopped)
        if ending.kind == "finished":
            return "done", ending.text
        # Behind the gateway, the host knows for itself whether a provider was in the way.
        return "stopped" if ending.kind == "cut_off" and self.backend.login else "failed", ending.text


class WorkerRun(CliRun):
    """It also gets the project's guides, may change files, and may end with a question or an answer."""

    def command(self, token: str) -> Command:
        guides = tuple("../" * up for up in range(self._settings.project.prefix.count("/"), -1, -1))
        return self.backend.command(self._task, token, guides=guides, read_only=False)

    def ending(self, exit_code: int | None, stopped: str | None) -> tuple[RunEnding, str]:
        kind, text = super().ending(exit_code, stopped)
        return read_last_message(text) if kind == "done" else (kind, text)
