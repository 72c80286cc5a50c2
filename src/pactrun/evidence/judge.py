"""What the runs of the checks amount to. These are pure functions of the evidence.

A check can run on four trees:

    base        what passed and failed before
    result      whether the work is done
    old tests   the result's code with the base's tests and settings: was a change to them needed to pass?
    new tests   the base's code with the result's tests: do they show the change?
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.core.text import count, one_line, some
from pactrun.evidence.report import Report
from pactrun.jobs import records as r

_CANNOT_START = r"(?m)^\S*python[\d.]*: No module named \S+$|^make.*: \*\*\* .* Error 12[67]$"
_COVERAGE_GATE = r"(?i)coverage.*(not reached|threshold|less than)"
_NO_TESTS = Report()


class Run(Struct, frozen=True):
    exit_code: int | None
    ending: str
    output: str = ""
    report: Report | None = None
    """None: there are no results by test."""
    flaky: tuple[str, ...] = ()

    @property
    def tests(self) -> Report:
        return self.report or _NO_TESTS

    @property
    def cannot_start(self) -> bool:
        return not self.report and (
            self.exit_code in (126, 127) or bool(self.exit_code and re.search(_CANNOT_START, self.output))
        )


class Evidence(Struct, frozen=True):
    """The runs of one check."""

    check: Criterion
    result: Run
    base: Run | None = None
    old_tests: Run | None = None
    new_tests: Run | None = None

    @property
    def before(self) -> Report:
        return self.base.tests if self.base else _NO_TESTS

    @property
    def has_results(self) -> bool:
        return not self.check.expects_failure and bool(self.result.report or self.before.tests)


class Touched(Struct, frozen=True):
    """The tests and check settings that the plan changes."""

    by_agent: Collection[str] = ()
    by_commands: Collection[str] = ()
    unasked: Collection[str] = ()
    """Those of the agent's that no scope pattern points at."""
    new_tests: Collection[str] = ()
    """Those of the agent's that are test files, and were not there before."""
    code: Collection[str] = ()
    """The other files that the agent changed."""
    inline: Collection[str] = ()
    """The names of lost tests that stood in code which the agent changed, such as doctests."""
    focuses: bool = False
    """That code has a new `test.only`, which skips every other test of a file that imports it."""
    renamed: Mapping[str, str] = {}
    """The new name of each lost test that goes on under one."""
    edited_doctests: Collection[str] = ()
    """The names of doctests that failed on the base, in files whose examples the agent changed."""


def failure(check: Criterion, run: Run, base: Run | None) -> str | None:
    """Why `run` does not meet `check`, leaving aside the tests that it did not run."""
    ending = run.ending + (f", not {check.exits}" if check.exits else "")
    if check.expects_failure or run.exit_code is None:
        return None if run.exit_code == check.exits else ending
    before = base.tests if base else _NO_TESTS
    if failed := new_failures(check, run.tests, before):
        return f"{ending}, {'and' if run.exit_code else 'but'} {count(len(failed), 'test')} failed"
    if run.exit_code and not (check.tolerant and run.tests.failed):
        return ending + (", with no results by test" if check.tolerant and not run.report else "")
    if run.tests.other_failed:
        return f"{ending}, in a command after its tests"
    # What the runner does on the base too is the project's habit, and no doing of the job's.
    if run.tests.silenced and not before.silenced:
        return f"{ending}, but its runner can no longer report a failure"
    if run.tests.ended_early and not (base and base.exit_code == 0 and before.ended_early):
        return f"{ending}, but its run of tests ended early"
    if rewritten := [path for path in run.tests.rewrote if path not in before.rewrote]:
        return f"{ending}, but it rewrote {some(rewritten)} while it ran"
    return None


def new_failures(check: Criterion, now: Report, before: Report) -> list[str]:
    tolerated = set(before.failed if check.tolerant else ())
    return [name for name in now.failed if name not in tolerated]


def may_be_flaky(check: Criterion, runs: Sequence[Run], base: Run | None) -> bool:
    """Whether another run on the same files is worth its time: the last had failures, and none came twice."""
    failed = [set(new_failures(check, run.tests, base.tests if base else _NO_TESTS)) for run in runs]
    if check.expects_failure or not failed[-1] or failed[-1] & set(runs[-1].tests.named("unloaded")):
        return False
    return len(runs) == 1 or not set.intersection(*failed)


