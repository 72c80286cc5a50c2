"""What the process inside `advance()` has at hand: the journal, the sandbox, the models and a person."""

import math
import re
import shutil
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, get_args

from msgspec.structs import replace

from pactrun.core.change import Change, Effects, Entry
from pactrun.core.errors import PactError, Unavailable
from pactrun.core.record import Record
from pactrun.git.config import personal_config
from pactrun.jobs import records as r
from pactrun.jobs import sealing
from pactrun.jobs.job import Job
from pactrun.jobs.needs import hosts_of, needs_of, passed_variables, timeout_of
from pactrun.jobs.observer import LiveOutput, Observer
from pactrun.jobs.on_board import OnBoard
from pactrun.jobs.rebuild import rebuild
from pactrun.jobs.store import Store
from pactrun.journal import Conflict
from pactrun.models.call import ContextTooLong, Request, Role
from pactrun.models.governor import Account
from pactrun.models.keys import secret_values
from pactrun.sandbox.output import Redactor
from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Watcher
from pactrun.settings.sources import Settings
from pactrun.stage.capture import SoFar
from pactrun.stage.landing import try_landing_lock
from pactrun.stage.moved import moved_since
from pactrun.stage.scratch import Scratch
from pactrun.stage.stage import Stage, Target
from pactrun.stage.tree import remove
from pactrun.stage.workshop import Needs, Workshop

if TYPE_CHECKING:
    from pactrun.backends.browser.session import Session
    from pactrun.models.caller import Caller

_FULL_DISK = 4 << 20
_MOST_MOVED = 200
# What an overlay says when asked to rename a folder of a lower layer, or to change another owner's file.
_BEYOND_AN_OVERLAY = re.compile(rb"[Cc]ross-device link|EXDEV|Value too large for defined data type")


class StepFailed(PactError):
    """A step cannot finish, so the job ends. The message follows the step's name."""

    ending: r.Ending = "failed"


class StepRefused(StepFailed):
    ending = "refused"


class NeedsMirror(Exception):
    """The overlay cannot do what a process asked, so that process is to run again on a mirror."""


