"""Who would do a job, and whether it can start here: its models, its agents and a sandbox."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING

from pactrun.contract.model import Contract, Step
from pactrun.core.errors import UsageError
from pactrun.engine.named_models import builtin_models, require_named_models
from pactrun.evidence.by_rule import verdict_by_rule
from pactrun.jobs.needs import backend_of, effort_of, hosts_of, model_of, needs_of, own_verifier
from pactrun.jobs.records import Confined
from pactrun.jobs.store import Store
from pactrun.models.call import Role
from pactrun.models.keys import find_endpoint
from pactrun.models.providers import split_model
from pactrun.models.roles import choose_models, how_to_get_a_model
from pactrun.settings.config import ACP_AGENTS, AGENT_CLIS
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.agents.cli.backend import Backend


def models_for(settings: Settings, contract: Contract) -> dict[Role, str]:
    models = choose_models(settings)
    if "verifier" not in models and (login := own_verifier(contract)):
        models["verifier"] = login
    return models


def roles_in_use(contract: Contract, models: Mapping[Role, str]) -> dict[Role, str]:
    wanted: set[Role] = set()
    if None in builtin_models(contract):
        wanted |= {"planner", "escalation"}
    if not verdict_by_rule(contract, has_verifier=True):
        wanted.add("verifier")
    return {role: model for role, model in models.items() if role in wanted}


def backends_in_use(contract: Contract) -> Counter[str]:
    """Each backend that has work to do, in order, with the number of its steps."""
    steps = (step for step in contract.steps if step.kind == "agent" and not step.ticked)
    return Counter(backend_of(contract, step) for step in steps)


def outside_steps(contract: Contract) -> list[tuple[Step, int]]:
    """One step for each way in which an outside agent is used, with the number of steps like it."""
    alike: dict[object, list[Step]] = {}
    for step in contract.steps:
        if step.kind == "agent" and not step.ticked and (name := backend_of(contract, step)) != "builtin":
            way = name, model_of(contract, step), effort_of(contract, step), hosts_of(contract, step)
            alike.setdefault(way, []).append(step)
    return [(steps[0], len(steps)) for steps in alike.values()]


def providers_of(models: Mapping[Role, str]) -> list[str]:
    """Those that Pact itself calls. An agent CLI in a role has its own way to one."""
    return list(dict.fromkeys(split_model(model)[0] for model in models.values() if model not in AGENT_CLIS))


def require_ready(settings: Settings, contract: Contract, models: Mapping[Role, str]) -> None:
    """Raise, before anything runs or is spent, whatever would stop the job later."""
    settings.project.require_stageable(settings.home)
    needs_of(settings, contract, None)
    require_named_models(settings, contract)
    if None in builtin_models(contract) and "planner" not in models:
        raise UsageError(
            f"This job has an agent step, and no model is configured. {how_to_get_a_model(settings)}"
        )
    known = {"builtin", *AGENT_CLIS, *ACP_AGENTS, *map(str.lower, settings.get("backends") or ())}
    misspelt = {contract.terms.backend or "builtin"} - known  # Even with no agent step, it is a mistake.
    for step, _ in outside_steps(contract):
        backend_for(settings, contract, step)
    for name in misspelt:
        outside_backend(settings, name)
    for model in roles_in_use(contract, models).values():
        if model in AGENT_CLIS:
            outside_backend(settings, model)
        else:
            find_endpoint(settings, split_model(model)[0])


def outside_backend(settings: Settings, name: str) -> "Backend":
    from pactrun.agents.cli.choice import choose_backend

    return choose_backend(settings, name)


def backend_for(settings: Settings, contract: Contract, step: Step, *, own_setup: bool = False) -> "Backend":
    from pactrun.agents.cli.choice import backend_for_step

    return backend_for_step(settings, contract, step, own_setup=own_setup)


def probe_sandbox(store: Store, settings: Settings, contract: Contract) -> Confined:
    """The sandbox that a job would get here, by the same self-test."""
    from pactrun.stage.tree import remove
    from pactrun.stage.workspace import Workspace

    folder = store.home / "probes" / store.new_id()
    try:
        needs = needs_of(settings, contract, None)
        with closing(Workspace(settings, folder, needs, store.journal.blobs, "probe")) as workspace:
            got = workspace.confinement
            return Confined(got.mechanism, got.stage, got.gaps)
    finally:
        remove(str(folder))


def default_sandbox(store: Store, settings: Settings) -> Confined:
    """The sandbox of a job that asks for nothing beyond the settings."""
    return probe_sandbox(store, settings, Contract("", (), terms=settings.terms))
