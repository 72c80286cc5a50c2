"""From a job's terms to what its sandbox must provide."""

import os
from collections.abc import Sequence
from pathlib import Path

from pactrun.contract.model import Contract, Step
from pactrun.core.change import within
from pactrun.core.errors import UsageError
from pactrun.models.keys import KEY_VARIABLES, secret_values
from pactrun.sandbox.mounts import system_paths
from pactrun.sandbox.output import secrets_among
from pactrun.sandbox.policy import Limits
from pactrun.settings.config import AGENT_CLIS
from pactrun.settings.sources import Settings, read_dotenv
from pactrun.settings.terms import Terms
from pactrun.stage.workspace import Needs

AGENT_SECONDS = CHECK_SECONDS = 30 * 60


def needs_of(settings: Settings, contract: Contract, revision: str | None) -> Needs:
    terms = contract.terms
    assert terms.memory and terms.processes and terms.output
    passed = passed_variables(settings, terms.env or ())
    read = readable_folders(settings, terms.read or ())
    holdout_folders(settings, terms, read)
    return Needs(
        scope=contract.scope,
        read=read,
        env=passed,
        secrets=frozenset({*secrets_among(passed), *secret_values(settings)}),
        limits=Limits(terms.memory, terms.processes, terms.output),
        revision=revision,
        hide=terms.hide or (),
        network=tuple({host: None for step in (None, *contract.steps) for host in hosts_of(contract, step)}),
    )


def passed_variables(settings: Settings, names: Sequence[str]) -> dict[str, str]:
    """The values of `env:`. They are looked up on every run, and never journaled."""
    if not names:
        return {}
    values = {**read_dotenv(settings.project_dotenv), **settings.environ}
    keys = secret_values(settings)
    for name in names:
        if name in KEY_VARIABLES or values.get(name) in keys:
            raise UsageError(
                f"env: {name} is a model provider's key, which steps never get. Remove it from env."
            )
    return {name: values[name] for name in names if name in values}


def readable_folders(settings: Settings, folders: Sequence[str], term: str = "read") -> list[str]:
    found = []
    for folder in folders:
        path = Path(os.path.abspath(settings.project.root / os.path.expanduser(folder)))
        if not os.path.exists(path):
            raise UsageError(f"{term}: {folder} does not exist.")
        if path.resolve().is_relative_to(settings.home):
            raise UsageError(f"{term}: {folder} is inside PACT_HOME, which steps never see.")
        if path.resolve().parts[1:2] in ((), ("proc",), ("dev",)) or str(path) in ("/run", "/tmp"):
            raise UsageError(f"{term}: {folder} is too wide. Name the folder that steps need.")
        found.append(str(path))
    return found


def holdout_folders(settings: Settings, terms: Terms, readable: Sequence[str]) -> list[str]:
    """The folders that only checks may read. `readable` are those that steps may."""
    folders = readable_folders(settings, terms.holdout or (), "holdout")
    for written, folder in zip(terms.holdout or (), folders, strict=True):
        for seen in (str(settings.project.top), *system_paths(), *readable):
            ours, theirs = os.path.realpath(folder), os.path.realpath(seen)
            if within(ours, theirs) or within(theirs, ours):
                raise UsageError(
                    f"holdout: {written} overlaps {seen}, which the agent can read."
                    " Keep held-out tests in a folder of their own, outside the project."
                )
    return folders


def check_timeout(contract: Contract, step: int | None) -> float:
    return (None if step is None else contract.steps[step].timeout) or contract.terms.timeout or CHECK_SECONDS


def backend_of(contract: Contract, step: Step) -> str:
    return step.backend or contract.terms.backend or "builtin"


def model_of(contract: Contract, step: Step) -> str | None:
    return step.model or contract.terms.model


def effort_of(contract: Contract, step: Step) -> str | None:
    return step.effort or contract.terms.effort


def own_verifier(contract: Contract) -> str | None:
    """The login that judges `contract` if no verifier is configured, so that a verdict needs no API key."""
    steps = (step for step in contract.steps if step.kind == "agent" and not step.ticked)
    names = (backend_of(contract, step) for step in steps)
    return next((name for name in names if name in AGENT_CLIS and name.endswith("-login")), None)


def hosts_of(contract: Contract, step: Step | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*(contract.terms.network or ()), *(step.network if step else ()))))


def timeout_of(contract: Contract, step: Step) -> float | None:
    return step.timeout or contract.terms.timeout or (AGENT_SECONDS if step.kind == "agent" else None)
