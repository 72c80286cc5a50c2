"""What the three forms of a receipt say alike: on a terminal, in Markdown and as a page."""

from collections.abc import Iterable

from pactrun.core.text import clip
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.receipt import CriterionAccount, StepAccount
from pactrun.journal import Blobs

_LONGEST_FAILURE = 1_400
TREES: dict[r.OtherTree, str] = {
    "old tests": "with the base's tests and settings",
    "new tests": "with the new tests, on the base's code",
    "earlier step": "without the later steps, to find the one that broke it",
}


def sandbox(confined: r.Confined) -> str:
    return f"{confined.mechanism}, {confined.stage} stage"


def step_outcome(step: StepAccount) -> str:
    state = "reused" if step.reused else step.state
    return f"{state}, {step.attempts} attempts" if step.attempts > 1 else state


def unmet_first(criteria: Iterable[CriterionAccount]) -> list[CriterionAccount]:
    """For a list that may be cut short, which must never lose what failed."""
    return sorted(criteria, key=lambda each: each.met is True)


def failed_command_output(job: Job, blobs: Blobs) -> str:
    """What the step or setup command that stopped the job printed, if that is still stored."""
    last = job.plan.checkpoints[-1].made_by if job.plan.checkpoints else None
    if isinstance(last, r.StepFinished) and not last.ok and last.ran:
        return clip(_stored(last.ran.output.blob, blobs), _LONGEST_FAILURE)
    if isinstance(last, r.SetupFinished) and last.ran.exit_code != 0:
        return clip(_stored(last.ran.output.blob, blobs), _LONGEST_FAILURE)
    return ""


def failed_check_output(criterion: CriterionAccount, blobs: Blobs) -> str:
    """What a check printed, if it failed and that is still stored."""
    if criterion.met is False and criterion.output_sha256:
        return _stored(criterion.output_sha256, blobs)
    return ""


def _stored(blob: str, blobs: Blobs) -> str:
    return blobs.text(blob).strip() if blobs.has(blob) else ""
