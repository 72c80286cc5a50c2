"""Which checks must pass at this point of a job. No I/O.

After a step, its own do. Before a landing, so do those of the earlier steps, whatever else passed on the
base, and those of the jobs that have landed at the same destination. At the end, all of the contract's do.
"""

from typing import NamedTuple

from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.jobs.plan import Plan
from pactrun.jobs.proof import Due, Proof
from pactrun.jobs.records import Created
from pactrun.jobs.work import Work


class DueChecks(NamedTuple):
    created: Created
    work: Work
    plan: Plan
    proof: Proof
    is_before_a_landing: bool

    def checks(self, *, rebased: bool) -> list[Due]:
        work, contract, fresh = self.work, self.created.contract, self._steps_as_they_left_it(rebased=rebased)
        is_done = work.cursor is None and self.created.through is None
        due: list[Due | None] = []
        for index in (
            range(len(work.steps)) if self.is_before_a_landing and self.created.v > 1 else sorted(fresh)
        ):
            must_hold = is_done or work.steps[index].state == "done"
            for check in contract.steps[index].criteria:
                if index in fresh or check.lasts:
                    due.append(Due(index, check) if must_hold else self._guard(index, check))
        if self.is_before_a_landing:
            due += (Due(None, check) if is_done else self._guard(None, check) for check in contract.criteria)
            due += self._of_peers({each.check.command for each in due if each})
        return [each for each in due if each and each.check.command]

    def _steps_as_they_left_it(self, *, rebased: bool) -> set[int]:
        """The steps all of whose checks apply, also those that speak only of the files right after them."""
        work, is_old = self.work, self.created.v == 1
        steps = set() if work.last_finished is None else {work.last_finished}
        if work.cursor is None and is_old:
            steps |= {index for index, step in enumerate(self.created.contract.steps) if step.ticked}
        if work.cursor is None and rebased:
            last_change = max(filter(self.plan.of_step, range(len(work.steps))), default=0)
            steps.update(
                at for at in (range(len(work.steps)) if is_old else work.unlanded) if at >= last_change
            )
        return steps

    def _guard(self, step: int | None, check: Criterion) -> Due | None:
        """As much of a check that is not due yet as passed on the base, and so must not be broken."""
        if not (before := self.proof.baseline.get(check.command or "")):
            return None
        if before.passed(check):
            return Due(step, check)
        has_tests = before.report and before.failed_tests and not check.expects_failure
        return Due(None, replace(check, tolerant=True)) if has_tests else None

    def _of_peers(self, own: set[str | None]) -> list[Due | None]:
        """One of them runs on the base only once it has failed, to tell whether this job is the cause."""
        checks = {check.command: check for peer in self.proof.peers for check in peer.checks}
        return [
            self._guard(None, check) if self.proof.on_this_base(check) else Due(None, check)
            for command, check in checks.items()
            if command not in own
        ]
