"""A contract as Pact reads it. A job stores this reading, so a later parser cannot change a job's meaning."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pactrun.core.errors import UsageError
from pactrun.core.scope import Scope, clean_pattern
from pactrun.settings.terms import Terms

NO_CRITERIA = 'there are no criteria, so no check can show that the work is done. Add a "Done when" section.'
_TITLE_LIMIT = 120

_QUESTION = (
    r"(?i)[?\uff1f]\s*$"
    r"|^\W*(wh(at|y|ere|ich|o|en)|how|is|are|does|explain|describe|summari[sz]e|tell|show|list)\b"
)


class Criterion(Struct, frozen=True):
    """A check if it has a command, which must exit with `exits`. Otherwise it is for the verifier."""

    text: str
    command: str | None = None
    exits: int = 0
    tolerant: bool = False
    """`has no new failures`: tests that fail on the base may still fail."""
    once: bool = False
    """`check once:`: it speaks only of the files as its step left them."""
    bash: bool = False
    """Its fence is marked so. Any other command runs in sh."""

    @property
    def expects_failure(self) -> bool:
        return bool(self.exits or re.fullmatch(r"!\s[^\n;&]*", self.command or ""))

    @property
    def demand(self) -> str:
        asked = "must have no new failures" if self.tolerant else f"must exit {self.exits}"
        return f"{asked}, after its step only" if self.once else asked

    @property
    def lasts(self) -> bool:
        """Whether a step's check must still hold on what lands."""
        return not (self.once or self.expects_failure)


class Box(Struct, frozen=True):
    """A place in the brief that says that a step is open, and what would say that it is done."""

    line: int
    """Counted from 1."""
    column: int
    """The number of characters before it."""
    open: str
    """Empty where the step has no box yet."""
    ticked: str


class Sibling(Struct, frozen=True):
    """A file that belongs to the brief, such as the spec beside a list of tasks."""

    path: str
    text: str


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
    lines: tuple[int, int] | None = None
    """Its first and last line in the file, counted from 1."""
    boxes: tuple[Box, ...] = ()
    bash: bool = False
    model: str | None = None
    effort: str | None = None
    land: Literal["with next"] | None = None
    """It may leave things broken, so it lands in one commit with the step after it."""

    @property
    def asks_a_question(self) -> bool:
        """Whether it reads as a request for words, and not for work."""
        return re.search(_QUESTION, self.text) is not None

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
    doubts: tuple[str, ...] = ()
    """The warnings that mean that the work could be read in another way. `--yes` does not answer them."""
    siblings: tuple[Sibling, ...] = ()

    @property
    def all_criteria(self) -> tuple[Criterion, ...]:
        return (*(criterion for step in self.steps for criterion in step.criteria), *self.criteria)


def task_contract(text: str) -> Contract:
    """A typed task. It is not Markdown, so nothing in it is a command, a check or a scope."""
    if not (task := text.strip()):
        raise UsageError('The task is empty. Say what to do, as in: pact run "add a --json flag"')
    return Contract(title_of(task), (Step(title_of(task), task),))


def extend(contract: Contract, *, checks: Sequence[str], scope: Sequence[str], terms: Terms) -> Contract:
    """`contract` with the flags of a run: checks and scope patterns add to it, and terms override it."""
    if not all(check.strip() for check in checks):
        raise UsageError('--check is empty. Give it a command, as in --check "pytest -q".')
    write, never = list(contract.scope.write), list(contract.scope.never)
    for flag in scope:
        forbids = re.match(r"\s*(?:never(?:[:\s]+|$)|!)", flag, re.IGNORECASE)
        pattern = flag[forbids.end() if forbids else 0 :].strip().strip("`")
        (never if forbids else write).append(clean_pattern(pattern))
    known = {
        criterion.command for criterion in contract.criteria if not (criterion.exits or criterion.tolerant)
    }
    added = [Criterion(check, check) for check in dict.fromkeys(checks) if check not in known]
    return replace(
        contract,
        criteria=(*contract.criteria, *added),
        scope=Scope(tuple(dict.fromkeys(write)), tuple(dict.fromkeys(never))),
        terms=terms.over(contract.terms),
        warnings=tuple(text for text in contract.warnings if not (checks and text.endswith(NO_CRITERIA))),
    )


def title_of(text: str) -> str:
    """The first line of `text`, short enough for a table."""
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if len(line) <= _TITLE_LIMIT else line[: _TITLE_LIMIT - 1] + "…"
