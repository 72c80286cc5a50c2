"""What the buttons do: the operations of `Pact`, bound to the question that the page showed."""

from collections.abc import Callable, Mapping

from pactrun.api import Pact, PactError, Summary, UsageError
from pactrun.api.following import detach
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.jobs.job import Job


def plan_in_question(job: Job) -> str:
    return (job.question.plan_hash if job.question else None) or job.plan_hash


def perform(pact: Pact, name: str, action: str, form: Mapping[str, str]) -> str:
    """Returns the job to look at next."""
    if action == "cancel":
        return pact.cancel(name).job
    if action == "undo":
        return pact.undo(name).job  # It stops at once, to show its plan and ask.
    with _Reply(pact, form) as reply:
        operations: dict[str, Callable[[], Summary]] = {
            "approve": lambda: reply.approve(name),
            "approve-rest": lambda: reply.approve(name, rest=True),
            "assume-done": lambda: reply.approve(name, assume_done=True),
            "keep-mine": lambda: reply.approve(name, keep="mine"),
            "keep-job": lambda: reply.approve(name, keep="job"),
            "deny": lambda: reply.deny(name, form.get("reason", "")),
            "answer": lambda: reply.answer(name, form.get("text", "")),
            "resume": lambda: reply.resume(name, budget=form.get("budget", "").strip() or None),
        }
        if action not in operations:
            raise UsageError(f'There is no action "{one_line(action, 40)}".')
        summary = operations[action]()
    if summary.state in ("running", "interrupted"):
        detach(pact, summary.job)
    return summary.job


class _Reply(Pact):
    """Records one decision, if the job still is as the page showed it, and leaves the work to an engine."""

    def __init__(self, pact: Pact, form: Mapping[str, str]) -> None:
        super().__init__(pact.settings.project.root, environ=pact.settings.environ)
        # Two questions can be about one plan, so its hash alone would not tell them apart.
        self._shown = form.get("plan"), form.get("seq")

    def _continue(
        self, job: str, decide: Callable[[Job], list[Record]], until: Callable[[Job], bool] = lambda _: False
    ) -> Summary:
        def if_as_shown(loaded: Job) -> list[Record]:
            """Called under the job's lock, so nothing can come between the comparison and the answer."""
            if self._shown != (plan_in_question(loaded), str(loaded.seq)):
                raise PactError(
                    f"Job {loaded.id} has moved on since the page showed it, so nothing was done."
                )
            return decide(loaded)

        return super()._continue(job, if_as_shown, until=lambda _: True)
