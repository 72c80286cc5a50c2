"""Starting a step, and handing it to whatever does it."""

from collections.abc import Callable

from pactrun.contract.model import Step
from pactrun.engine.commands import run_command
from pactrun.engine.destination_lock import DestinationLock
from pactrun.engine.executor import Executor
from pactrun.engine.recorder import Recorder, StepRefused
from pactrun.engine.reuse import reuse
from pactrun.jobs import records as r
from pactrun.jobs.manifests import installs_after, needs_setup


def run_step(executor: Executor, lock: DestinationLock, move_agent: Callable[[], None]) -> None:
    job = executor.job
    index, step, progress = job.current
    lock.release()
    if progress.state == "pending":
        executor.stage.discard_work()
        if reuse(executor):
            return
        recalled = _recall(executor.recorder, step) if step.kind == "agent" else []
        executor.recorder.record(r.StepStarted(index, progress.attempts + 1), *recalled)
    if step.command is not None:
        run_command(executor, step.command)
    else:
        move_agent()


def finish_agent_step(executor: Executor, summary: str, *, answer: bool = False) -> None:
    """Keep the attempt's changes, and with them nothing else: its scratch ends here."""
    changes, reopened = executor.job.plan.unfinished, executor.job.current[2].reopened
    cause = next((each.cause for each in reversed(reopened) if each.cause != "crash"), None)
    if cause == "conflict" and not changes:
        raise StepRefused("did not resolve its conflict, so a part of its work would be missing")
    executor.stage.write_over_kept(changes.values())
    finished = r.StepFinished(
        executor.job.current[0],
        True,
        summary,
        setup_again=needs_setup(changes),
        answer=answer,
        install=installs_after(changes.values(), executor.recorder.blobs, executor.job.root),
    )
    executor.keep("kept", finished)


def _recall(recorder: Recorder, step: Step) -> list[r.Recalled]:
    from pactrun.agents.memory import Memory

    job = recorder.job
    facts = Memory(recorder.store.journal, job.created.project).recall(f"{job.contract.title} {step.text}")
    return [r.Recalled(tuple(fact.text for fact in facts))] if facts else []