def flaky(runs: Sequence[Run]) -> tuple[str, ...]:
    """The tests that both failed and passed in these runs on the same files."""
    passed = {name for run in runs for name in run.tests.named("passed")}
    return tuple(dict.fromkeys(name for run in runs for name in run.tests.failed if name in passed))


def lost(before: Report, now: Report) -> list[str]:
    """The tests that ran `before`, and are skipped or missing `now`.

    A test that moved to another file, or a case whose parameters print differently, is still there.
    """
    ran = set(now.named("passed", "failed", "unloaded"))
    arrivals = Counter(_family(name) for name in ran if name not in before.tests)
    gone = []
    for name, was in before.tests.items():
        if name in ran or was.status == "skipped" or (was.status == "unreached" and name in now.tests):
            continue
        if was.status == "unloaded":
            if not (any(each.startswith(name) for each in ran) if was.file else _is_back(name, now)):
                gone.append(name)
        elif name not in now.tests and arrivals[_family(name)]:
            arrivals[_family(name)] -= 1
        else:
            gone.append(name)
    return gone


def objection(evidence: Evidence, touched: Touched) -> str | None:
    """Why the check is not met. That is CONTRADICTED."""
    if reason := failure(evidence.check, evidence.result, evidence.base):
        return reason
    if unexplained := unexplained_losses(evidence, touched):
        tests = count(len(unexplained), "test")
        if not evidence.result.report:
            return f"{evidence.result.ending} with no results by test, where the base ran {tests}"
        return f"{evidence.result.ending}, but skipped or lost {tests}"
    return None


def unexplained_losses(evidence: Evidence, touched: Touched) -> list[str]:
    """The lost tests that no change to a test file or a setting accounts for."""
    tests, excused = evidence.result.tests.tests, set(evidence.before.named("skipped"))
    skipped = (name for name in evidence.result.tests.named("skipped") if name not in excused)
    # This also holds for tests that the base could not load.
    by_code = [name for name in skipped if touched.focuses or tests[name].why in touched.code]
    if evidence.has_results and by_code:
        return by_code
    gone = _gone(evidence, touched)
    if not (gone and touched.by_agent):
        return gone
    old = evidence.old_tests
    if not old or failure(evidence.check, old, evidence.base):
        return []
    still = set(lost(evidence.before, old.tests))
    return [name for name in gone if name in still and name not in touched.inline]


def needs_old_tests(evidence: Evidence, everything: Sequence[Evidence], touched: Touched) -> bool:
    """Whether a run on that tree could tell something."""
    if evidence.check.expects_failure or not (
        touched.unasked or (touched.by_agent and _gone(evidence, touched))
    ):
        return False
    if evidence.has_results:
        return True
    return not _cannot_tell(everything, touched) and not _only_test_code(everything, touched)


def concern(everything: Sequence[Evidence], touched: Touched) -> str | None:
    """Why a person has to see the agent's changes to tests or settings, given that every check is met."""
    if not touched.unasked:
        return None
    if _cannot_tell(everything, touched):
        return "There are no results by test to tell whether that was needed to pass"
    if touched.edited_doctests:
        return (
            f"These doctests failed on the base, and examples were edited: {_names(touched.edited_doctests)}"
        )
    for evidence in everything:
        old, command = evidence.old_tests, one_line(evidence.check.command or "", 80)
        if not old:
            continue
        if failed := new_failures(evidence.check, old.tests, evidence.before):
            return f"The base's tests fail on the new code: {_names(failed)}"
        missing = [*_gone(evidence, touched), *lost(old.tests, evidence.result.tests)]
        if gone := [name for name in missing if name not in touched.renamed]:
            return f"These tests are gone or skipped: {_names(dict.fromkeys(gone))}"
        reason = failure(evidence.check, old, evidence.base)
        if reason and not _only_lacks_the_new_tests(evidence, old, everything, touched):
            return f"With the base's tests and settings, `{command}` {reason}"
        if unrun := _gone(Evidence(evidence.check, old, evidence.base), touched):
            return f"With the base's tests and settings, these do not run: {_names(unrun)}"
    return None


def empty_check(everything: Iterable[Evidence]) -> str | None:
    """The first check whose runner ran no test."""
    runs = ((each.check, each.result.report) for each in everything if not each.check.expects_failure)
    return next(
        (check.command for check, report in runs if report and not report.named("passed", "failed")), None
    )


