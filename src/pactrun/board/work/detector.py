"""An agent's own side of detection: it reads the work, tries the merges, and words the result."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from pactrun.board import protocol as p
from pactrun.board.findings import MOST_FINDINGS
from pactrun.board.footprint import Footprint
from pactrun.board.work.deriver import Deriver
from pactrun.board.work.repository import Branch, Repository
from pactrun.board.work.scan import Tester, Work, conflicts, examine, tested

_MOST_ENTRIES = 8000


class Detector:
    def __init__(self, repository: Repository, *, in_team: bool = False) -> None:
        self._default_branch = repository.shared_branch if in_team else repository.default_branch
        self.repository, self._deriver = repository, Deriver(repository)
        self._merge_base = lru_cache(maxsize=256)(repository.merge_base)
        self._merge = lru_cache(maxsize=256)(repository.merge)

    def base_of(self, revision: str) -> str:
        """Where the work began: where it leaves the default branch, or with none, the last commit."""
        default = self._default_branch()
        parting = default and self._merge_base(revision, default.revision)
        return parting or self.repository.commit_at("HEAD") or revision

    def observe(
        self, me: Work, peers: Sequence[p.Agent], *, base: str | None = None, tester: Tester | None = None
    ) -> p.Observe:
        base, default = base or self.base_of(me.revision), self._default_branch()
        whole = self._deriver.footprint(base, me.revision)
        fork = self.repository.ask("rev-list", "--first-parent", f"{base}..{me.revision}").rpartition("\n")[2]
        # Files come first among the edits, so a huge change loses detail before it loses paths.
        footprint = Footprint(whole.edits[:_MOST_ENTRIES], whole.uses[:_MOST_ENTRIES], fork)
        apart = [peer for peer in peers if peer.workspace != str(me.worktree)]
        trials = [trial for peer in apart for trial in self._with_peer(me, peer, default, tester)]
        if default:
            trials += self._with_branch(me, default, tester)
        return p.Observe(me.revision, footprint, tuple(trials))

    def _with_branch(self, me: Work, branch: Branch, tester: Tester | None) -> Iterator[p.TrialMerge]:
        other = Work(p.BRANCH + branch.name, branch.revision)
        found = examine(self._deriver, me, other, tester)[:MOST_FINDINGS]
        yield p.TrialMerge(other.name, "merge", tuple(each for each in found if each.place))
        if tester:
            yield p.TrialMerge(other.name, "test", tuple(each for each in found if not each.place))

    def _with_peer(
        self, me: Work, peer: p.Agent, default: Branch | None, tester: Tester | None
    ) -> Iterator[p.TrialMerge]:
        """Breaks are the board's to find, from both footprints. This adds what only git and tests know."""
        if not (peer.revision and (base := self._merge_base(me.revision, peer.revision))):
            return
        first, second = sorted((me, Work(peer.name, peer.revision)), key=lambda work: work.name)
        merge = self._merge(first.revision, second.revision)
        found = conflicts((first.name, second.name), merge.conflicts)
        if not (default and self._merge_base(base, default.revision) == base):
            # Footprints begin at the default branch, and these two parted later than that.
            found = [each for each in examine(self._deriver, first, second) if each.needs_action]
        yield p.TrialMerge(peer.name, "merge", tuple(found[:MOST_FINDINGS]))
        if tester and not merge.conflicts:
            diverged = base not in (first.revision, second.revision)
            failures = tested(self.repository, first, second, merge.tree, tester) if diverged else ()
            yield p.TrialMerge(peer.name, "test", tuple(failures))
