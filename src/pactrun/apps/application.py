"""What an application has declared, and running a plan of it again."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection, Engine
from sqlalchemy.ext.asyncio import AsyncEngine
from sqlalchemy.util import await_only

from pactrun.apps import plans
from pactrun.apps.capture import Capture, capture_for
from pactrun.apps.comparison import differences
from pactrun.apps.effects import Recording
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import journal_in
from pactrun.apps.keys import Keys
from pactrun.apps.masking import Secrets
from pactrun.apps.operation import Operation
from pactrun.apps.plans import EncryptedPart, Plan
from pactrun.apps.recorder import Recorder
from pactrun.apps.reversal import reversing
from pactrun.apps.upgrade import upgraded
from pactrun.journal import Streams


@dataclass(frozen=True)
class Application:
    engine: Engine
    async_engine: AsyncEngine | None
    keys: Keys
    secrets: Secrets
    generated: frozenset[str]
    operations: dict[str, Operation] = field(default_factory=dict)

    @contextmanager
    def reading(self) -> Iterator[Streams]:
        with self.engine.connect() as connection:
            yield journal_in(connection)

    def recorder(self, capture: Capture) -> Recorder:
        return Recorder(capture, self.generated, self.async_engine)

    def pause(self, seconds: float) -> None:
        """With an async engine this runs on the event loop, which must go on."""
        if self.async_engine:
            await_only(asyncio.sleep(seconds))
        else:
            time.sleep(seconds)

    def encrypted_part(self, connection: Connection, plan: Plan) -> EncryptedPart | None:
        """None if it was dropped, or is not this plan's under this key."""
        encrypted = self.keys.decrypt(plans.read_encrypted(journal_in(connection), plan), EncryptedPart)
        if not encrypted or encrypted.plan != plan.id:
            return None
        plans.require_readable(plan.id, encrypted.v)
        return upgraded(encrypted, plan, capture_for(connection))

    def operation(
        self, journal: Streams, name: str, reverses: str | None, to_reverse: Recording | None
    ) -> Operation | None:
        operation = self.operations.get(name)
        if not (operation and reverses and to_reverse):
            return operation
        return reversing(operation, to_reverse, self.secrets, plans.reversal_of(journal, reverses))

    def run_again(
        self, recorder: Recorder, plan: Plan, encrypted: EncryptedPart | None
    ) -> Recording | tuple[str, ...]:
        """A recording that read what the plan read, or what has changed. Call it inside a savepoint."""
        if not encrypted:
            return ("The application's key has changed.",)
        proposed, planned, journal = plan.proposed, encrypted.recording, journal_in(recorder.connection)
        operation = self.operation(journal, proposed.operation, proposed.reverses, encrypted.to_reverse)
        if not operation or operation.rules() != encrypted.rules:
            return ("The operation's rules have changed.",)
        try:
            given = operation.input.parse(encrypted.input)
        except Problem:
            return ("The operation's input has changed.",)
        recorder.follow(planned)
        found = recorder.run(operation, given.arguments, plan.id, proposed.by, proposed.at)
        if found.refusal and operation.checks_its_reads:
            return (found.refusal,)
        hidden = self.secrets.seen_in(found, given.stored, (*given.secrets, *planned.copied))
        return differences(planned, found, hidden) or found
