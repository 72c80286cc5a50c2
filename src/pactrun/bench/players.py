"""One agent's go at its task. A real agent's is an ordinary job: sandboxed, metered and on the record."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from pactrun.agents.cli.choice import program_of
from pactrun.api import Pact
from pactrun.bench.design import SCRIPTED
from pactrun.bench.scenario import Files, Role
from pactrun.settings.sources import Settings

_INSIDE = (SCRIPTED, "builtin")
_REVIEW = "You have done this task. Look it over once more before the merge, and change it only if you must"


class Play(NamedTuple):
    state: str = "landed"
    reason: str = ""
    job: str | None = None
    models: tuple[str, ...] = ()
    cost_usd: Decimal | None = Decimal(0)


class Player(NamedTuple):
    backend: str
    role: Role
    folder: Path
    environ: Mapping[str, str]
    budget: str | None

    def play(self, briefing: str, *, review: bool) -> Play:
        if self.backend == SCRIPTED:
            if not review:
                write(self.folder, self.role.script)
            elif "REQUIRED" in briefing:
                write(self.folder, self.role.mended)
            return Play()
        contract = self.folder.with_suffix(".md")
        contract.write_text(_contract(self.role.task, briefing, review))
        terms: dict[str, Any] = {"budget": self.budget} if self.budget else {}
        with Pact(self.folder, environ=self.environ) as pact:
            summary = pact.run(contract, yes=True, backend=self.backend, **terms)
            # The hidden tests judge, so the work goes into this throwaway copy whatever the verdict.
            while summary.waiting_for in ("verdict", "protected"):
                summary = pact.approve(summary.job)
            state = summary.state if summary.waiting_for is None else f"waiting for {summary.waiting_for}"
            if state == "refused" and summary.verdict == "CONTRADICTED":
                overridden = "The hidden tests of pact bench decide."
                state = pact.land(summary.job, override=overridden).state if summary.changes else "answered"
            elif summary.exit_code == 3:
                pact.cancel(summary.job)
            events = pact.store.journal.read(f"job/{summary.job}")
        used = (json.loads(each.data) for each in events if each.type in ("model.replied", "agent.ran"))
        models = {each["model"] for each in used if each["model"] and each.get("role") != "verifier"}
        cost = None if summary.cost_usd is None else Decimal(summary.cost_usd)
        return Play(state, summary.reason, summary.job, tuple(models), cost)


def binary_digest(backend: str, settings: Settings) -> str | None:
    """The hash of the program that an outside backend starts. Raises if there is no such backend."""
    if backend in _INSIDE:
        return None
    path = shutil.which(program_of(settings, backend, _INSIDE), path=settings.environ.get("PATH"))
    if not path:
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write(folder: Path, files: Files) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _contract(task: str, briefing: str, review: bool) -> str:
    """The briefing is indented as code, so that nothing in it reads as a step or a check."""
    quoted = "".join(f"    {line}\n" for line in briefing.splitlines())
    step = " ".join(task.split())
    if review:
        step = f"{_REVIEW}: {step}"
    return (
        "# A change beside another\n\n## Context\n"
        "Another agent is changing its own copy of this project. git will merge its work with yours.\n\n"
        f"{quoted}\n## Steps\n1. {step}\n"
    )
