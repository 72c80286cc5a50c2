"""A job's place on the board.

What `before_landing` finds is kept for reports in `board/job_findings.py`. A job that is alone only joins
and leaves, and a board that fails never fails a job.
"""

import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from msgspec.structs import replace

from pactrun.board import job_findings
from pactrun.board import protocol as p
from pactrun.board.client import TeamBoard, beats, board_of, call
from pactrun.board.errors import BoardError
from pactrun.board.findings import Finding, grouped
from pactrun.board.surfaces import parse_surface, surface_at
from pactrun.core.change import Change, Entry, significant
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.engine.executor import Executor
from pactrun.engine.recorder import Recorder
from pactrun.engine.repair import reopen
from pactrun.git.command import GitError, git
from pactrun.jobs import merge_queue
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.store import Store
from pactrun.journal import Blobs, Journal
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.board.detector import Detector, Look
    from pactrun.board.work.comparison import Verdicts

_TTL = 120
_BEAT = 3.0
PATIENCE = 5.0
PATIENCE_TO_LAND = 600.0
"""How long a landing waits for its merges to be compiled."""
SENT_BACK = "Your change breaks when it is merged with other work in this repository"
_REPAIR = """
If the other work is in your files, make the two work together.
If it is not, try to make your change work both with it and without it,
for instance by keeping an old name beside the new one. Your checks must still pass.
If that cannot be done, change nothing and say why: the break then stays on record."""
_SENDING_BACK = threading.Lock()
"""Of two jobs of a batch that finish together, one mends their break."""


def before_landing(board: "OnBoard", executor: Executor) -> bool:
    """Whether the plan may land. If not, the job's agent has a break to repair.

    A break is sent back once, to the side whose agents finish last, and not after a person has seen the plan.
    One that remains is on the record.
    """
    job, recorder = executor.job, executor.recorder
    if (found := board.collisions(recorder)) is None:
        return True
    history = job_findings.history_of(recorder.store.journal, job.id)
    # By place, since the other side's name changes when it lands.
    told = {
        each.place
        for earlier in history
        if earlier.sent_back
        for each in earlier.findings
        if each.kind == "break"
    }
    plan_hash, breaks = (
        job.plan.hash,
        [each for each in found if each.kind == "break" and each.place not in told],
    )
    with _SENDING_BACK:
        unfinished = _unfinished(recorder.store, job) if breaks else set()
        due = [each for each in breaks if unfinished.isdisjoint(each.parties)]
        evidence = "\n".join(f"- {each.place}: {each.detail}" for each in due)
        sent_back = (
            bool(due) and not _was_approved(job) and reopen(executor, SENT_BACK, f"{evidence}\n{_REPAIR}")
        )
    if sent_back or found != (history[-1].findings if history else ()):
        job_findings.record(
            recorder.store.journal, job.id, job_findings.Collided(plan_hash, found, sent_back)
        )
        for finding in found:
            recorder.observer.notice(f"The board finds a {job_findings.in_words(finding)}")
    return not sent_back


def _unfinished(store: Store, job: Job) -> set[str]:
    """The board's names for the work that agents have yet to finish, and so may mend without being asked.

    That is other jobs' plans and, between two steps of `job`, the branch that it lands on.
    """
    listed = store.listings(Which(project=job.created.project, ended=False))
    running = (store.load(each.job) for each in listed if each.state == "running" and each.job != job.id)
    own = [p.BRANCH + job.plan.branch] if job.plan.branch and job.agent_steps_to_come() else []
    return {*own, *(p.JOB + each.id for each in running if each.agent_steps_to_come())}


def _was_approved(job: Job) -> bool:
    """Whether a person, and not --yes, has agreed to a landing of this job."""
    asked = job.questions
    answers = (answer for answer, _ in asked.answers.values() if answer.by != asked.yes_by)
    return any(each.kind in ("landing", "verdict", "protected") for each in answers)


