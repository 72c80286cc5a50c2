"""The boards that the server can show: its own project's, and the local ones of the user's other projects."""

from collections import Counter
from contextlib import closing
from pathlib import Path

from pactrun.api import Pact
from pactrun.board import protocol
from pactrun.board.client import TeamBoard, board_of, call
from pactrun.board.stored.board import StoredBoard
from pactrun.board.stored.state import Called, Declared
from pactrun.jobs.index import Which
from pactrun.jobs.store import Store
from pactrun.settings.places import Project


def projects_with_boards(pact: Pact) -> dict[str, str]:
    """Each project's name, by its identity. The server's own comes first."""
    store, project = pact.store, pact.settings.project
    folders = {project.identity(create=True): _repository_of(project)}
    streams = "SELECT stream FROM streams WHERE stream GLOB 'board/*' AND stream NOT GLOB 'board/*/*'"
    for (stream,) in store.journal.execute(streams):
        if (identity := stream.removeprefix("board/")) not in folders:
            folders[identity] = _folder_of(store, identity)
    taken = Counter(folder.name for folder in folders.values())
    return {
        identity: folder.name if taken[folder.name] == 1 else f"{folder.parent.name}/{folder.name}"
        for identity, folder in folders.items()
    }


def _folder_of(store: Store, identity: str) -> Path:
    """Where its latest job ran, or else where the first agent on its board worked."""
    if latest := store.latest(Which(project=identity)):
        return _repository_of(Project.find(Path(latest.root), store.home))
    facts = (fact for event in store.journal.read(f"board/{identity}") for fact in event.decode(Called).facts)
    workspace = next((fact.agent.workspace for fact in facts if isinstance(fact, Declared)), None)
    return _repository_of(Project.find(Path(workspace), store.home)) if workspace else Path(identity[:8])


def _repository_of(project: Project) -> Path:
    """A linked worktree goes by the name of the main one."""
    common = project.common_dir
    return common.parent if common and common.name == ".git" else project.top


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
