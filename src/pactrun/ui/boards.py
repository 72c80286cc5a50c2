"""The boards that the server can show: its own project's, and the local ones of the user's other projects."""

from contextlib import closing
from pathlib import Path

from pactrun.api import Pact
from pactrun.board import protocol
from pactrun.board.client import TeamBoard, board_of, call
from pactrun.board.stored.board import StoredBoard
from pactrun.jobs.index import Which


def projects_with_boards(pact: Pact) -> dict[str, str]:
    """Each project's name, by its identity. The server's own comes first."""
    store, project = pact.store, pact.settings.project
    names = {project.identity(create=True): project.top.name}
    streams = "SELECT stream FROM streams WHERE stream GLOB 'board/*' AND stream NOT GLOB 'board/*/*'"
    for (stream,) in store.journal.execute(streams):
        identity = stream.removeprefix("board/")
        latest = store.latest(Which(project=identity))
        names.setdefault(identity, Path(latest.root).name if latest else identity[:8])
    return names


def view_of(pact: Pact, identity: str) -> protocol.View:
    """Only the server's own project can be asked for its team's board."""
    journal, project = pact.store.journal, pact.settings.project
    if identity != project.identity():
        return call(StoredBoard(journal, identity), None, protocol.Sync())
    own = board_of(journal, project, pact.settings.environ)
    if not isinstance(own, TeamBoard):
        return call(own, None, protocol.Sync())
    with closing(own):
        return call(own, None, protocol.Sync())
