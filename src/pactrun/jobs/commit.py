"""From a judged plan to the user's tree: preview, approval, authority, commit, read-back."""

import time
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Literal

from pactrun.core import transaction as tx
from pactrun.core.change import Effects, basis_hash, significant
from pactrun.core.errors import PactError, Unavailable
from pactrun.core.text import count, one_line, some
from pactrun.jobs import records as r
from pactrun.jobs.engine import Engine
from pactrun.jobs.job import Job
from pactrun.jobs.judging.protected import needing_approval
from pactrun.stage.branch import BranchLanding
from pactrun.stage.landing import Landing

AUTHORITY_LASTS = timedelta(minutes=15)
# Looking for others' changes only informs the receipt, so it may take about a tenth of the job's own time.
_FILES_AT_LEAST, _FILES_A_SECOND = 2_000, 20_000


def land(engine: Engine) -> None:
    """Take the plan as far as the intent to commit it, unless it is stale or has to wait for a person."""
    job = engine.job
    if not job.changes:
        _end_without_changes(engine)
        return
    engine.board.tell(engine.observer.notice)
    engine.lock_tree()
    destination = _destination(engine)
    previewed = tx.Previewed(job.plan_hash, basis_hash((change.path, change.before) for change in job.plan))
    if job.transaction.state is not tx.State.PREVIEWED or job.transaction.plan_hash != job.plan_hash:
        engine.record(previewed)
    basis, differing = destination.inspect()
    if stale := sorted({*differing, *(job.moved & job.changes.keys())}):
        _resolve_stale(engine, stale)
    elif others := _landed_since_the_checks(engine):
        # The lock is held until the commit, so nothing else can land before the checks have run again.
        engine.record(r.Rechecking(f"Job {some(others)} landed meanwhile", landed=others))
    elif approval := _approval(engine, previewed):
        destination.prepare()
        _note_what_others_moved(engine)
        engine.record(approval)
        if job.transaction.has_authority(datetime.now(UTC) + timedelta(seconds=5)):
            engine.record(tx.CommitBegan(job.plan_hash, basis))
        else:
            engine.record(tx.Revoked("The approval expired before it was used."))


def finish(engine: Engine) -> None:
    """Carry out a commit whose intent is journaled, whether that was a moment ago or before a crash."""
    job = engine.job
    engine.lock_tree()
    destination = _destination(engine)
    if job.transaction.state is tx.State.COMMITTING:
        _, changed = destination.inspect(begun=True)
        if changed:
            destination.put_back()
            engine.record(tx.RolledBack(f"{some(changed)} changed before the landing was finished."))
            return
        _apply(engine, destination)
    engine.store.journal.release(job.stream, "moved into the project", only=destination.moved_blobs())
    mismatches = tuple(destination.mismatches())
    where = f" on branch {job.created.branch}" if job.created.branch else ""
    reason = f"{count(len(significant(job.plan)), 'change')} landed{where}"
    reason += f", but on reading back, {some(mismatches)} did not match." if mismatches else " and read back."
    engine.record(tx.ReadBack(mismatches), r.Ended("landed", reason))


def _apply(engine: Engine, destination: Landing | BranchLanding) -> None:
    try:
        destination.apply()
    except (OSError, PactError) as error:
        destination.put_back()
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"{error.filename or engine.job.root}: {error.strerror}"
        engine.record(tx.RolledBack(cause))
        raise Unavailable(f"Could not land, and the project is as it was. {cause}.") from error
    engine.record(tx.Committed())


def _end_without_changes(engine: Engine) -> None:
    job = engine.job
    inconclusive = job.judged and job.judged.verdict == "INCONCLUSIVE"
    if not inconclusive or job.only_answered or engine.decide(_question(engine)):
        engine.record(r.Ended("answered", "No file changed."))


def _approval(engine: Engine, previewed: tx.Previewed) -> tx.Approved | None:
    """None: the job now waits for it. Changes that were each shown and approved need no second yes."""
    job, question = engine.job, _question(engine)
    if question.kind == "landing" and job.all_shown and not job.created.review and not job.round:
        by = ", ".join(dict.fromkeys(answer.by for answer, _ in job.answers.values()))
        at = datetime.now(UTC)
    elif engine.decide(question):
        answer, at = job.answers[question.kind, question.subject]
        by = answer.by
    else:
        return None
    return tx.Approved(previewed.plan_hash, previewed.basis, by, at + AUTHORITY_LASTS)


