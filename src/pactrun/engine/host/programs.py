"""One run of an agent's program in the sandbox: its way to a model, its progress, and what it cost."""

import threading
import time
from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace

from pactrun.agents.protocol import Program, Stop
from pactrun.core.errors import PactError
from pactrun.core.text import dollars, one_line
from pactrun.engine.executor import Executor
from pactrun.jobs import records as r
from pactrun.models.call import ProviderError
from pactrun.models.gateway import Gateway
from pactrun.models.governor import Account, Governor
from pactrun.models.ledger import Spend, total
from pactrun.sandbox.output import Recording, Redactor
from pactrun.sandbox.process import Outcome, Watcher


class Run(NamedTuple):
    ran: r.Ran
    """Its output is the readable progress."""
    ending: r.RunEnding
    text: str
    spend: Spend
    obstacle: PactError | None
    """A cap or a provider that was in its way. Then it has not finished, whatever it says."""


def run_program(
    executor: Executor, account: Account, program: Program, *, step: int | None, timeout: float
) -> Run:
    """Leaves the run's writes in the live layer. With no `step` it is a verifier, and gets no hosts."""
    job, recorder, stage, backend = executor.job, executor.recorder, executor.stage, program.backend
    governor, waits = Governor(recorder.store.journal, recorder.settings), Waits()
    earlier_calls = len(governor.ledger.of_job(job.id))
    follower = _Follower(executor, program, governor, step)
    recorder.record(r.Started("verifier" if step is None else "agent", backend.label))
    with ExitStack() as stack:
        gateway, socket = None, recorder.store.folder(job.id) / "gateway"
        if backend.provider:
            gateway = Gateway(
                recorder.store.journal,
                recorder.settings,
                account,
                socket,
                provider=backend.provider,
                model=backend.model,
                notice=recorder.observer.notice,
                waiting=waits.begin,
            )
            stack.enter_context(gateway)
        if backend.login:
            stack.enter_context(governor.unmetered(job.id, backend.name, lambda: program.usage))
        command = program.command(gateway.token if gateway else "")
        if step is not None:
            command = executor.equip(command, step, f"step-{step + 1}", "agent")
        command = replace(command, timeout=timeout, gateway=str(socket) if gateway else None)
        watcher = Watcher(follower.output, follower.tick, follower.connecting, waits.seconds)
        try:
            outcome = executor.workspace.run(stage, command, watcher)
        except Stop as stop:
            outcome = Outcome(None, b"", 0, 0, str(stop))
    ran = follower.finish(outcome)
    ending, text = program.ending(outcome.exit_code, outcome.stopped)
    text, obstacle = recorder.scrub(text), gateway.refusal if gateway else None
    if ending == "stopped":
        obstacle = ProviderError(f"{backend.name} {one_line(text).rstrip('.')}.")
    if obstacle:
        ending, text = "stopped", str(obstacle)
    return Run(ran, ending, text, total(governor.ledger.of_job(job.id)[earlier_calls:]), obstacle)


class Waits:
    """The time spent waiting to retry a provider. Calls that wait side by side count once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._total = self._until = 0.0

    def begin(self, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            until = max(self._until, now + seconds)
            self._total += until - max(self._until, now)
            self._until = until

    def seconds(self) -> float:
        """So far."""
        with self._lock:
            return self._total - max(self._until - time.monotonic(), 0)


class _Follower:
    """Turns what a run does into progress for a person and events for the journal."""

    def __init__(self, executor: Executor, program: Program, governor: Governor, step: int | None) -> None:
        self._recorder, self._program, self._governor, self._step = executor.recorder, program, governor, step
        self._login = program.backend.login
        self._redactor = Redactor(self._login.secrets if self._login else ())
        self._live, self._recording = executor.live_output(), Recording()
        self._calls = governor.spend(executor.job.id).calls

    def output(self, data: bytes) -> None:
        if released := self._redactor.feed(data):
            self._show(self._program.feed(released))
        self._program.check()

    def tick(self) -> None:
        self._recorder.tick()
        self._show_cost()

    def connecting(self, host: str, port: int, allowed: bool) -> None:
        # A model call has no effect that could leave a step in doubt.
        to_model = self._login and host in self._login.hosts
        self._recorder.record(r.Connecting(host, port, allowed, None if to_model else self._step))

    def finish(self, outcome: Outcome) -> r.Ran:
        self._show(self._program.feed(self._redactor.feed(b"")) + self._program.feed(b""))
        self._show(outcome.notes.decode())
        self._show_cost()
        self._live.finish()
        progress = self._recorder.text(self._recording.kept())
        return r.Ran(outcome.exit_code, progress, outcome.seconds, self._recording.total, outcome.stopped)

    def _show(self, progress: str) -> None:
        # A secret that JSON had escaped got past the sandbox's redaction.
        if data := self._recorder.scrub(progress).encode(errors="replace"):
            self._recording.add(data)
            self._live(data)

    def _show_cost(self) -> None:
        job = self._recorder.job
        if self._program.backend.provider and (spend := self._governor.spend(job.id)).calls != self._calls:
            self._calls = spend.calls
            self._live(
                f"[cost so far {dollars(spend.cost_usd)} of {dollars(job.questions.budget)}]\n".encode()
            )
