"""Calling a board, local or remote, in types."""

import json
import os
from pathlib import Path

import msgspec

from pactrun.board import protocol as p
from pactrun.board.errors import BoardError
from pactrun.board.stored import StoredBoard
from pactrun.journal import Journal
from pactrun.settings.places import Project, make_home


def call(
    board: p.Board,
    agent: str | None,
    operation: p.Operation,
    *,
    cursor: str | None = None,
    budget: int = p.DEFAULT_BUDGET,
    request_id: str | None = None,
) -> p.View:
    request = p.Request(1, request_id or os.urandom(8).hex(), operation, agent, cursor, budget)
    # The protocol is Unicode, and a file's name or an argument need not be.
    data = json.dumps(msgspec.to_builtins(request), ensure_ascii=False).encode(errors="replace")
    reply: p.Reply = msgspec.json.decode(board.exchange(data), type=p.Reply)
    if isinstance(reply, p.Failure):
        raise BoardError(reply.code, reply.message)
    return reply


def open_journal(home: Path) -> Journal:
    return Journal(make_home(home))


def board_of(journal: Journal, project: Project) -> StoredBoard:
    """The board that all worktrees of `project` share."""
    return StoredBoard(journal, project.identity(create=True))
