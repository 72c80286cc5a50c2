"""One agent's go at its task. It is an ordinary job: sandboxed, metered and on the record."""

import hashlib
import json
import shlex
import shutil
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from pactrun.agents.cli.choice import program_of
from pactrun.api import Pact
from pactrun.bench.design import SCRIPTED
from pactrun.bench.scenario import Files, Role
from pactrun.board.work.plans import git_file, is_about_a_file
from pactrun.core.change import Change
from pactrun.engine.collisions import SENT_BACK
from pactrun.jobs.collisions import history_of
from pactrun.journal import Blobs
from pactrun.settings.sources import Settings

_INSIDE = (SCRIPTED, "builtin")
_FOR_SCRIPTS = ("PATH", "HOME", "LANG", "USER", "TMPDIR", "PACT_SANDBOX", "PACT_STAGE")
"""With no provider's key, a scripted job has no verifier, and spends nothing."""

Work = dict[str, tuple[str, bytes] | None]
"""Each changed file's git mode and content."""


class Play(NamedTuple):
    state: str
    reason: str
    job: str
    models: tuple[str, ...]
    cost_usd: Decimal | None
    first: Work
    """The work before the board sent it back, if it did."""
    last: Work
    alerts: int
    """How many findings the board had for `first`."""


class Player(NamedTuple):
    name: str
    backend: str
    role: Role
    folder: Path
    environ: Mapping[str, str]
    budget: str | None

    def play(self, briefing: str, check: str | None, scratch: Path) -> Play:
        """One job, which lands on a branch of the agent's name."""
        (contract := scratch / f"{self.name}.md").write_text(_contract(self.role.task, briefing, check))
        terms: dict[str, Any] = {"budget": self.budget} if self.budget else {}
        environ = self.environ
        if self.backend == SCRIPTED:
            write(home := scratch / f"home-{self.name}", {"config.toml": _scripted(self.role)})
            environ = {name: value for name, value in environ.items() if name in _FOR_SCRIPTS}
            environ |= {"PACT_HOME": str(home)}
        with Pact(self.folder, environ=environ) as pact:
            summary = pact.run(contract, yes=True, backend=self.backend, branch=self.name, **terms)
            # The hidden tests judge, so the work goes to the merge whatever the verdict.
            while summary.waiting_for in ("verdict", "protected"):
                summary = pact.approve(summary.job)
            state = summary.state if summary.waiting_for is None else f"waiting for {summary.waiting_for}"
            if state == "refused" and summary.verdict == "CONTRADICTED":
                state = "answered"
            elif summary.exit_code == 3:
                pact.cancel(summary.job)
            journal = pact.store.journal
            plans = {job.plan.hash: job.plan for job, _, _ in pact.store.replay(summary.job)}
            last = pact.store.load(summary.job).plan
            found = [each for each in history_of(journal, summary.job) if each.findings]
            first = plans[found[0].plan_hash] if found else last
            works = [_work(each.ordered, journal.blobs) for each in (first, last)]
            events = journal.read(f"job/{summary.job}")
        used = (json.loads(each.data) for each in events if each.type in ("model.replied", "agent.ran"))
        models = {each["model"] for each in used if each["model"] and each.get("role") != "verifier"}
        cost = None if summary.cost_usd is None else Decimal(summary.cost_usd)
        alerts = len(found[0].findings) if found else 0
        return Play(state, summary.reason, summary.job, tuple(models), cost, works[0], works[1], alerts)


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


def _work(changes: Iterable[Change], blobs: Blobs) -> Work:
    return {change.path: git_file(change.after, blobs) for change in changes if is_about_a_file(change)}


def _scripted(role: Role) -> str:
    """A config whose backend writes the role's files, or its mended ones once it has been sent back."""

    def writes(files: Files) -> str:
        quoted = ((shlex.quote(name), shlex.quote(text)) for name, text in files.items())
        return "".join(f'mkdir -p "$(dirname {name})"; printf %s {text} > {name}; ' for name, text in quoted)

    mended, first = writes(role.mended), writes(role.script)
    script = f"if grep -qF {shlex.quote(SENT_BACK)}; then {mended} :; else {first} :; fi"
    return f"[backends.{SCRIPTED}]\ncommand = {json.dumps(['sh', '-c', script], ensure_ascii=False)}\n"


def _contract(task: str, briefing: str, check: str | None) -> str:
    """The briefing is indented as code, so that nothing in it reads as a step or a check."""
    quoted = "".join(f"    {line}\n" for line in briefing.splitlines())
    return (
        "# A change beside another\n\n## Context\n"
        "Another agent is changing its own copy of this project. git will merge its work with yours.\n\n"
        f"{quoted}\n## Steps\n1. {' '.join(task.split())}\n"
        + (f"\n## Done when\n- `{check}`\n" if check else "")
    )
