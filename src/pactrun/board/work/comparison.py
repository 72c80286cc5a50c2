"""One look at all the lines of work: by git and names, then by the compilers, then by the tests."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path

from pactrun.board.findings import distinct
from pactrun.board.work.cached_runs import Results
from pactrun.board.work.checks import Check, Compile, Test, compiler_of, judge
from pactrun.board.work.compilers import COMPILERS, Compiler, projects_of, script_for
from pactrun.board.work.deriver import Deriver
from pactrun.board.work.meetings import Meeting, Meetings, Pair
from pactrun.board.work.names import examine, still_broken
from pactrun.board.work.notes import Note, Notes
from pactrun.board.work.result import NotRun
from pactrun.core.change import parents
from pactrun.core.finding import Finding

Verdicts = dict[Pair, list[Finding] | None]
"""What one method finds for each pair. None is no judgement: what was found before still stands."""

_MOST_HOMES = 3
_MOST_FORKS = 4


class Comparison:
    def __init__(self, all_of: Meetings, deriver: Deriver, notes: Notes, results: Results) -> None:
        self.all_of, self.positions, self.default = all_of, all_of.positions, all_of.default
        self._deriver, self._notes, self._results = deriver, notes, results
        self._changed = all_of.repository.changed
        self._meetings: dict[Pair, list[Meeting] | None] = {}
        self._by_names: dict[Pair, list[Finding]] = {}
        self.remarks: list[str] = []
        """Why a compiler could not judge."""
        self.test_trouble: str | None = None
        """Why the tests could not."""

    @cached_property
    def pairs(self) -> list[Pair]:
        names = [*self.positions, *([self.default.name] if self.default else [])]
        return [Pair(each) for each in combinations(names, 2)]

    def merged(self, pairs: Collection[Pair]) -> Verdicts:
        return {pair: self._merged(pair) for pair in pairs}

    def compiled(self, pairs: Collection[Pair], standing: Sequence[Finding], *, may_run: bool) -> Verdicts:
        """A compiler that cannot judge keeps a pair open only if some of the `standing` findings are its."""
        verdicts: Verdicts = {pair: [] for pair in pairs}
        for compiler in COMPILERS:
            for pair, found in self._compiled(compiler, pairs, may_run).items():
                earlier = verdicts[pair]
                is_open = earlier is None or (found is None and compiler in map(compiler_of, standing))
                verdicts[pair] = [*(earlier or ()), *(found or ())] or (None if is_open else [])
        return {pair: found and self._unexplained(pair, found) for pair, found in verdicts.items()}

    def tested(self, pairs: Collection[Pair], command: str, *, may_run: bool) -> Verdicts:
        test, meetings = Test(self._results, command, self._homes, may_run=may_run), self._all(pairs)
        lines = [name for name, at in self.positions.items() if at.has_work and (at.fork or not self.default)]
        verdicts: Verdicts = {pair: [] for pair in pairs}
        if not self._homes:
            self.test_trouble = "The tests need a worktree to run in. Make one with: git worktree add PATH"
            return verdicts | dict.fromkeys(Pair(each.between) for each in meetings)
        if may_run and lines and not meetings and (whole := self.all_of.together(lines)):
            # With nothing to merge, a command that cannot start is still no green scan.
            result = self._results.of(command, whole, self._homes[0])
            self.test_trouble = (
                None
                if result.finished
                else f"The tests could not run ({result.ending}).\n{result.output[:600]}"
            )
            return verdicts
        verdicts |= self._judged(test, meetings, lines)
        self.test_trouble = test.trouble
        return verdicts

    def names_still_show(self, finding: Finding, commit: str) -> bool:
        """Whether a break that the names once showed between two lines is in `commit`."""
        sides = self._notes.get("break", finding.place).revisions
        if not sides or compiler_of(finding) or not all(map(self.all_of.repository.commit_at, sides)):
            return False
        meeting = Meeting(finding.between, sides[0], sides[1], sides[2], lambda: commit)
        return finding.place in still_broken(self._deriver, meeting)

    def compiler_still_shows(self, finding: Finding, commit: str, *, may_run: bool) -> bool:
        """The same for a compiler's break. It stands until the compiler has seen it mended."""
        if not ((compiler := compiler_of(finding)) and finding.path):
            return False
        tree = self._deriver.tree(commit)
        folders = _nearest(projects_of(compiler, tree), [finding.path])
        if not folders or finding.path not in tree:
            return False
        with suppress(NotRun):
            check = self._check(compiler, folders, may_run)
            return not check or check.still_shows(finding, commit)
        return True

    def _examined(self, meeting: Meeting) -> list[Finding]:
        found = examine(self._deriver, meeting)
        for place in {each.place for each in found if each.kind == "break"}:
            self._notes.put("break", place, Note(revisions=(meeting.base, meeting.one, meeting.other)))
        return found

    def _merged(self, pair: Pair) -> list[Finding]:
        if pair not in self._by_names:
            found = [each for meeting in self._of(pair) or () for each in self._examined(meeting)]
            if self._of(pair) is None:
                first, second = sorted(pair)
                found = [
                    Finding(
                        "inconclusive",
                        (first, second),
                        None,
                        None,
                        "They share no history, so they do not merge.",
                    )
                ]
            self._by_names[pair] = self._of_their_own(pair, distinct(found))
            self._note_fork(pair)
        return self._by_names[pair]

    def _of(self, pair: Pair) -> list[Meeting] | None:
        if pair not in self._meetings:
            first, *second = sorted(pair & self.positions.keys())
            if second:
                self._meetings[pair] = self.all_of.of_peers(first, *second)
            else:
                since = self._notes.get("since", self.positions[first].line.place).revisions
                self._meetings[pair] = self.all_of.with_default(first, since)
        return self._meetings[pair]

    def _all(self, pairs: Collection[Pair]) -> list[Meeting]:
        return [meeting for pair in sorted(pairs, key=sorted) for meeting in self._of(pair) or ()]

    def _note_fork(self, pair: Pair) -> None:
        """Remember where a line forks. While it is broken, also where it did before any rebase."""
        at, *other = (self.positions[name] for name in pair & self.positions.keys())
        if not other and at.fork and at.line.kind in ("worktree", "plan"):
            is_broken = pair in self.all_of.troubled or any(
                each.needs_action for each in self._by_names[pair]
            )
            earlier = self._notes.get("since", at.line.place).revisions if is_broken else ()
            self._notes.put(
                "since",
                at.line.place,
                Note(revisions=tuple(dict.fromkeys((*earlier, at.fork)))[:_MOST_FORKS]),
            )

    def _of_their_own(self, pair: Pair, found: list[Finding]) -> list[Finding]:
        """A job does not answer for the unmerged commits that it started from."""
        for at in (self.positions[name] for name in pair & self.positions.keys()):
            if at.line.kind == "plan" and len(at.commits) > 1:
                own = self._changed(at.commits[1], at.own)
                found = [
                    each
                    for each in found
                    if not (each.path and own.keys().isdisjoint((each.path, *each.sites)))
                ]
        return found

    def _unexplained(self, pair: Pair, errors: list[Finding]) -> list[Finding]:
        """A compiler's findings, without those in a file for which the names have a break to show."""
        breaks = [each for each in self._merged(pair) if each.kind == "break"]
        explained = {path for each in breaks for path in each.files}
        return self._of_their_own(
            pair, [each for each in errors if each.path not in explained and (each.path or not breaks)]
        )

    def _compiled(self, compiler: Compiler, pairs: Collection[Pair], may_run: bool) -> Verdicts:
        def inputs(base: str, commit: str) -> list[str]:
            return [path for path in self._changed(base, commit) if path.endswith(compiler.inputs)]

        meetings = [
            each for each in self._all(pairs) if inputs(each.base, each.one) and inputs(each.base, each.other)
        ]
        commits = {commit for each in meetings for commit in (each.one, each.other)}
        projects = {folder for each in commits for folder in projects_of(compiler, self._deriver.tree(each))}
        if not projects:
            return {}
        lines = {name for each in meetings for name in each.between} & self.positions.keys()
        paths = {
            path for each in meetings for side in (each.one, each.other) for path in inputs(each.base, side)
        }
        for name, at in self.positions.items():  # With all of them, every agent's run is the same one.
            if at.fork and at.has_work and (own := inputs(at.fork, at.own)):
                lines.add(name)
                paths.update(own)
        if not (folders := _nearest(projects, paths)):
            return {}
        if not (check := self._check(compiler, folders, may_run)):
            return {Pair(each.between): None for each in meetings}
        verdicts = self._judged(check, meetings, lines)
        self.remarks += filter(None, [check.trouble])
        return verdicts

    def _check(self, compiler: Compiler, folders: Sequence[str], may_run: bool) -> Compile | None:
        search = self._results.environ.get("PATH")
        scripts = ((script_for(compiler, folders, home, search), home) for home in self._homes)
        script, home = next((each for each in scripts if each[0]), (None, None))
        if not (script and home):
            self.remarks.append(f"{compiler.program} is not installed, so it has not checked the merges.")
            return None
        run = partial(self._results.of, script, worktree=home, is_compiler=True, may_run=may_run)
        return Compile(compiler, run, self._deriver, self.default and self.default.revision)

    def _judged(self, check: Check, meetings: Sequence[Meeting], lines: Collection[str]) -> Verdicts:
        with suppress(NotRun):
            return judge(check, self.all_of, meetings, lines)
        return {Pair(each.between): None for each in meetings}

    @cached_property
    def _homes(self) -> list[Path]:
        """The worktrees to run in, the likeliest first. Each may have something that the others lack."""
        installed, search = self._results.installed, self._results.environ.get("PATH", "")
        worktrees = [each.path for each in self.all_of.repository.worktrees()]

        def likeliest() -> Iterator[Path]:
            yield from (
                each for each in worktrees if f":{each}/" in f":{search}" and any(installed(each).values())
            )
            yield from (each for each in worktrees if any(installed(each).values()))
            yield from worktrees

        homes: list[Path] = []
        for each in dict.fromkeys(likeliest()):
            has_more = any(installed(each).values()) or not any(
                installed(each).keys() <= installed(home).keys() for home in homes
            )
            if has_more and len(homes) < _MOST_HOMES:
                homes.append(each)
        return homes


def _nearest(projects: Collection[str], paths: Collection[str]) -> list[str]:
    """The projects that these files are in."""
    found = {next((up for up in (*parents(path), "") if up in projects), None) for path in paths}
    return sorted(each for each in found if each is not None)
