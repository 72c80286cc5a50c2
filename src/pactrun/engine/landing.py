"""From checked work to its destination: preview, approval, authority, commit, read-back.

What lands is the plan's pending part: all of it or, with `land: steps`, the steps since the last landing.
"""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from pactrun.core import transaction as tx
from pactrun.core.change import basis_hash, significant
from pactrun.core.errors import PactError, Unavailable
from pactrun.core.text import count, some
from pactrun.engine.destination_lock import DestinationLock
from pactrun.engine.destinations import Destination, destination_of
from pactrun.engine.engine import Engine
from pactrun.engine.executor import Executor
from pactrun.engine.landing_approval import approval_of, beyond_undo, landing_question
from pactrun.engine.lease_waits import is_free
from pactrun.engine.rebasing import MOST_NAMED, moved_paths, rebase_job
from pactrun.engine.recorder import Recorder
from pactrun.engine.ticking import tick
from pactrun.git.listing import operation_in_progress
from pactrun.jobs import merge_queue
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.settings.signing import SigningKey
from pactrun.stage.base.scan import scan
from pactrun.stage.destinations.branch import BranchLanding, CannotLand
from pactrun.stage.destinations.landing_note import LandingNote
from pactrun.stage.destinations.working_tree import TreeLanding

# Somebody who never stops typing must not keep a job from ever landing.
_MOST_RECHECKS = 3


def land(engine: Engine) -> None:
    """Take the plan as far as the intent to commit it, unless it needs a rebase or a person first."""
    job, recorder, executor = engine.job, engine.recorder, engine.executor
    if not (job.plan.pending or tick(executor)):
        _land_nothing(recorder)
        return
    # The lock is held through a rebase and its checks, so no other job can land in between.
    engine.collisions.compile_and_take(engine.lock)
    if (question := _about_git_operation(recorder)) and not recorder.decide(question):
        return
    moved = _moved(executor)
    if _must_catch_up(executor, moved):
        rebase_job(executor)
        return
    if not (is_free(engine.board, recorder) and engine.collisions.let_it_land()):
        return
    if (ticked := tick(executor)) and ticked != job.plan.tick:
        recorder.record(r.Ticked(ticked))
    destination = destination_of(executor)
    previewed = tx.Previewed(job.plan.hash, basis_hash((c.path, c.before) for c in job.plan.pending))
    known = tx.Previewed(job.transaction.plan_hash or "", job.transaction.basis or "")
    if job.transaction.state is not tx.State.PREVIEWED or known != previewed:
        recorder.record(previewed)
    basis, differing = destination.inspect()
    if stale := sorted({*differing, *(job.plan.unanchored & job.plan.changes.keys())}):
        _resolve_stale(executor, stale)
    elif approval := approval_of(recorder, previewed):
        _begin(recorder, destination, approval, basis, moved or [])


def finish(engine: Engine) -> None:
    """Carry out a commit whose intent is journaled, whether that was a moment ago or before a crash."""
    job, recorder = engine.job, engine.recorder
    engine.lock.acquire()
    destination = destination_of(engine.executor)
    if job.transaction.state is tx.State.COMMITTING:
        if job.lands_in_the_tree and (objection := landing_note(recorder).objection()):
            destination.put_back()
            recorder.record(tx.RolledBack(f"The landing was cut off, and {objection}."))
            again = landing_question(recorder)
            text = f"Its landing was cut off, and {objection}, so none of it is in place. {again.text}"
            recorder.record(replace(again, text=text))
            return
        _, changed = destination.inspect(begun=True)
        if changed:
            destination.put_back()
            recorder.record(tx.RolledBack(f"{some(changed)} changed before the landing was finished."))
            return
        if not _apply(recorder, destination):
            return
    recorder.store.journal.release(job.stream, "moved into the project", only=destination.moved_blobs())
    mismatches = tuple(destination.mismatches())
    landed = r.Landed(
        tuple(job.work.unlanded), destination.commit() if isinstance(destination, BranchLanding) else None
    )
    where = f" on branch {job.plan.branch}" if job.plan.branch else ""
    reason = f"{count(len(significant(job.plan.whole)), 'change')} landed{where}"
    reason += f", but on reading back, {some(mismatches)} did not match." if mismatches else " and read back."
    if job.created.parent:
        reason = f"Its work went into the stage of job {job.created.parent}."
    if job.work.cursor is None:
        ended = r.Ended("landed", " ".join([reason, *destination.remarks()]))
        recorder.record(tx.ReadBack(mismatches), landed, ended)
    elif mismatches:
        recorder.record(tx.ReadBack(mismatches), landed, r.Ended("failed", reason))
    else:
        was_questioned = landing_question(recorder).kind != "landing"
        recorder.record(tx.ReadBack(mismatches), landed)
        if was_questioned:  # On a base that has this step, later steps are not asked about it again.
            rebase_job(engine.executor)


def take_back(recorder: Recorder) -> None:
    """Put back a landing in a working tree that a crash cut off."""
    job, lock = recorder.job, DestinationLock(recorder)
    if not job.lands_in_the_tree or job.transaction.state is not tx.State.COMMITTING:
        return
    lock.acquire()
    try:
        _require_root(job)
        TreeLanding(job.root, job.plan.pending, recorder.blobs, job.stream).put_back()
        recorder.record(tx.RolledBack("The landing was cut off, and then cancelled."))
    finally:
        lock.release()


