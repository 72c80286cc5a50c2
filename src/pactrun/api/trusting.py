"""The project files that would widen what a job may do, once the user trusts them."""

from pathlib import Path

from msgspec import Struct

from pactrun.core.text import one_line
from pactrun.models.keys import KEY_VARIABLES, untrusted_dotenv
from pactrun.models.providers import PROVIDERS
from pactrun.settings.files import read_text
from pactrun.settings.sources import Settings, read_dotenv


class Untrusted(Struct, frozen=True):
    file: Path
    text: str
    asks_for: list[str]


def untrusted_files(settings: Settings, *, models: bool = True) -> list[Untrusted]:
    """`models` is off for a job that calls none, so that nobody is asked about an unused key."""
    found = []
    if settings.withheld and settings.project_config:
        asks = [f"{key} = {_shown(value)}" for key, value in settings.withheld.items()]
        found.append(Untrusted(settings.project_config, settings.project_text, asks))
    if models and (dotenv := untrusted_dotenv(settings, PROVIDERS)):
        values = read_dotenv(dotenv)
        addresses = (provider.url_variable for provider in PROVIDERS.values())
        asks = [
            f"Pact's own model calls would be paid with its {name}"
            for name in sorted(KEY_VARIABLES & values.keys())
        ]
        asks += [
            f"{name} = {one_line(values[name].rpartition('@')[2])}" for name in addresses if name in values
        ]
        found.append(Untrusted(dotenv, read_text(dotenv), asks))
    return found


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shown(item)}" for key, item in value.items()) + "}"
    return one_line(", ".join(value) if isinstance(value, tuple) else str(value))
