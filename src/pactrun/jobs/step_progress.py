"""The part of a job's state that belongs to one step."""

from dataclasses import dataclass, field
from typing import Literal

from pactrun.core.change import Change
from pactrun.jobs import records as r

StepState = Literal["pending", "running", "done", "skipped", "failed"]


@dataclass
class Attempt:
    """One try of a step. An agent starts each with a fresh context."""

    began: float = 0
    seconds: float = 0
    survey: r.Text | None = None
    memories: tuple[str, ...] = ()
    turns: list[tuple[r.Replied, list[r.Told | r.ActionFinished]]] = field(default_factory=list)
    actions: list[r.ActionFinished] = field(default_factory=list)
    changes: dict[str, Change] = field(default_factory=dict)
    rechecked: bool = False


@dataclass
class StepProgress:
    """How far one step has come."""

    state: StepState
    attempts: int = 0
    attempt: Attempt = field(default_factory=Attempt)
    changes: dict[str, Change] = field(default_factory=dict)
    finished: r.StepFinished | None = None
    reopened: list[r.StepReopened] = field(default_factory=list)
    escalated: r.Escalated | None = None
    runs: list[r.AgentRan] = field(default_factory=list)
    reached_network: bool = False
    unsettled: int = 0
    """The seq of a connection whose process has not been seen to finish. The step is then in doubt."""
