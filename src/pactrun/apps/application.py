"""What an application has declared, and running a plan of it again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Engine
from sqlalchemy.ext.asyncio import AsyncEngine

from pactrun.apps import plans
from pactrun.apps.capture import Capture
from pactrun.apps.comparison import differences
from pactrun.apps.effects import Trial
from pactrun.apps.errors import Problem
from pactrun.apps.hosted import journal_in
from pactrun.apps.keys import Keys
from pactrun.apps.masking import Secrets
from pactrun.apps.operation import Operation
from pactrun.apps.plans import Plan, Sealed
from pactrun.apps.reversal import reversing
from pactrun.apps.trial import Runner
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

    def runner(self, capture: Capture) -> Runner:
        return Runner(capture, self.generated, self.async_engine)

    def sealed(self, journal: Streams, plan: Plan) -> Sealed | None:
        """None if it was dropped, or is not this plan's under this key."""
        sealed = self.keys.decrypt(plans.encrypted_part(journal, plan), Sealed)
        if not sealed or sealed.plan != plan.id:
            return None
        plans.require_readable(plan.id, sealed.v)
        return sealed

    def operation(self, name: str, to_reverse: Trial | None) -> Operation | None:
        operation = self.operations.get(name)
        return reversing(operation, to_reverse, self.secrets) if operation and to_reverse else operation

    def run_again(self, runner: Runner, plan: Plan, sealed: Sealed | None) -> Trial | tuple[str, ...]:
        """A trial that read what the plan read, or what has changed. Call it inside a savepoint."""
        if not sealed:
            return ("The application's key has changed.",)
        operation = self.operation(plan.proposed.operation, sealed.to_reverse)
        if not operation or operation.rules() != sealed.rules:
            return ("The operation's rules have changed.",)
        try:
            arguments = operation.parse(sealed.input)
        except Problem:
            return ("The operation's input has changed.",)
        runner.follow(sealed.trial)
        trial = runner.run(operation, arguments, plan.id, plan.proposed.by, plan.proposed.at)
        return differences(sealed.trial, trial, self.secrets) or trial
