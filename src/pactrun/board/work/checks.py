"""Judging meetings by running something: the project's compilers, or its tests.

The merge of all the work is run first. Only if that fails is each line run, and then ever smaller groups.
"""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Protocol

from pactrun.board.footprint import Edit
from pactrun.board.work.cached_runs import Results
from pactrun.board.work.compilers import COMPILERS, Compiler, Error, errors_in, lacks_dependencies, new_errors
from pactrun.board.work.deriver import Deriver
from pactrun.board.work.meetings import Meeting, Meetings, Pair
from pactrun.board.work.names import mention
from pactrun.board.work.result import Result
from pactrun.core.digest import digest
from pactrun.core.finding import Finding, numbered
from pactrun.core.text import clip, count, one_line, some

_MOST_ERRORS = 5


class Check(Protocol):
    def is_clean(self, commit: str) -> bool: ...

    def blame(self, meeting: Meeting) -> list[Finding] | None:
        """What is wrong with the merge and with neither side. None if that cannot be told."""

    def blame_all(self, names: tuple[str, ...], merged: str) -> list[Finding]:
        """What is wrong with the merge of these lines, of which any fewer are clean."""


def judge(
    check: Check, all_of: Meetings, meetings: Sequence[Meeting], lines: Collection[str]
) -> dict[Pair, list[Finding] | None]:
    """The verdict for each pair that meets. `lines` are all those that could matter to `check`."""
    verdicts: dict[Pair, list[Finding] | None] = {Pair(each.between): [] for each in meetings}

    def is_clean(names: Collection[str]) -> bool:
        return bool((commit := all_of.together(names)) and check.is_clean(commit))

    def suspects(among: list[Meeting]) -> list[Meeting]:
        if len(among) <= 1 or is_clean({name for each in among for name in each.between}):
            return among if len(among) == 1 else []
        return suspects(among[: len(among) // 2]) + suspects(among[len(among) // 2 :])

    runnable = [each for each in meetings if each.can_be_run]
    verdicts |= {Pair(each.between): None for each in meetings if not each.can_be_run}
    if not runnable or is_clean(lines):
        return verdicts
    involved = {name for each in runnable for name in each.between if name in all_of.positions}
    faulty = {name for name in sorted(involved) if not is_clean([name])}
    sound = [each for each in runnable if faulty.isdisjoint(each.between)]
    of_peers = [each for each in sound if not each.replayed and involved.issuperset(each.between)]
    for meeting in [each for each in runnable if each not in sound] + suspects(of_peers):
        pair, found = Pair(meeting.between), check.blame(meeting)
        earlier = verdicts[pair]
        verdicts[pair] = earlier or found or (None if None in (earlier, found) else [])
    group = sorted(involved - faulty)
    if not any(verdicts.values()) and len(group) > 2 and all_of.together(group) and not is_clean(group):
        for name in list(group):
            fewer = [each for each in group if each != name]
            group = fewer if all_of.together(fewer) and not is_clean(fewer) else group
        if len(group) > 2 and Pair(group[:2]) in verdicts and (merged := all_of.together(group)):
            verdicts[Pair(group[:2])] = check.blame_all(tuple(group), merged)
    return verdicts


class Compile:
    def __init__(
        self, compiler: Compiler, run: Callable[[str], Result], deriver: Deriver, tip: str | None
    ) -> None:
        self._compiler, self._run, self._deriver, self._tip = compiler, run, deriver, tip
        self.trouble: str | None = None
        """Why it could not judge."""

    def is_clean(self, commit: str) -> bool:
        errors = self._errors(commit)
        if not errors:
            return errors is not None
        if any(re.match(self._compiler.unparsed, each.message) for each in errors):
            return False  # It has looked no further.
        return self._tip is not None and not new_errors(errors, self._errors(self._tip) or ())

    def blame(self, meeting: Meeting) -> list[Finding] | None:
        if (merged := self._errors(meeting.merged())) == []:
            return []
        one, other = self._errors(meeting.one), self._errors(meeting.other)
        failed = self._run(meeting.merged())
        if merged is None and failed.finished and one == other == []:  # An import cycle has no line, say.
            said = f"{self._compiler.program} accepts each side, and not the merge.\n{_said(failed)}"
            return [Finding("break", meeting.between, None, None, said)]
        if merged is None or one is None or other is None:
            failed = self._run(
                meeting.one if one is None else meeting.other if other is None else meeting.merged()
            )
            self.trouble = (
                f"{self._compiler.program} could not check the code ({failed.ending}). {_said(failed)}"
            )
            return None
        if any(re.match(self._compiler.unparsed, each.message) for each in (*one, *other)):
            self.trouble = (
                f"{self._compiler.program} cannot parse one side, so it has not checked that merge."
            )
            return None
        errors = new_errors(merged, one, other)
        sides = (meeting.one, meeting.other) if errors else ()
        edits = [edit for side in sides for edit in self._deriver.footprint(meeting.base, side).edits]
        return self._findings(meeting.between, errors, edits)

    def blame_all(self, names: tuple[str, ...], merged: str) -> list[Finding]:
        before = self._errors(self._tip) if self._tip else None
        return self._findings(names, new_errors(self._errors(merged) or (), before or ()), ())

    def still_shows(self, finding: Finding, commit: str) -> bool:
        """Also if that cannot be told."""
        errors = self._errors(commit)
        return errors is None or not set(finding.sites).isdisjoint(map(_site, errors))

    def _findings(self, names: tuple[str, ...], errors: list[Error], edits: Sequence[Edit]) -> list[Finding]:
        """One for each file. Its first line is Pact's own, and only that goes to a team."""
        found, among = [], names if len(names) > 2 else ()
        for path in dict.fromkeys(each.path for each in errors):
            here = [each for each in errors if each.path == path]
            words = set(re.findall(r"\w+", " ".join(each.message for each in here)))
            renamed = (e for e in edits if e.became and e.symbol and e.symbol.rpartition(".")[2] in words)
            said = f"{self._compiler.program} finds {count(len(here), 'error')} in the merge"
            said += ", and in no side alone."
            said += "".join(f" {each.symbol} is now {each.became}." for each in renamed)
            detail = "\n".join([said, *(one_line(str(each), 300) for each in here[:_MOST_ERRORS])])
            sites = numbered(map(_site, here))
            found.append(Finding("break", (names[0], names[1]), path, None, detail, sites, among))
        return found

    def _errors(self, commit: str) -> list[Error] | None:
        result = self._run(commit)
        errors = [] if lacks_dependencies(result.output) else errors_in(result.output)
        return errors if result.finished and (errors or result.passed) else None


def _site(error: Error) -> str:
    return digest(ascii(error.key).encode())[:12]


def compiler_of(finding: Finding) -> Compiler | None:
    """The one whose errors it reports."""
    program = re.match(r"(\w+) (finds|accepts) ", finding.detail)
    return next((each for each in COMPILERS if program and each.program == program[1]), None)


def _said(result: Result) -> str:
    return one_line(" ".join(result.output.partition("\n")[2].split()), 400)


class Test:
    def __init__(self, results: Results, command: str, homes: Sequence[Path], *, may_run: bool) -> None:
        """`homes` are the worktrees whose dependencies are tried, in turn."""
        self._results, self._command, self._homes, self._may_run = results, command, homes, may_run
        self._seen: list[Result] = []

    @property
    def trouble(self) -> str | None:
        """Why nothing was learnt."""
        if not self._seen or any(each.passed for each in self._seen):
            stopped = next(
                (each for each in self._seen if not each.finished and not each.ending.startswith("exit")),
                None,
            )
            return f"The tests were cut short ({stopped.ending})." if stopped else None
        last = self._seen[-1]
        why = "pass nowhere" if last.finished else "could not run"
        return f"The tests {why} ({last.ending}), so no merge was judged.\n{clip(last.output, 600)}".strip()

    def is_clean(self, commit: str) -> bool:
        return any(self._result(commit, home).passed for home in self._homes)

    def blame(self, meeting: Meeting) -> list[Finding] | None:
        between, sides = meeting.between, (meeting.one, meeting.other)
        for name, side in zip(between, sides, strict=True):
            if not self.is_clean(side):
                if meeting.replayed:
                    return None
                alone = self._result(side, self._homes[0])
                said = f"The tests fail on {mention(name)} alone ({alone.ending}), so no merge is judged."
                return [
                    Finding("inconclusive", between, None, None, f"{said}\n{clip(alone.output, 600)}".strip())
                ]
        if self.is_clean(merged := meeting.merged()):
            return []
        home = next(
            (home for home in self._homes if all(self._result(side, home).passed for side in sides)), None
        )
        if not home:
            said = "No worktree has the dependencies of both, so the merge cannot be judged."
            return [Finding("inconclusive", between, None, None, said)]
        return [self._failure(between, merged, home)]

    def blame_all(self, names: tuple[str, ...], merged: str) -> list[Finding]:
        return [self._failure(names, merged, self._homes[0])]

    def _failure(self, names: Sequence[str], merged: str, home: Path) -> Finding:
        failed, among = self._result(merged, home), tuple(names) if len(names) > 2 else ()
        said = f"The tests pass on each side, and fail on the merge ({failed.ending})."
        said += " It takes all of these together." if among else ""
        # Before the output, of which an agent's context has room for the start only.
        said += f"\nFailed: {some(failed.failed_tests)}" if failed.failed_tests else ""
        tree = self._results.repository.tree_of(merged)
        return Finding(
            "test",
            (names[0], names[1]),
            None,
            None,
            f"{said}\n{clip(failed.output, 1200)}".strip(),
            (tree,),
            among,
        )

    def _result(self, commit: str, home: Path) -> Result:
        self._seen.append(self._results.of(self._command, commit, home, may_run=self._may_run))
        return self._seen[-1]
