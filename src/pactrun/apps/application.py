"""What an application has declared, and running a plan of it again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Engine
from sqlalchemy.ext.asyncio import AsyncEngine

from pactrun.apps import plans
from pactrun.apps.capture import Capture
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

    def encrypted_part(self, journal: Streams, plan: Plan) -> EncryptedPart | None:
        """None if it was dropped, or is not this plan's under this key."""
        encrypted = self.keys.decrypt(plans.read_encrypted(journal, plan), EncryptedPart)
        if not encrypted or encrypted.plan != plan.id:
            return None
        plans.require_readable(plan.id, encrypted.v)
        return encrypted

    def operation(self, name: str, to_reverse: Recording | None) -> Operation | None:
        operation = self.operations.get(name)
        return reversing(operation, to_reverse, self.secrets) if operation and to_reverse else operation

    def run_again(
        self, recorder: Recorder, plan: Plan, encrypted: EncryptedPart | None
    ) -> Recording | tuple[str, ...]:
        """A recording that read what the plan read, or what has changed. Call it inside a savepoint."""
        if not encrypted:
            return ("The application's key has changed.",)
        operation = self.operation(plan.proposed.operation, encrypted.to_reverse)
        if not operation or operation.rules() != encrypted.rules:
            return ("The operation's rules have changed.",)
        try:
            arguments = operation.parse(encrypted.input)
        except Problem:
            return ("The operation's input has changed.",)
        recorder.follow(encrypted.recording)
        recording = recorder.run(operation, arguments, plan.id, plan.proposed.by, plan.proposed.at)
        return differences(encrypted.recording, recording, self.secrets) or recording
