"""Stopping a job before its agent is paid, if a check needs a tool that no step could supply."""

import os
import re
import shutil

from pactrun.core.text import one_line
from pactrun.engine.executor import Executor
from pactrun.jobs.needs import hosts_of
from pactrun.sandbox.policy import Command

_FIRST_COMMAND = (
    r"([a-zA-Z][\w.+-]*)(?: +-m +(pytest|mypy|ruff|flake8|pylint|black|tox|nox|coverage))?(?: |$)"
)


def missing_tool(executor: Executor) -> str | None:
    """Why a check can never start."""
    contract = executor.job.contract
    if _could_install(executor):
        return None
    for check in (each for each in contract.all_criteria if not each.bash):
        script = (check.command or "").strip()
        first = re.match(_FIRST_COMMAND, script)
        if (
            first
            and not check.expects_failure
            and "||" not in script
            and _lacks(executor, first[1], first[2])
        ):
            return (
                f"The check `{one_line(script, 80)}` cannot start: {first[0].strip()} is not installed."
                " Install it, or add that to setup:."
            )
    return None


def _could_install(executor: Executor) -> bool:
    contract, policy = executor.job.contract, executor.workspace.policy
    if contract.terms.setup or any(
        step.kind == "command" or hosts_of(contract, step) for step in contract.steps
    ):
        return True
    folders = (os.path.join(policy.project, each, "") for each in policy.env["PATH"].split(os.pathsep))
    return any(
        folder.startswith(f"{policy.project}/") and not os.path.exists(f"{folder}../pyvenv.cfg")
        for folder in folders
    )


def _lacks(executor: Executor, program: str, module: str | None) -> bool:
    if module and program.startswith("python"):
        probe = f"{program} -Bc 'import importlib.util as u; exit(0 if u.find_spec(\"{module}\") else 127)'"
    elif shutil.which(program, path=executor.workspace.policy.env["PATH"]):
        return False
    else:
        probe = f"command -v {program} || exit 127"  # It may be a word of the shell, such as cd.
    return executor.execute(Command.shell(probe, 30), output=lambda _: None).exit_code == 127
