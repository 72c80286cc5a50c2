"""Deciding whether the work is done. A model can refuse a result; it cannot overrule a failing check."""

from msgspec.structs import replace

from pactrun.core.text import count, one_line, some
from pactrun.engine import checks
from pactrun.engine.blame import blame
from pactrun.engine.executor import Executor
from pactrun.engine.models import Models
from pactrun.engine.rebasing import rebase_job
from pactrun.engine.repair import reopen, step_to_repair, why_not_again
from pactrun.engine.usage_limits import wait_out
from pactrun.evidence.by_rule import lack_of_proof, verdict_by_rule
from pactrun.evidence.feedback import feedback
from pactrun.evidence.touched import TestChanges
from pactrun.jobs import merge_queue
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.proof import Due

_ANSWERED = r.Ended("answered", "No file changed. The answer is the model's own, and is not verified.")


def judge_failed_checks(executor: Executor) -> None:
    job, recorder = executor.job, executor.recorder
    assert job.proof.ruling
    first, *others = unmet = job.proof.ruling.unmet
    everything = {due: checks.evidence_of(recorder, due) for due in job.checks_due()}
    failed = {each: everything[Due(each.step, each.criterion)] for each in unmet}
    own = {check.command for check in job.contract.all_criteria}
    owners = (
        peer for peer in job.proof.peers for check in peer.checks if check.command == first.criterion.command
    )
    whose = "" if first.criterion.command in own else f" of job {next(owners).job}"
    reason = f"The check `{one_line(first.criterion.command or '', 80)}`{whose} {first.reason}"
    reason += f", and {count(len(others), 'other')} failed too" if others else ""
    if job.proof.drafts:
        _ask_about_drafts(executor, reason)
        return
    if job.proof.judged is None:
        recorder.record(r.Judged(job.plan.hash, "CONTRADICTED", reason))
    if stuck := next(
        (e for e in failed.values() if e.result.cannot_start and e.base and e.base.cannot_start), None
    ):
        said = one_line(stuck.result.output.strip().rpartition("\n")[2], 160)
        problem = (
            f"The check `{one_line(stuck.check.command or '', 80)}` cannot start, before the work or after it"
        )
        recorder.record(
            r.Ended("refused", f"{problem} ({said}). Install what it needs, or add that to setup:.")
        )
        return
    blamed = blame(executor, Due(first.step, first.criterion), failed[first])
    if blamed is not None and len(job.contract.steps) > 1:
        reason = f"Step {blamed + 1} broke a check. {reason}"
    if job.plan.others_moved:
        reason += f" (meanwhile somebody else changed {some(job.plan.others_moved)})"
    touched = TestChanges(job, recorder.blobs, list(everything.values())).touched
    holdout = bool(job.contract.terms.holdout)
    told = (feedback(evidence, touched, each.reason, holdout=holdout) for each, evidence in failed.items())
    others_work = merge_queue.account(merge_queue.since_its_first_base(recorder.store, job))
    _repair_or_refuse(executor, reason, "\n\n".join([*dict.fromkeys(told), others_work]), blamed)


def judge(executor: Executor, models: Models) -> None:
    """Every step is done and every check has passed."""
    job, has_verifier = executor.job, "verifier" in models.names
    if not job.plan.whole and (objection := _last_objection(job)):
        executor.recorder.record(r.Ended("refused", f"Nothing changed, because {objection}."))
    elif job.only_answered and not _could_be_a_false_done(job, has_verifier=has_verifier):
        executor.recorder.record(_ANSWERED)
    elif unseen := job.plan.unseen:
        reason = f"A step wrote to {some(unseen)} or moved it. It is hidden from steps, so that does not land"
        executor.recorder.record(r.Judged(job.plan.hash, "INCONCLUSIVE", reason))
    elif ruled := verdict_by_rule(job.contract, has_verifier=has_verifier, lack=lack_of_proof(job)):
        executor.recorder.record(r.Judged(job.plan.hash, *ruled))
    elif known := job.proof.verified.get(job.plan.files):
        executor.recorder.record(replace(known, plan_hash=job.plan.hash))
    else:
        from pactrun.engine.verifier import verify

        wait_out(executor.recorder)
        if judged := verify(executor, models):
            # It has not seen the answer, and has confirmed only that the task asked for no work.
            is_an_answer = job.only_answered and judged.verdict == "CONFIRMED" and not job.created.landed
            executor.recorder.record(_ANSWERED if is_an_answer else judged)


def repair_or_refuse(executor: Executor) -> None:
    judged = executor.job.proof.judged
    assert judged
    findings = (f"- {each.evidence}" for each in judged.findings if each.verdict != "CONFIRMED")
    _repair_or_refuse(
        executor, "The verifier found that the work is not done", "\n".join([judged.evidence, *findings])
    )


def _ask_about_drafts(executor: Executor, reason: str) -> None:
    """The user's half-made edit may be to blame, which is no reason to refuse or to pay for a repair."""
    job = executor.job
    text = f"{reason} with your uncommitted changes to {some(job.proof.drafts)}. Check again?"
    if answer := executor.recorder.decide(
        r.Question("stale", f"drafts/{job.plan.hash}", text, job.plan.hash)
    ):
        rebase_job(executor, answered=answer)


def _repair_or_refuse(executor: Executor, reason: str, evidence: str, blamed: int | None = None) -> None:
    job = executor.job
    if not reopen(executor, reason, evidence, blamed):
        suspects = (blamed, step_to_repair(job), job.work.last_finished)
        step = next((each for each in suspects if each is not None), None)
        executor.recorder.record(r.Ended("refused", f"{reason}.{why_not_again(job, blamed)}", step))


def _could_be_a_false_done(job: Job, *, has_verifier: bool) -> bool:
    """The verifier never sees a worker's own words, so it cannot judge the answer to a question.

    It can tell that a task asked for work, and that none was done.
    """
    if job.created.kind == "draft":
        return False
    tried = any(action.action.startswith("file_") for action in job.work.actions)
    return tried or has_verifier


def _last_objection(job: Job) -> str | None:
    return next((action.objection for action in reversed(job.work.actions) if action.objection), None)
