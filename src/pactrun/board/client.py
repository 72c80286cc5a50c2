"""Calling a board, local or remote, in types."""

import json
import os
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

import msgspec

from pactrun.board import protocol as p
from pactrun.board.errors import BoardError
from pactrun.board.stored.board import StoredBoard
from pactrun.core.digest import digest
from pactrun.journal import Journal
from pactrun.settings.places import Project, find_home


@runtime_checkable
class TeamBoard(p.Board, Protocol):
    """What a team's board has beside `exchange`. Asking for it this way loads no HTTP client."""

    member: str

    def beats(self, stopped: threading.Event, seconds: float) -> Iterator[None]: ...

    def close(self) -> None: ...


def call(
    board: p.Board,
    agent: str | None,
    operation: p.Operation,
    *,
    cursor: str | None = None,
    tokens: int = p.DEFAULT_TOKENS,
    request_id: str | None = None,
) -> p.View:
    """Raises BoardError for what the board refuses."""
    request = p.Request(1, request_id or os.urandom(8).hex(), operation, agent, cursor, tokens)
    # The protocol is Unicode, and a file's name or an argument need not be.
    data = json.dumps(msgspec.to_builtins(request), ensure_ascii=False).encode(errors="replace")
    reply: p.Reply = msgspec.json.decode(board.exchange(data), type=p.Reply)
    if isinstance(reply, p.Failure):
        raise BoardError(reply.code, reply.message)
    return reply


def clone_folder(project: Project, environ: Mapping[str, str]) -> Path:
    """Where a clone keeps what it has to do with a team. All of its worktrees share it."""
    return find_home(environ) / "team" / digest(project.identity(create=True).encode())[:32]


def board_of(journal: Journal, project: Project, environ: Mapping[str, str]) -> p.Board:
    """The board that all worktrees of `project` share: their team's, after `pact team login`."""
    folder = clone_folder(project, environ)
    if folder.exists():  # Every job comes this way, and most have no team to load a client for.
        from pactrun.board.remote.login import find_login

        if login := find_login(folder):
            from pactrun.board.remote.board import RemoteBoard

            return RemoteBoard(login, folder, project.top, environ)
    return StoredBoard(journal, project.identity(create=True))


def beats(board: p.Board | None, stopped: threading.Event, seconds: float) -> Iterator[None]:
    """The moments to keep up with `board`: every `seconds`, and when it pushes a change, until `stopped`."""
    if isinstance(board, TeamBoard):
        yield from board.beats(stopped, seconds)
    else:
        while not stopped.wait(seconds):
            yield
