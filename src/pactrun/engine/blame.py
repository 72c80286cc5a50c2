"""Finding the step that broke a check, by running the check on the plan as it was after earlier steps."""

from bisect import bisect_left

from pactrun.core.change import significant
from pactrun.engine import checks
from pactrun.engine.executor import Executor
from pactrun.engine.repair import undoing_steps_after
from pactrun.evidence import judge
from pactrun.evidence.judge import Evidence
from pactrun.jobs.job import Job
from pactrun.jobs.proof import Due
from pactrun.jobs.protected import is_test


def blame(executor: Executor, due: Due, evidence: Evidence) -> int | None:
    """The step after which the check stopped passing. None if it is not known to have passed at any time."""
    job, before, now = executor.job, evidence.before, evidence.result.tests
    broken = set(before.named("passed")) - set(now.named("passed"))
    steps = [at for at in job.work.unlanded if job.plan.of_step(at)]
    if due.step in job.work.unlanded and due.step != job.work.last_finished and not job.proof.rechecking:
        steps = [at for at in steps if at > (due.step or 0)]  # It passed right after its own step.
    elif not (broken or (evidence.base and not judge.failure(due.check, evidence.base, evidence.base))):
        return None
    suspects = [at for at in steps[:-1] if not _may_leave_it_broken(job, at, by_test=bool(broken))]

    def is_broken_after(step: int) -> bool:
        run = checks.run_on(executor, due, "earlier step", undoing_steps_after(executor, step))
        if broken:
            return not broken <= set(run.tests.named("passed"))
        return judge.failure(due.check, run, evidence.base) is not None

    return [*suspects, *steps[-1:], None][bisect_left(suspects, True, key=is_broken_after)]


def _may_leave_it_broken(job: Job, at: int, *, by_test: bool) -> bool:
    """As a step that only writes a failing test does. Results by test tell new failures from old."""
    step = job.contract.steps[at]
    if step.land or any(check.expects_failure for check in step.criteria):
        return True
    return not by_test and all(is_test(each.path) for each in significant(job.plan.of_step(at).values()))
