"""Taking over a finished step, in place of running it again."""

from msgspec.structs import replace

from pactrun.core.change import Change, Effects, accumulate
from pactrun.engine.executor import Executor
from pactrun.engine.rebasing import merge_series
from pactrun.engine.rebuild import remake_scratch
from pactrun.engine.recorder import StepRefused
from pactrun.jobs import records as r
from pactrun.jobs.manifests import installs_after, needs_setup
from pactrun.stage.rebase import Onto


def reuse(executor: Executor) -> bool:
    """Finish the next step with what it did before. False if it has to run."""
    job, (index, step, progress) = executor.job, executor.job.current
    if not (old := progress.reusable):
        return False
    if (changes := _carried(executor, old)) is None:
        if job.created.through and step.kind == "agent":
            raise StepRefused(f"conflicts with newer changes. To redo it: pact revise {job.created.origin}")
        why = (
            "its changes conflict with newer ones" if old.merges else "the files that it started from changed"
        )
        if old.merges or old.inputs:
            executor.recorder.observer.notice(f"Step {index + 1} runs again, because {why}.")
        return False
    done = r.StepFinished(
        index,
        True,
        old.summary,
        replace(old.effects, changes=changes),
        old.ran,
        setup_again=needs_setup(change.path for change in changes),
        reused=True,
        install=installs_after(changes, executor.recorder.blobs, executor.job.root)
        if step.kind == "agent"
        else (),
    )
    remake_scratch(executor, done, job.plan.changes, offline=not old.reached_network)
    executor.stage.write(changes)
    executor.keep("kept", r.StepStarted(index, progress.attempts or 1), done)
    return True


def edit_again(executor: Executor) -> None:
    """Where a person's edits conflict with what the step has now made, theirs stand."""
    job = executor.job
    assert job.work.last_finished is not None
    onto = Onto(executor.view(executor.stage.base, job.plan.changes))
    accumulate(net := dict[str, Change](), job.work.edits_due)
    changes = tuple(merge_series(executor, [list(net.values())], onto, "job").changes)
    executor.stage.write(changes)
    executor.keep("kept", r.Edited(job.work.last_finished, Effects(changes), None))


def _carried(executor: Executor, old: r.Reusable) -> tuple[Change, ...] | None:
    """The step's changes, for the files as they are now."""
    job = executor.job
    view = executor.view(executor.stage.base, job.plan.changes)
    if old.merges:
        rebased = merge_series(executor, [old.effects.changes], Onto(view))
        return None if rebased.conflicts else tuple(rebased.changes)
    fits = all(view.entry(change.path) == change.before for change in old.effects.changes)
    is_same = old.inputs is not None and old.inputs == job.plan.inputs_of(job.current[0])
    return old.effects.changes if fits and is_same else None
