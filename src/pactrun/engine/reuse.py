"""Taking over the finished steps of an earlier job, in place of running them again."""

from pactrun.engine.executor import Executor
from pactrun.engine.rebuild import remake_scratch
from pactrun.jobs import records as r
from pactrun.jobs.manifests import needs_setup


def reusable(executor: Executor) -> r.Reusable | None:
    """The earlier job's run of this step, if those before it were reused and its files are unchanged."""
    job = executor.job
    index, _, progress = job.current
    if not (old := job.created.reusable.get(index)) or progress.attempts > 1:
        return None
    earlier = (step.finished for step in job.work.steps[:index])
    view = executor.view(executor.stage.base, job.plan.changes)
    fits = all(view.entry(change.path) == change.before for change in old.effects.changes)
    return old if fits and all(done.reused for done in earlier if done) else None


def reuse(executor: Executor, old: r.Reusable) -> None:
    job, setup_again = executor.job, needs_setup(change.path for change in old.effects.changes)
    done = r.StepFinished(job.current[0], True, old.summary, old.effects, old.ran, setup_again, reused=True)
    remake_scratch(executor, done, job.plan.changes, offline=not old.reached_network)
    executor.stage.write(old.effects.changes)
    executor.keep("kept", done)
