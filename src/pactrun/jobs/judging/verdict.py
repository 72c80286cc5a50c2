"""Deciding whether the work is done. A model can refuse a result; it cannot overrule a failing check."""

from pactrun.core.text import count, one_line, some
from pactrun.jobs import records as r
from pactrun.jobs.engine import Engine
from pactrun.jobs.job import Job
from pactrun.jobs.judging import checks
from pactrun.jobs.judging.by_rule import verdict_by_rule
from pactrun.jobs.judging.repair import reopen, why_not_again


def judge_failed_checks(engine: Engine) -> None:
    job = engine.job
    failed = checks.failures(job)
    (due, ran), others = failed[0], len(failed) - 1
    reason = f"The check `{one_line(due.check.command or '', 80)}` {ran.ending}"
    reason += f", not {due.check.exits}" if due.check.exits else ""
    reason += f", and {count(others, 'other')} failed too" if others else ""
    if job.judged is None:
        # Somebody else's half-made edit can fail a check, and a second look is cheaper than a repair.
        first_look = job.last_finished is not None and not job.steps[job.last_finished].attempt.rechecked
        if first_look and (moved := engine.others_moved().paths):
            engine.record(r.Rechecking(f"{reason}, but {some(moved)} changed meanwhile", moved))
            return
        engine.record(r.Judged(job.plan_hash, "CONTRADICTED", reason))
    reason += f" (meanwhile somebody else changed {some(job.others_moved)})" if job.others_moved else ""
    evidence = "\n\n".join(
        f"$ {due.check.command}\n{engine.read(ran.output)}[{ran.ending}]" for due, ran in failed
    )
    _repair_or_refuse(engine, reason, evidence)


def judge(engine: Engine) -> None:
    """Every step is done and every check has passed."""
    job = engine.job
    if not job.changes and (objection := _last_objection(job)):
        engine.record(r.Ended("refused", f"Nothing changed, because {objection}."))
    elif job.only_answered and not _could_be_a_false_done(engine):
        engine.record(
            r.Ended("answered", "No file changed. The answer is the model's own, and is not verified.")
        )
    elif ruled := verdict_by_rule(job.contract, has_verifier="verifier" in engine.models):
        engine.record(r.Judged(job.plan_hash, *ruled))
    elif job.plan_hash in job.verified:
        engine.record(job.verified[job.plan_hash])
    else:
        from pactrun.jobs.judging.verifier import verify

        verify(engine)


def repair_or_refuse(engine: Engine) -> None:
    judged = engine.job.judged
    assert judged
    findings = (f"- {each.evidence}" for each in judged.findings if each.verdict != "CONFIRMED")
    _repair_or_refuse(
        engine, "The verifier found that the work is not done", "\n".join([judged.evidence, *findings])
    )


def _repair_or_refuse(engine: Engine, reason: str, evidence: str) -> None:
    if not reopen(engine, reason, evidence):
        engine.record(r.Ended("refused", f"{reason}.{why_not_again(engine.job)}"))


def _could_be_a_false_done(engine: Engine) -> bool:
    """The verifier never sees a worker's own words, so it cannot judge the answer to a question.

    It can tell that a task asked for work, and that none was done.
    """
    job = engine.job
    if job.created.kind == "draft":
        return False
    tried = any(action.action.startswith("file_") for action in job.actions)
    return tried or ("verifier" in engine.models and not job.contract.steps[0].asks_a_question)


def _last_objection(job: Job) -> str | None:
    return next((action.objection for action in reversed(job.actions) if action.objection), None)
