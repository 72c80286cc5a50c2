"""Running a job's processes in the sandbox, on its stage, and keeping what they did."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from pactrun.core.change import Change, Effects, Entry
from pactrun.core.record import Record
from pactrun.engine.homes import JobHome, User
from pactrun.engine.recorder import Recorder, StepFailed
from pactrun.jobs import merge_queue
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.needs import AGENT_SECONDS, hosts_of, needs_of, timeout_of
from pactrun.jobs.observer import LiveOutput
from pactrun.journal.faults import durable
from pactrun.sandbox.policy import Command, Servers
from pactrun.sandbox.process import Outcome, Watcher
from pactrun.stage.base.base import Base, surviving_manifest
from pactrun.stage.base.manifest import Manifest
from pactrun.stage.stage import Condition, Stage, Target
from pactrun.stage.tree import remove
from pactrun.stage.view import Changed, View
from pactrun.stage.workspace import Workspace

# What an overlay says when asked to rename a folder of a lower layer, or to change another owner's file.
_BEYOND_AN_OVERLAY = re.compile(rb"[Cc]ross-device link|EXDEV|Value too large for defined data type")


class NeedsMirror(Exception):
    """The overlay cannot do what a process asked, so that process is to run again on a mirror."""


class NeedsBase(Exception):
    """The plan's base is gone, as after a restart. A rebase gives it another."""


