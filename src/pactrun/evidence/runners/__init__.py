"""Reading what test runners report. A report that cannot be read gives no results, and never an error."""

from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace

from pactrun.evidence.report import Report
from pactrun.evidence.runners import cargo, events, go, junit, tap

_BY_SUFFIX: dict[str, Callable[[str], Report | None]] = {
    "jsonl": events.read,
    "go": go.read,
    "cargo": cargo.read,
    "xml": junit.read,
}


def read_reports(
    files: Mapping[str, str], output: str, written: Callable[[], Iterable[str]]
) -> Report | None:
    """From the hooks' `files`; else from JUnit XML that was `written`; else from TAP in the output."""
    hooked = (_BY_SUFFIX.get(name.rpartition(".")[2], lambda _: None)(text) for name, text in files.items())
    found = [report for report in (*hooked, go.read_output(output), cargo.read_output(output)) if report]
    for others in (map(junit.read, written()), map(tap.read, [output])):
        if not any(report.tests for report in found):
            found += filter(None, others)
    if not found:
        return None
    whole = replace(Report.joined(found), packages=go.packages(output), other_failed="other-failed" in files)
    return None if not whole.tests and cargo.counts_tests(output) else whole
