"""Starting a step, and handing it to whatever does it."""

from collections.abc import Callable

from pactrun.contract.model import Step
from pactrun.engine.commands import run_command
from pactrun.engine.executor import Executor
from pactrun.engine.recorder import Recorder
from pactrun.engine.reuse import reusable, reuse
from pactrun.engine.tree_lock import TreeLock
from pactrun.jobs import records as r
from pactrun.jobs.manifests import installs_after, needs_setup


def run_step(executor: Executor, tree_lock: TreeLock, move_agent: Callable[[], None]) -> None:
    job = executor.job
    index, step, progress = job.current
    tree_lock.release()
    if progress.state == "pending":
        executor.stage.discard_work()
        recalled = _recall(executor.recorder, step) if step.kind == "agent" else []
        executor.recorder.record(r.StepStarted(index, progress.attempts + 1), *recalled)
    if old := reusable(executor):
        reuse(executor, old)
    elif step.command is not None:
        run_command(executor, step.command)
    else:
        move_agent()


def finish_agent_step(executor: Executor, summary: str, *, answer: bool = False) -> None:
    """Keep the attempt's changes, and with them nothing else: its scratch ends here."""
    changes = executor.job.plan.unfinished
    executor.stage.write_over_kept(changes.values())
    finished = r.StepFinished(
        executor.job.current[0],
        True,
        summary,
        setup_again=needs_setup(changes),
        answer=answer,
        install=installs_after(changes.values(), executor.recorder.blobs),
    )
    executor.keep("kept", finished)


def _recall(recorder: Recorder, step: Step) -> list[r.Recalled]:
    from pactrun.agents.memory import Memory

    job = recorder.job
    facts = Memory(recorder.store.journal, job.created.project).recall(f"{job.contract.title} {step.text}")
    return [r.Recalled(tuple(fact.text for fact in facts))] if facts else []
