"""The project files that would widen what a job may do, once the user trusts them."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pactrun.api.brief import read_brief
from pactrun.core.text import one_line
from pactrun.engine.readiness import backends_in_use
from pactrun.models.keys import KEY_VARIABLES, untrusted_dotenv
from pactrun.models.providers import PROVIDERS
from pactrun.settings.files import read_text
from pactrun.settings.sources import Settings, read_dotenv
from pactrun.settings.trust import trust, was_asked


class Untrusted(Struct, frozen=True):
    file: Path
    text: str
    asks_for: list[str]


def trust_all(settings: Settings) -> Iterator[Untrusted]:
    """Trust each file that waits for it."""
    while found := _config(settings) or _dotenv(settings):
        trust(settings.home, found.file, found.text)
        yield found
        # A config that is now trusted can name a model, and so make the .env matter.
        settings = Settings(settings.project.root, settings.environ)


def not_yet_asked(settings: Settings, source: str | Path) -> list[Untrusted]:
    """The files to ask about before the contract or task `source` runs. An unused key is not among them."""
    contract = read_brief(settings, source).contract
    needs_verifier = any(each.command is None for each in contract.all_criteria)
    files = [_config(settings)]
    if needs_verifier or backends_in_use(contract):
        files.append(_dotenv(settings))
    return [each for each in files if each and not was_asked(settings.home, each.file, each.text)]


def _config(settings: Settings) -> Untrusted | None:
    if not (settings.withheld and settings.project_config):
        return None
    asks = [f"{key} = {_shown(value)}" for key, value in settings.withheld.items()]
    return Untrusted(settings.project_config, settings.project_text, asks)


def _dotenv(settings: Settings) -> Untrusted | None:
    dotenv = untrusted_dotenv(settings, PROVIDERS)
    if dotenv is None:
        return None
    values = read_dotenv(dotenv)
    keys = sorted(KEY_VARIABLES & values.keys())
    asks = [f"Pact's own model calls would be paid with its {name}" for name in keys]
    for provider in PROVIDERS.values():
        if provider.url_variable in values:
            without_password = values[provider.url_variable].rpartition("@")[2]
            asks.append(f"{provider.url_variable} = {one_line(without_password)}")
    return Untrusted(dotenv, read_text(dotenv), asks)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shown(item)}" for key, item in value.items()) + "}"
    return one_line(", ".join(value) if isinstance(value, tuple) else str(value))
