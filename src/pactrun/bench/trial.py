"""One trial: both agents work, both review, git merges, and the hidden tests decide.

Each agent has a repository of its own, so it learns of the other only what its condition allows.
The harness mirrors both into worktrees of a third, which is where the board is.
"""

import os
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from pactrun.bench.design import Condition, Trial
from pactrun.bench.players import Play, Player, write
from pactrun.bench.results import Row, total
from pactrun.bench.scenario import Scenario
from pactrun.board.driver import Driver
from pactrun.board.work.pins import pin
from pactrun.board.work.repository import Repository
from pactrun.board.work.tester import tester
from pactrun.core.errors import PactError
from pactrun.core.text import clip
from pactrun.journal import Journal
from pactrun.settings.places import make_home

INTERRUPTED = "It was interrupted."
_NAMES = ("a", "b")
_PATCH_ROOM = 6000


def run_trial(trial: Trial, row: Row, environ: Mapping[str, str], budget: str | None) -> Row:
    """`row`, with the outcome filled in."""
    began = time.monotonic()
    plays: tuple[list[Play], list[Play]] = [], []
    try:
        with TemporaryDirectory(prefix="pact-bench-") as scratch, ExitStack() as stack:
            lab = Lab(Path(scratch).resolve(), trial.scenario, environ, stack)
            row = replace(row, base_commit=lab.base)
            row = _measure(trial, row, lab, environ, budget, plays)
    except (PactError, OSError) as error:
        row = replace(row, status="invalid", reason=str(error), cost_usd=None)
    except KeyboardInterrupt:
        row = replace(row, status="invalid", reason=INTERRUPTED, cost_usd=None)
    played = [*plays[0], *plays[1]]
    models = [", ".join(sorted({name for play in each for name in play.models})) or None for each in plays]
    return replace(
        row,
        model_a=models[0],
        model_b=models[1],
        cost_usd=total([row.cost_usd, *(play.cost_usd for play in played)]),
        jobs=" ".join(play.job for play in played if play.job),
        seconds=round(time.monotonic() - began, 2),
    )


def _measure(
    trial: Trial,
    row: Row,
    lab: "Lab",
    environ: Mapping[str, str],
    budget: str | None,
    plays: tuple[list[Play], list[Play]],
) -> Row:
    if lab.passes(lab.base):
        return replace(row, reason="The hidden tests pass before any work is done.")
    cast = zip(_NAMES, trial.backends, trial.scenario.agents, strict=True)
    players = [Player(backend, role, lab.top / name, environ, budget) for name, backend, role in cast]
    for review in (False, True):
        # Both briefings come first: the agents take turns on the machine, but work as if at once.
        briefings = lab.briefings(trial.condition, review)
        if review:
            alerts = len(lab.drivers[0].look().actions) if trial.condition == "active" else 0
            passed = lab.integrates()
            row = replace(
                row,
                integrated_at_first=passed,
                detections=0 if passed else alerts,
                false_alerts=alerts if passed else 0,
            )
        for player, briefing, played in zip(players, briefings, plays, strict=True):
            play = player.play(briefing, review=review)
            played.append(play)
            if play.state not in ("landed", "answered"):
                reason = f"Agent {player.folder.name} is {play.state}. {play.reason}".strip()
                if play.state in ("interrupted", "waiting for budget"):
                    return replace(row, reason=reason)
                return replace(row, status="failed", integrated=False, reason=reason)
        lab.mirror()
    return replace(row, status="completed", integrated=lab.integrates())


class Lab:
    """A trial's repositories and its board, under `top`."""

    def __init__(self, top: Path, scenario: Scenario, environ: Mapping[str, str], stack: ExitStack) -> None:
        self.top, self._scenario = top, scenario
        write(top / "lab", {".gitignore": "__pycache__/\n", **scenario.files})
        self._repository = lab = Repository(top / "lab")
        lab.ask("init", "-b", "main", env={"GIT_CONFIG_GLOBAL": os.devnull})
        self.base = lab.snapshot()
        lab.ask("reset", "--hard", self.base)
        private = {**environ, "PACT_HOME": str(top / "home")}
        self.drivers = []
        for name in _NAMES:
            lab.ask("clone", ".", str(top / name))
            lab.ask("worktree", "add", "--detach", str(top / f"mirror-{name}"))
            self.drivers.append(stack.enter_context(Driver(name, top / f"mirror-{name}", environ=private)))
        journal = stack.enter_context(closing(Journal(make_home(top / "home"))))
        self._test = tester(scenario.test, environ, journal.blobs)

    def mirror(self) -> None:
        for name, driver in zip(_NAMES, self.drivers, strict=True):
            own = Repository(self.top / name)
            revision = own.snapshot()
            driver.repository.ask("fetch", str(own.folder), pin(own, revision))
            driver.repository.ask("read-tree", "--reset", "-u", revision)

    def briefings(self, condition: Condition, review: bool) -> list[str]:
        roles = self._scenario.agents
        if condition == "git":
            return ["", ""]
        if condition == "ledger":
            return [
                f"The other agent's entry in a shared ledger:\nTask: {' '.join(peer.task.split())}\n"
                f"Changes: {', '.join(peer.changes)}\nRelies on: {', '.join(peer.relies)}"
                for peer in reversed(roles)
            ]
        for driver, role in zip(self.drivers, roles, strict=True):
            if review:
                driver.observe()
            else:
                driver.join(role.task, changes=role.changes, relies=role.relies, ttl=86400)
        if review and self._scenario.check:
            self.drivers[0].observe(self._scenario.check)
        views = [driver.look() for driver in self.drivers]
        return [
            view.context + self._peers_patch(view.agents[0].revision) if view.actions else view.context
            for view in views
        ]

    def integrates(self) -> bool:
        revisions = [driver.repository.snapshot() for driver in self.drivers]
        merge = self._repository.merge(*revisions)
        return not merge.conflicts and self.passes(self._repository.commit(merge.tree, *revisions))

    def passes(self, revision: str) -> bool:
        hidden = {name: ("100644", text.encode()) for name, text in self._scenario.hidden.items()}
        return self._test(self._repository.with_files(revision, hidden), self._repository.folder).passed

    def _peers_patch(self, revision: str | None) -> str:
        patch = self._repository.patch(self.base, revision or self.base).decode(errors="replace")
        return f"\nThe other agent's overlay:\n{clip(patch, _PATCH_ROOM)}"
