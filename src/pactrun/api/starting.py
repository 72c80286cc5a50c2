"""Making new jobs. Every check that can refuse one comes before it is journaled."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from pactrun.api.brief import Brief
from pactrun.api.permissions import models_for, require_ready
from pactrun.contract.model import Contract
from pactrun.core.change import Effects, accumulate
from pactrun.core.errors import PactError, UsageError
from pactrun.core.text import some
from pactrun.jobs import derived
from pactrun.jobs.job import Job
from pactrun.jobs.records import Created
from pactrun.jobs.store import Store
from pactrun.models.governor import Governor
from pactrun.settings.places import Project
from pactrun.settings.sources import Settings
from pactrun.stage.branch import starting_revision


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
        reusable=derived.reusable_steps(reuse, contract, revision, blobs, f"job/{job_id}") if reuse else {},
    )


def undoing(store: Store, job_id: str, origin: Job, action: int | None, paths: Sequence[str]) -> Created:
    effects = derived.undoing(origin, action, paths, store.journal.blobs, f"job/{job_id}")
    what = origin.id if action is None else f"{origin.id}.{action}"
    return _given(
        origin,
        "undo",
        f"Undo {some(paths) + ' of ' if paths else ''}{what}: {origin.contract.title}",
        effects,
    )


def landing(store: Store, job_id: str, origin: Job, override: str | None, scratch: Sequence[str]) -> Created:
    holder = f"job/{job_id}"
    unlanded = origin.state != "landed" and bool(origin.changes)
    if not origin.ended:
        raise UsageError(f"Job {origin.id} has not ended. Approve, resume or cancel it instead.")
    if origin.created.kind == "undo":
        raise UsageError(f"Job {origin.id} is an undo. Run pact undo again instead.")
    if override is not None and not override.strip():
        raise UsageError("--override needs a reason, which goes on the receipt.")
    if origin.state not in ("landed", "answered") and not override:
        raise UsageError(
            f'Job {origin.id} is {origin.state}. To land its work all the same, say why: --override "REASON"'
        )
    if not unlanded and not scratch:
        raise UsageError(
            f"Job {origin.id} has no changes left to land. For scratch that it left, use --with PATH."
        )
    if scratch and origin.created.branch and not unlanded:
        raise UsageError(
            f"Job {origin.id} has landed on its branch, and Pact adds no commit to an existing one."
        )

    effects = derived.overriding(origin, store.journal.blobs, holder) if unlanded else Effects()
    changes = {change.path: change for change in effects.changes}
    project = Project.find(origin.root, store.home)
    left = derived.with_scratch(store, origin, project, scratch, holder)
    accumulate(changes, left.changes)
    if not changes:
        raise PactError(f"Nothing of job {origin.id} can land: it is there already, or outside the scope.")
    title = f"Land {some(scratch) + ' of ' if not unlanded else ''}{origin.id}: {origin.contract.title}"
    created = _given(
        origin,
        "land",
        title,
        replace(effects, changes=tuple(changes.values()), moved=effects.moved + left.moved),
    )
    return replace(created, override=override, branch=origin.created.branch, revision=origin.created.revision)


def relative_to_job(job: Job, here: Path, paths: Sequence[str]) -> list[str]:
    """Paths as typed in the folder `here`, as the job names them."""
    start = here if here.is_relative_to(job.root) or job.root.is_relative_to(here) else job.root
    return [os.path.relpath(start / path, job.root) for path in paths]


def _given(origin: Job, kind: Literal["undo", "land"], title: str, effects: Effects) -> Created:
    return Created(
        kind=kind,
        project=origin.created.project,
        root=origin.created.root,
        contract=Contract(title, ()),
        contract_hash=origin.created.contract_hash,
        origin=origin.id,
        given=effects,
    )
