"""One run of an outside agent in the sandbox: its way to a model, its progress, and what it cost."""

from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace

from pactrun.agents.cli.backend import Backend
from pactrun.agents.cli.choice import choose_backend
from pactrun.agents.cli.transcript import Ending
from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.core.text import count, dollars, one_line
from pactrun.engine.engine import Engine
from pactrun.jobs import records as r
from pactrun.models.call import ProviderError
from pactrun.models.gateway import Gateway
from pactrun.models.governor import Governor
from pactrun.models.ledger import Spend, total
from pactrun.sandbox.output import Recording, Redactor
from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Outcome, Watcher


class Run(NamedTuple):
    ran: r.Ran
    """Its output is the readable progress."""
    ending: Ending
    spend: Spend
    obstacle: PactError | None
    """A cap or a provider that was in its way. Then it has not finished, whatever it says."""


class _OutOfTurns(Exception):
    pass


def ready_backend(engine: Engine, name: str) -> Backend:
    try:
        return choose_backend(engine.recorder.settings, name)
    except UsageError as error:
        # It was ready when the job began, so a login has expired, say. The job can go on once that is mended.
        raise Unavailable(str(error)) from None


def run_outside(engine: Engine, backend: Backend, task: str, *, step: int | None, timeout: float) -> Run:
    """Leaves the run's writes in the live layer. With no `step` it is a verifier, and gets only `task`."""
    job, workspace, stage = engine.job, engine.executor.workspace, engine.executor.stage
    governor = Governor(engine.recorder.store.journal, engine.recorder.settings)
    earlier_calls = len(governor.ledger.of_job(job.id))
    follower = _Follower(engine, backend, governor, step)
    engine.recorder.record(r.Started("verifier" if step is None else "agent", backend.label))
    with ExitStack() as stack:
        gateway, socket = None, engine.recorder.store.folder(job.id) / "gateway"
        if backend.provider:
            gateway = Gateway(
                engine.recorder.store.journal,
                engine.recorder.settings,
                engine.models.account,
                socket,
                provider=backend.provider,
                model=backend.model,
                notice=engine.recorder.observer.notice,
            )
            stack.enter_context(gateway)
        if backend.login:
            stack.enter_context(governor.unmetered(job.id, backend.name, lambda: follower.transcript.usage))
        command = _command(engine, backend, task, gateway.token if gateway else "", step)
        command = replace(command, timeout=timeout, gateway=str(socket) if gateway else None)
        try:
            outcome = workspace.run(
                stage, command, Watcher(follower.output, follower.tick, follower.connecting)
            )
        except _OutOfTurns:
            limit = f"{count(backend.turns or 0, 'turn')} (raise it with turns in [backends.{backend.name}])"
            outcome = Outcome(None, b"", 0, 0, f"used more than {limit}")
    ran, ending = follower.finish(outcome)
    obstacle = gateway.refusal if gateway else None
    if backend.login and ending.kind == "cut_off":
        obstacle = ProviderError(f"{backend.name} {one_line(ending.text).rstrip('.')}.")
    return Run(ran, ending, total(governor.ledger.of_job(job.id)[earlier_calls:]), obstacle)


def _command(engine: Engine, backend: Backend, task: str, token: str, step: int | None) -> Command:
    if step is None:
        return backend.command(task, token, guides=(), read_only=True)
    depth = engine.recorder.settings.project.prefix.count("/")
    guides = tuple("../" * up for up in range(depth, -1, -1))
    return engine.executor.equip(
        backend.command(task, token, guides=guides, read_only=False), step, f"step-{step + 1}"
    )


class _Follower:
    """Turns what a run does into progress for a person and events for the journal."""

    def __init__(self, engine: Engine, backend: Backend, governor: Governor, step: int | None) -> None:
        self._engine, self._backend, self._governor, self._step = engine, backend, governor, step
        self.transcript = backend.transcript()
        self._login = Redactor(backend.login.secrets if backend.login else ())
        self._live, self._recording = engine.executor.live_output(), Recording()
        self._calls = governor.spend(engine.job.id).calls

    def output(self, data: bytes) -> None:
        if released := self._login.feed(data):
            self._show(self.transcript.feed(released))
        if self._backend.turns and self.transcript.turns > self._backend.turns:
            raise _OutOfTurns

    def tick(self) -> None:
        self._engine.recorder.tick()
        self._show_cost()

    def connecting(self, host: str, port: int, allowed: bool) -> None:
        # A model call has no effect that could leave a step in doubt.
        to_model = self._backend.login and host in self._backend.login.hosts
        self._engine.recorder.record(r.Connecting(host, port, allowed, None if to_model else self._step))

    def finish(self, outcome: Outcome) -> tuple[r.Ran, Ending]:
        self._show(self.transcript.feed(self._login.feed(b"")) + self.transcript.feed(b""))
        self._show_cost()
        ending = self.transcript.ending(outcome.exit_code, outcome.stopped)
        progress = self._engine.recorder.text(self._recording.kept())
        ran = r.Ran(outcome.exit_code, progress, outcome.seconds, self._recording.total, outcome.stopped)
        return ran, replace(ending, text=self._engine.recorder.scrub(ending.text))

    def _show(self, progress: str) -> None:
        # A secret that JSON had escaped got past the sandbox's redaction.
        if data := self._engine.recorder.scrub(progress).encode(errors="replace"):
            self._recording.add(data)
            self._live(data)

    def _show_cost(self) -> None:
        job = self._engine.job
        if self._backend.provider and (spend := self._governor.spend(job.id)).calls != self._calls:
            self._calls = spend.calls
            self._live(
                f"[cost so far {dollars(spend.cost_usd)} of {dollars(job.questions.budget)}]\n".encode()
            )
