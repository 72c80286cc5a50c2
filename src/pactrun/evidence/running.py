"""One run of a check on a stage: the process, its reports, and taking back what it wrote.

A job's checks run this way, in the merge queue too, and so do the board's tests and compilers.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.core.change import Change, Effects
from pactrun.core.digest import digest
from pactrun.core.text import one_line
from pactrun.evidence import hooks
from pactrun.evidence.judge import Run
from pactrun.evidence.report import Report
from pactrun.evidence.runners import read_reports
from pactrun.jobs.protected import is_test
from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Outcome
from pactrun.stage.caches import is_cache, is_disposable
from pactrun.stage.stage import Stage
from pactrun.stage.workspace import Workspace

MOST_RUNS = 3
"""Of one check on the same files, while its failures may be a flaky test's."""

Execute = Callable[[Command, Callable[[bytes], None]], Outcome]
"""Runs a command on the stage, and hands on its output as it comes."""


class Finished(Struct, frozen=True):
    """A run that is not journaled yet. Another thread, or another job, may have made it."""

    outcome: Outcome
    report: Report | None
    built: bool
    """It left scratch that a later check may need."""

    @property
    def run(self) -> Run:
        outcome = self.outcome
        ending = outcome.stopped or f"exited {outcome.exit_code}"
        return Run(outcome.exit_code, ending, outcome.output.decode(errors="replace"), self.report)


def install_hooks(workspace: Workspace) -> None:
    hooks.install(Path(workspace.policy.kit), workspace.policy.env["PATH"])


def run_check(
    check: Criterion,
    command: Command,
    stage: Stage,
    execute: Execute,
    *,
    capture: Callable[[], Effects] | None,
    scrub: Callable[[str], str],
    show: Callable[[bytes], None] = lambda _: None,
    planned: Mapping[str, Change] = {},
    runs_again: Callable[[Finished], bool] = lambda _: False,
) -> Finished:
    """The next check may use what this one built, but sees the files as they were.

    Nothing that it wrote stays without `capture`, or if it `runs_again`, which has to be on the same files.
    """
    hooked = hooks.Hooked(replace(check, command=command.argv[-1]), show)
    outcome = execute(replace(command, argv=hooked.argv), hooked.feed)
    files = hooked.finish()
    if outcome.exit_code != check.exits and (notes := outcome.notes):
        hooked.output.add(notes)
        show(notes)
    outcome = replace(outcome, output=hooked.output.kept(), printed=hooked.output.total)
    report = None
    if not outcome.stopped:
        output = outcome.output.decode(errors="replace")
        report = read_reports(files, output, lambda: _written_xml(stage, planned))
        report = report and report.with_text(scrub)  # Only now: a report may have escaped a secret.
    if not capture:
        stage.discard()
        return Finished(outcome, report, built=False)
    effects = capture()
    rewrote = (c.path for c in effects.changes if c.before and c.path not in planned and is_test(c.path))
    report = report and replace(report, rewrote=tuple(map(one_line, rewrote)))
    finished = Finished(outcome, report, built=not all(map(is_disposable, effects.left)))
    if runs_again(finished):
        stage.discard()
    else:
        stage.write(change.reversed() for change in effects.changes)
        stage.keep("work")
    return finished


def write_as_new(stage: Stage, changes: Iterable[Change]) -> None:
    """Python takes a file for unchanged if it has the size and the second of its compiled form."""
    stage.write(changes)
    later = time.time() + 1
    for path in _files_in_live(stage):
        os.utime(path, (later, later))


def _written_xml(stage: Stage, planned: Mapping[str, Change]) -> Iterator[str]:
    """Neither a dependency's file nor a copy of one of the project's, such as a fixture, is a report."""
    if not (written := [full for full in _files_in_live(stage) if full.endswith(".xml")]):
        return
    manifest, room = stage.base.manifest, hooks.MOST_REPORT_BYTES
    folders = (folder for folder, listing in manifest.folders.items() if b".xml" in listing.states)
    own = {state[2] for folder in folders for state in manifest.states(folder).values()}
    own.update(change.after.blob for change in planned.values() if change.after and change.after.blob)
    for full in written:
        path = os.path.relpath(full, stage.folder / "live")
        if not is_cache(path) and os.access(full, os.R_OK) and os.path.getsize(full) <= room:
            room -= len(data := Path(full).read_bytes())
            if digest(data) not in own or manifest.state(path):
                yield data.decode(errors="replace")


def _files_in_live(stage: Stage) -> Iterator[str]:
    paths = (f"{folder}/{name}" for folder, _, names in os.walk(stage.folder / "live") for name in names)
    return (path for path in paths if not os.path.islink(path) and os.path.isfile(path))
