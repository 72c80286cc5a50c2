"""What a person would most likely type next."""

import os
import shlex
from decimal import Decimal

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


def way_on(job: Job, state: str) -> str | None:
    """For a job that has not succeeded, the one command that goes on with it."""
    ways = (each for each in _pact_commands(job, state) if not each.startswith(("diff ", "shell ")))
    return next((f"pact {command}" for command in ways), None)


def steps_to_land(job: Job) -> int:
    """How many of a stopped job's first steps are worth landing by themselves. 0 if none is."""
    if job.state not in ("refused", "failed", "cancelled") or job.was_denied or job.lands_by_step:
        return 0
    ends = (job.ended.step if job.ended else None, job.work.cursor, len(job.work.steps) - 1)
    good = [at for at in job.work.unlanded if at < next(end for end in ends if end is not None)]
    return good[-1] + 1 if any(map(job.plan.of_step, good)) and not job.created.through else 0


def installs_for(job: Job) -> list[str]:
    """What brings the user's own environment up to date with the job's dependencies."""
    journaled = (each for step in job.work.steps if step.finished for each in step.finished.install)
    changed = (change.path for change in job.plan.whole if change.after)
    return list(dict.fromkeys([*installs(changed, job.root), *journaled]))


def _pact_commands(job: Job, state: str) -> list[str]:
    diff = [f"diff {job.id}"] if job.plan.whole else []
    if job.created.parent:
        return [*diff, f"show {job.created.parent}"]
    if job.question:
        return _answers(job, job.question, diff)
    if not job.ended:
        name = job.created.member.batch if job.created.member and state != "running" else job.id
        return [f"watch {name}" if state == "running" else f"resume {name}"]
    if state in ("landed", "answered"):
        if job.created.remote:
            return diff
        undo = [f"undo {job.id}"] if state == "landed" else []
        scratch = [f"land {job.id} --with {shlex.quote(path)}" for path in job.plan.left if _is_output(path)]
        return undo + scratch[:1]
    return diff + _second_chances(job)


def _answers(job: Job, question: Question, diff: list[str]) -> list[str]:
    approve, deny = f"approve {job.id}", f"deny {job.id}"
    if question.conflict:
        first = f"revise {job.id}" if job.created.branch and job.created.kind != "land" else approve
        return [first, f"{approve} --keep mine", f"{approve} --keep job"]
    match question.kind:
        case "budget":
            return _raising(job, question)
        case "question":
            return [f'answer {job.id} "TEXT"']
        case "lease":
            return [f"resume {job.id}", approve, deny]
        case "in_doubt":
            return [approve, f"{approve} --assume-done", deny]
        case "contract" if job.created.member and not job.released:
            return [f"approve {job.created.member.batch}", f"cancel {job.created.member.batch}"]
        case "stale" if job.waits_for_its_branch:
            return [f"resume {job.id}", deny]
    has_result = question.kind not in ("contract", "action") and any(
        s.kind == "agent" for s in job.contract.steps
    )
    return [*diff, approve, *[f'revise {job.id} "FEEDBACK"'] * (has_result and not job.created.through), deny]


def _raising(job: Job, question: Question) -> list[str]:
    """The question's text says which cap it is, and how to raise the others."""
    if question.cap != "job":
        return [f"resume {job.id}"]
    return [f"resume {job.id} --budget {max(2 * job.questions.budget, Decimal(1)):.2f}"]


def _second_chances(job: Job) -> list[str]:
    """For work that did not land."""
    created = job.created
    if created.through:
        return [f"revise {created.origin}"]
    if created.kind not in ("contract", "task", "skill") or not (job.began or created.member):
        return []
    has_agent = any(step.kind == "agent" for step in job.contract.steps)
    needs_words = job.was_denied and job.plan.pending and not job.denial
    commands = [f'revise {job.id} "FEEDBACK"'] * has_agent if needs_words else [f"revise {job.id}"]
    if job.began and created.contract_path and not created.remote and not job.was_denied:
        commands.append(_run_again(job, created.contract_path))
    if through := steps_to_land(job):
        commands.append(f"land {job.id} --through {through}")
    elif any(not job.contract.scope.objection(change.path) for change in significant(job.plan.pending)):
        commands.append(f'land {job.id} --override "REASON"')
    return commands


def _run_again(job: Job, path: str) -> str:
    """For after an edit to the contract."""
    created = job.created
    words = ["run", min(path, os.path.normpath(job.root / path), key=len), "--from", job.id, *created.flags]
    if created.branch:
        words += ["--onto" if job.follows_its_branch else "--branch", created.branch]
    switches = {"--pr": created.pr, "--yes": created.yes, "--review": created.review}
    return shlex.join([*words, *(flag for flag, is_set in switches.items() if is_set)])


def _is_output(path: str) -> bool:
    return not is_cache(path) and not any(name == ".git" or is_secret_name(name) for name in path.split("/"))
