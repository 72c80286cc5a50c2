"""Making new jobs. Every check that can refuse one comes before it is journaled."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from pactrun.api.brief import Brief
from pactrun.contract.model import Contract
from pactrun.core.change import Effects, accumulate
from pactrun.core.errors import PactError, UsageError
from pactrun.core.text import some
from pactrun.engine import given_plans
from pactrun.engine.readiness import models_for, require_ready
from pactrun.jobs.job import Job
from pactrun.jobs.protected import protected_changes
from pactrun.jobs.records import Created
from pactrun.jobs.store import Store
from pactrun.models.governor import Governor
from pactrun.settings.places import Project
from pactrun.settings.sources import Settings
from pactrun.stage.destinations.branch import starting_revision


def from_brief(
    store: Store,
    settings: Settings,
    job_id: str,
    brief: Brief,
    *,
    branch: str | None = None,
    reuse: Job | None = None,
) -> Created:
    project, contract, blobs = settings.project, brief.contract, store.journal.blobs
    models = models_for(settings, contract)
    require_ready(settings, contract, models)
    revision = None if branch is None else starting_revision(project, branch)
    if reuse and reuse.root != project.root:
        raise UsageError(f"Job {reuse.id} ran in {reuse.root}, so its steps cannot be reused here.")
    budget = contract.terms.budget
    return Created(
        kind="contract" if brief.path else "task",
        project=project.identity(create=True),
        root=str(project.root),
        contract=contract,
        contract_hash=blobs.put(brief.text.encode(), f"job/{job_id}"),
        contract_path=os.path.relpath(brief.path, project.root) if brief.path else None,
        models=models,
        budget=Governor(store.journal, settings).left_today() if budget is None else budget,
        branch=branch,
        revision=revision,
        origin=reuse.id if reuse else None,
        reusable=given_plans.reusable_steps(reuse, contract, revision, blobs, f"job/{job_id}")
        if reuse
        else {},
    )


def undoing(store: Store, job_id: str, origin: Job, action: int | None, paths: Sequence[str]) -> Created:
    effects = given_plans.undoing(origin, action, paths, store.journal.blobs, f"job/{job_id}")
    what = origin.id if action is None else f"{origin.id}.{action}"
    return _given(origin, "undo", _part_of(what, paths), effects)


def landing(store: Store, job_id: str, origin: Job, override: str | None, scratch: Sequence[str]) -> Created:
    holder = f"job/{job_id}"
    unlanded = origin.state != "landed" and bool(origin.plan.changes)
    _require_landable(origin, override, unlanded, scratch)
    work = given_plans.overriding(origin, store.journal.blobs, holder) if unlanded else Effects()
    left = given_plans.with_scratch(store, origin, Project.find(origin.root, store.home), scratch, holder)
    changes = {change.path: change for change in work.changes}
    accumulate(changes, left.changes)
    if not changes:
        raise PactError(f"Nothing of job {origin.id} can land: it is there already, or outside the scope.")
    effects = replace(work, changes=tuple(changes.values()), moved=work.moved + left.moved)
    created = _given(origin, "land", origin.id if unlanded else _part_of(origin.id, scratch), effects)
    protected = tuple(path for path in protected_changes(origin, store.journal.blobs) if path in changes)
    branch, revision = origin.created.branch, origin.created.revision
    return replace(created, override=override, protected=protected, branch=branch, revision=revision)


def relative_to_job(job: Job, here: Path, paths: Sequence[str]) -> list[str]:
    """Paths as typed in the folder `here`, as the job names them."""
    start = here if here.is_relative_to(job.root) or job.root.is_relative_to(here) else job.root
    return [os.path.relpath(start / path, job.root) for path in paths]


def _require_landable(origin: Job, override: str | None, unlanded: bool, scratch: Sequence[str]) -> None:
    job = f"Job {origin.id}"
    if not origin.ended:
        raise UsageError(f"{job} has not ended. For what it needs next, see: pact show {origin.id}")
    if origin.created.kind == "undo":
        raise UsageError(f"{job} is an undo. Run pact undo again instead.")
    if override is not None and not override.strip():
        raise UsageError("--override needs a reason, which goes on the receipt.")
    if origin.state not in ("landed", "answered") and not override:
        raise UsageError(
            f'{job} has ended as {origin.state}. To land it anyway, say why: --override "REASON"'
        )
    if not unlanded and not scratch:
        raise UsageError(f"{job} has no changes left to land. For scratch that it left, use --with PATH.")
    if not unlanded and origin.created.branch:
        raise UsageError(f"{job} has landed on its branch, and Pact adds no commit to an existing one.")


def _part_of(whole: str, paths: Sequence[str]) -> str:
    return f"{some(paths)} of {whole}" if paths else whole


def _given(origin: Job, kind: Literal["undo", "land"], what: str, effects: Effects) -> Created:
    """A job with no steps, whose plan is `effects`."""
    return Created(
        kind=kind,
        project=origin.created.project,
        root=str(origin.root),
        contract=Contract(f"{kind.title()} {what}: {origin.contract.title}", ()),
        contract_hash=origin.created.contract_hash,
        origin=origin.id,
        given=effects,
        masks=dict(origin.plan.masks),
    )
