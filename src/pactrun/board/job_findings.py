"""What a job's work collides with, as last found before it landed or stopped. This is a stored format."""

from collections.abc import Sequence

from pactrun.board.client import call, clone_folder
from pactrun.board.findings import Finding
from pactrun.board.protocol import Board, Sync
from pactrun.board.stored.board import StoredBoard
from pactrun.core.record import Record
from pactrun.core.text import one_line
from pactrun.journal import Journal
from pactrun.settings.sources import Settings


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


def still_open(findings: Sequence[Finding], board: Board) -> list[Finding]:
    """Those that the board still has. Work that has landed goes by another name there, so places decide."""
    places = {(each.kind, each.place) for each in call(board, None, Sync()).findings} if findings else set()
    return [each for each in findings if (each.kind, each.place) in places]


def to_look_at(journal: Journal, job: str, settings: Settings, *, is_remote: bool) -> list[str]:
    """For the digest and the morning report: in words, without what this machine has seen mended."""
    findings: Sequence[Finding] = findings_of(journal, job)
    if findings and not is_remote and not clone_folder(settings.project, settings.environ).exists():
        findings = still_open(findings, StoredBoard(journal, settings.project.identity()))
    return list(map(in_words, findings))


def in_words(finding: Finding) -> str:
    where = f" in {finding.place}" if finding.place else ""
    return one_line(
        " ".join(f"{finding.kind}{where}, between {' and '.join(finding.parties)}: {finding.detail}".split()),
        600,
    )


def _stream(job: str) -> str:
    return f"collisions/{job}"
