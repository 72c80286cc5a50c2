"""Making a job for the fleet. Every check that can refuse one comes before it is journaled."""

import os
from typing import get_args

from pactrun.api.brief import Brief
from pactrun.api.destination import Destination, with_ticks_of
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.git.command import GitError, git
from pactrun.git.remote import Remote
from pactrun.jobs import merge_queue
from pactrun.jobs.records import Created
from pactrun.jobs.store import Store
from pactrun.models.call import Role
from pactrun.models.roles import choose_models
from pactrun.reports.pull_request import plan_pull_request
from pactrun.settings.sources import Settings
from pactrun.stage.destinations.branch import in_the_way, require_branch_name


def fleet_job(
    store: Store, settings: Settings, job_id: str, brief: Brief, destination: Destination, revision: str
) -> Created:
    project, remote = settings.project, Remote.of(settings)
    branch, contract = destination.branch or "", brief.contract
    path = os.path.relpath(brief.path, project.root) if brief.path else None
    commit = _tip(settings, remote, branch, onto=destination.onto) or _commit(settings, remote, revision)
    if path and destination.onto:
        contract = with_ticks_of(contract, project, commit, path)
    # Those that were named. The defaults follow from a key, and the keys that count are the workers'.
    named = any(settings.get(role) for role in get_args(Role))
    budget = brief.contract.terms.budget
    created = Created(
        kind="contract" if brief.path else "task",
        project=remote.project,
        root=project.prefix or ".",
        contract=contract,
        contract_hash=store.journal.blobs.put(brief.text.encode(), f"job/{job_id}"),
        contract_path=path,
        models=choose_models(settings) if named else {},
        budget=settings.get("daily_cap") if budget is None else budget,
        branch=branch,
        revision=commit,
        remote=remote.name,
        onto=destination.onto,
        pr=plan_pull_request(settings, branch, settings.get("fleet_remote") or "origin")
        if destination.pr
        else None,
    )
    return merge_queue.joining(store, created)


def _commit(settings: Settings, remote: Remote, revision: str) -> str:
    top, prefix, shown = settings.project.top, settings.project.prefix, one_line(revision, 80)
    try:
        commit = (
            git(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        )
    except GitError:
        raise UsageError(f'"{shown}" names no commit in this repository.') from None
    if not remote.has(top, commit):
        raise UsageError(
            f"{shown} ({commit[:12]}) is not on {remote.name}, so no worker can fetch it. Push it first."
        )
    if prefix and not git(top, "ls-tree", commit, "--", prefix):
        raise UsageError(f"{shown} has no folder {prefix}. Commit and push it, or run Pact in another.")
    return commit


def _tip(settings: Settings, remote: Remote, branch: str, *, onto: bool) -> str | None:
    """None if the branch is still to be made."""
    require_branch_name(settings.project, branch)
    refs = remote.refs(settings.project.top)
    if onto and (tip := refs.get(f"refs/heads/{branch}")):
        remote.fetch(settings.project.top, tip)
        return tip
    if taken := in_the_way(refs, branch):
        raise UsageError(
            f"Branch {taken[0]} exists on {remote.name}, so {branch} cannot be made. Choose another name."
        )
    return None
