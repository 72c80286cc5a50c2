"""What a person would most likely type next."""

import os
import shlex

from pactrun.core.change import significant
from pactrun.jobs.job import Job
from pactrun.jobs.manifests import installs
from pactrun.jobs.records import Question
from pactrun.stage.caches import is_cache
from pactrun.stage.secrets import is_secret_name


def next_commands(job: Job, state: str) -> list[str]:
    if state == "undone":
        return [f"pact diff {job.id}"]
    if state == "landed" and job.created.branch:
        fetch = "git fetch --all && " if job.created.remote else ""
        return [f"{fetch}git switch {shlex.quote(job.created.branch)}", *installs_for(job)]
    own = installs_for(job) if state == "landed" else []
    return [*own, *(f"pact {command}" for command in _pact_commands(job, state))]


def installs_for(job: Job) -> list[str]:
    """What brings the user's own environment up to date with the job's dependencies."""
    journaled = (each for step in job.work.steps if step.finished for each in step.finished.install)
    changed = (change.path for change in job.plan.ordered if change.after)
    return list(dict.fromkeys([*installs(changed), *journaled]))


def _pact_commands(job: Job, state: str) -> list[str]:
    diff = [f"diff {job.id}"] if job.plan.changes else []
    if job.created.parent:
        return [*diff, f"show {job.created.parent}"]
    if job.question:
        return _answers(job, job.question, diff)
    if not job.ended:
        return [f"watch {job.id}" if state == "running" else f"resume {job.id}"]
    if job.created.remote:
        return diff
    if state in ("landed", "answered"):
        undo = [f"undo {job.id}"] if state == "landed" else []
        scratch = [f"land {job.id} --with {shlex.quote(path)}" for path in job.plan.left if _is_output(path)]
        return undo + scratch[:1]
    return diff + _second_chances(job)


def _answers(job: Job, question: Question, diff: list[str]) -> list[str]:
    approve, deny = f"approve {job.id}", f"deny {job.id}"
    if question.conflict:
        return [approve, f"{approve} --keep mine", f"{approve} --keep job"]
    match question.kind:
        case "budget":
            return []  # Its text says which cap it is, and how to raise that one.
        case "question":
            return [f'answer {job.id} "TEXT"']
        case "in_doubt":
            return [approve, f"{approve} --assume-done", deny]
    return [*diff, approve, deny]


def _second_chances(job: Job) -> list[str]:
    """For work that did not land."""
    if not job.contract.steps or not job.began:
        return []
    commands = []
    if path := job.created.contract_path:
        shortest = min(path, os.path.normpath(job.root / path), key=len)
        commands.append(f"run {shlex.quote(shortest)} --from {job.id}")
    if any(not job.contract.scope.objection(change.path) for change in significant(job.plan.ordered)):
        commands.append(f'land {job.id} --override "REASON"')
    return commands


def _is_output(path: str) -> bool:
    return not is_cache(path) and not any(name == ".git" or is_secret_name(name) for name in path.split("/"))
