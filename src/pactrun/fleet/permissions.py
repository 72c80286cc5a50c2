"""The permission table of a job on the fleet.

What this machine has, of variables, folders and keys, has no bearing on the job.
"""

from msgspec.structs import replace

from pactrun.core.text import dollars
from pactrun.engine.readiness import backends_in_use, roles_in_use
from pactrun.jobs.job import Job
from pactrun.jobs.records import Confined
from pactrun.jobs.store import Store
from pactrun.reports.permissions import Permissions, permissions
from pactrun.settings.sources import Settings

_SAME_ON_ANY_MACHINE = ("Pushes", "May change", "Never", "Network", "Sandbox", "Limits")


def permissions_on_worker(
    store: Store, settings: Settings, job: Job, confined: Confined | None
) -> Permissions:
    assert job.created.revision
    created, terms = job.created, job.contract.terms
    models = job.taken.models if job.taken else created.models
    without_variables = replace(job.contract, terms=replace(terms, env=()))
    here = permissions(store, settings, without_variables, models, confined, created)
    agents: dict[str, str] = {
        **{role.title(): model for role, model in roles_in_use(job.contract, models).items()},
        "Backend": ", ".join(name for name in backends_in_use(job.contract) if name != "builtin"),
    }
    paid = {role: [f"{name}, paid for by the worker"] for role, name in agents.items() if name}
    cap = f"{dollars(job.questions.budget)} at most, within the fleet's daily cap"
    rows = {
        "Project": [f"{created.remote} at {job.created.revision[:12]}; uncommitted work is left out"],
        "Lands on": [f"{'branch' if created.onto else 'new branch'} {created.branch} of that remote"],
        **{name: here.rows.get(name, []) for name in _SAME_ON_ANY_MACHINE},
        "May read": [", ".join(["the project", "the worker's system and toolchains", *(terms.read or ())])],
        "Variables": [f"{', '.join(terms.env)} (the worker's)"] if terms.env else [],
        **paid,
        "Budget": [cap if paid else "no model is called"],
    }
    return Permissions(
        {name: lines for name, lines in rows.items() if lines}, here.warnings, is_capped=bool(paid)
    )
