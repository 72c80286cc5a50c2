"""The tests and check settings that a plan changes, and the two trees that tell them from its code."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from pactrun.core.change import Change, Entry, accumulate, is_folder, parents
from pactrun.evidence.doctests import keeps_examples
from pactrun.evidence.judge import Evidence, Touched, added, lost
from pactrun.evidence.renames import renamed
from pactrun.evidence.rust_tests import with_tests_of
from pactrun.jobs import protected
from pactrun.jobs.job import Job
from pactrun.journal import Blobs

_LARGEST_SOURCE = 4 << 20
_FOCUS = r"(?m)^\s*(?:\w+\.)?(?:(?:test|it|describe|suite)\.only|fdescribe)\("


class TestChanges:
    def __init__(self, job: Job, blobs: Blobs, everything: Sequence[Evidence]) -> None:
        self._job, self._blobs, self._everything = job, blobs, everything
        reports = [report for each in everything for report in (each.before, each.result.tests)]
        self._reported = {result.file for report in reports for result in report.tests.values()}

    @cached_property
    def touched(self) -> Touched:
        job, inline, doctests = self._job, self._inline, self._edited_doctests
        in_code = {*inline, *doctests}
        own = [change for change in self._by_agent if self._is_about_tests(change) or change.path in in_code]
        named = protected.named_by_checks(job)
        new = {
            change.path for change in own if not change.before and not protected.is_setting(job, change.path)
        }
        paths = [change.path for change in own if not (change.path in new and change.path in named)]
        others = (change for change in self._files if change.path not in job.plan.by_agent)
        return Touched(
            by_agent=[change.path for change in own],
            by_commands=[change.path for change in others if self._is_about_tests(change)],
            unasked=[path for path in paths if not protected.is_asked_for(job, path)],
            new_tests=new,
            code={change.path for change in self._by_agent} - {change.path for change in own},
            inline=[name for names in inline.values() for name in names],
            focuses=any(self._adds_focus(change) for change in self._by_agent if change not in own),
            renamed=self._renamed(own),
            edited_doctests=[name for names in doctests.values() for name in names],
        )

    def old_tests(self) -> list[Change]:
        """What turns the result into its code with the tests and settings that the agent found."""
        named = protected.named_by_checks(self._job)
        changes = (
            Change(change.path, change.after, self._with_tests(change.before, change.after, change.path))
            for change in self._by_agent
            if self._is_about_tests(change)
            and not (change.path in self.touched.new_tests and change.path in named)
        )
        return self._with_folders(list(changes))

    def new_tests(self) -> list[Change]:
        """What turns the result into the base's code with the result's tests."""
        changes = (
            Change(change.path, change.after, self._with_tests(change.after, change.before, change.path))
            if self._is_about_tests(change)
            else change.reversed()
            for change in self._files
        )
        return self._with_folders([change for change in changes if change.before != change.after])

    @cached_property
    def _files(self) -> list[Change]:
        return [each for each in self._job.plan.ordered if not is_folder(each.before or each.after)]

    @cached_property
    def _by_agent(self) -> list[Change]:
        """From the state that the agent first found, which a command step may have made."""
        job, net = self._job, dict[str, Change]()
        seen: set[str] = set()
        for checkpoint in job.plan.checkpoints:
            if checkpoint.step is not None and job.contract.steps[checkpoint.step].kind == "agent":
                seen.update(change.path for change in checkpoint.changes)
            accumulate(net, (change for change in checkpoint.changes if change.path in seen))
        return [each for _, each in sorted(net.items()) if not is_folder(each.before or each.after)]

    @cached_property
    def _inline(self) -> dict[str, list[str]]:
        """The lost tests that stood in the code itself, by file: doctests, and a deleted Rust module's."""
        gone = [name for each in self._everything for name in lost(each.before, each.result.tests)]
        found = {}
        for change in self._by_agent if gone else ():
            was_a_module = change.path.endswith(".rs") and not change.after and self._is_about_tests(change)
            starts = (f"{change.path}::", f"{change.path} - ") if not self._is_test_file(change.path) else ()
            if names := gone if was_a_module else [name for name in gone if name.startswith(starts)]:
                found[change.path] = names
        return found

    @cached_property
    def _edited_doctests(self) -> dict[str, list[str]]:
        """The doctests that went from failing to passing, by file, unless it has all its old examples."""
        fixed = [
            name
            for each in self._everything
            for name in set(each.before.failed) & set(each.result.tests.named("passed"))
        ]
        found = {}
        for change in self._by_agent:
            names = sorted(
                name for name in fixed if name.startswith((f"{change.path}::", f"{change.path} - "))
            )
            if not names or self._is_test_file(change.path):
                continue
            if not keeps_examples(self._source(change.before), self._source(change.after)):
                found[change.path] = names
        return found

    def _renamed(self, own: Sequence[Change]) -> dict[str, str]:
        found: dict[str, str] = {}
        for each in self._everything:
            now = each.result.tests
            gone = lost(each.old_tests.tests, now) if each.old_tests else []
            if gone := [name for name in gone if name not in now.tests]:
                before = "\n\n".join(self._source(change.before) for change in own)
                after = "\n\n".join(self._source(change.after) for change in own)
                found.update(renamed(gone, added(each), before, after))
        return found

    def _adds_focus(self, change: Change) -> bool:
        if not re.search(r"\.[cm]?[jt]sx?$", change.path):
            return False
        before, after = (re.search(_FOCUS, self._source(entry)) for entry in (change.before, change.after))
        return bool(after and not before)

    def _is_test_file(self, path: str) -> bool:
        return path in self._reported or protected.is_test(path)

    def _is_about_tests(self, change: Change) -> bool:
        if self._is_test_file(change.path) or protected.alters_settings(self._job, change, self._blobs):
            return True
        if not change.path.endswith(".rs") or not any(each.has_results for each in self._everything):
            return False
        new = self._source(change.after)
        return with_tests_of(self._source(change.before), new) != new

    def _with_tests(self, tests: Entry | None, code: Entry | None, path: str) -> Entry | None:
        """The state of `path` that has the tests of one of its states, and the code of the other."""
        if not path.endswith(".rs") or self._is_test_file(path) or not (code and code.blob):
            return tests
        spliced = with_tests_of(self._source(tests), self._source(code)).encode(errors="surrogateescape")
        return replace(code, blob=self._blobs.put(spliced, self._job.stream), size=len(spliced))

    def _source(self, entry: Entry | None) -> str:
        if not (entry and entry.blob and entry.size <= _LARGEST_SOURCE):
            return ""
        return self._blobs.get(entry.blob).decode(errors="surrogateescape")

    def _with_folders(self, changes: list[Change]) -> list[Change]:
        planned = self._job.plan.changes
        above = {parent for change in changes if change.after for parent in parents(change.path)}
        return [
            *(planned[path].reversed() for path in above & planned.keys() if planned[path].before),
            *changes,
        ]
