"""Finding the lines of unmerged work in a repository: worktrees, jobs' plans, and branches."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from pactrun.board import protocol as p
from pactrun.board.work.notes import Note, Notes
from pactrun.board.work.repository import Branch, Repository, Worktree
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.git.listing import operation_in_progress

_MOST_SHARED = 10


class Line(NamedTuple):
    name: str
    """On the board: an agent's name, `job-ID`, `worktree:LABEL` or `branch:NAME`."""
    revision: str
    kind: Literal["worktree", "plan", "branch", "named branch", "peer"] = "named branch"
    """A `peer` is an agent of another clone whose revision has been fetched."""
    label: str = ""
    """In a scan."""
    worktree: Path | None = None
    """Where its dependencies are installed."""
    branch: str | None = None
    aliases: tuple[str, ...] = ()
    """Other agents in the same worktree."""
    gave: tuple[str, ...] = ()
    took: tuple[str, ...] = ()
    """The revisions of overlays and handoffs. For a plan, the user's uncommitted work that it rests on."""

    @property
    def place(self) -> str:
        """The same whoever attends to it."""
        return str(self.worktree) if self.kind == "worktree" else self.name


class Lines:
    """Reads the lines, and keeps the notes from which they are known again."""

    def __init__(self, repository: Repository, notes: Notes, is_open: Callable[[str], bool]) -> None:
        """`is_open` says whether the job with an id has yet to end."""
        self._repository, self._notes, self._is_open = repository, notes, is_open

    def note_agent(self, name: str, worktree: Path) -> None:
        self._notes.put("agent", name, Note(str(worktree), at=time.time()))

    def note_plan(self, name: str, revision: str, drafts: str | None) -> None:
        self._notes.put("plan", name, Note(str(self._repository.folder), (revision, *filter(None, [drafts]))))

    def note_landing(self, name: str, branch: str | None) -> None:
        """Where a job's work has gone."""
        if branch:
            self._notes.put("branch", name, Note(branch))
        else:
            self.note_agent(name, self._repository.folder)

    def note_squashed(self, revision: str, default: Line) -> None:
        """The default branch has all of its work, which git's graph does not show and is slow to find."""
        self._notes.put("squashed", revision, Note(default.revision))

    def note_shared(self, how: Literal["gave", "took"], revision: str) -> None:
        place = str(self._repository.folder)
        earlier = (each for each in self._notes.get(how, place).revisions if each != revision)
        self._notes.put(how, place, Note(revisions=(*earlier, revision)[-_MOST_SHARED:]))

    def revisions(self) -> Iterator[str]:
        """All that the notes name."""
        for kind in ("snapshot", "plan", "gave", "took", "break"):
            yield from (each for note in self._notes.all(kind).values() for each in note.revisions)

    def heir(self, name: str, lines: Sequence[Line], agents: Sequence[p.Agent]) -> Line | None:
        """The line that now holds the work that went by `name`."""
        if own := next((each for each in lines if name in (each.name, *each.aliases)), None):
            return own
        label, branch = name.partition(":")[2], self.branch_of(name)
        place = self._places(agents).get(name)
        return next((each for each in lines if each.place == place), None) or next(
            (each for each in lines if each.label == label or (branch and each.branch == branch)), None
        )

    def is_local(self, name: str, agents: Sequence[p.Agent], *, in_team: bool) -> bool:
        """Whether work of that name is, or was, in this repository."""
        if any(self._notes.get(kind, name) != Note() for kind in ("agent", "branch", "plan")):
            return True
        if in_team or ":" in name or name.startswith(p.JOB):
            return not in_team
        revision = next((each.revision for each in agents if each.name == name), None)
        return bool(revision and self._repository.commit_at(revision))

    def forget_jobs(self, agents: Sequence[p.Agent]) -> None:
        """Drop the notes on jobs that the board no longer speaks of."""
        known = {each.name for each in agents}
        for kind in ("agent", "branch"):
            for name in self._notes.all(kind).keys() - known:
                if name.startswith(p.JOB):
                    self._notes.put(kind, name, Note())

    def forget_breaks(self, but: Collection[str]) -> None:
        """Drop the notes on breaks, except at these places."""
        for place in self._notes.all("break").keys() - set(but):
            self._notes.put("break", place, Note())

    def find(
        self,
        default: Branch | None,
        agents: Sequence[p.Agent],
        troubled: Collection[str],
        *,
        named: Sequence[str] = (),
        own: str | None = None,
        fresh: bool = True,
    ) -> list[Line]:
        """`troubled` are the names in open findings, and `own` is a snapshot of this worktree.

        Unless they are to be `fresh`, other worktrees count as they were when anyone last looked.
        """
        lines = [*self._worktrees(agents, own, fresh), *self._plans()]
        branches = self._job_branches(default)
        for name in troubled:  # Work is not thrown away with its worktree, nor by a switch to another branch.
            branches.append(self.branch_of(name))
        present = {line.branch for line in lines} | (
            {default.name, default.name.removeprefix("origin/")} if default else set()
        )
        for line in lines:
            if line.branch:
                self._notes.put("branch", line.name, Note(line.branch))
        for branch in sorted({*filter(None, branches), *named} - present):
            if revision := self._repository.commit_at(branch):
                name = p.BRANCH + "_".join(branch.split())
                lines.append(
                    Line(
                        name, revision, "named branch" if branch in named else "branch", branch, None, branch
                    )
                )
            elif branch in named:
                raise UsageError(f'There is no branch or commit called "{one_line(branch, 80)}".')
        return lines

    def branch_of(self, name: str) -> str:
        return (
            name.removeprefix(p.BRANCH) if name.startswith(p.BRANCH) else self._notes.get("branch", name).text
        )

    def _worktrees(self, agents: Sequence[p.Agent], own: str | None, fresh: bool) -> Iterator[Line]:
        worktrees = self._repository.worktrees()
        with ThreadPoolExecutor(4) as pool:
            seen = list(pool.map(lambda each: self._look_at(each, own, fresh), worktrees))
        for gone in self._notes.all("snapshot").keys() - {str(each.path) for each in worktrees}:
            for kind in ("snapshot", "gave", "took", "since"):
                self._notes.put(kind, gone, Note())
        labels = [note.text or each.path.name for each, note in zip(worktrees, seen, strict=True)]
        places, active = self._places(agents), {each.name for each in agents if each.state == "active"}
        for (path, _), note, label in zip(worktrees, seen, labels, strict=True):
            label = str(path) if Counter(labels)[label] > 1 else label
            here = [
                name for name, place in places.items() if place == str(path) and not name.startswith(p.JOB)
            ]
            unattended = p.WORKTREE + "_".join(label.split())
            name, *aliases = sorted(active.intersection(here)) or here[-1:] or [unattended]
            gave, took = (self._notes.get(how, str(path)).revisions for how in ("gave", "took"))
            yield Line(
                name,
                note.revisions[0],
                "worktree",
                label,
                path,
                note.text or None,
                tuple(aliases),
                gave,
                took,
            )

    def _look_at(self, worktree: Worktree, own: str | None, fresh: bool) -> Note:
        """Its snapshot and its branch. In the middle of a rebase, its files are not its work."""
        path, last = worktree.path, self._notes.get("snapshot", str(worktree.path))
        revision = own if path == self._repository.folder else None
        is_rebasing = (
            not worktree.branch
            and operation_in_progress(Path(Repository(path).ask("rev-parse", "--absolute-git-dir")))
            == "rebase"
        )
        if (
            last.revisions
            and (is_rebasing or not (fresh or revision))
            and self._repository.commit_at(last.revisions[0])
        ):
            return last
        note = Note(worktree.branch or "", (revision or self._repository.at(path).snapshot(),))
        self._notes.put("snapshot", str(path), note)
        return note

    def _places(self, agents: Sequence[p.Agent]) -> dict[str, str]:
        """Each agent's worktree, with the latest to join last."""
        noted = sorted(self._notes.all("agent").items(), key=lambda each: each[1].at)
        # A team's board has labels in place of paths.
        said = {each.name: each.workspace for each in agents if each.workspace.startswith("/")}
        unnoted = {name: place for name, place in said.items() if name not in dict(noted)}
        return unnoted | {name: said.get(name, note.text) for name, note in noted}

    def _plans(self) -> Iterator[Line]:
        for name, note in self._notes.all("plan").items():
            if not self._is_open(name.removeprefix(p.JOB)):
                for kind in ("plan", "since"):
                    self._notes.put(kind, name, Note())
            elif self._repository.commit_at(note.revisions[0]):
                yield Line(name, note.revisions[0], "plan", name, Path(note.text), took=note.revisions[1:])

    def _job_branches(self, default: Branch | None) -> list[str]:
        """Those that a job landed on, here or on a fleet, and that are not merged."""
        unmerged = [f"--no-merged={default.revision}"] if default else []
        shown = "%(refname:lstrip=2) %(objectname) %(symref)%(trailers:key=Pact-Job,valueonly,separator=%x2C)"
        refs = self._repository.ask(
            "for-each-ref", f"--format={shown}", *unmerged, "refs/heads", "refs/remotes"
        )
        fields = (each.split(" ", 2) for each in refs.split("\n") if each)
        tips = {name: tip for name, tip, job in fields if job.isalnum()}
        squashed = self._squashed({*tips.values()}, default) if default else ()
        found = [name for name, tip in tips.items() if tip not in squashed]
        if not found:
            return []
        local = set(
            self._repository.ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")
        )
        return [name for name in found if name in local or name.partition("/")[2] not in local]

    def _squashed(self, tips: Collection[str], default: Branch) -> set[str]:
        """Those of `tips` whose work an earlier look found in a commit that the default branch still has."""
        noted = {tip: note.text for tip, note in self._notes.all("squashed").items()}
        span = "".join(f"{each}\n" for each in (*noted.values(), f"^{default.revision}")).encode()
        reset = self._repository.ask("rev-list", "--ignore-missing", "--stdin", stdin=span) if noted else ""
        kept = {tip for tip, commit in noted.items() if tip in tips and commit not in reset}
        for tip in noted.keys() - kept:
            self._notes.put("squashed", tip, Note())
        return kept
