"""What a job has cost."""

from decimal import Decimal

from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.models.governor import Governor
from pactrun.models.ledger import Spend
from pactrun.settings.sources import Settings


def spend_of(store: Store, job: Job, settings: Settings) -> Spend:
    """A sub-job spends from its parent's budget, so its own share is the sum of its replies."""
    if not job.created.parent:
        return Governor(store.journal, settings).spend(job.id)
    known = sum((reply.cost_usd for reply in job.work.replies if reply.cost_usd), Decimal(0))
    unpriced = sum(reply.cost_usd is None for reply in job.work.replies)
    return Spend(
        cost_usd=None if unpriced else known,
        counted_usd=known,
        calls=len(job.work.replies),
        unpriced_calls=unpriced,
        input_tokens=sum(reply.input_tokens or 0 for reply in job.work.replies),
        output_tokens=sum(reply.output_tokens or 0 for reply in job.work.replies),
    )
