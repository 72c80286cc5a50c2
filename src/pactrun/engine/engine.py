"""The parts of the process inside `advance()`. A function takes the parts that it uses."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from pactrun.engine.executor import Executor
from pactrun.engine.models import Models
from pactrun.engine.on_board import OnBoard
from pactrun.engine.recorder import Recorder
from pactrun.engine.tree_lock import TreeLock

if TYPE_CHECKING:
    from pactrun.agents.browser.session import Session


class Engine:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.job = recorder, recorder.job
        self.executor, self.models, self.tree_lock = Executor(recorder), Models(recorder), TreeLock(recorder)
        self.board = OnBoard(recorder.store.journal, recorder.settings, self.job)
        self.leaving = ExitStack()
        """What ends when this engine stops."""
        self.leaving.callback(self.executor.close)
        self.browser: Session | None = None
        """That of the latest attempt that has browsed."""

    def close(self) -> None:
        self.tree_lock.release()
        self.leaving.close()