class NeedsRebuild(Exception):
    """The stage does not show the plan yet."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition


@contextmanager
def failing_on_deep_folders() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise StepFailed("made folders that are nested too deeply to record") from None


class Executor:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.job = recorder, recorder.job
        self._folder = recorder.store.folder(self.job.id)
        self.home = JobHome(recorder.store, self.job)
        self._base: Base | None = None
        self._stage: Stage | None = None
        self._siblings: tuple[int, Mapping[str, Change]] = 0, {}
        self.before_keeping: Callable[[], None] = lambda: None
        """Waits for whoever is reading the kept layer."""

    def close(self) -> None:
        self._close_stage()
        if "workspace" in vars(self):
            self.workspace.close()

    @cached_property
    def workspace(self) -> Workspace:
        """Opened on first use, since most landings need none."""
        job, recorder = self.job, self.recorder
        contract = job.contract if job.has_work else replace(job.contract, terms=recorder.settings.terms)
        needs = needs_of(recorder.settings, contract, job.created.revision)
        workspace = Workspace(recorder.settings, self._folder, needs, recorder.blobs, job.stream)
        recorder.secrets = workspace.secrets
        return workspace

    def confine(self) -> None:
        """Prove that there is a sandbox, and journal which one."""
        got = self.workspace.confinement
        if self.job.confinements[-1:] != [confined := r.Confined(got.mechanism, got.stage, got.gaps)]:
            self.recorder.record(confined)

    # The base

    def find_base(self) -> Base | None:
        """The plan's own, if it is still there. A sub-job's is its parent's."""
        based, owner = self.job.plan.base, self._parent or self.job
        if not (based and based.folder and owner.plan.base and owner.plan.base.folder == based.folder):
            return None
        if not self._base:
            self._base = Base.find(
                self.recorder.store.folder(owner.id) / based.folder, self.recorder.settings.project
            )
        return self._base

    def base_manifest(self) -> Manifest | None:
        """The list of the base's files, which can outlast them."""
        if base := self.find_base():
            return base.manifest
        based = self.job.plan.base
        return (
            surviving_manifest(self._folder / based.folder, based.digest) if based and based.folder else None
        )

    def newest_revision(self) -> str | None:
        """For a job that lands on a branch, the commit that it would have to go on top of now."""
        job = self.job
        if not (job.plan.branch and job.follows_its_branch):
            return job.plan.tip
        return self.recorder.store.branch(job, self.recorder.settings.project).head() or job.plan.tip

    def take_base(self, revision: str | None) -> Base:
        """The working tree's files, or a commit's. Journal that the plan rests on them, then `adopt` them."""
        if not self._parent:
            return self.workspace.take_base(Watcher(tick=self.recorder.tick), revision)
        assert self._parent.plan.base
        folder = self.recorder.store.folder(self._parent.id) / str(self._parent.plan.base.folder)
        base = Base.find(folder, self.recorder.settings.project)
        assert base, "a parent opens its stage before it runs its sub-jobs"
        return base

    def adopt(self, base: Base) -> None:
        self._close_stage()
        self._base = base
        with durable("rebase.adopt"):
            for folder in set(self._folder.glob("base-*")) - {base.folder}:
                remove(str(folder))

    def view(self, base: Base, changes: Mapping[str, Change] = {}) -> View:
        """What the job sees on `base`, with `changes` made."""
        return Changed(base, base.project.prefix, self.inherited(changes))

    def confined(
        self, script: str, arguments: Sequence[str], files: Mapping[str, Entry | None], env: Mapping[str, str]
    ) -> AbstractContextManager[Path]:
        """Run a git filter or merge driver. It sees the base, and no script as the job has rewritten it."""
        base = self._usable_base() or self._stand_in
        return self.workspace.confined(base, Watcher(tick=self.recorder.tick))(script, arguments, files, env)

    # The stage

    @property
    def stage(self) -> Stage:
        """The first use may raise NeedsBase or NeedsRebuild. `advance()` sees to that, and tries again."""
        if not self._stage:
            self.confine()
            if not (base := self._usable_base()):
                raise NeedsBase
            under = self.recorder.store.folder(self._parent.id) if self._parent else None
            self._stage = self.workspace.open_stage(base, under)
            if (condition := self._stage.recover(self.job.plan.effects_count)) != "intact":
                raise NeedsRebuild(condition)
        return self._stage

    def run(
        self, command: Command, *, step: int | None = None, output: Callable[[bytes], None] | None = None
    ) -> r.Ran:
        """Run `command`, leaving its writes in the live layer. Its output is shown, or goes to `output`."""
        outcome = self.execute(command, step=step, output=output)
        text = self.recorder.text(outcome.output + outcome.notes)
        printed = outcome.printed + len(outcome.notes)
        return r.Ran(outcome.exit_code, text, outcome.seconds, printed, outcome.stopped)

    def execute(
        self, command: Command, *, step: int | None = None, output: Callable[[bytes], None] | None = None
    ) -> Outcome:
        """The same, and nothing of its output is stored."""
        recorder, job = self.recorder, self.job
        live = self.live_output()
        watcher = Watcher(
            output=output or live,
            tick=recorder.tick,
            connecting=lambda host, port, allowed: recorder.record(r.Connecting(host, port, allowed, step)),
        )
        stage, connections = self.stage, len(job.work.connections)
        # What a step did to its git must not sway a check.
        fresh_git = self.inherited(job.plan.changes).values() if step is None else None
        outcome = self.workspace.run(stage, command, watcher, fresh_git)
        if outcome.notes and not output:
            live(outcome.notes)
        live.finish()
        can_switch = stage.kind == "overlay" and not (recorder.settings.get("stage") or job.created.parent)
        repeatable = len(job.work.connections) == connections and not command.gateway
        if outcome.exit_code and can_switch and repeatable and _BEYOND_AN_OVERLAY.search(outcome.output):
            raise NeedsMirror
        return outcome

    def live_output(self) -> LiveOutput:
        return LiveOutput(self.recorder.observer, self._folder / "output")

    def shell(self, script: str, step: int | None) -> Command:
        """The command for a command step, or for a line of `setup:`."""
        contract = self.job.contract
        if step is not None:
            own = contract.steps[step]
            command = Command.shell(script, timeout_of(contract, own), bash=own.bash)
            return self.equip(command, step, f"step-{step + 1}", "command")
        if contract.terms.setup:
            return self.equip(Command.shell(script, contract.terms.timeout), None, "setup", "setup")
        # It installs what an agent has added, so it needs that step's hosts and the project's Python.
        command = Command.shell(
            f'PATH="$PWD/.venv/bin:$PATH"; {script}', contract.terms.timeout or AGENT_SECONDS
        )
        return self.equip(command, self.job.work.last_finished, "setup", "setup")

    def equip(self, command: Command, step: int | None, purpose: str, user: User) -> Command:
        """`command` with the hosts of `step`, its home and servers, and a key that `purpose` always gets."""
        contract = self.job.contract
        hosts = hosts_of(contract, None if step is None else contract.steps[step])
        if step is None and self.job.created.grants:
            # A skill's parts keep their hosts from each other, but its setup was approved with them.
            hosts = tuple(dict.fromkeys(host for part in contract.steps for host in part.network))
        env = {"PACT_JOB": self.job.id, "PACT_IDEMPOTENCY_KEY": f"{self.job.id}-{purpose}", **command.env}
        home, services = self.home.of(user), () if user == "setup" else contract.terms.services or ()
        # An agent CLI does a whole attempt in one command, so its own servers need no keeping.
        kept_as = home.round if purpose.startswith("action") else ""
        servers = Servers(services, user in ("baseline", "check"), kept_as) if services or kept_as else None
        return replace(command, env=env, network=(*hosts, *command.network), home=home, servers=servers)

    def capture(self, *, deliberate: bool = False, after: Mapping[str, Change] | None = None) -> Effects:
        """What the last process did: on top of the plan, or `after` some earlier changes."""
        known = self.inherited(self.job.plan.changes if after is None else after)
        with failing_on_deep_folders():
            return self.stage.capture(known, deliberate=deliberate)

    def keep(self, target: Target, *records: Record) -> None:
        """Journal `records`, of which one has effects, and keep the live layer that holds those."""
        if target == "kept":
            self.before_keeping()
        with self.stage.keeping(self.job.plan.effects_count + 1, target):
            self.recorder.record(*records)

    def take_back(self, changes: Iterable[Change]) -> None:
        self.stage.write(change.reversed() for change in changes)

    @cached_property
    def _stand_in(self) -> Base:
        """For a plan that has no base of its own. It goes with the job's stage."""
        return self.take_base(self.job.plan.tip)

    @cached_property
    def _parent(self) -> Job | None:
        """It holds still while its sub-jobs run."""
        return self.recorder.store.load(parent) if (parent := self.job.created.parent) else None

    def inherited(self, changes: Mapping[str, Change]) -> Mapping[str, Change]:
        return {**self._parent.plan.changes, **self.of_siblings(), **changes} if self._parent else changes

    def of_siblings(self) -> Mapping[str, Change]:
        """What the parent's other sub-jobs had landed when this one took its base."""
        job, store, seen = self.job, self.recorder.store, self.job.proof.queue_seen or 0
        if self._parent and self._siblings[0] != seen:
            entries = merge_queue.others(store, job, job.created.queue_from)
            self._siblings = (
                seen,
                merge_queue.changes_of(store, (entries[at] for at in entries if at <= seen)),
            )
        return self._siblings[1]

    def _usable_base(self) -> Base | None:
        """A mirror can read an overlay's whiteouts, but not the other way round."""
        base = self.find_base()
        return base if base and base.kind in ("overlay", self.workspace.kind) else None

    def _close_stage(self) -> None:
        if self._stage:
            self._stage.close()
        self._stage = None
