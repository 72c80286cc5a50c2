"""The live line at the bottom of a terminal: what is running, for how long, and the cost so far."""

import time

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner as Frames
from rich.text import Text

from pactrun.core.text import duration


class Spinner:
    """While it runs, rich keeps whatever else is printed above it."""

    def __init__(self, *, err: bool) -> None:
        self._frames = Frames("dots", style="cyan")
        self.show("starting", "")
        console = Console(stderr=err, soft_wrap=True)
        self._live = Live(
            console=console,
            get_renderable=self._line,
            transient=True,
            redirect_stdout=not err,
            redirect_stderr=err,
        )
        self._live.start()

    def show(self, activity: str, cost: str) -> None:
        self._activity, self._cost, self._since = activity, cost, time.monotonic()

    def stop(self) -> None:
        self._live.stop()

    def _line(self) -> Frames:
        parts = (self._activity, duration(int(time.monotonic() - self._since)), self._cost)
        self._frames.text = Text(
            "  ".join(filter(None, parts)), style="dim", no_wrap=True, overflow="ellipsis"
        )
        return self._frames
