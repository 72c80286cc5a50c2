"""What the board last found in a job's work, before that landed or stopped. This is a stored format."""

from pactrun.core.finding import Finding
from pactrun.core.record import Record
from pactrun.journal import Journal


class Collided(Record, frozen=True, tag="board.collided"):
    plan_hash: str
    findings: tuple[Finding, ...]
    """Each needs action."""
    sent_back: bool = False
    """The job's agent was given these to repair."""
    remarks: tuple[str, ...] = ()
    """What could not be checked, and why."""


def history_of(journal: Journal, job: str) -> list[Collided]:
    return [event.decode(Collided) for event in journal.read(_stream(job))]


def last_of(journal: Journal, job: str) -> Collided:
    return next(reversed(history_of(journal, job)), Collided("", ()))


def record(journal: Journal, job: str, collided: Collided) -> None:
    journal.append(_stream(job), collided)


def _stream(job: str) -> str:
    return f"collisions/{job}"