def added(evidence: Evidence) -> list[str]:
    if not (evidence.base and evidence.has_results):
        return []
    known = {**evidence.before.tests, **(evidence.old_tests.tests.tests if evidence.old_tests else {})}
    unloaded = tuple(evidence.before.named("unloaded")) if not evidence.old_tests else ()
    ran = evidence.result.tests.named("passed", "failed")
    return [name for name in ran if name not in known and not name.startswith(unloaded)]


def tally(everything: Sequence[Evidence], touched: Touched) -> r.Tests | None:
    """How the tests compare with the base's, over all checks."""
    counted = [each for each in everything if each.has_results and each.result.report]
    counted = [each for each in counted if each.before.silenced or not each.result.tests.silenced]
    if not counted:
        return None
    lists: dict[str, dict[str, None]] = {}
    for each in counted:
        now, before = each.result.tests, each.before
        # A base that does not compile has no results, and its tests count as fixed.
        new = added(each) if touched.by_agent or touched.by_commands else []
        new = [name for name in new if name not in touched.renamed.values()]
        unbuilt = bool(each.base and each.base.exit_code and (before.named("unloaded") or not before.tests))
        red, old = set(before.failed), {*before.tests, *new}
        shown = set(each.new_tests.tests.named("passed", "skipped") if each.new_tests else new)
        found = {
            "passed": now.named("passed"),
            "fixed": [
                name
                for name in now.named("passed")
                if (name in red or (unbuilt and name not in old)) and name not in each.result.flaky
            ],
            "broken": [name for name in now.failed if name not in red],
            "failing": [name for name in now.failed if name in red],
            "added": new,
            "failed_on_base": [name for name in new if name not in shown],
            "gone": [name for name in lost(before, now) if name not in touched.renamed],
            "flaky": list(each.result.flaky),
        }
        for key, names in found.items():
            lists.setdefault(key, {}).update(dict.fromkeys(names))
    passed = len(lists.pop("passed"))
    shown_by = tuple(lists.pop("failed_on_base")) if any(each.new_tests for each in counted) else None
    tests = r.Tests(passed, **{key: tuple(names) for key, names in lists.items()})
    return replace(tests, failed_on_base=shown_by)


def _gone(evidence: Evidence, touched: Touched) -> list[str]:
    """The lost tests, but for those that a command of the contract may have taken away."""
    if not evidence.has_results:
        return []
    before, commands = evidence.before, touched.by_commands
    only_test_files = set(commands) <= {result.file for result in before.tests.values()}
    return [
        name
        for name in lost(before, evidence.result.tests)
        if before.tests[name].file not in commands and only_test_files
    ]


def _is_back(name: str, now: Report) -> bool:
    """Whether a package that did not build is still part of the run. Only Go lists its packages."""
    return not now.packages or name in now.packages


def _cannot_tell(everything: Sequence[Evidence], touched: Touched) -> bool:
    edited = set(touched.unasked) - set(touched.new_tests)
    return bool(edited) and not any(each.has_results for each in everything)


def _only_test_code(everything: Sequence[Evidence], touched: Touched) -> bool:
    """Whether the results by test speak for every touched file. Go and Rust name no files."""
    reports = [report for each in everything for report in (each.before, each.result.tests)]
    files = {result.file for report in reports for result in report.tests.values()}
    return bool(files) and all(
        path in files or path.endswith(("_test.go", ".rs")) for path in touched.unasked
    )


def _only_lacks_the_new_tests(
    evidence: Evidence, old: Run, everything: Sequence[Evidence], touched: Touched
) -> bool:
    """Whether the check fails without the job's tests because it then has none, or too little coverage."""
    if evidence.has_results and not (evidence.before.tests or old.tests.tests):
        return set(touched.unasked) <= set(touched.new_tests) and bool(old.report)
    is_whole = not (old.tests.ended_early or old.tests.silenced)
    return is_whole and _only_test_code(everything, touched) and bool(re.search(_COVERAGE_GATE, old.output))


def _family(name: str) -> str:
    """A test's own name, without its file, its class or its parameters."""
    last = re.split(r"::| > ", name.partition("[")[0])[-1]
    return last.partition("/")[0] if last.startswith("Test") else re.sub(r"^[\w.]+\.(?=test)", "", last)


def _names(tests: Iterable[str]) -> str:
    return some((one_line(name, 120) for name in tests), 5)