def landing_note(recorder: Recorder) -> LandingNote:
    job = recorder.job
    return LandingNote(recorder.store.folder(job.id), recorder.settings.project, job.plan.pending, job.stream)


def _require_root(job: Job) -> None:
    if not job.root.is_dir():
        raise Unavailable(
            f"{job.root} was moved during the landing. In its new place, run: pact resume {job.id}"
        )


def _about_git_operation(recorder: Recorder) -> r.Question | None:
    """A job that began in the middle of a merge, say, was meant to work there."""
    job = recorder.job
    operation = operation_in_progress(recorder.settings.project.git_dir)
    if not (operation and job.plan.base and job.lands_in_the_tree) or job.plan.base.during == operation:
        return None
    text = (
        f"You are in the middle of a git {operation}, and aborting that could discard the job's changes."
        " Finish it first. Land on your files as they are now?"
    )
    return r.Question("stale", f"{operation}/{job.plan.hash}", text, job.plan.hash)


def _moved(executor: Executor) -> list[str] | None:
    """The paths at which the working tree has left the plan's base. None if nothing says what that was."""
    if not (executor.job.lands_in_the_tree and executor.job.has_work):
        return []
    if not (base := executor.base_manifest()):
        return None
    project = executor.recorder.settings.project
    return moved_paths(base, scan(project, base, base.secrets), project.prefix, executor.job.plan.ahead)


def _must_catch_up(executor: Executor, moved: list[str] | None) -> bool:
    """Whether the checks have to run again, on what the destination has become."""
    job = executor.job
    if job.plan.branch:
        return executor.newest_revision() != job.plan.tip
    if not job.created.parent and (not job.has_work or moved == []):
        return False
    if merge_queue.others(executor.recorder.store, job, job.proof.queue_seen):
        return True
    return moved != [] and bool(job.checks_on_landing()) and job.proof.rechecks < _MOST_RECHECKS


def _resolve_stale(executor: Executor, stale: list[str]) -> None:
    job, recorder = executor.job, executor.recorder
    recorder.record(tx.WentStale(tuple(stale)))
    if job.created.kind == "undo":
        recorder.record(r.Ended("refused", f"{some(stale)} changed, and undoing would overwrite newer work."))
    elif job.plan.branch and executor.newest_revision() != job.plan.tip:
        rebase_job(executor)
    elif job.plan.branch:
        text = f"The {some(stale)} now exists. Delete or rename it, then resume."
        branch = recorder.store.branch(job, recorder.settings.project)
        if job.follows_its_branch and (folder := branch.checked_out_in()):
            text = f"Branch {branch.name} is checked out in {folder}. Switch to another there, then resume."
        recorder.record(r.Question("stale", job.plan.hash, text, job.plan.hash))
    else:
        rebase_job(executor, must_merge=stale)


def _begin(
    recorder: Recorder, destination: Destination, approval: tx.Approved, basis: str, moved: list[str]
) -> None:
    job = recorder.job
    SigningKey(recorder.store.home)  # A landing that could not be signed for must not begin.
    if warning := beyond_undo(recorder):
        recorder.observer.notice(warning)
    if job.lands_in_the_tree:
        landing_note(recorder).write()
    try:
        destination.prepare()
    except CannotLand as error:
        recorder.record(r.Ended("refused", str(error)))
        return
    recorder.record(*([r.OthersMoved(tuple(moved[:MOST_NAMED]))] if moved else []), approval)
    if job.transaction.has_authority(datetime.now(UTC) + timedelta(seconds=5)):
        with recorder.transaction():
            merge_queue.enter(recorder.store, job)
            recorder.record(tx.CommitBegan(job.plan.hash, basis))
    else:
        recorder.record(tx.Revoked("The approval expired before it was used."))


def _apply(recorder: Recorder, destination: Destination) -> bool:
    """False if somebody else has moved the branch, or saved one of the files, first."""
    try:
        destination.apply()
    except (OSError, PactError) as error:
        _require_root(recorder.job)
        destination.put_back()
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"{error.filename or recorder.job.root}: {error.strerror}"
        if taken := destination.inspect(begun=True)[1]:
            recorder.record(tx.RolledBack(f"{some(taken)} changed before the landing was finished."))
            return False
        recorder.record(tx.RolledBack(cause))
        raise Unavailable(f"Could not land, and the project is as it was. {cause}.") from error
    _require_root(recorder.job)
    recorder.record(tx.Committed())
    return True


def _land_nothing(recorder: Recorder) -> None:
    job = recorder.job
    landed = r.Landed(tuple(job.work.unlanded))
    if job.work.cursor is not None:
        recorder.record(landed)
        return
    inconclusive = job.proof.judged and job.proof.judged.verdict == "INCONCLUSIVE"
    if (
        inconclusive
        and not (job.only_answered or job.created.parent)
        and not recorder.decide(landing_question(recorder))
    ):
        return
    if job.plan.whole or job.created.landed:
        where = f" on branch {job.plan.branch}" if job.plan.branch else ""
        recorder.record(
            landed, r.Ended("landed", f"Its earlier steps landed{where}, and the rest changed nothing.")
        )
    else:
        caveat = " The answer is the model's own, and is not verified." if job.only_answered else ""
        recorder.record(r.Ended("answered", f"No file changed.{caveat}"))
