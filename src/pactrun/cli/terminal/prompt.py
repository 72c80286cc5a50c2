"""`pact` alone: a prompt that runs each line as a task, through the same engine as `pact run`."""

import os
import shlex
from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from pactrun import __version__
from pactrun.api import Pact, PactError, Summary, UsageError
from pactrun.api.reports.overview import overview
from pactrun.cli import app
from pactrun.cli.screen import Screen, Span
from pactrun.cli.session import open_pact, report, see_through
from pactrun.cli.terminal.line_editor import LineEditor
from pactrun.cli.terminal.progress import Progress
from pactrun.cli.terminal.questions import choose
from pactrun.cli.upkeep import offer_trust
from pactrun.core.text import clip, dollars, one_line, some
from pactrun.jobs.index import Which
from pactrun.models.governor import Governor

COMMANDS = {
    "/delegate": ("TASK; TASK", "do the parts of a task side by side"),
    "/voice": ("FILE", "take a task from a recording"),
    "/remember": ("FACT", "keep a fact about this project"),
    "/memory": ("[list|forget|pin]", "see and tend the facts"),
    "/skill": ("[save|run|…]", "save the last task, or run a saved one"),
    "/status": ("", "open and recent jobs"),
    "/log": ("", "the latest jobs, with their actions"),
    "/diff": ("[JOB]", "the changes of a job; by default, the last"),
    "/undo": ("[ID] [PATH…]", "reverse a job; by default, the last that landed"),
    "/resume": ("[JOB]", "continue a job that was stopped or waits"),
    "/budget": ("[set USD]", "spend, and the daily cap"),
    "/config": ("", "the settings in force"),
    "/help": ("", "this list"),
    "/exit": ("", "leave"),
}
_UNDOABLE = Which(kinds=("contract", "task", "skill", "land"), states=("landed",))
_WORDMARK = ("┏━┓┏━┓┏━╸╺┳╸", "┣━┛┣━┫┃   ┃ ", "╹  ╹ ╹┗━╸ ╹ ")
_KEYS = "Enter runs it · Alt-Enter adds a line · Ctrl-C stops a task · Ctrl-D leaves"
_FOLLOWED = 4


class Prompt:
    def __init__(self) -> None:
        self._screen = Screen()
        self._earlier: deque[str] = deque(maxlen=_FOLLOWED)
        """The jobs of this sitting, which the next task may refer to."""

    def run(self) -> int:
        with open_pact() as pact:
            pact.settings.project.require_stageable(pact.settings.home)
            offer_trust(self._screen, "a task")
        with Pact() as pact:
            self._masthead(pact)
            editor = LineEditor(pact, COMMANDS)
        while (line := editor.read(self._footer())) not in (None, "/exit", "/quit", "exit", "quit"):
            if line:
                app.guarded(partial(self._obey, line))
                self._screen.say()
        return 0

    def _obey(self, line: str) -> int:
        word, rest = [*line.split(maxsplit=1), ""][:2]
        if line.lower() in ("y", "n", "a"):
            raise UsageError("Nothing is being asked. To take up a job that waits: /resume")
        if not word.startswith("/") or "/" in word[1:]:
            return self._task(line)
        match word:
            case "/help":
                listed = {f"{name} {arguments}": [text] for name, (arguments, text) in COMMANDS.items()}
                self._screen.table(listed, label_width=26)
                self._screen.hang(
                    ["  "], Span(f"\nAny other pact command works too, as in /show JOB.\n{_KEYS}", "dim")
                )
                return 0
            case "/delegate" | "/voice" | "/remember" if not rest:
                raise UsageError(f"Write it as: {word} {COMMANDS[word][0]}")
            case "/delegate":
                parts = [part.strip() for part in rest.replace("\n", ";").split(";") if part.strip()]
                return (
                    self._task(rest, parts)
                    if len(parts) > 1
                    else self._task(f"{rest}\n\nDelegate the parts of this.")
                )
            case "/voice":
                return self._voice(Path(os.path.expanduser(rest.strip("'\""))))
            case "/remember":
                return app.invoke(["memory", "add", "--", rest])
            case "/undo" | "/diff" if not rest:
                return app.invoke(
                    [
                        word[1:],
                        self._latest(_UNDOABLE if word == "/undo" else Which()),
                    ]
                )
            case _ if word[1:] not in app.MODULES:
                raise UsageError(f"There is no command {one_line(word, 40)}. /help lists them.")
        try:
            return app.invoke([word[1:], *shlex.split(rest)])
        except ValueError as error:
            raise click.UsageError(f"{error}.") from None

    def _task(self, text: str, parts: Sequence[str] = ()) -> int:
        with open_pact() as pact:
            source = Path(text) if text.endswith(".md") and os.path.isfile(text) else text
            context = "\n\n".join(_recollection(pact, pact.show(job)) for job in self._earlier)
            context = context and f"Earlier tasks in this conversation, oldest first:\n\n{context}"
            progress = Progress(pact, as_json=False, brief=isinstance(source, str))
            summary = see_through(pact, progress, partial(pact.run, source, context=context, tasks=parts))
            self._earlier.append(summary.job)
            return report(pact, summary, as_json=False, slashes=True)

    def _voice(self, recording: Path) -> int:
        from pactrun.api.voice import transcribe

        heard = transcribe(Pact().settings, recording)
        self._screen.hang([Span("Heard: ", "accent")], heard)
        agreed = choose(self._screen, "Run it as a task?", {"y": "yes", "n": "no"}, default="n") == "y"
        return self._task(heard) if agreed else 0

    def _latest(self, which: Which) -> str:
        with Pact() as pact:
            if listing := pact.store.latest(replace(which, project=pact.project_id)):
                return listing.job
        raise PactError("There is no such job in this project yet.")

    def _masthead(self, pact: Pact) -> None:
        rows, warnings = overview(pact)
        rows["project"] = rows["project"].replace(f"{Path.home()}/", "~/", 1)
        marks = [Span(line, "accent") for line in _WORDMARK] + [Span(f"v{__version__}", "dim")]
        self._screen.say()
        for at, (label, value) in enumerate(rows.items()):
            mark = marks[at] if at < len(marks) else Span("")
            self._screen.hang(
                ["  ", mark._replace(text=mark.text.ljust(16)), Span(label.ljust(12), "dim")], value
            )
        self._screen.say()
        self._screen.warn(warnings)
        self._screen.hang(["  "], Span("Type a task, or /help.\n", "dim"))

    def _footer(self) -> str:
        try:
            with Pact() as pact:
                governor = Governor(pact.store.journal, pact.settings)
                return f"{governor.today()} of {dollars(governor.daily_cap())} today"
        except PactError:
            return ""  # A config that was broken meanwhile is for the next task to report.


def _recollection(pact: Pact, summary: Summary) -> str:
    job = pact.load(summary.job)
    undone = pact.store.latest(Which(origin=job.id, kinds=("undo",), states=("landed",)))
    said = next((step.finished.summary for step in reversed(job.steps) if step.finished), "")
    changed = some(change.path for change in summary.changes) if summary.state == "landed" else ""
    task = job.contract.steps[0].text if job.created.kind == "task" else job.contract.title
    outcome = "undone by the user" if undone else summary.state
    result = f"{outcome}; changed {changed or 'nothing'}. {clip(said, 1_500)}"
    return f"Task: {clip(task, 1_000)}\nResult: {result.strip()}"
