"""From a job's terms to what its sandbox must provide."""

import os
from collections.abc import Sequence
from pathlib import Path

from pactrun.contract.model import Contract, Step
from pactrun.core.errors import UsageError
from pactrun.models.keys import KEY_VARIABLES, secret_values
from pactrun.sandbox.policy import Limits
from pactrun.settings.config import AGENT_CLIS
from pactrun.settings.sources import Settings, read_dotenv
from pactrun.stage.workspace import Needs

AGENT_SECONDS = 30 * 60


def needs_of(settings: Settings, contract: Contract, revision: str | None) -> Needs:
    terms = contract.terms
    assert terms.memory and terms.processes and terms.output
    passed = passed_variables(settings, terms.env or ())
    return Needs(
        scope=contract.scope,
        read=readable_folders(settings, terms.read or ()),
        env=passed,
        secrets=frozenset({*passed.values(), *secret_values(settings)}),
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


def readable_folders(settings: Settings, folders: Sequence[str]) -> list[str]:
    found = []
    for folder in folders:
        path = Path(os.path.abspath(settings.project.root / os.path.expanduser(folder)))
        if not os.path.exists(path):
            raise UsageError(f"read: {folder} does not exist.")
        if path.resolve().is_relative_to(settings.home):
            raise UsageError(f"read: {folder} is inside PACT_HOME, which steps never see.")
        if path.resolve().parts[1:2] in ((), ("proc",), ("dev",)) or str(path) in ("/run", "/tmp"):
            raise UsageError(f"read: {folder} is too wide. Name the folder that steps need.")
        found.append(str(path))
    return found


def backend_of(contract: Contract, step: Step) -> str:
    return step.backend or contract.terms.backend or "builtin"


def own_verifier(contract: Contract) -> str | None:
    """The login that judges `contract` if no verifier is configured, so that a verdict needs no API key."""
    steps = (step for step in contract.steps if step.kind == "agent" and not step.ticked)
    names = (backend_of(contract, step) for step in steps)
    return next((name for name in names if name in AGENT_CLIS and name.endswith("-login")), None)


def hosts_of(contract: Contract, step: Step | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*(contract.terms.network or ()), *(step.network if step else ()))))


def timeout_of(contract: Contract, step: Step) -> float | None:
    return step.timeout or contract.terms.timeout or (AGENT_SECONDS if step.kind == "agent" else None)
