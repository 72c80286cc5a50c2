"""Comparing a plan with the other work on the board before it lands, and sending a break back to its agent.

Compilers and merge drivers can take minutes, so they run before the job takes its destination's lock. Under
the lock the plan is compared again, by git, its names and the results that are known. A job that lands in
between was mostly compiled with this one already, as a finished plan. If not, this one lets go of the lock
and compiles again.
"""

import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from pactrun.board import protocol as p
from pactrun.board.client import TeamBoard, call
from pactrun.board.findings import grouped
from pactrun.board.job_findings import still_open
from pactrun.core.finding import Finding, in_words
from pactrun.core.text import one_line, some
from pactrun.engine.destination_lock import DestinationLock
from pactrun.engine.executor import Executor
from pactrun.engine.on_board import PATIENCE, OnBoard, Staged
from pactrun.engine.repair import reopen
from pactrun.git.command import GitError, git
from pactrun.jobs import merge_queue
from pactrun.jobs.collisions import Collided, history_of, last_of, record
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job

SECONDS_TO_COMPILE = 600.0
SECONDS_TO_COMPARE = 60.0
_MOST_COMPILES = 3
SENT_BACK = "Your change breaks when it is merged with other work in this repository"
_REPAIR = """
If the other work is in your files, make the two work together.
If it is not, try to make your change work both with it and without it,
for instance by keeping an old name beside the new one. Your checks must still pass.
If that cannot be done, change nothing and say why: the break then stays on record."""
_SENDING_BACK = threading.Lock()
"""Of two jobs with a branch each that finish together, one mends their break."""


class _Found(NamedTuple):
    findings: tuple[Finding, ...] | None = ()
    """None if the comparison failed."""
    remarks: tuple[str, ...] = ()
    compiled_with: frozenset[str] | None = None
    """The other lines of work. None if there was nothing to run."""


