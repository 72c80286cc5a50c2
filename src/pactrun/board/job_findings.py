"""What a job's work collides with, as last found before it landed or stopped. This is a stored format."""

from pactrun.board.findings import Finding
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.journal import Journal


class Collided(Record, frozen=True, tag="board.collided"):
    plan_hash: str
    findings: tuple[Finding, ...]
    sent_back: bool = False
    """The job's agent was given these to repair."""


def history_of(journal: Journal, job: str) -> list[Collided]:
    return [event.decode(Collided) for event in journal.read(_stream(job))]


def record(journal: Journal, job: str, collided: Collided) -> None:
    journal.append(_stream(job), collided)


def findings_of(journal: Journal, job: str) -> tuple[Finding, ...]:
    """For a receipt or a report. Each needs action."""
    history = history_of(journal, job)
    return history[-1].findings if history else ()


def in_words(finding: Finding) -> str:
    where = f" in {finding.place}" if finding.place else ""
    return one_line(
        " ".join(f"{finding.kind}{where}, between {' and '.join(finding.parties)}: {finding.detail}".split()),
        600,
    )


def _stream(job: str) -> str:
    return f"collisions/{job}"
