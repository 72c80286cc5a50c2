"""What a job would be allowed to do, and what this machine cannot promise about it."""

from collections.abc import Mapping
from contextlib import closing
from decimal import Decimal

from msgspec import Struct

from pactrun.contract.model import Contract
from pactrun.core.errors import UsageError
from pactrun.core.text import count, dollars, duration, size, some
from pactrun.jobs.needs import backend_of, hosts_of, needs_of, passed_variables
from pactrun.jobs.records import Confined
from pactrun.jobs.rules import verdict_by_rule
from pactrun.jobs.store import Store
from pactrun.models.call import Role
from pactrun.models.governor import Governor
from pactrun.models.keys import find_endpoint
from pactrun.models.prices import price_of
from pactrun.settings.sources import Settings

# Calls, and the tokens in and out of each. Only the caps bind; this is an order of magnitude.
_TYPICAL: dict[Role, tuple[int, int, int]] = {"planner": (6, 10_000, 600), "verifier": (1, 6_000, 300)}


class Permissions(Struct, frozen=True):
    rows: dict[str, list[str]]
    warnings: list[str]


def roles_in_use(contract: Contract, models: Mapping[Role, str]) -> dict[Role, str]:
    wanted = {"planner", "escalation"} if "builtin" in backends_in_use(contract) else set()
    wanted |= set() if verdict_by_rule(contract, has_verifier=True) else {"verifier"}
    return {role: model for role, model in models.items() if role in wanted}


def backends_in_use(contract: Contract) -> list[str]:
    steps = (step for step in contract.steps if step.kind == "agent" and not step.ticked)
    return list(dict.fromkeys(backend_of(contract, step) for step in steps))


def require_ready(settings: Settings, contract: Contract, models: Mapping[Role, str]) -> None:
    """Raise, before anything runs or is spent, whatever would stop the job later."""
    settings.project.require_stageable(settings.home)
    needs_of(settings, contract, None)
    if "builtin" in backends_in_use(contract) and "planner" not in models:
        raise UsageError(
            "This job has an agent step, and no model is configured. Set OPENROUTER_API_KEY,"
            " ANTHROPIC_API_KEY or OPENAI_API_KEY, or name a model, as in PACT_PLANNER=ollama:qwen3."
        )
    for model in roles_in_use(contract, models).values():
        find_endpoint(settings, model.partition(":")[0])


def probe_sandbox(store: Store, settings: Settings, contract: Contract) -> Confined:
    """The sandbox that a job would get here, by the same self-test."""
    from pactrun.stage.workshop import Workshop

    folder = store.home / "probes" / store.new_id()
    try:
        needs = needs_of(settings, contract, None)
        with closing(Workshop(settings, folder, needs, store.journal.blobs, "probe", 0)) as workshop:
            return Confined(
                workshop.confinement.mechanism, workshop.confinement.stage, workshop.confinement.gaps
            )
    finally:
        from pactrun.stage.tree import remove

        remove(str(folder))


def permissions(
    store: Store,
    settings: Settings,
    contract: Contract,
    models: Mapping[Role, str],
    confined: Confined | None,
    branch: str | None = None,
) -> Permissions:
    terms, scope = contract.terms, contract.scope
    steps = [step for step in contract.steps if not step.ticked]
    hosts = dict.fromkeys(host for step in (None, *steps) for host in hosts_of(contract, step))
    limits = f"{size(terms.memory or 0)} of memory, {terms.processes} processes"
    rows = {
        "Project": [str(settings.project.root)],
        "Lands on": [f"new branch {branch}, from HEAD; uncommitted work is left out"] if branch else [],
        "May change": [", ".join(scope.write) or "any file in the project"],
        "Never": [", ".join([*scope.never, ".git", "existing .env files"])],
        "May read": [", ".join(["the project", "the system", "your toolchains", *(terms.read or ())])],
        "Network": [f"{', '.join(hosts)} (what is done there cannot be undone)" if hosts else "none"],
        "Variables": [", ".join(terms.env)] if terms.env else [],
        "Sandbox": [f"{confined.mechanism}, {confined.stage} stage"] if confined else [],
        "Limits": [f"{duration(terms.timeout)} a step, {limits}" if terms.timeout else limits],
    }
    warnings = [
        *contract.warnings,
        *(f"Not guaranteed here: {gap}" for gap in (confined.gaps if confined else ())),
    ]
    if settings.withheld:
        warnings.append(
            f"{settings.project_config} sets {some(settings.withheld)}, ignored until you run: pact trust"
        )
    if unset := [name for name in terms.env or () if name not in passed_variables(settings, terms.env or ())]:
        warnings.append(f"env: {some(unset)} is set neither in the environment nor in .env.")
    ruled = verdict_by_rule(contract, has_verifier="verifier" in models)
    if ruled and ruled[0] == "INCONCLUSIVE":
        warnings.append(f"{ruled[1]}: the verdict will be INCONCLUSIVE, and you will decide.")
    _add_spending(
        rows, warnings, Governor(store.journal, settings), settings, contract, roles_in_use(contract, models)
    )
    return Permissions({name: lines for name, lines in rows.items() if lines}, list(dict.fromkeys(warnings)))


def _add_spending(
    rows: dict[str, list[str]],
    warnings: list[str],
    governor: Governor,
    settings: Settings,
    contract: Contract,
    models: Mapping[Role, str],
) -> None:
    if not models:
        rows["Budget"] = ["no model is called"]
        return
    agent_steps = sum(step.kind == "agent" and not step.ticked for step in contract.steps)
    estimate: Decimal | None = Decimal(0)
    for role, model in models.items():
        price = price_of(settings, model)
        rates = (
            f"{dollars(price.input)} in, {dollars(price.output)} out per million tokens"
            if price
            else "price unknown"
        )
        rows[role.title()] = [f"{model} ({rates})", f"key: {_key_source(settings, model)}"]
        if price is None:
            cap = count(settings.get("token_cap"), "token")
            warnings.append(f"{model} has no price, so no dollar cap can hold for it. It is capped at {cap}.")
        if role in _TYPICAL and estimate is not None:
            calls, *tokens = _TYPICAL[role]
            calls *= agent_steps if role == "planner" else 1
            estimate = estimate + price.estimate(*tokens) * calls if price else None
    left = governor.left_today()
    budget = left if contract.terms.budget is None else contract.terms.budget
    rows["Budget"] = [
        f"{dollars(budget)} at most; {dollars(left)} of today's {dollars(governor.daily_cap())} is left"
    ]
    rows["Estimate"] = [f"about {dollars(estimate)}" if estimate is not None else "unknown"]
    if budget > left:
        warnings.append(
            f"The budget of {dollars(budget)} is more than the {dollars(left)} that is left today."
        )


def _key_source(settings: Settings, model: str) -> str:
    try:
        endpoint = find_endpoint(settings, model.partition(":")[0])
    except UsageError:
        return "missing"
    return endpoint.source if endpoint.official else f"{endpoint.source}; at {endpoint.base_url}"
