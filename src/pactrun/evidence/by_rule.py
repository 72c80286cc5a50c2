"""The verdicts that need no model."""

from pactrun.contract.model import Contract
from pactrun.jobs.records import Verdict


def verdict_by_rule(contract: Contract, *, has_verifier: bool) -> tuple[Verdict, str] | None:
    """The verdict and its reason, given that every check passes. None: the verifier decides."""
    criteria = contract.all_criteria
    has_prose = any(criterion.command is None for criterion in criteria)
    if not has_prose and all(step.kind == "command" or step.ticked for step in contract.steps):
        return "CONFIRMED", "Every command and check succeeded" if criteria else "Every command succeeded"
    if has_verifier:
        return None
    if criteria and not has_prose:
        return "CONFIRMED", "Every criterion is a check, and every check passed"
    subject = "the criteria that are not checks" if criteria else "a task that has no checks"
    return "INCONCLUSIVE", f"No verifier is configured to judge {subject}"
