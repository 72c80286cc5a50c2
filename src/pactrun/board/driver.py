"""The board from Python, for an agent of any make.

    with Driver("ada", "path/to/worktree") as board:
        board.join("Rename total to subtotal", changes=["cart.py::total"])
        ...
        print(board.sync().context)

Each command of `pact board` is a method that returns a View. What the board refuses is a BoardError, and any
other failure a PactError. The public names are those in docs/board.md; the rest serve Pact's own hosts.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from pactrun.board import client
from pactrun.board import protocol as p
from pactrun.board.errors import BoardError
from pactrun.board.protocol import View
from pactrun.board.stored.rules import may_accept
from pactrun.board.work import patches, pins
from pactrun.board.work.notes import open_notes
from pactrun.board.work.repository import Repository
from pactrun.core.errors import PactError, Unavailable, UsageError
from pactrun.core.text import clip
from pactrun.git.command import GitError
from pactrun.journal import Journal
from pactrun.settings.places import find_home, make_home

if TYPE_CHECKING:
    from pactrun.board.detector import Detector, Look

__all__ = ["BoardError", "Driver", "View"]

_MOST_VERSIONS = 5


class Driver:
    """One agent in one worktree. Without a name it can only read. It is for one thread at a time."""

    def __init__(
        self,
        name: str | None = None,
        workspace: str | os.PathLike[str] = ".",
        *,
        cursor: str | None = None,
        tokens: int = p.DEFAULT_TOKENS,
        environ: Mapping[str, str] | None = None,
    ) -> None:
        if not os.path.isdir(workspace):
            raise UsageError(f"{workspace} is not a folder.")
        self.name, self.tokens = name, tokens
        self.cursor = cursor
        """How far `sync` and `status` have read. Keep it, and a restarted agent reads only what is new."""
        self.request_id: str | None = None
        """Set it before a method, and to the same before a retry, and that takes effect only once."""
        self._environ = os.environ if environ is None else environ
        repository, home = Repository.around(Path(workspace)), make_home(find_home(self._environ))
        self.repository, self._journal = open_notes(repository, home)[0], Journal(home)
        self.board = client.board_of(self._journal, self.repository.project, self._environ)
        self._observed: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the journal. The agent stays on the board until it leaves or expires."""
        self._journal.close()
        if isinstance(self.board, client.TeamBoard):
            self.board.close()

    def call(self, operation: p.Operation) -> View:
        """Any operation of the protocol."""
        request_id, self.request_id = self.request_id, None
        return client.call(
            self.board, self.name, operation, cursor=self.cursor, tokens=self.tokens, request_id=request_id
        )

    def look(self) -> View:
        """The whole board as this agent sees it. It reads no files, and leaves the cursor alone."""
        return client.call(self.board, self.name, p.Sync(), tokens=self.tokens)

    def join(
        self,
        objective: str,
        *,
        changes: Sequence[str] = (),
        relies: Sequence[str] = (),
        ttl: int = p.DEFAULT_TTL,
    ) -> View:
        if self.repository.ask("rev-parse", "--is-inside-work-tree") != "true":
            raise UsageError("An agent joins from a worktree. Make one with: git worktree add PATH")
        where, revision = str(self.repository.folder), self.repository.snapshot()
        self.call(p.Join(objective, where, revision, _many(changes), _many(relies), ttl))
        self._observed = None
        self.detector.lines.note_agent(self.name or "", self.repository.folder)
        self.observe()
        return self.status()

    def refine(
        self,
        objective: str | None = None,
        *,
        changes: Sequence[str] | None = None,
        relies: Sequence[str] | None = None,
    ) -> View:
        changes = None if changes is None else _many(changes)
        relies = None if relies is None else _many(relies)
        return self.call(p.Refine(objective, changes, relies))

    def observe(self, *, fresh: bool = True) -> str:
        """Tell the board what the worktree really holds, and return that as a revision. It runs nothing.

        Unless it is `fresh`, it takes the other worktrees to be as they were last seen.
        """
        with self._observing(fresh=fresh, runs_drivers=False) as (look, revision):
            look.report(look.checked(may_compile=False))
        return revision

    def twin(self) -> "Driver":
        """The same agent, for another thread."""
        return Driver(self.name, self.repository.folder, environ=self._environ)

    def compile(self, tick: Callable[[], None]) -> None:
        """Tell the board what the compilers find in this worktree's merges. To stop that, `tick` raises.

        It runs the merge drivers too, for the next `observe`.
        """
        with self.detector.look(self.name, tick=tick) as look:
            look.report(look.checked(may_compile=True))

    def sync(self, test: str | None = None) -> View:
        """Observe, compile the merges, and read what is new. With `test`, run that command on them too."""
        if not self.name:
            return self.status()
        with self._observing(fresh=True, runs_drivers=True) as (look, _):
            look.report(look.checked(test, may_compile=True))
        if test and look.comparison.test_trouble:
            raise Unavailable(look.comparison.test_trouble)
        view = self.status()
        return replace(view, notice=" ".join(filter(None, (view.notice, *look.comparison.remarks))) or None)

    def status(self) -> View:
        """Stay alive, and read what is new. It reads no files."""
        view = self.call(p.Sync())
        self.cursor = view.cursor
        return view

    def leave(self) -> View:
        return self.call(p.Leave())

    def lease(self, *surfaces: str, shared: bool = False) -> View:
        return self.call(p.Acquire(surfaces, "shared" if shared else "exclusive"))

    def release(self, *surfaces: str) -> View:
        return self.call(p.Release(surfaces))

    def overlay(self, summary: str) -> View:
        """Publish all that this worktree has and the default branch lacks."""
        revision = self._pinned()
        base = self.detector.base_of(revision)
        patch = self.repository.patch(base, revision)
        if not patch:
            raise UsageError("This worktree has no change to publish.")
        if self._holds_a_key(patch.decode(errors="replace")):
            raise UsageError("The change holds a provider key, so it was not published. Take the key out.")
        text = patches.as_text(self.repository, base, revision, patch)
        self.detector.lines.note_shared("gave", revision)
        return self.call(p.Propose(summary, base, revision, text))

    def checkpoint(self, summary: str) -> View:
        return self.call(p.Mark(summary, self._pinned()))

    def evidence(self, command: str) -> View:
        """Run `command` in the sandbox, on the work as it is now, and publish how that went."""
        return self.call(self._attestation(command, self._pinned()))

    def show(self, item: str) -> View:
        return client.call(self.board, self.name, p.Fetch(item))

    def apply(self, overlay: str) -> View:
        """Bring a peer's overlay into this worktree's files, or change nothing."""
        seen, view = self._look_from_workspace(), self.show(overlay)
        if not isinstance(view.item, p.Overlay) or view.patch is None:
            raise BoardError("unknown_item", f"{overlay} is not an overlay.")
        # A merge copes with nearby edits and with a retry. A peer on another machine has only its patch.
        if local := self.repository.commit_at(view.item.revision):
            base = self.repository.commit_at(view.item.base)
            patch = patches.to_merge(self.repository, local, _older_versions(view.item, seen), base)
        else:
            patch = view.patch.encode()
        self._change_files(patch, view.item.revision)
        return view if patch else replace(view, notice="It was already applied, so no file was changed.")

    def require(self, to: str, text: str) -> View:
        return self.call(p.Require(to, text))

    def resolve(self, action: str, reason: str | None = None, *, evidence: str | None = None) -> View:
        return self.call(p.Resolve(action, reason, evidence))

    def handoff(
        self,
        summary: str,
        *,
        kind: p.HandoffKind = "continue",
        to: str | None = None,
        surfaces: Sequence[str] = (),
        remaining: Sequence[str] = (),
        check: str | None = None,
    ) -> View:
        revision = self._pinned()
        self.detector.lines.note_shared("gave", revision)
        return self.call(p.Offer(summary, revision, kind, to, _many(surfaces), _many(remaining), check))

    def accept(self, handoff: str) -> View:
        """Verify a handoff, take it, and unless it is for review, merge its work into this worktree."""
        self._look_from_workspace()
        item = self.show(handoff).item
        assert item
        if isinstance(item, p.Handoff) and item.accepted_by == self.name:
            offer = item  # An earlier try took it, and may have been cut off before the merge.
        else:
            offer = may_accept(item, self.name or "")
        if not self.repository.commit_at(offer.revision):
            raise BoardError("unverified", f"This repository lacks {offer.revision[:12]}. Fetch it first.")
        own = offer.by == self.name  # Taking it back withdraws it.
        patch = b"" if own or offer.kind == "review" else patches.to_merge(self.repository, offer.revision)
        if not offer.accepted_by:
            self.call(p.Accept(handoff, offer.revision, None if own else self._verify(offer)))
        self._change_files(patch, None if own or offer.kind == "review" else offer.revision)
        return self.show(handoff)

    def evict(self, agent: str, *, discard: bool = False) -> View:
        return self._as_lead(p.Evict(agent, discard))

    def break_lease(self, *surfaces: str) -> View:
        return self._as_lead(p.Revoke(surfaces))

    def dismiss(self, action: str, reason: str) -> View:
        return self._as_lead(p.Resolve(action, reason))

    def noise(self, *paths: str, undo: bool = False) -> View:
        return self._as_lead(p.Mute(paths, undo))

    def _as_lead(self, operation: p.Operation) -> View:
        return client.call(self.board, None, operation, tokens=self.tokens)

    @contextmanager
    def _observing(self, *, fresh: bool, runs_drivers: bool) -> Iterator[tuple["Look", str]]:
        """A look whose merges have been told to the board, and the worktree's revision."""
        seen, revision = self._look_from_workspace(), self.repository.snapshot()
        with self.detector.look(self.name, revision, fresh=fresh, runs_drivers=runs_drivers) as look:
            merged = look.comparison.merged(look.comparison.pairs if fresh else look.near_me)
            observation = look.observation(revision, merged)
            # Others report on the same pairs, so a finding can be news although this side has not changed.
            if (observation, seen.findings) != self._observed:
                self._observed = observation, client.call(self.board, self.name, observation).findings
            look.report({"merge": merged}, of_agents=fresh)
            yield look, revision

    def _look_from_workspace(self) -> View:
        """`look`, unless the agent joined elsewhere: these files would then pass for its work."""
        seen = self.look()
        if seen.me and seen.me.workspace != str(self.repository.folder).encode(errors="replace").decode():
            raise BoardError("not_yours", f"{self.name} works in {seen.me.workspace}. Run this there.")
        return seen

    def _pinned(self) -> str:
        """The work as it is now, as a revision that will last."""
        revision = self.observe()
        pins.pin(self.repository, revision)
        if old := pins.old_pins(self.repository):
            whole = client.call(self.board, None, p.Sync())
            if not whole.offline:
                pins.unpin(self.repository, old, {each.revision for each in whole.handoffs})
        return revision

    def _holds_a_key(self, text: str) -> bool:
        from pactrun.models.keys import secret_values
        from pactrun.settings.sources import Settings

        return any(key in text for key in secret_values(Settings(self.repository.folder, self._environ)))

    def _verify(self, offer: p.Handoff) -> str | None:
        if not offer.check:
            return None
        attested = self._attestation(offer.check, offer.revision)
        shown = client.call(self.board, self.name, attested).item
        if not attested.passed:
            raise BoardError(
                "unverified", f"The check of {offer.id} fails at its revision.\n{attested.output}"
            )
        return shown.id if shown else None

    def _change_files(self, patch: bytes, taken: str | None) -> None:
        try:
            self.repository.apply(patch)
        except GitError as error:
            raise PactError(f"It does not apply here, and no file was changed. {error}") from None
        if taken:
            self.detector.lines.note_shared("took", taken)
        if self.name:
            self.observe()

    def _attestation(self, command: str, revision: str) -> p.Attest:
        from pactrun.board.work.cached_runs import Results

        if not command.strip():
            raise UsageError("The test command is empty.")
        with closing(Results(self.repository, self.detector.notes, self._environ, again=True)) as results:
            result = results.of(command, revision, self.repository.folder)
        return p.Attest(
            command, result.passed, revision, clip(f"{result.output}\n({result.ending})", 1500).strip()
        )

    @cached_property
    def detector(self) -> "Detector":
        from pactrun.board.detector import Detector

        return Detector(self.repository, self.board, self._journal, self._environ)


def _older_versions(overlay: p.Overlay, seen: View) -> list[str]:
    """The revisions of its author's earlier overlays, the newest first."""
    theirs = [each for each in seen.items if isinstance(each, p.Overlay) and each.by == overlay.by]
    older = list(dropwhile(lambda each: each.id != overlay.id, theirs))[1:]
    return [each.revision for each in older[:_MOST_VERSIONS]]


def _many(texts: Sequence[str]) -> tuple[str, ...]:
    """A string is a sequence of strings too, and is never meant as one."""
    return (texts,) if isinstance(texts, str) else tuple(texts)
