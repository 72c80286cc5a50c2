"""From a judged plan to its destination: preview, approval, authority, commit, read-back."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from pactrun.core import transaction as tx
from pactrun.core.change import basis_hash, significant
from pactrun.core.errors import PactError, Unavailable
from pactrun.core.text import count, one_line, size, some
from pactrun.engine import disclosure
from pactrun.engine.engine import Engine
from pactrun.engine.executor import Executor
from pactrun.engine.rebasing import MOST_NAMED, moved_paths, rebase_job
from pactrun.engine.recorder import Recorder
from pactrun.engine.tree_lock import TreeLock
from pactrun.git.listing import operation_in_progress
from pactrun.jobs import records as r
from pactrun.jobs.gc import undo_size
from pactrun.jobs.job import Job
from pactrun.jobs.protected import concern_about
from pactrun.settings.signing import SigningKey
from pactrun.stage.base.scan import scan
from pactrun.stage.destinations.branch import BranchLanding, CannotLand
from pactrun.stage.destinations.landing_note import LandingNote
from pactrun.stage.destinations.working_tree import TreeLanding

Destination = TreeLanding | BranchLanding

# Somebody who never stops typing must not keep a job from ever landing.
_MOST_RECHECKS = 3


def land(engine: Engine) -> None:
    """Take the plan as far as the intent to commit it, unless it needs a rebase or a person first."""
    job, recorder, executor = engine.job, engine.recorder, engine.executor
    if not job.plan.changes:
        _end_without_changes(recorder)
        return
    engine.board.tell(recorder.observer.notice)
    # It is held through a rebase and its checks, so no other job can land in between.
    engine.tree_lock.acquire()
    destination = _destination(executor)
    previewed = tx.Previewed(job.plan.hash, basis_hash((c.path, c.before) for c in job.plan.ordered))
    if job.transaction.state is not tx.State.PREVIEWED or job.transaction.plan_hash != job.plan.hash:
        recorder.record(previewed)
    if (question := _about_git_operation(recorder)) and not recorder.decide(question):
        return
    moved = _moved(executor)
    may_be_outdated = moved is None or bool(moved)
    basis, differing = destination.inspect()
    if stale := sorted({*differing, *(job.plan.unanchored & job.plan.changes.keys())}):
        _resolve_stale(executor, stale)
    elif may_be_outdated and job.checks_on_landing() and job.proof.rechecks < _MOST_RECHECKS:
        rebase_job(executor)
    elif approval := _approval(recorder, previewed):
        _begin(recorder, destination, approval, basis, moved or [])


def finish(engine: Engine) -> None:
    """Carry out a commit whose intent is journaled, whether that was a moment ago or before a crash."""
    job, recorder = engine.job, engine.recorder
    engine.tree_lock.acquire()
    destination = _destination(engine.executor)
    if job.transaction.state is tx.State.COMMITTING:
        if not job.plan.branch and (objection := landing_note(recorder).objection()):
            destination.put_back()
            recorder.record(tx.RolledBack(f"The landing was cut off, and {objection}."))
            again = _question(recorder)
            text = f"Its landing was cut off, and {objection}, so none of it is in place. {again.text}"
            recorder.record(replace(again, text=text))
            return
        _, changed = destination.inspect(begun=True)
        if changed:
            destination.put_back()
            recorder.record(tx.RolledBack(f"{some(changed)} changed before the landing was finished."))
            return
        _apply(recorder, destination)
    recorder.store.journal.release(job.stream, "moved into the project", only=destination.moved_blobs())
    mismatches = tuple(destination.mismatches())
    where = f" on branch {job.plan.branch}" if job.plan.branch else ""
    reason = f"{count(len(significant(job.plan.ordered)), 'change')} landed{where}"
    reason += f", but on reading back, {some(mismatches)} did not match." if mismatches else " and read back."
    recorder.record(tx.ReadBack(mismatches), r.Ended("landed", " ".join([reason, *destination.remarks()])))


def take_back(recorder: Recorder) -> None:
    """Put back a landing in a working tree that a crash cut off."""
    job, lock = recorder.job, TreeLock(recorder)
    if job.plan.branch or job.transaction.state is not tx.State.COMMITTING:
        return
    lock.acquire()
    try:
        _require_root(job)
        TreeLanding(job.root, job.plan.ordered, recorder.blobs, job.stream).put_back()
        recorder.record(tx.RolledBack("The landing was cut off, and then cancelled."))
    finally:
        lock.release()


def landing_note(recorder: Recorder) -> LandingNote:
    job = recorder.job
    return LandingNote(recorder.store.folder(job.id), recorder.settings.project, job.plan.ordered, job.stream)


def _require_root(job: Job) -> None:
    if not job.root.is_dir():
        raise Unavailable(
            f"{job.root} was moved during the landing. In its new place, run: pact resume {job.id}"
        )


def _about_git_operation(recorder: Recorder) -> r.Question | None:
    """A job that began in the middle of a merge, say, was meant to work there."""
    job = recorder.job
    operation = operation_in_progress(recorder.settings.project.git_dir)
    if not (operation and job.plan.base) or job.plan.branch or job.plan.base.during == operation:
        return None
    text = (
        f"You are in the middle of a git {operation}, and aborting that could discard the job's changes."
        " Finish it first. Land on your files as they are now?"
    )
    return r.Question("stale", f"{operation}/{job.plan.hash}", text, job.plan.hash)


def _moved(executor: Executor) -> list[str] | None:
    """The paths at which the working tree has left the plan's base. None if nothing says what that was."""
    if executor.job.plan.branch or not executor.job.has_work:
        return []
    if not (base := executor.base_manifest()):
        return None
    project = executor.recorder.settings.project
    return moved_paths(base, scan(project, base, base.secrets), project.prefix)