def _note_what_others_moved(engine: Engine) -> None:
    seconds = time.time() - (engine.job.began or 0)
    moved = engine.others_moved(_FILES_AT_LEAST + _FILES_A_SECOND * seconds)
    if moved.paths or not moved.complete:
        engine.record(moved)


def _landed_since_the_checks(engine: Engine) -> tuple[str, ...]:
    job = engine.job
    if job.checked_since is None or job.created.branch:
        return ()
    landed = engine.store.landed_since(job, job.checked_since)
    return tuple(other.job for other in landed if other.job not in job.landed_meanwhile)


def _question(engine: Engine) -> r.Question:
    """The one question that stands between this plan and the tree. It names every reason to hesitate."""
    job = engine.job
    concerns: dict[r.QuestionKind, str] = {}
    if protected := needing_approval(job, engine.blobs):
        concerns["protected"] = f"The agent changed what decides whether the work passes: {some(protected)}."
    if job.judged and job.judged.verdict == "INCONCLUSIVE":
        evidence = one_line(" ".join(job.judged.evidence.split()), 400)
        concerns["verdict"] = f"The verdict is INCONCLUSIVE. {evidence.rstrip('.')}."
    changes = count(len(significant(job.plan)), "change")
    request = f"Land {changes}{' all the same' if concerns else ''}?" if job.changes else "Accept it as done?"
    if job.merged_unseen:
        request = f"It is now merged with your changes. {request}"
    kind: r.QuestionKind = next(iter(concerns), "landing")
    return r.Question(
        kind, f"{job.plan_hash}/{job.round}", " ".join([*concerns.values(), request]), job.plan_hash
    )


def _resolve_stale(engine: Engine, stale: list[str]) -> None:
    job = engine.job
    engine.record(tx.WentStale(tuple(stale)))
    question = partial(r.Question, "stale", job.plan_hash, plan_hash=job.plan_hash)
    news = f"{some(stale)} changed since the job began, so nothing was overwritten."
    if job.created.kind == "undo":
        engine.record(r.Ended("refused", f"{some(stale)} changed, and undoing would overwrite newer work."))
    elif job.created.branch:
        engine.record(question(f"The {some(stale)} now exists. Delete or rename it, then resume."))
    elif answer := engine.decide(question(f"{news} Merge, and check again?")):
        conflicts = _merge(engine, answer.keep)
        if conflicts:
            text = f"{news} It cannot be merged:\n\n{conflicts}\nEdit your file, or keep one side."
            engine.record(question(text, conflict=True))


def _merge(engine: Engine, keep: Literal["mine", "job"] | None) -> str:
    """Move the plan onto the user's new state, or return the conflicts that prevent it."""
    from pactrun.stage.merge import merge

    job = engine.job
    merged, conflicts = merge(engine.settings.project, job.plan, job.moved, engine.blobs, job.stream, keep)
    if conflicts:
        return engine.scrub(conflicts)
    record = r.Merged(tuple(change.path for change in merged), Effects(tuple(merged)))
    if job.has_work:
        engine.stage.write(merged)
        engine.keep("kept", record)
    else:
        engine.record(record)
    return ""


def _destination(engine: Engine) -> Landing | BranchLanding:
    job, created = engine.job, engine.job.created
    if created.branch and created.revision:
        project, message = engine.settings.project, _message(job)
        return engine.store.destination(job, project, message, engine.confined) or BranchLanding(
            project, created.branch, created.revision, job.plan, engine.blobs, message, engine.confined
        )
    return Landing(job.root, job.plan, engine.blobs, job.stream)


def _message(job: Job) -> str:
    trailers = {
        "Job": job.id,
        "Plan": job.plan_hash,
        "Verdict": job.judged.verdict if job.judged else None,
        "Override": job.created.override,
    }
    lines = (f"Pact-{name}: {one_line(value)}\n" for name, value in trailers.items() if value)
    return f"{one_line(job.contract.title, 72)}\n\n{''.join(lines)}"
