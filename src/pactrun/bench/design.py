"""Which trials run, and in what order."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pactrun.bench.scenario import Scenario

Condition = Literal["git", "ledger", "active"]
SCRIPTED = "scripted"

# A Williams design. In any three rows from the start, each condition is in each position once.
# In all six, each also follows each other one equally often.
_ORDERS: tuple[tuple[Condition, ...], ...] = (
    ("git", "ledger", "active"),
    ("ledger", "active", "git"),
    ("active", "git", "ledger"),
    ("active", "ledger", "git"),
    ("git", "active", "ledger"),
    ("ledger", "git", "active"),
)


class Trial(NamedTuple):
    scenario: Scenario
    condition: Condition
    backends: tuple[str, str]
    repeat: int
    position: int


def trials(scenarios: Sequence[Scenario], backends: tuple[str, str], repeats: int) -> Iterator[Trial]:
    """The conditions rotate across scenarios and repeats, and the backends swap roles with each repeat."""
    for repeat in range(repeats):
        cast = (backends[1], backends[0]) if repeat % 2 else backends
        for number, scenario in enumerate(scenarios):
            for position, condition in enumerate(_ORDERS[(repeat + number) % len(_ORDERS)], 1):
                yield Trial(scenario, condition, cast, repeat + 1, position)
