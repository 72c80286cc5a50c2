"""The verdicts that need no model."""

from pactrun.contract.model import Contract
from pactrun.core.text import one_line
from pactrun.jobs.job import Job
from pactrun.jobs.records import Verdict


def verdict_by_rule(
    contract: Contract, *, has_verifier: bool, lack: str | None = None
) -> tuple[Verdict, str] | None:
    """The verdict and its reason, given that every check is met. None: the verifier decides."""
    criteria = contract.all_criteria
    if lack:
        return None if has_verifier else ("INCONCLUSIVE", f"{lack}, and no verifier is configured")
    has_prose = any(criterion.command is None for criterion in criteria)
    if not has_prose and all(step.kind == "command" or step.ticked for step in contract.steps):
        return "CONFIRMED", "Every command and check succeeded" if criteria else "Every command succeeded"
    if has_verifier:
        return None
    if criteria and not has_prose:
        return "CONFIRMED", "Every criterion is a check, and every check passed"
    subject = "the criteria that are not checks" if criteria else "a task that has no checks"
    return "INCONCLUSIVE", f"No verifier is configured to judge {subject}"


def lack_of_proof(job: Job) -> str | None:
    """Why the checks show nothing, although they pass."""
    if job.proof.ruling and (empty := job.proof.ruling.empty):
        return f"The check `{one_line(empty, 80)}` ran no test"
    agents = sum(step.kind == "agent" and not step.ticked for step in job.contract.steps)
    checks = [(due.check, job.proof.baseline.get(due.check.command or "")) for due in job.proof.results]
    if job.created.landed or not (agents and checks and len(job.idle_agent_steps()) == agents):
        return None
    if all(before and before.passed(check) for check, before in checks):
        return "The agent changed nothing, and every check passed already"
    # A check that reaches the network can show work that left no file.
    has_effects = job.plan.whole or any(each.allowed for each in job.work.connections)
    return None if has_effects else "The agent changed nothing"
