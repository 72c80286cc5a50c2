"""A repository's side of the board: it compares the lines of work here, and reports what it finds."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import combinations, product

from msgspec.structs import replace

from pactrun.board import client
from pactrun.board import protocol as p
from pactrun.board.findings import MOST_FINDINGS, audible
from pactrun.board.footprint import Footprint
from pactrun.board.work.cached_runs import Results
from pactrun.board.work.comparison import Comparison, Verdicts
from pactrun.board.work.compilers import COMPILERS, projects_of
from pactrun.board.work.deriver import Deriver
from pactrun.board.work.lines import Line, Lines
from pactrun.board.work.meetings import Meetings, Pair, Position
from pactrun.board.work.merger import Merger
from pactrun.board.work.names import worded
from pactrun.board.work.notes import Note, open_notes
from pactrun.board.work.repository import Repository
from pactrun.core.digest import digest
from pactrun.core.errors import UsageError
from pactrun.core.finding import Finding
from pactrun.git.command import read_config
from pactrun.journal import Journal
from pactrun.settings.places import find_home
from pactrun.settings.sources import Settings
from pactrun.stage.secrets import rules_for

_MOST_ENTRIES = 8000
_REMEMBERED_SECONDS = 3600
_BOTH_IN = "\nBoth changes are now in "


class Detector:
    """For one thread at a time. What it has read and merged, it remembers for the next look."""

    def __init__(
        self,
        repository: Repository,
        board: p.Board,
        journal: Journal,
        environ: Mapping[str, str],
        hide: Sequence[str] = (),
    ) -> None:
        """`journal` has the jobs. `hide` is the term of the job that asks."""
        self.board, self.environ, self._journal = board, environ, journal
        self.in_team = isinstance(board, client.TeamBoard)
        self.repository, self.notes = open_notes(repository, find_home(environ))
        self.lines = Lines(self.repository, self.notes, self._is_open)
        self._hide, rules = hide, rules_for(Settings(repository.folder, environ), hide)
        self.deriver = Deriver(self.repository, self.notes, rules)
        self.default_branch = (
            self.repository.shared_branch if self.in_team else self.repository.default_branch
        )
        self._merger, self._since = Merger(self.repository), time.monotonic()

    def base_of(self, revision: str) -> str:
        """Where the work began: where it leaves the default branch, or with none, the last commit."""
        default = self.default_branch()
        parting = default and self.repository.merge_base(revision, default.revision)
        return parting or self.repository.commit_at("HEAD") or revision

    @contextmanager
    def look(
        self,
        me: str | None = None,
        own: str | None = None,
        *,
        fresh: bool = True,
        named: Sequence[str] = (),
        again: bool = False,
        runs_drivers: bool = True,
        rebased_onto: str | None = None,
        tick: Callable[[], None] = lambda: None,
    ) -> Iterator["Look"]:
        """`me` is the agent or the job that asks, and `own` is a snapshot of this worktree.

        A job that was `rebased_onto` others' work on a branch is compared with that, though it now has it.
        A merge driver can take minutes. Unless the look `runs_drivers`, it uses only their earlier results.
        """
        view, branch = self._whole_board(), self.default_branch()
        default = branch and Line(p.BRANCH + branch.name, branch.revision, label=branch.name)
        troubled = {pair for each in view.findings if each.needs_action for pair in _pairs(each)}
        if me and rebased_onto:
            troubled.add(Pair((me, p.BRANCH + rebased_onto)))
        names = {name for pair in troubled for name in pair}
        lines = self.lines.find(branch, view.agents, names, named=named, own=own, fresh=fresh)
        if fresh and not view.offline:
            self.lines.forget_jobs(view.agents)
            self.lines.forget_breaks(but={each.place for each in view.findings})
            self.notes.tidy(self.repository, self.lines.revisions)
        lines += self._peers(view.agents, lines)
        if time.monotonic() > self._since + _REMEMBERED_SECONDS:  # Its merges may have been tidied away.
            self._merger, self._since = Merger(self.repository), time.monotonic()
        with closing(
            Results(self.repository, self.notes, self.environ, hide=self._hide, again=again, tick=tick)
        ) as results:
            self._merger.use(partial(results.run_driver, may_run=runs_drivers), view.noise)
            conflicts = (each for each in view.findings if each.kind == "conflict")
            in_conflict = {(pair, each.path) for each in conflicts for pair in _pairs(each)}
            all_of = Meetings(self._merger, lines, default, troubled, in_conflict)
            for at in all_of.positions.values():
                if default and at.line.kind == "branch" and not at.has_work:
                    self.lines.note_squashed(at.line.revision, default)
            comparison = Comparison(all_of, self.deriver, self.notes, results)
            yield Look(self, comparison, view, me, results)

    def has_programs(self, revision: str) -> bool:
        """Whether merges with `revision` may need a compiler or a merge driver."""
        has_driver = any(each.key.endswith(".driver") for each in read_config(self.repository.folder))
        return has_driver or any(projects_of(each, self.deriver.tree(revision)) for each in COMPILERS)

    def footprint(self, at: Position) -> Footprint:
        line = at.line
        base = at.fork or self.base_of(at.own)
        if line.kind == "plan":
            base = next(iter(line.took), None) or self.repository.commit_at(f"{line.revision}^") or base
        whole = self.deriver.footprint(base, at.own) if at.has_work else Footprint()
        # Files come first among the edits, so a huge change loses detail before it loses paths.
        edits, uses, claims = (
            whole.edits[:_MOST_ENTRIES],
            whole.uses[:_MOST_ENTRIES],
            whole.claims[:_MOST_ENTRIES],
        )
        return Footprint(edits, uses, "".join(at.commits[-1:]), claims, (*line.gave, *line.took), self.clone)

    @cached_property
    def clone(self) -> str:
        return digest(f"clone {self.repository.project.identity()}".encode())[:12]

    def _whole_board(self) -> p.View:
        """A clone's own work can be compared although the team refuses its token."""
        try:
            return client.call(self.board, None, p.Sync())
        except UsageError as error:
            if not self.in_team:
                raise
            return p.offline_view(str(error))

    def _peers(self, agents: Sequence[p.Agent], lines: Sequence[Line]) -> Iterator[Line]:
        here = {name for each in lines for name in (each.name, *each.aliases)}
        for agent in agents:
            is_elsewhere = agent.name not in here and not self.lines.is_local(
                agent.name, (), in_team=self.in_team
            )
            if self.in_team and is_elsewhere and agent.revision and self.repository.commit_at(agent.revision):
                yield Line(agent.name, agent.revision, "peer", agent.name)

    def _is_open(self, job: str) -> bool:
        from pactrun.jobs.index import Which
        from pactrun.jobs.store import Store

        store = Store(self._journal, find_home(self.environ))
        return bool(store.journaled_states(Which(among=(job,), states=("running", "waiting"))))


