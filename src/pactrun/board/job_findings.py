"""Which of the findings on a job's record are still open."""

from collections.abc import Sequence

from pactrun.board.client import call, clone_folder
from pactrun.board.protocol import Board, Sync
from pactrun.board.stored.board import StoredBoard
from pactrun.core.finding import Finding, in_words
from pactrun.jobs.collisions import last_of
from pactrun.journal import Journal
from pactrun.settings.sources import Settings


def still_open(findings: Sequence[Finding], board: Board) -> list[Finding]:
    """Those that the board still has. Work that has landed goes by another name there, so places decide."""
    places = {(each.kind, each.place) for each in call(board, None, Sync()).findings} if findings else set()
    return [each for each in findings if (each.kind, each.place) in places]


def to_look_at(journal: Journal, job: str, settings: Settings, *, is_remote: bool) -> list[str]:
    """For the digest and the morning report: in words, without what this machine has seen mended."""
    findings: Sequence[Finding] = last_of(journal, job).findings
    if findings and not is_remote and not clone_folder(settings.project, settings.environ).exists():
        findings = still_open(findings, StoredBoard(journal, settings.project.identity()))
    return list(map(in_words, findings))
