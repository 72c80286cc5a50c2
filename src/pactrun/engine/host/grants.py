"""Holding a skill to what it was approved for."""

from collections.abc import Iterable

from pactrun.core.change import Change, significant
from pactrun.core.text import one_line, some
from pactrun.engine.recorder import StepRefused
from pactrun.jobs.job import Job


def hold_to_grant(
    job: Job, *, kinds: Iterable[str] = (), programs: Iterable[str] = (), changes: tuple[Change, ...] = ()
) -> None:
    """A skill runs with nobody watching, so one step beyond what was approved ends it."""
    if grant := job.created.grants.get(job.current[0]):
        beyond = [f"the action {kind}" for kind in sorted(set(kinds) - set(grant.actions))]
        beyond += [f"the program {one_line(name)}" for name in sorted(set(programs) - set(grant.programs))]
        beyond += [f"the path {one_line(c.path)}" for c in significant(changes) if not grant.covers(c.path)]
        if beyond:
            raise StepRefused(f"needs {some(beyond)}, which the skill was not approved for")
