"""What a job would be allowed to do, and what this machine cannot promise about it."""

from collections.abc import Mapping
from contextlib import closing
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from pactrun.contract.model import Contract
from pactrun.core.errors import UsageError
from pactrun.core.text import count, dollars, duration, size, some
from pactrun.jobs.judging.rules import verdict_by_rule
from pactrun.jobs.needs import AGENT_SECONDS, backend_of, hosts_of, needs_of, own_verifier, passed_variables
from pactrun.jobs.records import Confined
from pactrun.jobs.store import Store
from pactrun.models.call import Role
from pactrun.models.governor import Governor
from pactrun.models.keys import find_endpoint
from pactrun.models.roles import choose_models, how_to_get_a_model
from pactrun.settings.config import AGENT_CLIS
from pactrun.settings.sources import Settings

if TYPE_CHECKING:
    from pactrun.backends.outside.backend import Backend


class _Use(NamedTuple):
    """Calls, and the tokens in and out of each. Only the caps bind; this is an order of magnitude."""

    calls: int
    input: int
    output: int


_TYPICAL = {"planner": _Use(6, 10_000, 600), "escalation": _Use(0, 0, 0), "verifier": _Use(1, 6_000, 300)}
_TYPICAL_OUTSIDE = {"backend": _Use(8, 20_000, 400), "verifier": _Use(2, 20_000, 300)}


class Permissions(Struct, frozen=True):
    rows: dict[str, list[str]]
    warnings: list[str]


def models_for(settings: Settings, contract: Contract) -> dict[Role, str]:
    models = choose_models(settings)
    if "verifier" not in models and (login := own_verifier(contract)):
        models["verifier"] = login
    return models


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
            f"This job has an agent step, and no model is configured. {how_to_get_a_model(settings)}"
        )
    for name in backends_in_use(contract):
        if name != "builtin":
            _outside(settings, name)
    for model in roles_in_use(contract, models).values():
        if model in AGENT_CLIS:
            _outside(settings, model)
        else:
            find_endpoint(settings, model.partition(":")[0])


def _outside(settings: Settings, name: str) -> "Backend":
    from pactrun.backends.outside.choice import choose_backend

    return choose_backend(settings, name)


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
    spending = _Spending(settings, contract, rows, warnings)
    for name in backends_in_use(contract):
        if name != "builtin":
            spending.add_outside("backend", name, _steps_for(contract, name))
    for role, model in roles_in_use(contract, models).items():
        if model in AGENT_CLIS:
            spending.add_outside(role, model, 1)
        else:
            times = 1 if role == "verifier" else _steps_for(contract, "builtin")
            spending.add_model(role, model, _TYPICAL[role], times)
    spending.add_budget(Governor(store.journal, settings))
    return Permissions({name: lines for name, lines in rows.items() if lines}, list(dict.fromkeys(warnings)))


def _steps_for(contract: Contract, backend: str) -> int:
    steps = (step for step in contract.steps if step.kind == "agent" and not step.ticked)
    return sum(backend_of(contract, step) == backend for step in steps)


class _Spending:
    """Adds the rows that say who works and who judges, on whose key, and for how much."""

    def __init__(
        self, settings: Settings, contract: Contract, rows: dict[str, list[str]], warnings: list[str]
    ) -> None:
        self._settings, self._terms, self._rows, self._warnings = settings, contract.terms, rows, warnings
        self._estimate: Decimal | None = Decimal(0)
        self._capped = False

    def add_model(self, role: str, model: str, use: _Use, times: int, through: str = "") -> None:
        from pactrun.models.prices import price_of

        price = price_of(self._settings, model)
        rates = (
            f"{dollars(price.input)} in, {dollars(price.output)} out per million tokens"
            if price
            else "price unknown"
        )
        self._add(role, f"{through}{model} ({rates})", self._key(model.partition(":")[0]))
        self._capped = True
        if price is None:
            cap = count(self._settings.get("token_cap"), "token")
            self._warnings.append(
                f"{model} has no price, so no dollar cap can hold for it. It is capped at {cap}."
            )
        if use.calls and self._estimate is not None:
            each = price.estimate(use.input, use.output) if price else None
            self._estimate = None if each is None else self._estimate + each * use.calls * times

    def add_outside(self, role: str, name: str, times: int) -> None:
        try:
            backend = _outside(self._settings, name)
        except UsageError:
            self._estimate = None
            return self._add(role, f"{name} (not ready)")
        if backend.login:
            self._add_login(role, backend)
        elif backend.provider and backend.model:
            model = f"{backend.provider}:{backend.model}"
            self.add_model(role, model, _TYPICAL_OUTSIDE[role], times, f"{name}, through the gateway to ")
        elif backend.provider:
            self._add(role, f"{name}, through the gateway to {backend.provider}", self._key(backend.provider))
            self._capped, self._estimate = True, None
        else:
            self._add(role, name, "key: none")

    def add_budget(self, governor: Governor) -> None:
        if not self._capped:
            self._rows["Budget"] = [
                "nothing to pay for" if self._estimate == 0 else "no cap holds; cost unknown"
            ]
            return
        left = governor.left_today()
        budget = left if self._terms.budget is None else self._terms.budget
        self._rows["Budget"] = [
            f"{dollars(budget)} at most; {dollars(left)} of today's {dollars(governor.daily_cap())} is left"
        ]
        self._rows["Estimate"] = ["unknown" if self._estimate is None else f"about {dollars(self._estimate)}"]
        if self._estimate and self._estimate > budget:
            self._warnings.append("The estimate is above the budget, so the job will probably have to wait.")
        if budget > left:
            self._warnings.append(
                f"The budget of {dollars(budget)} is more than the {dollars(left)} that is left today."
            )

    def _add_login(self, role: str, backend: "Backend") -> None:
        assert backend.login and backend.turns
        self._add(
            role,
            f"{backend.label}, on your own subscription login",
            f"login: {backend.login.source}; reaches {', '.join(backend.login.hosts)}",
        )
        self._estimate = None
        self._warnings.append(
            f"{backend.name} takes a copy of your login into the sandbox, where its commands can read it."
            f" Its cost is unknown and no budget holds: it is limited to {count(backend.turns, 'turn')} a run"
            f" and {duration(self._terms.timeout or AGENT_SECONDS)} a step."
        )

    def _add(self, role: str, *lines: str) -> None:
        self._rows.setdefault(role.title(), []).extend(lines)

    def _key(self, provider: str) -> str:
        try:
            endpoint = find_endpoint(self._settings, provider)
        except UsageError:
            return "key: missing"
        return f"key: {endpoint.source}" + ("" if endpoint.official else f"; at {endpoint.base_url}")
