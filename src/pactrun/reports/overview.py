"""How Pact is set up in this project, in a few lines."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.text import dollars, duration, size
from pactrun.engine.readiness import default_sandbox, providers_of
from pactrun.jobs.store import Store
from pactrun.models.governor import Governor
from pactrun.models.keys import find_endpoint
from pactrun.models.roles import choose_models, how_to_get_a_model
from pactrun.reports import wording
from pactrun.settings.config import SCALARS
from pactrun.settings.sources import Settings

_FORMS: dict[str, Callable[..., str]] = {
    **dict.fromkeys(("budget", "daily_cap"), dollars),
    **dict.fromkeys(("timeout", "wait_for_reset", "fleet_patience"), duration),
    **dict.fromkeys(("memory", "output", "storage"), size),
}


def overview(store: Store, settings: Settings) -> tuple[dict[str, str], list[str]]:
    """Rows for the prompt's masthead, and warnings."""
    warnings = []
    try:
        confined = default_sandbox(store, settings)
        sandbox = wording.sandbox(confined)
        warnings += [f"Not guaranteed here: {gap}" for gap in confined.gaps]
    except UsageError as error:
        sandbox = "none works"
        warnings.append(str(error))
    models, governor = choose_models(settings), Governor(store.journal, settings)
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


class Configuration(Struct, frozen=True):
    settings: dict[str, Any]
    """Each that has a value. Sizes are in bytes, and durations in seconds."""
    keys: dict[str, str]
    """For each provider in use, where its key is, or why there is none. Never the key."""
    files: list[str]

    def rows(self) -> dict[str, str]:
        """As a person would write them."""
        rows = {key: _as_written(key, value) for key, value in self.settings.items()}
        rows |= {f"{provider} key": source for provider, source in self.keys.items()}
        return rows | {"files": ", ".join(self.files) or "none"}


def configuration(store: Store, settings: Settings) -> Configuration:
    models = choose_models(settings)
    values = {key: settings.get(key) for key in SCALARS}
    values.update(models.items())
    values["daily_cap"] = Governor(store.journal, settings).daily_cap()
    if values["fleet_database"]:
        values["fleet_database"] = "set (not shown: it may hold a password)"
    keys = {}
    for provider in providers_of(models):
        try:
            keys[provider] = find_endpoint(settings, provider).source
        except UsageError as error:
            keys[provider] = str(error)
    files = [settings.home / "config.toml", settings.project_config]
    return Configuration(
        {key: value for key, value in values.items() if value not in (None, ())},
        keys,
        [str(file) for file in files if file and file.exists()],
    )


def _as_written(key: str, value: object) -> str:
    return ", ".join(value) if isinstance(value, tuple) else _FORMS.get(key, str)(value)