class Look:
    """One comparison, and how it is told to the board."""

    def __init__(
        self, detector: Detector, comparison: Comparison, view: p.View, me: str | None, results: Results
    ) -> None:
        self._detector, self.comparison, self.results = detector, comparison, results
        self.view, self.me = view, me
        self._positions = comparison.positions
        self._default = {comparison.default.name} if comparison.default else set()
        self._known = {pair for each in view.findings for pair in _pairs(each)}
        self._may_compile = False
        self._merged_in: list[Finding] = []
        self.mine = self._heir(me) if me else None
        """The line of the one who asks."""

    @cached_property
    def near_me(self) -> list[Pair]:
        """The pairs that could change what is open for the one who asks. Without one, all pairs."""
        if not self.me:
            return self.comparison.pairs
        # Work that one side has merged goes on colliding, as a part of the default branch.
        troubled = self.comparison.all_of.troubled
        heirs = {
            Pair(filter(None, map(self._heir, pair)))
            for pair in troubled
            if {self.me, self.mine} & {*pair, *map(self._heir, pair)}
        }
        peers = {Pair((name, *self._default)) for pair in heirs for name in pair}
        return [each for each in self.comparison.pairs if self.mine in each or each in heirs or each in peers]

    def checked(
        self, test: str | None = None, *, may_compile: bool, without: Collection[str] = ()
    ) -> dict[p.TrialKind, Verdicts]:
        """What the compilers and the tests say. What may not be run is judged only if its result is known."""
        comparison = self.comparison
        if test is not None and not test.strip():
            raise UsageError("The test command is empty.")
        found: dict[p.TrialKind, Verdicts] = {}
        self._may_compile = may_compile
        if may_compile or comparison.all_of.troubled:
            pairs = [each for each in self.near_me if each.isdisjoint(without)]
            found["compile"] = comparison.compiled(pairs, self.view.findings, may_run=may_compile)
        if test or any(each.kind == "test" for each in self.view.findings):
            found["test"] = self._tested(test)
        return found

    def _tested(self, command: str | None) -> Verdicts:
        """Only the command that found a failure can show that it is mended, so those are kept and run too."""
        notes, verdicts, failing = self._detector.notes, Verdicts(), []
        is_open = any(each.kind == "test" for each in self.view.findings)
        earlier = notes.get("test", "command").text.split("\0") if is_open else []
        for each in filter(None, [*(each for each in earlier if each != command), command]):
            for pair, found in self.comparison.tested(self.near_me, each, may_run=bool(command)).items():
                failed = any(finding.needs_action for finding in found or ())
                stands = pair in verdicts and (
                    verdicts[pair] is None or any(f.needs_action for f in verdicts[pair] or ())
                )
                verdicts[pair] = found if failed or not stands else verdicts[pair]
                failing += [each] * (failed or found is None)
        if command:
            notes.put("test", "command", Note("\0".join(dict.fromkeys([*failing, command]))))
        return verdicts

    def observation(self, revision: str, merged: Verdicts) -> p.Observe:
        """What the one who asks has to tell the board of its own work."""
        at = self._positions.get(self.mine or "")
        footprint = self._detector.footprint(at) if at else Footprint(clone=self._detector.clone)
        return p.Observe(revision, footprint, tuple(self._trials("merge", merged).get(self.me or "", ())))

    def report(self, verdicts: Mapping[p.TrialKind, Verdicts], *, of_agents: bool = False) -> None:
        """Tell the board. `of_agents`: also what the worktrees of other agents hold now."""
        reports = {each.line: each for each in (self._changed_work() if of_agents else ())}
        for kind, found in verdicts.items():
            for name, trials in self._trials(kind, found).items():
                if (name, kind) != (self.me, "merge"):  # Those are in its observation.
                    earlier = reports.get(name, p.Report(name))
                    reports[name] = replace(earlier, trials=(*earlier.trials, *trials))
        for each in () if self.view.offline else reports.values():
            client.call(self._detector.board, None, each)

    def findings(self, verdicts: Mapping[p.TrialKind, Verdicts], shown: dict[str, str]) -> list[Finding]:
        """All that was found, with each line called as it is `shown`."""
        found = [each for by_pair in verdicts.values() for some in by_pair.values() for each in some or ()]
        found += {each.key: each for each in self._merged_in}.values()
        known = {each.key for each in found}
        # What could not be judged now stands as the board has it.
        unjudged = {pair for by_pair in verdicts.values() for pair, some in by_pair.items() if some is None}
        standing = (
            client.call(self._detector.board, None, p.Sync()).findings
            if unjudged and not self.view.offline
            else ()
        )
        found += [
            each
            for each in standing
            if each.needs_action
            and each.key not in known
            and Pair(each.between) in unjudged
            and each.kind != "conflict"
        ]
        return audible((_named(each, shown) for each in found), self.view.noise)

    def _changed_work(self) -> Iterator[p.Report]:
        troubled = {name for pair in self.comparison.all_of.troubled for name in pair}
        for agent in self.view.agents:
            is_running_job = agent.state == "active" and agent.name.startswith(p.JOB)
            if (
                agent.name == self.me
                or is_running_job
                or agent.evicted
                or not (agent.revision and self._is_local(agent.name))
            ):
                continue
            at = self._positions.get(self._heir(agent.name) or "")
            if at and (at.line.revision != agent.revision or (agent.name in troubled and not at.has_work)):
                yield p.Report(agent.name, (), at.line.revision, self._detector.footprint(at))
            elif not at and agent.name in troubled:
                yield p.Report(agent.name, (), agent.revision, Footprint(clone=self._detector.clone))

    def _trials(self, kind: p.TrialKind, verdicts: Verdicts) -> dict[str, list[p.TrialMerge]]:
        """By the line that reports them. A clean pair is left out, unless the board has something on it."""
        found: dict[Pair, list[Finding]] = {
            pair: self._merged_but_broken(kind, pair, verdicts)
            for pair in self._known
            if self._is_judged(pair, verdicts)
        }
        for pair, findings in verdicts.items():
            for names in product(*map(self._names_of, sorted(pair))) if findings else ():
                shown = dict(zip(sorted(pair), names, strict=True))
                found[Pair(names)] = self._to_post(
                    kind, Pair(names), [_named(each, shown) for each in findings or ()]
                )
        trials: dict[str, list[p.TrialMerge]] = {}
        for pair, findings in found.items():
            if self._may_be_told(pair):
                name, other = sorted(
                    pair,
                    key=lambda each: (each != self.me, not self._is_local(each), each in self._default, each),
                )
                trials.setdefault(name, []).append(p.TrialMerge(other, kind, tuple(findings[:MOST_FINDINGS])))
        return trials

    def _merged_but_broken(self, kind: p.TrialKind, pair: Pair, verdicts: Verdicts) -> list[Finding]:
        """The breaks that are still there, though both sides are now in one line or in the default branch."""
        comparison, working = self.comparison, self._working(pair)
        if len(working) > 1 or not (default := comparison.default):
            return []
        at = next((self._positions[name] for name in working), None)
        commit, label = (at.on_tip, at.line.label) if at else (default.revision, default.label)
        found_anew = {each.place for each in verdicts.get(Pair(working | self._default)) or ()}

        def shows(finding: Finding) -> bool:
            if kind == "compile":
                return comparison.compiler_still_shows(finding, commit, may_run=self._may_compile)
            return kind == "merge" and comparison.names_still_show(finding, commit)

        kept = [
            replace(each, detail=f"{each.detail.partition(_BOTH_IN)[0]}{_BOTH_IN}{label}.")
            for each in self.view.findings
            if each.kind == "break" and Pair(each.between) == pair and each.place not in found_anew
            if shows(each)
        ]
        self._merged_in += kept
        return kept

    def _working(self, pair: Pair) -> set[str]:
        """The lines of unmerged work that these two have become."""
        heirs = {self._heir(name) for name in pair}
        return {name for name in heirs if name in self._positions and self._positions[name].has_work}

    def _to_post(self, kind: p.TrialKind, pair: Pair, findings: list[Finding]) -> list[Finding]:
        if kind == "test" and not any(each.needs_action for each in findings):
            # Tests that cannot be judged now have not been seen to pass.
            findings += [
                each for each in self.view.findings if each.kind == "test" and Pair(each.between) == pair
            ]
        if any(self._positions[name].line.kind == "peer" for name in pair & self._positions.keys()):
            # The board goes on comparing their names when this clone no longer has the other's latest commit.
            return [each for each in findings if each.kind in ("conflict", "test")]
        return findings

    def _is_judged(self, pair: Pair, verdicts: Verdicts) -> bool:
        """Whether `verdicts` replace what the board has under these two names."""
        if not all(name in self._default or name in self._positions or self._is_local(name) for name in pair):
            return False
        working = self._working(pair)
        if len(working) == 1 and self._default:
            return verdicts.get(Pair(working | self._default)) is not None
        return len(working) < 2 or verdicts.get(Pair(working)) is not None

    def _may_be_told(self, pair: Pair) -> bool:
        """A team hears only of work that an agent has put on its board."""
        agents = {self.me, *(each.name for each in self.view.agents)}
        return not self._detector.in_team or (
            pair <= agents | self._default and any(map(self._is_local, pair - self._default))
        )

    def _names_of(self, name: str) -> tuple[str, ...]:
        return (name, *self._positions[name].line.aliases) if name in self._positions else (name,)

    def _heir(self, name: str) -> str | None:
        if name in self._default:
            return name
        line = self._detector.lines.heir(
            name, [each.line for each in self._positions.values()], self.view.agents
        )
        return line.name if line else None

    def _is_local(self, name: str) -> bool:
        return name == self.me or self._detector.lines.is_local(
            name, self.view.agents, in_team=self._detector.in_team
        )


def _pairs(finding: Finding) -> Iterator[Pair]:
    return map(Pair, combinations(finding.parties, 2))


def _named(finding: Finding, shown: dict[str, str]) -> Finding:
    first, second, *among = (shown.get(name, name) for name in (*finding.between, *finding.among))
    return replace(finding, between=(first, second), among=tuple(among), detail=worded(finding.detail, shown))
