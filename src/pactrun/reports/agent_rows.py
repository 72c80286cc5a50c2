"""The permission table's lines about outside agents: what they bring along, and what cannot be metered."""

from pactrun.contract.model import Contract
from pactrun.core.errors import UsageError
from pactrun.core.text import some
from pactrun.engine.readiness import backend_for, outside_steps
from pactrun.jobs.needs import hosts_of
from pactrun.sandbox.hosts import PACKAGES
from pactrun.settings.sources import Settings

_MOST_LINES = 12


def agent_rows(settings: Settings, contract: Contract) -> tuple[dict[str, list[str]], list[str]]:
    """The rows, and the warnings about money."""
    rows: dict[str, list[str]] = {"Brought": [], "Left out": []}
    warnings = []
    for step, _ in outside_steps(contract):
        try:
            backend = backend_for(settings, contract, step, own_setup=True)
        except UsageError:
            continue  # Its own row says that it is not ready.
        name, setup = backend.name, backend.setup
        rows["Brought"] += (f"{name}: {line}" for line in setup.brought)
        rows["Left out"] += (f"{name}: {line}" for line in setup.left_out)
        hosts = [host for host in hosts_of(contract, step) if host != PACKAGES]
        if hosts and backend.picks_its_own_route:
            warnings.append(
                f"Pact meters only calls through its gateway. What {name} spends at {some(hosts)}"
                " is not counted, and no budget holds for it."
            )
    return {label: _first(list(dict.fromkeys(lines))) for label, lines in rows.items() if lines}, warnings


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return lines if more <= 1 else [*lines[:_MOST_LINES], f"and {more:,} more"]
