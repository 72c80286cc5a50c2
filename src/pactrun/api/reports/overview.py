"""How Pact is set up in this project, in a few lines."""

from collections.abc import Callable

from pactrun.api.client import Pact
from pactrun.api.permissions import default_sandbox, providers_of
from pactrun.api.reports import wording
from pactrun.core.errors import UsageError
from pactrun.core.text import dollars, duration, size
from pactrun.models.governor import Governor
from pactrun.models.keys import find_endpoint
from pactrun.models.roles import choose_models, how_to_get_a_model
from pactrun.settings.config import SCALARS

_FORMS: dict[str, Callable[..., str]] = {
    **dict.fromkeys(("budget", "daily_cap"), dollars),
    **dict.fromkeys(("timeout", "wait_for_reset", "fleet_patience"), duration),
    **dict.fromkeys(("memory", "output", "storage"), size),
}


def overview(pact: Pact) -> tuple[dict[str, str], list[str]]:
    """Rows for the prompt's masthead, and warnings."""
    settings, warnings = pact.settings, []
    try:
        confined = default_sandbox(pact.store, settings)
        sandbox = wording.sandbox(confined)
        warnings += [f"Not guaranteed here: {gap}" for gap in confined.gaps]
    except UsageError as error:
        sandbox = "none works"
        warnings.append(str(error))
    models, governor = choose_models(settings), Governor(pact.store.journal, settings)
    backend, today, hosts = settings.get("backend"), governor.today(), settings.get("network")
    if "planner" not in models and backend == "builtin":
        warnings.append(f"No model is configured. {how_to_get_a_model(settings)}")
    rows = {
        "project": str(settings.project.root),
        "sandbox": f"{sandbox}; network: {', '.join(hosts) or 'none'}",
        "planner": models.get("planner", "none") if backend == "builtin" else f"{backend} (an agent CLI)",
        "escalation": models.get("escalation", "none"),
        "verifier": models.get("verifier", "none: you decide what has no checks"),
        "today": f"{today} of {dollars(governor.daily_cap())}",
        "actions": "files, shell, delegation, browser" + ("" if hosts else " (needs network)"),
    }
    return rows, warnings


def configuration(pact: Pact) -> dict[str, str]:
    """Every setting that has a value, as a person would write it. Of a key, only where it is."""
    settings = pact.settings
    models = choose_models(settings)
    values = {key: settings.get(key) for key in SCALARS}
    values.update(models.items())
    values["daily_cap"] = Governor(pact.store.journal, settings).daily_cap()
    rows = {key: _as_written(key, value) for key, value in values.items() if value not in (None, ())}
    for provider in providers_of(models):
        try:
            rows[f"{provider} key"] = find_endpoint(settings, provider).source
        except UsageError as error:
            rows[f"{provider} key"] = str(error)
    files = [settings.home / "config.toml", settings.project_config]
    rows["files"] = ", ".join(str(file) for file in files if file and file.exists()) or "none"
    return rows


def _as_written(key: str, value: object) -> str:
    if key == "fleet_database":
        return "set (not shown: it may hold a password)"
    return ", ".join(value) if isinstance(value, tuple) else _FORMS.get(key, str)(value)