class Engine:
    def __init__(self, store: Store, job: Job, settings: Settings, observer: Observer) -> None:
        self.store, self.job, self.settings, self.observer = store, job, settings, observer
        self.blobs = store.journal.blobs
        self.deadline = math.inf
        """When the running agent step's time is up, by the monotonic clock."""
        self.read = lru_cache(maxsize=256)(lambda text: self.blobs.text(text.blob))
        self.leaving = ExitStack()
        """What ends when this engine stops."""
        self.board = OnBoard(store.journal, settings, job)
        self.browser: Session | None = None
        """That of the latest attempt that has browsed."""
        self._waited = 0.0
        self._epoch = job.epoch + 1
        self._inherited = {change.path: change for change in job.created.inherited}
        self._workshop: Workshop | None = None
        self._tree_lock: IO[str] | None = None

    def close(self) -> None:
        self.unlock_tree()
        self.leaving.close()

    # The journal

    def record(self, *records: Record) -> None:
        events = sealing.record(self.store, self.job, self.settings, *records, epoch=self._epoch)
        for event, record in zip(events, records, strict=True):
            self.observer.event(self.job, event, record)

    def text(self, content: str | bytes) -> r.Text:
        data = content if isinstance(content, bytes) else content.encode(errors="replace")
        return r.Text(self.blobs.put(data, self.job.stream))

    def scrub(self, text: str) -> str:
        """`text` without secrets. Output is scrubbed as it comes, but a step can also write one to a file."""
        passed = passed_variables(self.settings, self.job.contract.terms.env or ())
        return Redactor({*passed.values(), *secret_values(self.settings)}).scrub_text(text)

    def tick(self) -> None:
        """Called during every wait, to notice that the job was cancelled or has run out of time."""
        self.observer.tick()
        if self.store.journal.head(self.job.stream).seq != self.job.seq:
            raise Conflict(f"Another process has written to job {self.job.id}.")
        if time.monotonic() > self.deadline:
            raise StepFailed("ran out of time (raise it with timeout:)")

    # A person

    def decide(self, question: r.Question) -> r.Answer | None:
        """The answer, from the journal or from --yes. Without one, the job now waits for it."""
        if known := self.job.answers.get((question.kind, question.subject)):
            return known[0]
        must_be_seen = self.job.created.review or self.job.merged_unseen
        covered = {"contract": True, "action": not question.danger, "landing": not must_be_seen}
        if self.job.yes and covered.get(question.kind):
            self.record(
                answer := r.Answer(question.kind, question.subject, approved=True, by=self.job.yes_by)
            )
            return answer
        self.record(question)
        return None

    # The sandbox and the stage

    @property
    def workshop(self) -> Workshop:
        """Opened on first use, since landing and cancelling need none."""
        if self._workshop is None:
            job, needs = self.job, self._needs
            workshop = Workshop(
                self.settings, self.store.folder(job.id), needs, self.blobs, job.stream, job.effects_count
            )
            self.leaving.callback(workshop.close)
            self._workshop, got = workshop, workshop.confinement
            if job.confinements[-1:] != [confined := r.Confined(got.mechanism, got.stage, got.gaps)]:
                self.record(confined)
            if not workshop.intact:
                rebuild(self)
        return self._workshop

    @cached_property
    def _needs(self) -> Needs:
        created = self.job.created
        needs = needs_of(self.settings, created.contract, created.revision)
        return replace(needs, under=self.store.folder(created.parent) if created.parent else None)

    @property
    def stage(self) -> Stage:
        return self.workshop.stage

    def run(
        self, command: Command, *, step: int | None = None, output: Callable[[bytes], None] | None = None
    ) -> r.Ran:
        """Run `command`, leaving its writes in the live layer. Its output is shown, or goes to `output`."""
        watcher = Watcher(
            output=output or self.live_output(),
            tick=self.tick,
            connecting=lambda host, port, allowed: self.record(r.Connecting(host, port, allowed, step)),
        )
        workshop, connections = self.workshop, len(self.job.connections)
        outcome = workshop.run(command, watcher)
        can_switch = workshop.stage.kind == "overlay" and not (
            self.settings.get("stage") or self.job.created.parent
        )
        repeatable = len(self.job.connections) == connections and not command.gateway
        if outcome.exit_code and can_switch and repeatable and _BEYOND_AN_OVERLAY.search(outcome.output):
            raise NeedsMirror
        if outcome.exit_code != 0 and shutil.disk_usage(self.store.home).free < _FULL_DISK:
            raise Unavailable(f"The disk that holds {self.store.home} is full. Free some space.")
        return r.Ran(
            outcome.exit_code, self.text(outcome.output), outcome.seconds, outcome.printed, outcome.stopped
        )

    @contextmanager
    def confined(
        self, script: str, arguments: Sequence[str], files: Mapping[str, Entry | None], env: Mapping[str, str]
    ) -> Iterator[Path]:
        """Run one of the repository's own programs, such as a filter, on the job's commit alone."""
        contract = self.job.contract
        terms = contract.terms if self.job.has_work else self.settings.terms
        needs = needs_of(self.settings, replace(contract, terms=terms), self.job.created.revision)
        remove(str(folder := self.store.folder(self.job.id) / "tool"))
        with closing(Workshop(self.settings, folder, needs, self.blobs, self.job.stream, 0)) as workshop:
            yield workshop.run_tool(script, arguments, files, env, Watcher(tick=self.tick))

    def live_output(self) -> LiveOutput:
        return LiveOutput(self.observer, self.store.folder(self.job.id) / "output")

    def shell(self, script: str, step: int | None) -> Command:
        """The command for a command step, or for a line of `setup:`."""
        contract = self.job.contract
        if step is None:
            return self.equip(Command.shell(script, contract.terms.timeout), None, "setup")
        return self.equip(
            Command.shell(script, timeout_of(contract, contract.steps[step])), step, f"step-{step + 1}"
        )

    def equip(self, command: Command, step: int | None, purpose: str) -> Command:
        """`command` with the hosts of `step`, and a key that is the same each time it runs for `purpose`."""
        contract = self.job.contract
        hosts = hosts_of(contract, None if step is None else contract.steps[step])
        if step is None and self.job.created.grants:
            # A skill's parts keep their hosts from each other, but its setup was approved with them.
            hosts = tuple(dict.fromkeys(host for part in contract.steps for host in part.network))
        env = {"PACT_JOB": self.job.id, "PACT_IDEMPOTENCY_KEY": f"{self.job.id}-{purpose}", **command.env}
        return replace(command, env=env, network=(*hosts, *command.network))

    def capture(self, *, deliberate: bool = False) -> Effects:
        job = self.job
        # A commit cannot change under a job, whatever the times of its checked-out files say.
        job_began = math.inf if job.created.revision else job.rests_on_since
        step_began = job.steps[job.cursor].attempt.began if job.cursor is not None else 0
        try:
            return self.stage.capture(
                SoFar(
                    ChainMap(job.changes, self._inherited), job_began, max(job_began, step_began), deliberate
                )
            )
        except RecursionError:
            raise StepFailed("made folders that are nested too deeply to record") from None

    def keep(self, target: Target, *records: Record) -> None:
        """Journal `records`, of which one has effects, and keep the live layer that holds those."""
        with self.stage.keeping(self.job.effects_count + 1, target):
            self.record(*records)

    def take_back(self, changes: Iterable[Change]) -> None:
        self.stage.write(change.reversed() for change in changes)

    # The models

    @cached_property
    def models(self) -> dict[Role, str]:
        """Those that the job began with, unless the user has named others since."""
        return self.job.created.models | {
            role: name for role in get_args(Role) if (name := self.settings.get(role))
        }

    @property
    def account(self) -> Account:
        return Account(self.job.created.parent or self.job.id, self.job.budget)

    def consult(self, role: Role, requests: Iterable[Request], key: str) -> None:
        """Journal a model's reply to the first of `requests` that fits its context.

        If the reply under `key` is already paid for, no model is asked.
        """
        began, self._waited = time.monotonic(), 0.0
        for request in requests:
            try:
                reply = self._caller.call(self.models[role], request, key=f"{self.job.id}/{key}")
                break
            except ContextTooLong as error:
                too_long = error
        else:
            raise too_long
        usage = reply.input_tokens, reply.output_tokens, reply.cost_usd
        seconds = round(time.monotonic() - began - self._waited, 3)
        self.record(r.Replied(role, reply.model, self.text(reply.text), *usage, reply.incomplete, seconds))

    @cached_property
    def _caller(self) -> "Caller":
        from pactrun.models.caller import Caller

        def excuse(seconds: float) -> None:
            """Waiting for a provider is not the step's time."""
            self.deadline += seconds
            self._waited += seconds

        return Caller(
            self.store.journal,
            self.settings,
            self.account,
            tick=self.tick,
            notice=self.observer.notice,
            waiting=excuse,
        )

    # The user's tree

    def others_moved(self, most: float = math.inf) -> r.OthersMoved:
        """Files outside the plan that somebody else has changed since the job began."""
        job, project = self.job, self.settings.project
        if job.created.revision or job.began is None or not job.confinements:
            return r.OthersMoved(())
        scratch = (
            self.stage.scratch
            if self._workshop
            else Scratch(project, job.contract.scope, personal_config(project.root))
        )
        moved, complete = moved_since(project, job.began, scratch, most)
        return r.OthersMoved(tuple(sorted(set(moved) - job.changes.keys())[:_MOST_MOVED]), complete)

    def lock_tree(self) -> None:
        """Keep other landings out until `unlock_tree`, or until this engine stops."""
        waited = 0
        while not self._tree_lock:
            if not (lock := try_landing_lock(self.store.home, self.settings.project)):
                if (waited := waited + 1) == 50:
                    self.observer.notice("Waiting for another job to finish its checks and land.")
                self.tick()
                time.sleep(0.02)
            self._tree_lock = lock

    def unlock_tree(self) -> None:
        if self._tree_lock:
            self._tree_lock.close()
        self._tree_lock = None
