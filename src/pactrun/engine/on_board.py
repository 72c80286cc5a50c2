"""A job's place on the board. The board informs a job, and can neither block nor fail it.

A job that is alone only joins and leaves. It shares its staged changes once someone else is there.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pactrun.board import protocol as p
from pactrun.board.client import TeamBoard, beats, board_of, call
from pactrun.board.errors import BoardError
from pactrun.core.change import Change
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.jobs.job import Job
from pactrun.journal import Journal
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.board.work.detector import Detector

_TTL = 120
_BEAT = 3.0
PATIENCE = 5.0


class OnBoard:
    def __init__(self, journal: Journal, settings: Settings, job: Job) -> None:
        project = settings.project
        self._journal, self._project, self._job = journal, project, job
        self._name = f"job-{job.id}"
        # A sub-job's work shows as its parent's, once it is there.
        takes_part = project.common_dir and job.created.kind != "draft" and not job.created.parent
        self._board: p.Board | None = None
        self.refusal: str | None = None
        """What keeps the job off a team's board, such as a revoked token or an outage."""
        with self._noting_refusal():
            self._board = board_of(journal, project, settings.environ) if takes_part else None
        self._staged: tuple[Change, ...] = ()
        self._shared: object = None
        self._view: p.View | None = None
        self._asking: threading.Thread | None = None
        self._left = False
        self._told: set[str] = set()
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
            if self._shared and self._job.ended and self._job.state != "landed":
                self._staged = ()  # Work that will never land is in nobody's way.
                self._ask()
            self._left = True
            with suppress(Exception):
                call(self._board, self._name, p.Leave())
            if isinstance(self._board, TeamBoard):
                self._board.close()

    def follow(self) -> None:
        """Note what the job has staged, for the next beat. Only the engine's thread may read the job."""
        self._staged = tuple(self._job.plan.changes.values()) if self._board else ()

    def context(self) -> str:
        """What the planner should know of its peers. Empty for a job that is alone."""
        self.follow()
        if self._board:
            self._ask()
        view = self._view
        return view.context if view and (view.agents or view.actions or view.notice) else ""

    def tell(self, notice: Callable[[str], None]) -> None:
        """Tell the person, once each, of the required actions that the job's work leaves open."""
        if not (self._view and (self._view.agents or self._view.actions)):
            return
        self.follow()
        self._ask()
        for action in self._view.actions:
            if action.id not in self._told:
                self._told.add(action.id)
                notice(f"The board has action {action.id} open for this job: {one_line(action.text, 500)}")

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
            except BoardError:
                self._view = view = self._join(board)  # It has expired, or never got on.
            state = self._staged, [(peer.name, peer.revision) for peer in view.agents]
            if view.agents and state != self._shared:
                observation = self._observation(state[0], view.agents)
                if not self._left:  # Or the journal may be closing.
                    self._view, self._shared = call(board, self._name, observation), state

    def _join(self, board: p.Board) -> p.View:
        # A title can be the words of a prompt, which never go to a team.
        title = "" if isinstance(board, TeamBoard) else self._job.contract.title
        objective = one_line(title, 300).strip() or "A Pact job"
        self._shared, stage = None, f"{self._project.top} (the stage of {self._job.id})"
        return call(board, self._name, p.Join(objective, stage, ttl=_TTL))

    def _observation(self, staged: tuple[Change, ...], peers: tuple[p.Agent, ...]) -> p.Observe:
        from pactrun.board.work.scan import Work

        repository = self._detector.repository
        base = self._job.created.revision or repository.snapshot()
        files: dict[str, tuple[str, bytes] | None] = {}
        for change in staged:
            path, after = self._project.prefix + change.path, change.after
            if after and after.blob:
                files[path] = (
                    "100755" if after.mode & 0o100 else "100644",
                    self._journal.blobs.get(after.blob),
                )
            elif after and after.target:
                files[path] = ("120000", after.target.encode(errors="surrogateescape"))
            elif change.before and change.before.type != "folder":
                files[path] = None
        revision = repository.with_files(base, files) if files else base
        return self._detector.observe(Work(self._name, revision), peers, base=base)

    @cached_property
    def _detector(self) -> "Detector":
        from pactrun.board.work.detector import Detector
        from pactrun.board.work.repository import Repository

        return Detector(Repository(self._project.top), in_team=isinstance(self._board, TeamBoard))
