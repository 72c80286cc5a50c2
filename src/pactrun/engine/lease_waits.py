"""Waiting for another agent's exclusive lease to end. Like a wait for a usage limit, it is journaled."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pactrun.board.client import call
from pactrun.board.protocol import Lease, Sync
from pactrun.board.surfaces import Surface, parse_surface, surface_at
from pactrun.core.change import Change, significant
from pactrun.engine.on_board import OnBoard
from pactrun.engine.recorder import Recorder
from pactrun.jobs import records as r

_NIGHT_SECONDS = 12 * 3600
_FOREGROUND_SECONDS = 60
_TICK_SECONDS = 0.2
_TICKS_PER_LOOK = 5


def is_free(board: OnBoard, recorder: Recorder) -> bool:
    """Whether the job may go on. If not, it is now paused or, where a person is there to decide, it asks."""
    if not (lease := _in_the_way(board, recorder)):
        return True
    if recorder.job.questions.yes:
        seconds, surface = _patience(recorder), lease.surface.removeprefix("file:")
        until = datetime.now(UTC) + timedelta(seconds=seconds)
        recorder.record(r.Paused(until, f"{lease.holder}'s lease on {surface}", seconds, lease=True))
    else:
        recorder.record(_question(lease))
    return False


def wait_out(board: OnBoard, recorder: Recorder) -> None:
    """Return once no lease is in the way. If one still is when the pause is over, the job asks."""
    paused = recorder.job.work.paused
    assert paused
    while (lease := _in_the_way(board, recorder)) and datetime.now(UTC) < paused.until:
        for _ in range(_TICKS_PER_LOOK):
            recorder.tick(timed=False)
            time.sleep(_TICK_SECONDS)
    over = r.Paused(datetime.now(UTC), paused.reason, 0, lease=True)
    recorder.record(over, *([_question(lease)] if lease else []))


def _in_the_way(board: OnBoard, recorder: Recorder) -> Lease | None:
    """The first that nobody has told the job to pass."""
    answers = recorder.job.questions.answers
    leases = (each for each in _others_leases(board, recorder) if _binds(each, recorder))
    return next((each for each in leases if ("lease", _question(each).subject) not in answers), None)


def _others_leases(presence: OnBoard, recorder: Recorder) -> list[Lease]:
    """The exclusive ones. A board that cannot be read has none."""
    job, environ, leases = recorder.job, recorder.settings.environ, list[Lease]()
    if presence.board and (job.plan.pending or job.contract.scope.write):
        with suppress(Exception):
            if clone := recorder.store.workers_clone:
                from pactrun.board.driver import Driver

                with Driver(None, clone, environ=environ) as onlooker:
                    leases += onlooker.look().leases
            else:
                leases += call(presence.board, presence.name, Sync()).leases
    own = (presence.name, environ.get("PACT_AGENT"))  # The agent that started the job is no other.
    return [each for each in leases if each.mode == "exclusive" and each.holder not in own]


def _binds(lease: Lease, recorder: Recorder) -> bool:
    """Whether it is on what the job has changed, or on all that its scope lets it change."""
    job, prefix, leased = recorder.job, recorder.settings.project.prefix, parse_surface(lease.surface)
    scope = [surface_at(prefix + each.rstrip("/"), None) for each in job.contract.scope.write]
    if scope and job.work.cursor is not None and all(map(leased.covers, scope)):
        return True
    return any(_alters(change, leased, recorder) for change in significant(job.plan.pending))


def _alters(change: Change, leased: Surface, recorder: Recorder) -> bool:
    if not leased.meets(surface_at(recorder.settings.project.prefix + change.path, None)):
        return False
    if leased.kind == "file":
        return True
    from pactrun.board.code.languages import alters

    before, after = (
        recorder.blobs.get(each.blob) if each and each.blob else b"" for each in (change.before, change.after)
    )
    return alters(leased, before, after)


def _patience(recorder: Recorder) -> float:
    """Whoever has started one short job, a script or an agent perhaps, is not kept waiting for hours."""
    job = recorder.job
    is_left_alone = job.created.member or job.lands_by_step or job.epoch > 1  # It was detached or resumed.
    seconds: float | None = recorder.settings.get("wait_for_reset")
    return seconds or (_NIGHT_SECONDS if is_left_alone else _FOREGROUND_SECONDS)


def _question(lease: Lease) -> r.Question:
    text = (
        f"{lease.holder} holds an exclusive lease on {lease.surface}, which this job needs."
        " Resume the job once that has ended. Go on all the same?"
    )
    return r.Question("lease", f"{lease.holder} {lease.surface}", text)
