"""The parts of the process inside `advance()`. A function takes the parts that it uses."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from pactrun.engine.baseline import Baseline
from pactrun.engine.collisions import Collisions
from pactrun.engine.destination_lock import DestinationLock
from pactrun.engine.executor import Executor
from pactrun.engine.models import Models
from pactrun.engine.on_board import OnBoard
from pactrun.engine.recorder import Recorder

if TYPE_CHECKING:
    from pactrun.engine.delegation import Advance
    from pactrun.engine.host.host import AttemptHost


class Engine:
    def __init__(self, recorder: Recorder, advance: "Advance") -> None:
        """`advance` is for sub-jobs."""
        self.recorder, self.job = recorder, recorder.job
        self.executor, self.models, self.lock = (
            Executor(recorder),
            Models(recorder),
            DestinationLock(recorder),
        )
        self.board = OnBoard(recorder.store.journal, recorder.settings, self.job)
        self.collisions = Collisions(self.board, self.executor)
        self.leaving = ExitStack()
        """What ends when this engine stops."""
        self.leaving.callback(self.executor.close)
        self.baseline = Baseline(self.executor)
        self.leaving.callback(self.baseline.close)
        self.leaving.callback(self.close_host)
        self._advance = advance
        self._host: AttemptHost | None = None

    def move_agent(self) -> None:
        """Let the current step's agent make one move. Its host lasts until the attempt is over."""
        from pactrun.engine.host.host import AttemptHost

        index = self.job.current[0]
        self._host = self._host or AttemptHost(self.executor, self.models, self.board, self._advance)
        self._host.move()
        if self.job.work.steps[index].state != "running":
            self.close_host()

    def close(self) -> None:
        self.lock.release()
        self.leaving.close()

    def close_host(self) -> None:
        if self._host:
            self._host.close()
        self._host = None
