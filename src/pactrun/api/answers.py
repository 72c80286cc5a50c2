"""What a person's word on a job means, as the records to journal. Every way of answering comes here."""

import getpass
import os
from collections.abc import Callable
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from pactrun.core.change import Change, Effects
from pactrun.core.errors import PactError, UsageError
from pactrun.core.record import Record
from pactrun.core.transaction import Denied
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.models.governor import Governor

Reply = Callable[[Job], list[Record]]

_SHORTEST_HASH = 8


def resumption(governor: Governor, yes: bool, budget: Decimal | None, job: Job) -> list[Record]:
    if job.ended:
        return []
    at_a_cap = job.question is not None and job.question.kind == "budget"
    if budget is None and at_a_cap and job.contract.terms.budget is None:
        # Nobody chose its budget: it was what was left of the day, so it is that again.
        budget = max(job.questions.budget, governor.spend(job.id).counted_usd + governor.left_today())
    return [r.Adjusted(user_name(), yes, budget)]


def batch_resumption(governor: Governor, yes: bool, job: Job) -> list[Record]:
    """A question that only a person's answer settles is left as it is."""
    question = job.question
    if question and question.kind == "contract" and not job.released:
        return batch_approval(job) if yes else []
    if (yes and not job.questions.yes) or (question and question.kind in ("budget", "stale", "lease")):
        return resumption(governor, yes, None, job)
    return []


def batch_approval(job: Job) -> list[Record]:
    return approval(True, False, None, job) if job.question and not job.released else []


def edit(store: Store, changes: tuple[Change, ...], job: Job) -> list[Record]:
    from pactrun.stage.stage import Stage

    Stage.invalidate(store.folder(job.id))
    return [r.Edited(job.work.unlanded[-1], Effects(changes), user_name())]


def approval(rest: bool, assume_done: bool, keep: Literal["mine", "job"] | None, job: Job) -> list[Record]:
    question = _question_of(job)
    if question.kind in ("budget", "question"):
        raise UsageError(f"Job {job.id} needs more than a yes. Use: {_way_to_reply(job, question)}")
    if assume_done and question.kind != "in_doubt":
        raise UsageError(f"--assume-done is for a step in doubt, and job {job.id} has none.")
    if keep and question.kind != "stale":
        raise UsageError(f"--keep is for a stale plan, and the plan of job {job.id} is not stale.")
    yes = r.Answer(question.kind, question.subject, True, user_name())
    return [replace(yes, rest=rest, assume_done=assume_done, keep=keep)]


def denial(reason: str, job: Job) -> list[Record]:
    question = _question_of(job)
    refusal = r.Answer(question.kind, question.subject, False, user_name(), reason)
    if question.kind == "action":
        return [refusal]
    state: r.Ending = "failed" if question.kind == "in_doubt" else "cancelled"
    why = f"{user_name()} said no, and nothing{' more' * bool(job.landed_changes)} landed. {reason}"
    return [refusal, Denied(user_name()), r.Ended(state, why.strip())]


def answer(text: str, job: Job) -> list[Record]:
    question = _question_of(job)
    if question.kind != "question":
        raise UsageError(
            f"Job {job.id} does not wait for an answer in words. Use: {_way_to_reply(job, question)}"
        )
    if not text.strip():
        raise UsageError(f"The answer is empty. Use: {_way_to_reply(job, question)}")
    return [r.Answer(question.kind, question.subject, True, user_name(), text)]


def if_as_shown(plan: str | None, seq: int | None, reply: Reply) -> Reply:
    """Two questions can be about one plan. `seq`, the number of the job's last event, tells them apart."""

    def checked(job: Job) -> list[Record]:
        advice = f"See: pact show {job.id}"
        if plan is not None and len(plan) < _SHORTEST_HASH:
            raise UsageError(f"Name a plan by at least the first {_SHORTEST_HASH} characters of its hash.")
        if seq not in (None, job.seq):
            raise PactError(f"Job {job.id} has moved on since it was shown, so nothing was done. {advice}")
        records, current = reply(job), job.plan_in_question
        if plan is not None and not current.startswith(plan.lower()):
            raise PactError(f"Job {job.id} now asks about plan {current[:12]}, not that one. {advice}")
        return records

    return checked


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def _question_of(job: Job) -> r.Question:
    if job.question:
        return job.question
    if job.ended:
        raise UsageError(f"Job {job.id} is not waiting: it has ended as {job.state}. See: pact show {job.id}")
    how = "it is queued" if job.state == "queued" else "it was interrupted"
    raise UsageError(f"Job {job.id} is not waiting: {how}. Continue it with: pact resume {job.id}")


def _way_to_reply(job: Job, question: r.Question) -> str:
    match question.kind:
        case "budget":
            return f"pact resume {job.id} --budget USD"
        case "question":
            return f'pact answer {job.id} "TEXT"'
    return f"pact approve {job.id}, or pact deny {job.id}"
