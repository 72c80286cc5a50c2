"""One trial: each agent does its task as a job, git merges the two, and the hidden tests decide.

Under `active` the two jobs run in one repository, so the later one meets the earlier one's branch on the
board, as any job would. Otherwise each has a clone of its own.
"""

import os
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from pactrun.bench.design import Trial
from pactrun.bench.players import Play, Player, Work, write
from pactrun.bench.results import Row, total
from pactrun.bench.scenario import Role, Scenario
from pactrun.board.work.cached_runs import Results
from pactrun.board.work.merger import Merger
from pactrun.board.work.notes import Notes, notes_folder
from pactrun.board.work.repository import Repository
from pactrun.core.errors import PactError
from pactrun.settings.places import find_home, make_home
from pactrun.stage.tree import remove

INTERRUPTED = "It was interrupted."
_NAMES = ("a", "b")


def run_trial(trial: Trial, row: Row, environ: Mapping[str, str], budget: str | None) -> Row:
    """`row`, with the outcome filled in."""
    began, plays = time.monotonic(), list[Play]()
    try:
        with TemporaryDirectory(prefix="pact-bench-") as scratch, ExitStack() as stack:
            lab = Lab(Path(scratch).resolve(), trial.scenario, environ, stack)
            row = replace(row, base_commit=lab.base)
            row = _measure(trial, row, lab, environ, budget, plays)
    except (PactError, OSError) as error:
        row = replace(row, status="invalid", reason=str(error), cost_usd=None)
    except KeyboardInterrupt:
        row = replace(row, status="invalid", reason=INTERRUPTED, cost_usd=None)
    model_a, model_b, *_ = (*(", ".join(sorted(play.models)) or None for play in plays), None, None)
    return replace(
        row,
        model_a=model_a,
        model_b=model_b,
        cost_usd=total([row.cost_usd, *(play.cost_usd for play in plays)]),
        jobs=" ".join(play.job for play in plays),
        seconds=round(time.monotonic() - began, 2),
    )


def _measure(
    trial: Trial, row: Row, lab: "Lab", environ: Mapping[str, str], budget: str | None, plays: list[Play]
) -> Row:
    if lab.integrates({}, {}):
        return replace(row, reason="The hidden tests pass before any work is done.")
    roles = trial.scenario.agents
    for name, backend, role, peer in zip(_NAMES, trial.backends, roles, reversed(roles), strict=True):
        player = Player(
            name, backend, role, lab.clone("both" if trial.condition == "active" else name), environ, budget
        )
        plays.append(
            play := player.play(
                _ledger(peer) if trial.condition == "ledger" else "", trial.scenario.check, lab.top
            )
        )
        if play.state not in ("landed", "answered"):
            reason = f"Agent {name} is {play.state}. {play.reason}".strip()
            if play.state in ("interrupted", "waiting for budget"):
                return replace(row, reason=reason)
            return replace(row, status="failed", integrated=False, reason=reason)
    at_first, alerts = lab.integrates(*(play.first for play in plays)), sum(play.alerts for play in plays)
    return replace(
        row,
        status="completed",
        integrated_at_first=at_first,
        integrated=lab.integrates(*(play.last for play in plays)),
        detections=0 if at_first else alerts,
        false_alerts=alerts if at_first else 0,
    )


def _ledger(peer: Role) -> str:
    return (
        f"The other agent's entry in a shared ledger:\nTask: {' '.join(peer.task.split())}\n"
        f"Changes: {', '.join(peer.changes)}\nRelies on: {', '.join(peer.relies)}"
    )


class Lab:
    """A trial's repositories, under `top`. The hidden tests are only ever in the lab's own."""

    def __init__(self, top: Path, scenario: Scenario, environ: Mapping[str, str], stack: ExitStack) -> None:
        self.top, self._scenario, self._stack = top, scenario, stack
        self._home = make_home(find_home(environ))
        write(top / "lab", {".gitignore": "__pycache__/\n", **scenario.files})
        self._repository = lab = Repository(top / "lab")
        lab.ask("init", "-b", "main", env={"GIT_CONFIG_GLOBAL": os.devnull})
        self.base = lab.snapshot()
        lab.ask("reset", "--hard", self.base)
        self._results = stack.enter_context(closing(Results(lab, Notes(top / "notes"), environ)))

    def clone(self, name: str) -> Path:
        if not (folder := self.top / name).exists():
            self._repository.ask("clone", "--no-local", ".", str(folder))  # With no object but the base's.
            self._stack.callback(remove, str(notes_folder(Repository(folder), self._home)))
        return folder

    def integrates(self, one: Work, other: Work) -> bool:
        lab = self._repository
        merge = Merger(lab).merge(lab.with_files(self.base, one), lab.with_files(self.base, other), None)
        hidden = {name: ("100644", text.encode()) for name, text in self._scenario.hidden.items()}
        revision = lab.with_files(lab.commit(merge.tree), hidden)
        return not merge.conflicts and self._results.of(self._scenario.test, revision, lab.folder).passed
