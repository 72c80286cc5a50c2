"""A job's runs of a check: the command that each gets, and its record in the journal."""

import os
import re

import msgspec
from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.engine.executor import Executor, failing_on_deep_folders
from pactrun.engine.homes import User
from pactrun.engine.recorder import Recorder
from pactrun.evidence import running
from pactrun.evidence.judge import Run
from pactrun.evidence.report import Report
from pactrun.jobs import records as r
from pactrun.jobs.needs import check_timeout, holdout_folders
from pactrun.sandbox.policy import Command

run_check = failing_on_deep_folders()(running.run_check)


def record_of(
    finished: running.Finished, recorder: Recorder, command: str, *, baseline: bool = False
) -> r.CheckFinished:
    outcome = finished.outcome
    output = recorder.text(outcome.output)
    ran = r.Ran(outcome.exit_code, output, outcome.seconds, outcome.printed, outcome.stopped)
    report = recorder.text(msgspec.json.encode(finished.report)) if finished.report else None
    return r.CheckFinished(
        command,
        ran,
        baseline,
        report,
        repeatable=not (finished.built or outcome.stopped),
        failed_tests=len(finished.run.tests.failed),
    )


def recorded_run(recorder: Recorder, record: r.CheckFinished) -> Run:
    report = msgspec.json.decode(recorder.read(record.report), type=Report) if record.report else None
    return Run(
        record.ran.exit_code, record.ran.ending, recorder.read(record.ran.output), report, record.flaky
    )


def check_command(
    executor: Executor, check: Criterion, step: int | None, purpose: str, user: User = "check"
) -> Command:
    """The check with its hosts, its time and the held-out folders. `run_check` hooks it."""
    contract, settings = executor.job.contract, executor.recorder.settings
    script, folders = (
        check.command or "",
        holdout_folders(settings, contract.terms, executor.workspace.policy.readable),
    )
    if executor.workspace.top != settings.project.top:
        # The stage is at another path, from which a relative one leads nowhere.
        for written, folder in zip(contract.terms.holdout or (), folders, strict=True):
            if written.startswith("..") and re.fullmatch(r"[\w./-]+", folder):
                script = script.replace(written.rstrip("/"), folder)
    command = replace(
        Command.shell(script, check_timeout(contract, step), bash=check.bash),
        env={"PACT_HOLDOUT": os.pathsep.join(folders)} if folders else {},
        read=tuple(folders),
    )
    return executor.equip(command, step, purpose, user)
