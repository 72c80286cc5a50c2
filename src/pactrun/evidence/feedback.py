"""What a repair is told of a check that is not met."""

import re

from pactrun.core.text import clip, count, one_line
from pactrun.evidence.judge import Evidence, Touched, new_failures, unexplained_losses

_EXPLAINED, _NAMED = 8, 40


def feedback(evidence: Evidence, touched: Touched, reason: str, *, holdout: bool) -> str:
    run = evidence.result
    failed = new_failures(evidence.check, run.tests, evidence.before)
    gone = [] if failed else unexplained_losses(evidence, touched)
    lines = [f"$ {evidence.check.command}"]
    if holdout:
        return "\n".join([*lines, *_names_only(evidence, failed or gone), f"[{reason}]"])
    for at, name in enumerate(failed[:_NAMED]):
        before = evidence.before.tests.get(name)
        was = " (it passed before your work)" if before and before.status == "passed" else ""
        lines.append(f"FAILED {one_line(name, 300)}{was}")
        if at < _EXPLAINED and (why := run.tests.tests[name].why.strip()):
            lines.append(clip(why, 8_000 // min(len(failed), _EXPLAINED)))
    lines += [f"DID NOT RUN {one_line(name, 300)}" for name in gone[:_NAMED]]
    if (more := len(failed or gone) - _NAMED) > 0:
        lines.append(f"and {more} more")
    if not any(run.tests.tests[name].why.strip() for name in failed):
        lines.append(clip(run.output, 8_000).rstrip("\n"))
    return "\n".join([*lines, f"[{reason}]"])


def _without_parameters(name: str) -> str:
    """pytest puts them in brackets, and Go after a slash."""
    return re.sub(r"(\bTest\w*)/.*", r"\1", name.partition("[")[0])


def _names_only(evidence: Evidence, tests: list[str]) -> list[str]:
    """The code under test can read the held-out tests, and could put them in any message or new name."""
    known = dict.fromkeys(_without_parameters(name) for name in tests if name in evidence.before.tests)
    lines = [f"NOT PASSED {one_line(name, 200)}" for name in list(known)[:_NAMED]]
    if unnamed := sum(name not in evidence.before.tests for name in tests):
        lines.append(f"NOT PASSED {count(unnamed, 'test')} that the base did not run")
    return [*lines, "Some tests are held out from you, so the output is not shown."]
