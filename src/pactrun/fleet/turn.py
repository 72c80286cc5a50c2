"""One worker's hold on one job: take it, check it out, call `advance()`, and let go."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.core.record import Record
from pactrun.engine.advance import advance
from pactrun.engine.readiness import require_ready
from pactrun.fleet.allowance import Allowance
from pactrun.fleet.checkout import Checkout, free_checkout
from pactrun.fleet.journal import FleetJournal
from pactrun.fleet.store import TurnStore
from pactrun.git.remote import Remote
from pactrun.jobs import records as r
from pactrun.jobs.batch import give_turns, load
from pactrun.jobs.job import Job
from pactrun.jobs.observer import Observer
from pactrun.jobs.store import Store
from pactrun.journal import Event
from pactrun.models.call import Role
from pactrun.reports.pull_request import conclude, require_gh
from pactrun.settings.signing import SigningKey
from pactrun.settings.sources import Settings


class Machine(Struct, frozen=True):
    """What all turns of one worker share."""

    name: str
    settings: Settings
    """The owner's, with no project's config in them."""
    remote: Remote
    clone: Path | None
    """The clone of that remote in which the worker was started."""
    allowance: Allowance
    journal: FleetJournal
    """For signs of life, which must get through while a turn's own connection waits for a lock."""
    choose_models: Callable[[r.Created], dict[Role, str]]
    noticed: Callable[[Store, str], AbstractContextManager[None]]
    """Around a turn, it tells the owner how the turn left the job."""
    log: Callable[[str], None]


class WorkerTurn:
    def __init__(self, machine: Machine, job_id: str, dispatched: datetime, patience: float) -> None:
        self._machine, self._job_id = machine, job_id
        self._dispatched, self._patience = dispatched, patience
        self.stopping = threading.Event()
        """Set it to kill the running step and end the turn."""

    def run(self) -> str:
        """The job's state, once it has ended or waits. Anything short of that is an error."""
        machine, home = self._machine, self._machine.settings.home
        with (
            closing(FleetJournal(machine.settings)) as journal,
            free_checkout(home, machine.remote) as checkout,
        ):
            store = TurnStore(journal, home, checkout, machine.remote, machine.allowance)
            store.workers_clone = machine.clone
            with machine.noticed(store, self._job_id):
                job = self._take(store)
                try:
                    if job.state == "running":
                        job = self._hold(store, checkout, job)
                finally:
                    self._pass_turns(store, job)
        if job.state == "running":
            raise Unavailable("Another process has written to it, or this worker was told to stop.")
        return job.state

    def _pass_turns(self, store: TurnStore, job: Job) -> None:
        """If this worker dies first, the next one finds the job ended, and still does this."""
        from pactrun.fleet.dispatch import Dispatcher  # Only now is it known that Temporal's client is there.

        if member := job.created.member:
            settings = self._machine.settings
            for other in give_turns(store, settings, load(store, member.batch)):
                if other.id != job.id and not (other.interruption or store.journal.is_held(other.id)):
                    Dispatcher(settings).wake(other.id, other.created.project)

    def _hold(self, store: TurnStore, checkout: Checkout, job: Job) -> Job:
        self._machine.log(f"Job {job.id} taken.")
        with self._vouching(job.epoch):
            try:
                return self._advance(store, checkout, job)
            except Exception as error:
                self._say_why(store, error)
                raise

    def _take(self, store: TurnStore) -> Job:
        """Read and fence in one transaction, so that no earlier worker can write in between."""
        machine = self._machine
        key = SigningKey(store.home).public.id
        with store.journal.transaction():
            job = store.load(self._job_id)
            if job.created.remote != machine.remote.name:
                raise UsageError(f"Job {job.id} is not for {machine.remote.name}.")
            if job.state == "running":
                taken = r.Taken(machine.name, key, machine.choose_models(job.created))
                store.append(job, taken, epoch=job.epoch + 1)
                store.journal.begin_turn(job.id, job.epoch, self._dispatched, self._patience)
        return job

    def _advance(self, store: TurnStore, checkout: Checkout, job: Job) -> Job:
        machine = self._machine
        assert job.taken and job.plan.tip
        checkout.move_to(machine.remote, job.plan.tip)
        named = {f"PACT_{role.upper()}": model for role, model in job.taken.models.items()}
        environ = {**machine.settings.environ, **named}
        with store.own(job.id):
            settings = Settings(job.root, environ)
            checkout.require_inside(settings.project_config, settings.project_dotenv)
            require_ready(settings, job.contract, job.taken.models)
            relay = _Relay(machine, store.journal, job, self.stopping)
            if job.created.pr:
                require_gh(settings)
            job = advance(store, job, environ, relay)
            if job.concluded and not job.ended:
                conclude(store, job, settings, relay)
            return job

    def _say_why(self, store: TurnStore, error: Exception) -> None:
        """The submitter cannot see this machine's log, so the reason goes in the journal."""
        reason = str(error) if isinstance(error, PactError) else f"{type(error).__name__}: see its log."
        with suppress(PactError), store.journal.transaction():
            job = store.load(self._job_id)
            if job.state == "running" and job.interruption != reason:
                store.append(job, r.Interrupted(f"On {self._machine.name}: {reason}"))

    @contextmanager
    def _vouching(self, epoch: int) -> Iterator[None]:
        over = threading.Event()

        def vouch(seconds: float) -> None:
            with suppress(Unavailable):
                self._machine.journal.vouch(self._job_id, epoch, seconds)

        def keep_vouching() -> None:
            while not over.wait(self._patience / 4):
                vouch(self._patience)
            vouch(0)

        thread = threading.Thread(target=keep_vouching, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()


class _Relay(Observer):
    """Passes a step's output on to those who watch, and stops the step when the worker has to."""

    def __init__(self, machine: Machine, journal: FleetJournal, job: Job, stopping: threading.Event) -> None:
        self._machine, self._journal, self._stopping = machine, journal, stopping
        self._job_id, self._seq = job.id, job.seq

    def event(self, job: Job, event: Event, record: Record) -> None:
        if job.id == self._job_id:
            self._seq = event.seq

    def output(self, data: bytes) -> None:
        self._journal.add_output(self._job_id, self._seq, data)

    def notice(self, text: str) -> None:
        self.output(f"pact: {text}\n".encode(errors="replace"))

    def pauses(self, job: Job) -> bool:
        return self._stopping.is_set()

    def tick(self) -> None:
        if self._stopping.is_set():
            raise Unavailable(f"Worker {self._machine.name} is stopping, or has lost the job to another.")
