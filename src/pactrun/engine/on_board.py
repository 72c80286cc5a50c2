"""A job's presence on the board: it joins, shares its staged changes, hears of its peers, and leaves.

A job that is alone only joins and leaves, and a board that fails never fails a job.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from pactrun.board import protocol as p
from pactrun.board.client import TeamBoard, beats, board_of, call
from pactrun.board.errors import BoardError
from pactrun.core.change import Change
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.jobs.collisions import last_of
from pactrun.jobs.job import Job
from pactrun.journal import Journal
from pactrun.settings.sources import Settings
from pactrun.stage.secrets import hide_from_top

if TYPE_CHECKING:
    from pactrun.board.detector import Detector, Look
    from pactrun.board.work.comparison import Verdicts

_TTL = 120
_BEAT = 3.0
PATIENCE = 5.0


class Staged(NamedTuple):
    start: str | None
    """The commit that it would land on. None for the working tree."""
    changes: tuple[Change, ...]


class OnBoard:
    def __init__(self, journal: Journal, settings: Settings, job: Job) -> None:
        project = settings.project
        self._journal, self._project, self._job, self._environ = journal, project, job, settings.environ
        self.name = p.JOB + job.id
        # A sub-job's work shows as its parent's, once it is there.
        takes_part = project.common_dir and job.created.kind != "draft" and not job.created.parent
        self.board: p.Board | None = None
        self.refusal: str | None = None
        """What keeps the job off a team's board, such as a revoked token or an outage."""
        with self._noting_refusal():
            self.board = board_of(journal, project, settings.environ) if takes_part else None
        self.staged = Staged(None, ())
        self._shared: object = None
        self.has_looked = False
        self._view: p.View | None = None
        self._asking: threading.Thread | None = None
        self._left = False
        self._turn, self._stopped = threading.Lock(), threading.Event()
        self._beating = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        if self.board:
            self.follow()
            with self._noting_refusal():
                self._view = view = self._join(self.board)
                self.refusal = view.notice if view.offline else None
            self._beating.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.board:
            self._stopped.set()
            self._beating.join(PATIENCE)
            self._left = True
            with suppress(Exception):
                call(self.board, self.name, p.Leave())
            self.follow()
            leaving = threading.Thread(target=self._leave_work_behind, daemon=True)
            leaving.start()
            leaving.join(PATIENCE)
            if isinstance(self.board, TeamBoard):
                self.board.close()

    def follow(self) -> None:
        """Note what the job has staged, for the next beat. Only the engine's thread may read the job."""
        if self.board:
            self.staged = Staged(self._job.plan.tip, tuple(self._job.plan.pending))

    def context(self) -> str:
        """What the planner should know of its peers. Empty for a job that is alone."""
        self.follow()
        if self.board:
            self._ask()
        view = self._view
        return view.context if view and (view.agents or view.actions or view.notice) else ""

    @contextmanager
    def looking(
        self,
        detector: "Detector",
        *,
        fresh: bool,
        runs_drivers: bool = False,
        tick: Callable[[], None] = lambda: None,
        onto: str | None = None,
    ) -> Iterator[tuple["Look", "Verdicts"]]:
        """A look in which the plan is a line of work, once its merges have been told to the board."""
        assert self.board
        self.has_looked = True
        revision = self.note_plan(detector)
        with detector.look(
            self.name, fresh=fresh, runs_drivers=runs_drivers, rebased_onto=onto, tick=tick
        ) as look:
            merged = look.comparison.merged(look.near_me)
            if not self._left:  # Or the journal may be closing.
                self._view = call(self.board, self.name, look.observation(revision, merged))
                look.report({"merge": merged})
            yield look, merged

    def note_plan(self, detector: "Detector") -> str:
        """Make the plan a line of work that others can find, and return its revision."""
        from pactrun.board.work.plans import commits_of

        prefix, blobs = self._project.prefix, self._journal.blobs
        revision, drafts = commits_of(detector.repository, *self.staged, prefix, blobs)
        detector.lines.note_plan(self.name, revision, drafts)
        return revision

    def _leave_work_behind(self) -> None:
        """A plan that waits stays a line of work. One that has landed is now a part of another line."""
        job, view = self._job, self._view
        is_troubled = self.has_looked and view and (view.actions or isinstance(self.board, TeamBoard))
        with suppress(Exception):
            if not job.ended and self.staged.changes:
                self.note_plan(self.new_detector())
            elif job.ended and (is_troubled or last_of(self._journal, job.id).findings):
                from pactrun.board.scan import scan

                detector = self.new_detector()
                if job.state == "landed":
                    detector.lines.note_landing(self.name, job.plan.branch)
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
        for _ in beats(self.board, self._stopped, _BEAT):
            self._keep_up()

    def _keep_up(self) -> None:
        # Whatever goes wrong in reading somebody's code, the job only goes without this advice.
        with self._turn, suppress(Exception):
            if self._left or not (board := self.board):
                return
            try:
                self._view = view = call(board, self.name, p.Sync())
            except BoardError as error:
                if error.code == "closed":
                    return  # It was evicted.
                self._view = view = self._join(board)  # It has expired, or never got on.
            state = self.staged, [(peer.name, peer.revision) for peer in view.agents]
            if view.agents and state != self._shared:
                with self.looking(self._detector, fresh=False):
                    self._shared = state

    def _join(self, board: p.Board) -> p.View:
        # A title can be the words of a prompt, which never go to a team.
        title = "" if isinstance(board, TeamBoard) else self._job.contract.title
        objective = one_line(title, 300).strip() or "A Pact job"
        self._shared, stage = None, f"{self._project.top} (the stage of {self._job.id})"
        return call(board, self.name, p.Join(objective, stage, ttl=_TTL))

    @cached_property
    def _detector(self) -> "Detector":
        return self.new_detector()

    def new_detector(self) -> "Detector":
        from pactrun.board.detector import Detector
        from pactrun.board.work.repository import Repository

        assert self.board
        hide = hide_from_top(self._job.contract.terms.hide or (), self._project.prefix)
        return Detector(Repository(self._project.top), self.board, self._journal, self._environ, hide)
