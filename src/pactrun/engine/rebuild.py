"""Making a stage from the journal. Changes are journaled and scratch is not, so what left some runs again."""

from collections.abc import Mapping

from pactrun.core.change import Change, accumulate
from pactrun.core.text import one_line
from pactrun.engine.executor import Executor
from pactrun.jobs import records as r
from pactrun.stage.caches import is_disposable
from pactrun.stage.stage import Condition


def rebuild(executor: Executor, condition: Condition) -> None:
    """After a rebase the scratch is still there, and only the changes are written again."""
    job, stage = executor.job, executor.stage
    earlier: dict[str, Change] = {}
    if condition == "rebased":
        for checkpoint in job.plan.checkpoints:
            accumulate(earlier, checkpoint.changes)
        stage.keep_only_scratch(
            (*job.plan.left, *job.plan.spared), earlier, job.plan.base.merged if job.plan.base else ()
        )
        stage.write(earlier.values())
        stage.keep("kept")
    if condition == "lost" and (landed := executor.of_siblings()):
        stage.write(landed.values())
        stage.keep("kept")
    for checkpoint in job.plan.checkpoints if condition == "lost" else ():
        if isinstance(done := checkpoint.made_by, r.SetupFinished):
            remake_scratch(executor, done, earlier, offline=True)
        elif done:
            remake_scratch(executor, done, earlier, offline=not job.work.steps[done.step].reached_network)
        stage.write(checkpoint.changes)
        stage.keep("kept")
        accumulate(earlier, checkpoint.changes)
    if job.plan.unfinished:
        stage.write(job.plan.unfinished.values())
        stage.keep("work")
    stage.declare_intact()


def remake_scratch(
    executor: Executor,
    done: r.SetupFinished | r.StepFinished,
    earlier: Mapping[str, Change],
    *,
    offline: bool,
) -> None:
    """Put a finished command's scratch in the live layer, on top of the `earlier` changes.

    A step that was not `offline` and is not idempotent could repeat something outside, so it stays finished.
    """
    steps, recorder = executor.job.contract.steps, executor.recorder
    index, script = (
        (None, done.command) if isinstance(done, r.SetupFinished) else (done.step, steps[done.step].command)
    )
    if not script or all(map(is_disposable, done.effects.left)):
        return
    if index is not None and not (offline or steps[index].idempotent):
        recorder.observer.notice(
            f"Step {index + 1} used the network, so it does not run again for its scratch."
        )
        return
    recorder.record(r.Started("rebuild", script))
    ran = executor.run(executor.shell(script, index))
    if ran.exit_code != 0:
        recorder.observer.notice(
            f"`{one_line(script, 80)}` {ran.ending} this time, so its scratch may be missing."
        )
    # The journal's changes are the truth, not those of this second run.
    executor.take_back(executor.capture(after=earlier).changes)