def is_about_a_file(change: Change) -> bool:
    return any(each and each.type != "folder" for each in (change.before, change.after))


def git_file(entry: Entry | None, blobs: Blobs) -> tuple[str, bytes] | None:
    """Its mode and its content, as git has them."""
    if entry and entry.blob:
        return "100755" if entry.mode & 0o100 else "100644", blobs.get(entry.blob)
    return ("120000", entry.target.encode(errors="surrogateescape")) if entry and entry.target else None


class _Staged(NamedTuple):
    start: str | None
    """The commit that it would land on. None for the working tree."""
    changes: tuple[Change, ...]


class OnBoard:
    def __init__(self, journal: Journal, settings: Settings, job: Job) -> None:
        project = settings.project
        self._journal, self._project, self._job, self._environ = journal, project, job, settings.environ
        self._name = p.JOB + job.id
        # A sub-job's work shows as its parent's, once it is there.
        takes_part = project.common_dir and job.created.kind != "draft" and not job.created.parent
        self._board: p.Board | None = None
        self.refusal: str | None = None
        """What keeps the job off a team's board, such as a revoked token or an outage."""
        with self._noting_refusal():
            self._board = board_of(journal, project, settings.environ) if takes_part else None
        self._staged = _Staged(None, ())
        self._shared: object = None
        self._has_looked = False
        self._compared: tuple[_Staged, tuple[Finding, ...]] | None = None
        self._view: p.View | None = None
        self._asking: threading.Thread | None = None
        self._left = False
        self._turn, self._stopped = threading.Lock(), threading.Event()
        self._beating = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        if self._board:
            self.follow()
            with self._noting_refusal():
                self._view = view = self._join(self._board)
                self.refusal = view.notice if view.offline else None
            self._beating.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._board:
            self._stopped.set()
            self._beating.join(PATIENCE)
            self._left = True
            with suppress(Exception):
                call(self._board, self._name, p.Leave())
            self.follow()
            leaving = threading.Thread(target=self._leave_work_behind, daemon=True)
            leaving.start()
            leaving.join(PATIENCE)
            if isinstance(self._board, TeamBoard):
                self._board.close()

    def follow(self) -> None:
        """Note what the job has staged, for the next beat. Only the engine's thread may read the job."""
        if self._board:
            self._staged = _Staged(self._job.plan.tip, tuple(self._job.plan.pending))

    def context(self) -> str:
        """What the planner should know of its peers. Empty for a job that is alone."""
        self.follow()
        if self._board:
            self._ask()
        view = self._view
        return view.context if view and (view.agents or view.actions or view.notice) else ""

    def leases_in_the_way(self) -> list[p.Lease]:
        """Others' exclusive leases on what the job has changed, or on all that its scope lets it change."""
        job, leases = self._job, list[p.Lease]()
        if self._board and (job.plan.pending or job.contract.scope.write):
            with suppress(Exception):
                leases += call(self._board, self._name, p.Sync()).leases
        own = (self._name, self._environ.get("PACT_AGENT"))  # The agent that started the job is no other.
        scope = [
            surface_at(self._project.prefix + each.rstrip("/"), None) for each in job.contract.scope.write
        ]
        return [
            lease
            for lease in leases
            if lease.mode == "exclusive" and lease.holder not in own
            if (
                scope and job.work.cursor is not None and all(map(parse_surface(lease.surface).covers, scope))
            )
            or any(self._alters(change, lease) for change in significant(job.plan.pending))
        ]

    def collisions(self, recorder: Recorder) -> tuple[Finding, ...] | None:
        """What needs action in the plan's merges, which are compiled too. None if that is unknown."""
        if not self._board:
            return None
        self.follow()
        staged, deadline = self._staged, time.monotonic() + PATIENCE_TO_LAND
        if self._compared and self._compared[0] == staged:
            return self._compared[1]
        # Half-done work is compared by its names alone. It is compiled when its own turn comes.
        unfinished = _unfinished(recorder.store, self._job)
        onto = self._job.plan.branch if merge_queue.since_its_first_base(recorder.store, self._job) else None
        outcome: list[tuple[Finding, ...] | Exception] = []
        given_up = threading.Event()

        def tick() -> None:
            if given_up.is_set():
                raise CancelledError

        def compare() -> None:
            try:
                recorder.store.fetch_branches(self._project)
                outcome.append(self._compare(tick, unfinished, onto) if onto or self._has_company() else ())
            except Exception as error:
                outcome.append(error)

        (comparing := threading.Thread(target=compare, daemon=True)).start()
        try:
            while comparing.is_alive() and time.monotonic() < deadline:
                comparing.join(0.1)
                recorder.tick(timed=False)
        finally:
            given_up.set()
            comparing.join(PATIENCE)
        if outcome and isinstance(found := outcome[0], tuple):
            found = tuple(replace(each, detail=recorder.scrub(each.detail)) for each in found)
            self._compared = staged, found
            return found
        why = one_line(str(outcome[0]), 300) if outcome and str(outcome[0]) else "It took too long."
        recorder.observer.notice(f"The job's work was not compared with the other work. {why}")
        return None

    def _alters(self, change: Change, lease: p.Lease) -> bool:
        leased = parse_surface(lease.surface)
        if not leased.meets(surface_at(self._project.prefix + change.path, None)):
            return False
        if leased.kind == "file":
            return True
        from pactrun.board.code.languages import alters

        before, after = (
            self._journal.blobs.get(each.blob) if each and each.blob else b""
            for each in (change.before, change.after)
        )
        return alters(leased, before, after)

    def _has_company(self) -> bool:
        """Whether there may be other work. Most jobs have none, and load nothing to compare it with."""
        assert self._board and self._project.common_dir
        others = "SELECT 1 FROM jobs WHERE project = ? AND id != ? AND kind != 'sub'"
        others += " AND state IN ('running', 'waiting')"
        if (
            self._has_looked
            or any(self._project.common_dir.glob("worktrees/*"))
            or self._journal.execute(others, (self._job.created.project, self._job.id))
            or isinstance(self._board, TeamBoard)
        ):
            return True
        start, shown = (
            self._staged.start or "HEAD",
            "--format=%(refname) %(trailers:key=Pact-Job,keyonly)",
        )
        with suppress(GitError):  # There is no commit yet.
            refs = git(
                self._project.top, "for-each-ref", shown, f"--no-merged={start}", "refs/heads", "refs/remotes"
            )
            return re.search(rb"(?m)/(main|master|HEAD) | Pact-Job$", refs) is not None
        return False

    def _compare(
        self, tick: Callable[[], None], unfinished: set[str], onto: str | None
    ) -> tuple[Finding, ...]:
        assert self._board
        with self._looking(self._new_detector(), fresh=True, tick=tick, onto=onto) as (look, merged):
            checked = look.checked(may_compile=True, without=unfinished)
            look.report(checked)
        found = (
            *call(self._board, self._name, p.Sync()).findings,
            *look.findings({"merge": merged, **checked}, {}),
        )
        own = {each.key: each for each in found if each.needs_action and self._name in each.parties}
        if self._job.plan.landings:  # What its earlier steps collide with goes by another line's name now.
            earlier = job_findings.findings_of(self._journal, self._job.id)
            own = {each.key: each for each in job_findings.still_open(earlier, self._board)} | own
        return tuple(grouped(own.values()))

    @contextmanager
    def _looking(
        self,
        detector: "Detector",
        *,
        fresh: bool,
        tick: Callable[[], None] = lambda: None,
        onto: str | None = None,
    ) -> Iterator[tuple["Look", "Verdicts"]]:
        """A look in which the plan is a line of work, once its merges have been told to the board."""
        assert self._board
        self._has_looked = True
        revision = self._note_plan(detector)
        with detector.look(self._name, fresh=fresh, rebased_onto=onto, tick=tick) as look:
            merged = look.comparison.merged(look.near_me)
            if not self._left:  # Or the journal may be closing.
                self._view = call(self._board, self._name, look.observation(revision, merged))
                look.report({"merge": merged})
            yield look, merged

    def _note_plan(self, detector: "Detector") -> str:
        """Make the plan a commit that others can find: the job's own changes, on the last real commit."""
        repository = detector.repository
        start, changes = self._staged
        staged = list(filter(is_about_a_file, changes))
        start = start or repository.commit_at("HEAD") or repository.snapshot()

        def with_states(state: Callable[[Change], Entry | None]) -> str:
            files = {
                self._project.prefix + each.path: git_file(state(each), self._journal.blobs)
                for each in staged
            }
            return repository.with_files(start, files)

        revision, before = with_states(lambda each: each.after), with_states(lambda each: each.before)
        detector.lines.note_plan(self._name, revision, before if repository.changed(start, before) else None)
        return revision

    def _leave_work_behind(self) -> None:
        """A plan that waits stays a line of work. One that has landed is now a part of another line."""
        job, view = self._job, self._view
        is_troubled = self._has_looked and view and (view.actions or isinstance(self._board, TeamBoard))
        with suppress(Exception):
            if not job.ended and self._staged.changes:
                self._note_plan(self._new_detector())
            elif job.ended and (is_troubled or job_findings.findings_of(self._journal, job.id)):
                from pactrun.board.scan import scan

                detector = self._new_detector()
                if job.state == "landed":
                    detector.lines.note_landing(self._name, job.plan.branch)
                scan(detector, may_compile=False)

    @contextmanager
    def _noting_refusal(self) -> Iterator[None]:
        with suppress(Exception):
            try:
                yield
            except UsageError as error:
                self.refusal = str(error)

    def _ask(self) -> None:
        """Keep up now, but wait only so long, and not at all behind an earlier attempt that is stuck."""
        if not (self._asking and self._asking.is_alive()):
            self._asking = threading.Thread(target=self._keep_up, daemon=True)
            self._asking.start()
            self._asking.join(PATIENCE)

    def _beat(self) -> None:
        for _ in beats(self._board, self._stopped, _BEAT):
            self._keep_up()

    def _keep_up(self) -> None:
        # Whatever goes wrong in reading somebody's code, the job only goes without this advice.
        with self._turn, suppress(Exception):
            if self._left or not (board := self._board):
                return
            try:
                self._view = view = call(board, self._name, p.Sync())
            except BoardError as error:
                if error.code == "closed":
                    return  # It was evicted.
                self._view = view = self._join(board)  # It has expired, or never got on.
            state = self._staged, [(peer.name, peer.revision) for peer in view.agents]
            if view.agents and state != self._shared:
                with self._looking(self._detector, fresh=False):
                    self._shared = state

    def _join(self, board: p.Board) -> p.View:
        # A title can be the words of a prompt, which never go to a team.
        title = "" if isinstance(board, TeamBoard) else self._job.contract.title
        objective = one_line(title, 300).strip() or "A Pact job"
        self._shared, stage = None, f"{self._project.top} (the stage of {self._job.id})"
        return call(board, self._name, p.Join(objective, stage, ttl=_TTL))

    @cached_property
    def _detector(self) -> "Detector":
        return self._new_detector()

    def _new_detector(self) -> "Detector":
        from pactrun.board.detector import Detector
        from pactrun.board.work.repository import Repository

        assert self._board
        hide = [
            f"/{self._project.prefix}{each.lstrip('/')}"
            if "/" in each.rstrip("/") and each[0] != "~"
            else each
            for each in self._job.contract.terms.hide or ()
        ]
        return Detector(Repository(self._project.top), self._board, self._journal, self._environ, hide)
