"""From a backend's name to an agent that can start, or to the reason why none can."""

import json
import os
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pactrun.agents.cli.backend import Backend
from pactrun.agents.cli.claude import Claude
from pactrun.agents.cli.codex import Codex
from pactrun.agents.cli.custom import Custom
from pactrun.agents.cli.login import claude_login, codex_login
from pactrun.agents.protocol import Login
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.models.keys import default_provider, find_endpoint, is_configured
from pactrun.models.providers import GATEWAY_PROVIDERS, PROVIDERS, split_model
from pactrun.settings.config import AGENT_CLIS
from pactrun.settings.files import read_text
from pactrun.settings.sources import Settings

_LOGIN_TURNS = 200


class _LoginFile(NamedTuple):
    folder_variable: str
    name: str
    read: Callable[[str, Any], Login | None]


class _Cli(NamedTuple):
    backend: type[Backend]
    install: str
    """The command that installs it."""
    models: Mapping[str, str]
    """For each provider that speaks its format, best first. Its own default may be too new for a price."""
    login: _LoginFile | None = None
    """What NAME-login needs."""


_CLIS = {
    "claude": _Cli(
        Claude,
        "npm install -g @anthropic-ai/claude-code",
        {"anthropic": "claude-sonnet-5-6", "openrouter": "anthropic/claude-sonnet-5.5"},
        _LoginFile("CLAUDE_CONFIG_DIR", ".credentials.json", claude_login),
    ),
    "codex": _Cli(
        Codex,
        "npm install -g @openai/codex",
        {"openai": "gpt-6.2-sol", "openrouter": "openai/gpt-6.1-sol"},
        _LoginFile("CODEX_HOME", "auth.json", codex_login),
    ),
}


def choose_backend(settings: Settings, name: str) -> Backend:
    program, table = program_of(settings, name), _tables(settings).get(name, {})
    if "command" in table:
        return _custom(settings, name, table)
    cli = _CLIS[program]
    _require_program(settings, name, program, f"Install it with: {cli.install}")
    if cli.login and name != program:
        login = _login(settings, program, cli.login)
        return cli.backend(name, table.get("model"), login=login, turns=table.get("turns", _LOGIN_TURNS))
    provider, model = _paid_model(settings, name, cli, table.get("model"))
    return cli.backend(name, model, provider, turns=table.get("turns"))


def program_of(settings: Settings, name: str, others: Sequence[str] = ("builtin",)) -> str:
    """What the backend starts. If there is none of this name, the error also offers the caller's `others`."""
    if command := _tables(settings).get(name, {}).get("command"):
        return str(command[0])
    if name not in AGENT_CLIS:
        raise UsageError(_unknown(settings, name, others))
    return name.removesuffix("-login")


def _tables(settings: Settings) -> dict[str, Mapping[str, Any]]:
    return {key.lower(): table for key, table in (settings.get("backends") or {}).items()}


def _custom(settings: Settings, name: str, table: Mapping[str, Any]) -> Custom:
    argv = table["command"]
    _require_program(settings, name, argv[0], f"Install it, or correct [backends.{name}].")
    if "model" in table:
        provider, model = _named_model(settings, name, table["model"], GATEWAY_PROVIDERS)
        return Custom(name, model, provider, argv=argv)
    if any("{model}" in word for word in argv):
        raise UsageError(f'[backends.{name}] uses {{model}}, and sets none. Add model = "provider:name".')
    keyed = default_provider(settings)
    if keyed is None or keyed not in GATEWAY_PROVIDERS:
        return Custom(name, argv=argv)
    find_endpoint(settings, keyed)  # A malformed key or address is refused before anything runs.
    return Custom(name, provider=keyed, argv=argv)


def _paid_model(settings: Settings, name: str, cli: _Cli, wanted: str | None) -> tuple[str, str]:
    if wanted and wanted.partition(":")[0] in PROVIDERS:
        return _named_model(settings, name, wanted, tuple(cli.models))
    provider = next((each for each in cli.models if is_configured(settings, each)), next(iter(cli.models)))
    try:
        find_endpoint(settings, provider)
    except UsageError as error:
        otherwise = f" To use your subscription, choose {name}-login." if cli.login else ""
        raise UsageError(f"{name} cannot start. {error}{otherwise}") from None
    return provider, wanted or cli.models[provider]


def _named_model(settings: Settings, name: str, model: str, providers: tuple[str, ...]) -> tuple[str, str]:
    try:
        provider, own_name = split_model(model)
        if provider not in providers:
            raise UsageError(f"It cannot use {provider}. Use {' or '.join(providers)}.")
        find_endpoint(settings, provider)
    except UsageError as error:
        raise UsageError(f"[backends.{name}] model: {error}") from None
    return provider, own_name


def _require_program(settings: Settings, name: str, program: str, advice: str) -> None:
    wanted = settings.project.root / program if "/" in program else program
    if not shutil.which(wanted, path=settings.environ.get("PATH", os.defpath)):
        raise UsageError(f"The backend {name} runs {one_line(program)}, which is not installed. {advice}")


def _login(settings: Settings, program: str, file: _LoginFile) -> Login:
    environ = settings.environ
    folder = environ.get(file.folder_variable) or Path(environ.get("HOME") or Path.home(), f".{program}")
    path = Path(folder, file.name)
    try:
        login = file.read(str(path), json.loads(read_text(path))) if path.is_file() else None
    except (ValueError, RecursionError):
        login = None
    if login is None:
        raise UsageError(
            f"{program}-login needs a subscription login, and there is none in {path}."
            f" Run {program} and sign in, or use the backend {program} with an API key."
        )
    if login.expires and login.expires < time.time():
        raise UsageError(
            f"The login in {path} has expired, and Pact never renews one. Run {program} once to renew it."
        )
    return login


def _unknown(settings: Settings, name: str, others: Sequence[str]) -> str:
    missing = f'There is no backend "{one_line(name, 80)}".'
    if name in map(str.lower, settings.withheld.get("backends", ())):
        return f"{missing} To use the one in {settings.project_config}, run: pact trust"
    known = ", ".join(dict.fromkeys((*others, *AGENT_CLIS, *_tables(settings))))
    return f"{missing} Choose one of {known}, or add [backends.NAME] to {settings.home / 'config.toml'}."
