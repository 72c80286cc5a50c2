"""Beginning a job."""

from pactrun.core.errors import UsageError
from pactrun.engine.executor import Executor
from pactrun.engine.rebasing import rebase_job
from pactrun.jobs import records as r


def begin(executor: Executor) -> None:
    """Prove that there is a sandbox, get the contract approved, and take the base."""
    job, recorder = executor.job, executor.recorder
    if job.has_work:
        try:
            executor.confine()
        except UsageError as error:
            recorder.record(r.Ended("failed", str(error)))
            raise
    contract, text = job.created.contract_hash, "Run this contract?"
    if job.contract.doubts:
        text = f"This contract can be read in two ways. {job.contract.doubts[0]} Run it as read?"
    if (
        job.created.kind != "contract"
        or job.created.parent
        or job.created.approved
        or recorder.decide(r.Question("contract", contract, text, contract))
    ):
        if job.has_work:
            rebase_job(executor)
        if not job.question:
            recorder.record(r.Began())
