"""Running the checks on the base: beside an agent's step, and once for all jobs on that base."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import partial

from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.core.change import Change, accumulate
from pactrun.core.text import one_line
from pactrun.engine.check_runs import check_command, record_of, run_check
from pactrun.engine.executor import Executor
from pactrun.engine.shared_baselines import SharedBaselines
from pactrun.evidence.running import Finished, install_hooks, write_as_new
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.needs import needs_of
from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Watcher
from pactrun.stage.tree import remove
from pactrun.stage.workspace import Workspace

_Runs = Iterator[tuple[str, Finished]]


class _Stopped(Exception):
    pass


class Baseline:
    """Only the engine's thread touches the job. The other gets all that it needs before it starts."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._job, self._recorder = executor, executor.job, executor.recorder
        self._beside: Future[list[tuple[str, Finished]]] | None = None
        self._stopping = threading.Event()

    def keep_going(self) -> None:
        """Before an agent's move: start the runs beside it, or journal them if they are over."""
        if not self._job.proof.baseline_due:
            return
        if self._beside is None and not any(command.network for _, command in self._commands()):
            runs = self._prepare(beside=True)
            pool = ThreadPoolExecutor(1, "baseline")
            self._beside = pool.submit(lambda: list(runs(Watcher(tick=self._stop_if_told))))
            pool.shutdown(wait=False)
            if self._job.contract.terms.setup:
                self._executor.before_keeping = self._wait  # The runs see the job's kept layer.
        elif self._beside is None or self._beside.done():
            self.finish()  # Across the network, a check and a step could meet in one database.

    def finish(self) -> None:
        recorder = self._recorder
        if self._beside:
            self._wait()
            runs, self._beside = iter(self._beside.result()), None
        else:
            watcher = Watcher(
                tick=recorder.tick,
                connecting=lambda host, port, allowed: recorder.record(
                    r.Connecting(host, port, allowed, None)
                ),
            )
            runs = self._prepare(beside=False)(watcher)
            recorder.record(r.Started("baseline", self._job.proof.baseline_due[0]))
        for script, finished in runs:
            recorder.record(record_of(finished, recorder, script, baseline=True))

    def close(self) -> None:
        self._stopping.set()
        if self._beside:
            wait([self._beside])

    def _wait(self) -> None:
        while self._beside and not wait([self._beside], 0.2).done:
            self._recorder.tick(timed=False)

    def _stop_if_told(self) -> None:
        if self._stopping.is_set():
            raise _Stopped

    def _commands(self) -> list[tuple[Criterion, Command]]:
        job = self._job
        borrowed = (check for peer in job.proof.peers for check in peer.checks)
        ordered = sorted((*borrowed, *job.contract.all_criteria), key=lambda check: not check.expects_failure)
        checks = map({check.command: check for check in ordered}.__getitem__, job.proof.baseline_due)
        return [
            (check, check_command(self._executor, check, None, f"baseline-{job.seq}", "baseline"))
            for check in checks
        ]

    def _prepare(self, *, beside: bool) -> Callable[[Watcher], _Runs]:
        executor, job, recorder = self._executor, self._job, self._recorder
        own, settings, holder = executor.stage, recorder.settings, job.stream
        base, folder, commands = own.base, own.folder / "baseline", self._commands()
        needs = needs_of(settings, job.contract, job.created.revision)
        # What setup has installed is in the job's own stage, under the changes of its finished steps.
        layers = own.finished_layers(own=bool(job.contract.terms.setup))
        undone = _steps_undone(job) if job.contract.terms.setup else []
        shared = SharedBaselines(settings, base, job.contract.terms, executor.workspace)
        is_pure = not (undone or job.created.parent)
        known, finish = executor.inherited({}), executor.home.baseline_ending(shared=is_pure)

        def runs(watcher: Watcher) -> _Runs:
            with ExitStack() as stack:
                if is_pure:
                    stack.enter_context(shared.turn(watcher.tick))
                found = [shared.get(commands[: at + 1]) if is_pure else None for at in range(len(commands))]
                if all(found):
                    yield from (
                        (check.command or "", each)
                        for (check, _), each in zip(commands, found, strict=True)
                        if each
                    )
                    return
                stack.callback(remove, str(folder))
                workspace = executor.workspace
                if beside:  # A mirror serves one process at a time.
                    workspace = Workspace(settings, folder, needs, recorder.blobs, holder)
                    stack.callback(workspace.close)
                install_hooks(workspace)
                stage = stack.enter_context(closing(workspace.side_stage(folder / "stage", base, layers)))
                write_as_new(stage, undone)
                stage.keep("work")
                for at, ((check, command), finished) in enumerate(zip(commands, found, strict=True)):
                    if not finished or finished.built:
                        finished = run_check(
                            check,
                            command,
                            stage,
                            lambda hooked, output: workspace.run(
                                stage, hooked, replace(watcher, output=output), fresh_git=()
                            ),
                            capture=partial(stage.capture, known),
                            scrub=workspace.scrub,
                        )
                        if is_pure:
                            shared.put(commands[: at + 1], finished)
                    if finished.run.cannot_start:
                        recorder.observer.notice(_cannot_start_yet(check, finished))
                    yield check.command or "", finished
                finish(workspace.tools.homes)

        return runs


def _steps_undone(job: Job) -> list[Change]:
    net: dict[str, Change] = {}
    for checkpoint in job.plan.checkpoints:
        if not isinstance(checkpoint.made_by, r.SetupFinished):
            accumulate(net, checkpoint.changes)
    return [change.reversed() for change in net.values()]


def _cannot_start_yet(check: Criterion, finished: Finished) -> str:
    said = one_line(finished.run.output.strip().rpartition("\n")[2], 120)
    return (
        f"The check `{one_line(check.command or '', 80)}` cannot run yet ({said}). Unless the work"
        " supplies that program, stop the job now, and install it or add it to setup:."
    )