class Collisions:
    def __init__(self, presence: OnBoard, executor: Executor) -> None:
        self._presence, self._executor = presence, executor
        self._job, self._recorder, self._store = executor.job, executor.recorder, executor.recorder.store
        self._compiled, self._compiles, self._queue_seen = _Found(), 0, 0
        self._compared: tuple[Staged, _Found] | None = None

    def compile_and_take(self, lock: DestinationLock) -> None:
        """Afterwards the job holds `lock`. It never does while a compiler runs."""
        self._compiles = self._compiles if lock.is_held else 0
        while not lock.is_held or (self._compiles < _MOST_COMPILES and self._landed_uncompiled()):
            lock.release()
            self._queue_seen = self._store.journal.head(merge_queue.stream_of(self._job.created)).seq
            self._compiled, self._compared = self._patiently(self._compile, SECONDS_TO_COMPILE), None
            self._compiles += 1
            lock.acquire()

    def let_it_land(self) -> bool:
        """Under the lock. If the plan may not land, the job's agent now has a break to repair.

        A break is sent back once, to the side whose agents finish last, unless a person has seen it and
        approved the plan. One that remains is on the record, and so is whatever could not be checked.
        """
        job, journal = self._job, self._store.journal
        self._presence.follow()
        if not (self._compared and self._compared[0] == self._presence.staged):
            self._compared = self._presence.staged, self._patiently(self._compare, SECONDS_TO_COMPARE)
        found, history = self._compared[1], history_of(journal, job.id)
        last = history[-1] if history else Collided("", ())
        fresh = self._beyond_the_queue(found.findings or ())
        findings = last.findings if found.findings is None else fresh
        remarks = tuple(dict.fromkeys((*self._compiled.remarks, *found.remarks)))
        if missed := self._landed_uncompiled():
            remarks += (f"Its merge with {some(missed)}, which landed just before it, was not compiled.",)
        if job.plan.landings:  # What its earlier steps landed unchecked is unchecked still.
            remarks = tuple(dict.fromkeys((*last.remarks, *remarks)))
        plan_hash, sent_back = job.plan.hash, self._send_back(fresh, history)
        if sent_back or (findings, remarks) != (last.findings, last.remarks):
            record(journal, job.id, Collided(plan_hash, findings, sent_back, remarks))
            for said in (*(f"The board finds a {in_words(each)}" for each in findings), *remarks):
                self._recorder.observer.notice(said)
        return not sent_back

    def _landed_uncompiled(self) -> list[str]:
        """The jobs that have landed since the last compile, and whose plans it did not have."""
        if (lines := self._compiled.compiled_with) is None:
            return []
        landed = merge_queue.others(self._store, self._job, self._queue_seen).values()
        return sorted({p.JOB + each.job for each in landed} - lines)

    def _send_back(self, findings: Iterable[Finding], history: Sequence[Collided]) -> bool:
        # By place, since the other side's name changes when it lands.
        earlier = (each for collided in history if collided.sent_back for each in collided.findings)
        told = {each.place for each in earlier if each.kind == "break"}
        if history and _was_approved(self._job):
            told |= {each.place for each in history[-1].findings if each.kind == "break"}
        breaks = [each for each in findings if each.kind == "break" and each.place not in told]
        with _SENDING_BACK:
            unfinished = self._unfinished(_parties(breaks))
            due = [each for each in breaks if unfinished.isdisjoint(each.parties)]
            if not due:
                return False
            evidence = "\n".join(f"- {each.place}: {each.detail}" for each in due)
            return reopen(self._executor, SENT_BACK, f"{evidence}\n{_REPAIR}")

    def _unfinished(self, lines: Iterable[str]) -> set[str]:
        """Those of `lines` that agents have yet to finish, and so may mend without being asked.

        That is other jobs' plans and, between two steps of this job, the branch that it lands on.
        """
        job = self._job
        running = (each for each in self._open_jobs(lines) if each.state == "running")
        own = [p.BRANCH + job.plan.branch] if job.plan.branch and job.agent_steps_to_come() else []
        return {*own, *(p.JOB + each.id for each in running if each.agent_steps_to_come())}

    def _beyond_the_queue(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        """Without those between plans for one destination. The later of those to land is rebased onto the
        other and compared again, and only then has its agent both sides in its files."""
        queue, jobs = merge_queue.stream_of(self._job.created), self._open_jobs(_parties(findings))
        queued = {
            p.JOB + each.id for each in (self._job, *jobs) if merge_queue.stream_of(each.created) == queue
        }
        return tuple(each for each in findings if not queued.issuperset(each.parties))

    def _open_jobs(self, lines: Iterable[str]) -> list[Job]:
        plans = {name.removeprefix(p.JOB) for name in lines if name.startswith(p.JOB)} - {self._job.id}
        listed = self._store.listings(Which(among=tuple(plans), ended=False)) if plans else ()
        return [self._store.load(each.job) for each in listed]

    def _patiently(self, work: Callable[[Callable[[], None]], _Found], seconds: float) -> _Found:
        """`work` in a thread, so that the job can be cancelled, and goes on if that fails or hangs."""
        if not self._presence.board:
            return _Found()
        self._presence.follow()
        outcome: list[_Found | Exception] = []
        given_up, deadline, scrub = threading.Event(), time.monotonic() + seconds, self._recorder.scrub

        def tick() -> None:
            if given_up.is_set():
                raise CancelledError

        def run() -> None:
            try:
                self._store.fetch_branches(self._recorder.settings.project)
                outcome.append(work(tick) if self._has_company() else _Found())
            except Exception as error:
                outcome.append(error)

        (thread := threading.Thread(target=run, daemon=True)).start()
        try:
            while thread.is_alive() and time.monotonic() < deadline:
                thread.join(0.1)
                self._recorder.tick(timed=False)
        finally:
            given_up.set()
            thread.join(PATIENCE)
        if outcome and isinstance(found := outcome[0], _Found):
            findings = tuple(replace(each, detail=scrub(each.detail)) for each in found.findings or ())
            return found._replace(findings=findings, remarks=tuple(map(scrub, found.remarks)))
        why = one_line(scrub(str(outcome[0])), 300) if outcome and str(outcome[0]) else "It took too long."
        return _Found(None, (f"The job's work was not fully compared with the other work. {why}",))

    def _compile(self, tick: Callable[[], None]) -> _Found:
        """The board keeps the findings. These are the rest: a team is not told of every worktree."""
        presence, detector = self._presence, self._presence.new_detector()
        if not detector.has_programs(presence.note_plan(detector)):
            return _Found()
        onto = self._rebased_onto()
        with presence.looking(detector, fresh=True, runs_drivers=True, tick=tick, onto=onto) as (look, _):
            # Half-done work is compiled when its own turn comes.
            lines = frozenset(look.comparison.positions)
            checked = look.checked(may_compile=True, without=(unfinished := self._unfinished(lines)))
            look.report(checked)
        kept = {each.key for each in call(detector.board, presence.name, p.Sync()).findings}
        rest = (each for each in look.findings(checked, {}) if each.key not in kept)
        return _Found(tuple(rest), tuple(look.comparison.remarks), lines - unfinished)

    def _compare(self, tick: Callable[[], None]) -> _Found:
        presence, detector = self._presence, self._presence.new_detector()
        with presence.looking(detector, fresh=True, tick=tick, onto=self._rebased_onto()) as (look, merged):
            checked = look.checked(may_compile=False)
            look.report(checked)
        found = (
            *(self._compiled.findings or ()),
            *call(detector.board, presence.name, p.Sync()).findings,
            *look.findings({"merge": merged, **checked}, {}),
        )
        own = {each.key: each for each in found if each.needs_action and presence.name in each.parties}
        if self._job.plan.landings:  # What its earlier steps collide with goes by another line's name now.
            earlier = last_of(self._store.journal, self._job.id).findings
            own = {each.key: each for each in still_open(earlier, detector.board)} | own
        return _Found(tuple(grouped(own.values())))

    def _rebased_onto(self) -> str | None:
        """The job's branch, if the plan now rests on others' work there that its agent may not have seen."""
        job = self._job
        places = merge_queue.others(self._store, job, job.proof.queue_at_start)
        return job.plan.branch if any(each <= (job.proof.queue_seen or 0) for each in places) else None

    def _has_company(self) -> bool:
        """Whether there may be other work. Most jobs have none, and load nothing to compare it with."""
        job, project, presence = self._job, self._recorder.settings.project, self._presence
        assert project.common_dir
        others = Which(project=job.created.project, states=("running", "waiting"), without=(job.id,))
        if (
            presence.has_looked
            or isinstance(presence.board, TeamBoard)
            or any(project.common_dir.glob("worktrees/*"))
            or self._store.latest(others)
            or self._rebased_onto()
        ):
            return True
        shown = "--format=%(refname) %(trailers:key=Pact-Job,keyonly)"
        unmerged = f"--no-merged={presence.staged.start or 'HEAD'}"
        with suppress(GitError):  # There is no commit yet.
            refs = git(project.top, "for-each-ref", shown, unmerged, "refs/heads", "refs/remotes")
            return re.search(rb"(?m)/(main|master|HEAD) | Pact-Job$", refs) is not None
        return False


def _parties(findings: Iterable[Finding]) -> set[str]:
    return {name for each in findings for name in each.parties}


def _was_approved(job: Job) -> bool:
    """Whether a person, and not --yes, has agreed to a landing of this job."""
    asked = job.questions
    answers = (answer for answer, _ in asked.answers.values() if answer.by != asked.yes_by)
    return any(each.kind in ("landing", "verdict", "protected") for each in answers)
