"""Running the checks. Pact runs them itself, and nothing that they write can land."""

from typing import Literal

from pactrun.core.text import one_line
from pactrun.engine.executor import Executor
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.proof import Due
from pactrun.sandbox.policy import Command

# The work may be to fix a check that hangs, and the baseline is only there for the receipt.
_BASELINE_SECONDS = 10 * 60
_NOT_FOUND = 127


def pending(job: Job) -> Due | None:
    return next((due for due in job.checks_due() if due.check.command not in job.proof.checked), None)


def failures(job: Job) -> list[tuple[Due, r.Ran]]:
    results = ((due, job.proof.checked[due.check.command or ""]) for due in job.checks_due())
    return [(due, ran) for due, ran in results if ran.exit_code != due.check.exits]


def run_baseline(executor: Executor) -> None:
    """Run a check before any work, so that the receipt can say whether the work made it pass."""
    timeout = min(executor.job.contract.terms.timeout or _BASELINE_SECONDS, _BASELINE_SECONDS)
    script = executor.job.proof.baseline_due[0]
    _run(executor, "baseline", script, None, timeout)
    if (ran := executor.job.proof.baseline[script]).exit_code == _NOT_FOUND:
        said = one_line(executor.recorder.read(ran.output).strip().rpartition("\n")[2], 120)
        executor.recorder.observer.notice(
            f"The check `{one_line(script, 80)}` cannot run yet ({said}). Unless the work supplies that"
            " program, stop the job now, and install it or add it to setup:."
        )


def run_next(executor: Executor) -> None:
    job, due = executor.job, pending(executor.job)
    assert due and due.check.command
    if not job.proof.checked:
        executor.stage.discard_work()
    own = None if due.step is None else job.contract.steps[due.step].timeout
    _run(executor, "check", due.check.command, due.step, own or job.contract.terms.timeout)


def _run(
    executor: Executor,
    kind: Literal["baseline", "check"],
    script: str,
    step: int | None,
    timeout: float | None,
) -> None:
    stage, recorder = executor.stage, executor.recorder
    recorder.record(r.Started(kind, script))
    command = executor.equip(Command.shell(script, timeout), step, f"{kind}-{executor.job.seq}")
    ran = executor.run(command, output=(lambda _: None) if kind == "baseline" else None)
    # The next check may use what this one built, but it must see the very files that would land.
    executor.take_back(executor.capture().changes)
    stage.keep("work")
    recorder.record(r.CheckFinished(script, ran, baseline=kind == "baseline"))
