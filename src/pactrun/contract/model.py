"""A contract as Pact reads it. A job stores this reading, so a later parser cannot change a job's meaning."""

from typing import Literal

from msgspec import Struct

from pactrun.core.scope import Scope
from pactrun.settings.terms import Terms


class Criterion(Struct, frozen=True):
    """A check if it has a command, which must exit with `exits`. Otherwise it is for the verifier."""

    text: str
    command: str | None = None
    exits: int = 0


class Step(Struct, frozen=True):
    title: str
    text: str
    """Everything that the contract says under this step, as Markdown."""
    command: str | None = None
    criteria: tuple[Criterion, ...] = ()
    timeout: float | None = None
    backend: str | None = None
    network: tuple[str, ...] = ()
    idempotent: bool = False
    ticked: bool = False

    @property
    def kind(self) -> Literal["command", "agent"]:
        return "agent" if self.command is None else "command"


class Contract(Struct, frozen=True):
    title: str
    steps: tuple[Step, ...]
    context: str = ""
    """What every agent step receives: the Context section, and each section that has no other role."""
    scope: Scope = Scope()
    criteria: tuple[Criterion, ...] = ()
    terms: Terms = Terms()
    warnings: tuple[str, ...] = ()

    @property
    def all_criteria(self) -> tuple[Criterion, ...]:
        return (*(criterion for step in self.steps for criterion in step.criteria), *self.criteria)