def _resolve_stale(executor: Executor, stale: list[str]) -> None:
    job, recorder = executor.job, executor.recorder
    recorder.record(tx.WentStale(tuple(stale)))
    if job.created.kind == "undo":
        recorder.record(r.Ended("refused", f"{some(stale)} changed, and undoing would overwrite newer work."))
    elif job.plan.branch:
        text = f"The {some(stale)} now exists. Delete or rename it, then resume."
        recorder.record(r.Question("stale", job.plan.hash, text, job.plan.hash))
    else:
        rebase_job(executor, must_merge=stale)


def _begin(
    recorder: Recorder, destination: Destination, approval: tx.Approved, basis: str, moved: list[str]
) -> None:
    job = recorder.job
    SigningKey(recorder.store.home)  # A landing that could not be signed for must not begin.
    if warning := _beyond_undo(recorder):
        recorder.observer.notice(warning)
    if not job.plan.branch:
        landing_note(recorder).write()
    try:
        destination.prepare()
    except CannotLand as error:
        recorder.record(r.Ended("refused", str(error)))
        return
    recorder.record(*([r.OthersMoved(tuple(moved[:MOST_NAMED]))] if moved else []), approval)
    if job.transaction.has_authority(datetime.now(UTC) + timedelta(seconds=5)):
        recorder.record(tx.CommitBegan(job.plan.hash, basis))
    else:
        recorder.record(tx.Revoked("The approval expired before it was used."))


def _apply(recorder: Recorder, destination: Destination) -> None:
    try:
        destination.apply()
    except (OSError, PactError) as error:
        _require_root(recorder.job)
        destination.put_back()
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"{error.filename or recorder.job.root}: {error.strerror}"
        recorder.record(tx.RolledBack(cause))
        raise Unavailable(f"Could not land, and the project is as it was. {cause}.") from error
    _require_root(recorder.job)
    recorder.record(tx.Committed())


def _end_without_changes(recorder: Recorder) -> None:
    job = recorder.job
    inconclusive = job.proof.judged and job.proof.judged.verdict == "INCONCLUSIVE"
    if not inconclusive or job.only_answered or recorder.decide(_question(recorder)):
        caveat = " The answer is the model's own, and is not verified." if job.only_answered else ""
        recorder.record(r.Ended("answered", f"No file changed.{caveat}"))


def _approval(recorder: Recorder, previewed: tx.Previewed) -> tx.Approved | None:
    """None: the job now waits for it. Changes that were each shown and approved need no second yes."""
    job, question = recorder.job, _question(recorder)
    asked = job.questions
    if question.kind == "landing" and asked.all_shown and not job.created.review and not asked.round:
        by = ", ".join(dict.fromkeys(answer.by for answer, _ in asked.answers.values()))
        at = datetime.now(UTC)
    elif recorder.decide(question):
        answer, at = job.questions.answers[question.kind, question.subject]
        by = answer.by
    else:
        return None
    return tx.Approved(previewed.plan_hash, previewed.basis, by, at + tx.AUTHORITY_LASTS)


def _question(recorder: Recorder) -> r.Question:
    """The one question that stands between this plan and the tree. It names every reason to hesitate."""
    job, judged = recorder.job, recorder.job.proof.judged
    concerns: dict[r.QuestionKind, str] = {}
    if concern := concern_about(job):
        concerns["protected"] = concern
    if risks := disclosure.concerns(job, recorder.blobs):
        concerns["protected"] = " ".join(filter(None, [concerns.get("protected"), *risks]))
    if judged and judged.verdict == "INCONCLUSIVE":
        evidence = one_line(" ".join(judged.evidence.split()), 400)
        concerns["verdict"] = f"The verdict is INCONCLUSIVE. {evidence.rstrip('.')}."
    changes = count(len(significant(job.plan.ordered)), "change")
    request = f"Land {changes}{' all the same' if concerns else ''}?"
    if not job.plan.changes:
        request = "Accept it as done?"
    elif job.questions.merged_unseen:
        request = f"It is now merged with your changes. {request}"
    if warning := _beyond_undo(recorder):
        request = f"{warning} {request}"
    kind: r.QuestionKind = next(iter(concerns), "landing")
    subject = f"{job.plan.hash}/{job.questions.round}"
    return r.Question(kind, subject, " ".join([*concerns.values(), request]), job.plan.hash)


def _beyond_undo(recorder: Recorder) -> str | None:
    """A warning, if the next collection would take this job's undo."""
    needed, limit = undo_size(recorder.job), recorder.settings.get("storage")
    if needed <= limit:
        return None
    return (
        f"This is too large to undo later: it needs {size(needed)}, and storage is limited to {size(limit)}."
        " To keep its undo, raise the storage setting."
    )


def _destination(executor: Executor) -> Destination:
    job, recorder = executor.job, executor.recorder
    if job.plan.branch and job.created.revision:
        project, message = recorder.settings.project, _message(job)
        return recorder.store.destination(job, project, message, executor.confined) or BranchLanding(
            project,
            job.plan.branch,
            job.created.revision,
            job.plan.ordered,
            recorder.blobs,
            message,
            executor.confined,
        )
    return TreeLanding(job.root, job.plan.ordered, recorder.blobs, job.stream)


def _message(job: Job) -> str:
    trailers = {
        "Job": job.id,
        "Plan": job.plan.hash,
        "Verdict": job.proof.judged.verdict if job.proof.judged else None,
        "Override": job.created.override,
    }
    lines = (f"Pact-{name}: {one_line(value)}\n" for name, value in trailers.items() if value)
    return f"{one_line(job.contract.title, 72)}\n\n{''.join(lines)}"
