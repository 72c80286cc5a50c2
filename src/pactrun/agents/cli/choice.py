"""From a backend's name to an agent that can start, or to the reason why none can."""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from pactrun.agents.cli.acp_agents import Gemini, OpenCode, Qwen
from pactrun.agents.cli.backend import Backend
from pactrun.agents.cli.claude import Claude
from pactrun.agents.cli.codex import Codex
from pactrun.agents.cli.custom import Custom, CustomCommand
from pactrun.agents.cli.keychain import claude_item
from pactrun.agents.cli.login import claude_login, codex_login
from pactrun.agents.cli.own_setup import gather_setup
from pactrun.agents.protocol import Login
from pactrun.contract.model import Contract, Step
from pactrun.core.errors import UsageError
from pactrun.core.text import closest, one_line
from pactrun.jobs.needs import backend_of, effort_of, hosts_of, model_of
from pactrun.models.call import Effort
from pactrun.models.keys import default_provider, find_endpoint, is_configured
from pactrun.models.providers import GATEWAY_PROVIDERS, PROVIDERS, split_model
from pactrun.settings.config import ACP_AGENTS, AGENT_CLIS
from pactrun.settings.files import read_text
from pactrun.settings.sources import Settings

_LOGIN_TURNS = 200


class _LoginFile(NamedTuple):
    folder_variable: str
    name: str
    read: Callable[[str, Any], Login | None]
    in_keychain: Callable[[Mapping[str, str]], tuple[str, bytes] | None] | None = None


class _Cli(NamedTuple):
    backend: type[Backend]
    install: str
    """The command that installs it."""
    models: Mapping[str, str]
    """For each provider that speaks its format, best first. Its own default may be too new for a price."""
    login: _LoginFile | None = None
    """What NAME-login needs."""
    aliases: tuple[str, ...] = ()
    """Its own words for whichever model is the newest of a kind."""


class _Wanted(NamedTuple):
    model: str | None
    source: str
    """Where it was named, for an error."""


_CLIS = {
    "claude": _Cli(
        Claude,
        "npm install -g @anthropic-ai/claude-code",
        {"anthropic": "claude-sonnet-5-6", "openrouter": "anthropic/claude-sonnet-5.5"},
        _LoginFile("CLAUDE_CONFIG_DIR", ".credentials.json", claude_login, claude_item),
        ("default", "best", "haiku", "sonnet", "opus", "fable", "opusplan"),
    ),
    "codex": _Cli(
        Codex,
        "npm install -g @openai/codex",
        {"openai": "gpt-6.2-sol", "openrouter": "openai/gpt-6.1-sol"},
        _LoginFile("CODEX_HOME", "auth.json", codex_login),
    ),
    "gemini": _Cli(
        Gemini,
        "npm install -g @google/gemini-cli",
        {"gemini": "gemini-3.8-flash"},
        aliases=("auto", "pro", "flash", "flash-lite"),
    ),
    "qwen": _Cli(
        Qwen,
        "npm install -g @qwen-code/qwen-code",
        {"openrouter": "qwen/qwen3-coder-plus", "openai": "gpt-6.2-sol"},
    ),
    "opencode": _Cli(
        OpenCode,
        "npm install -g opencode-ai",
        {
            "anthropic": "claude-sonnet-5-6",
            "openai": "gpt-6.2-sol",
            "openrouter": "anthropic/claude-sonnet-5.5",
            "gemini": "gemini-3.8-flash",
        },
    ),
}


def backend_for_step(settings: Settings, contract: Contract, step: Step, *, own_setup: bool) -> Backend:
    """With the step's model and effort and, if `own_setup`, with what the user has set up for it."""
    name = backend_of(contract, step)
    backend = choose_backend(settings, name, model_of(contract, step), effort_of(contract, step))
    if isinstance(backend, Custom) or not (
        own_setup and _tables(settings).get(name, {}).get("own_setup", True)
    ):
        return backend
    setup = gather_setup(settings, program_of(settings, name), contract.terms, hosts_of(contract, step))
    return replace(backend, setup=setup)


def choose_backend(
    settings: Settings, name: str, model: str | None = None, effort: str | None = None
) -> Backend:
    """`model` and `effort` are the job's terms, which come before those in `[backends.NAME]`."""
    program, table = program_of(settings, name), _tables(settings).get(name, {})
    wanted = _Wanted(model or table.get("model"), "model" if model else f"[backends.{name}] model")
    level = cast("Effort | None", effort or table.get("effort"))
    if argv := _own_command(table):
        _require_program(settings, name, argv[0], f"Install it, or correct [backends.{name}].")
        kind = Custom if "acp" in table else CustomCommand
        insists = "acp" in table or bool(model)
        return _with_access(
            settings, kind(name, turns=table.get("turns"), effort=level, argv=argv, insists=insists), wanted
        )
    cli = _CLIS[program]
    _require_program(settings, name, program, f"Install it with: {cli.install}")
    if cli.login and name != program:
        own_name = _split(name, wanted, tuple(cli.models)[:1])[1]
        login, turns = _login(settings, program, cli.login), table.get("turns", _LOGIN_TURNS)
        return cli.backend(name, own_name, login=login, turns=turns, effort=level)
    provider, own_name = _paid_model(settings, name, cli, wanted)
    return cli.backend(name, own_name, provider, turns=table.get("turns"), effort=level)


def program_of(settings: Settings, name: str, others: Sequence[str] = ("builtin",)) -> str:
    """What the backend starts. If there is none of this name, the error also offers the caller's `others`."""
    if command := _own_command(_tables(settings).get(name, {})):
        return command[0]
    if name not in (*AGENT_CLIS, *ACP_AGENTS):
        raise UsageError(_unknown(settings, name, others))
    return name.removesuffix("-login")


def _tables(settings: Settings) -> dict[str, Mapping[str, Any]]:
    return {key.lower(): table for key, table in (settings.get("backends") or {}).items()}


def _own_command(table: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(table.get("command") or table.get("acp") or ())


def _with_access(settings: Settings, custom: Custom, wanted: _Wanted) -> Custom:
    """`custom` with its model and its provider: the model's, or else that of the user's first key."""
    name = custom.name
    provider, model = _split(name, wanted, GATEWAY_PROVIDERS)
    if provider:
        _require_key(settings, provider, wanted)
    elif provider := _first_key(settings):
        find_endpoint(settings, provider)  # A malformed key or address is refused before anything runs.
    custom = replace(custom, model=model, provider=provider)
    for term, value, example in (("model", model, "provider:name"), ("effort", custom.effort, "high")):
        if custom.takes(term) and not value:
            raise UsageError(f'[backends.{name}] uses {{{term}}}, and sets none. Add {term} = "{example}".')
        if value and not (provider or custom.takes(term)) and isinstance(custom, CustomCommand):
            raise UsageError(
                f"{name} has no key, so its {term} must go in its command. Add {{{term}}} there."
            )
    return custom


def _first_key(settings: Settings) -> str | None:
    provider = default_provider(settings) or ("gemini" if is_configured(settings, "gemini") else None)
    return provider if provider in GATEWAY_PROVIDERS else None


def _paid_model(settings: Settings, name: str, cli: _Cli, wanted: _Wanted) -> tuple[str, str]:
    provider, model = _split(name, wanted, tuple(cli.models))
    if model in cli.aliases:
        example = ":".join(next(iter(cli.models.items())))
        raise UsageError(
            f"{wanted.source}: {model} is an alias, which has no price. Name one, as in {example}."
        )
    if provider and model:
        _require_key(settings, provider, wanted)
        return provider, model
    provider = next((each for each in cli.models if is_configured(settings, each)), next(iter(cli.models)))
    try:
        find_endpoint(settings, provider)
    except UsageError as error:
        otherwise = f" To use your subscription, choose {name}-login." if cli.login else ""
        raise UsageError(f"{name} cannot start. {error}{otherwise}") from None
    return provider, model or cli.models[provider]


def _split(name: str, wanted: _Wanted, providers: tuple[str, ...]) -> tuple[str | None, str | None]:
    """The provider, if one is named, and its own name for the model."""
    start, colon, _ = (wanted.model or "").partition(":")
    if not (wanted.model and colon and closest(start.lower(), PROVIDERS, 0.8)):
        return None, wanted.model  # A model's own name can have a colon, as qwen3:8b does.
    try:
        provider, own_name = split_model(wanted.model)
    except UsageError as error:
        raise UsageError(f"{wanted.source}: {error}") from None
    if provider not in providers:
        raise UsageError(f"{wanted.source}: {name} cannot use {provider}. Use {' or '.join(providers)}.")
    return provider, own_name


def _require_key(settings: Settings, provider: str, wanted: _Wanted) -> None:
    try:
        find_endpoint(settings, provider)
    except UsageError as error:
        raise UsageError(f"{wanted.source}: {error}") from None


def _require_program(settings: Settings, name: str, program: str, advice: str) -> None:
    wanted = settings.project.root / program if "/" in program else program
    if not shutil.which(wanted, path=settings.environ.get("PATH", os.defpath)):
        raise UsageError(f"The backend {name} runs {one_line(program)}, which is not installed. {advice}")


def _login(settings: Settings, program: str, file: _LoginFile) -> Login:
    environ = settings.environ
    folder = environ.get(file.folder_variable) or Path(environ.get("HOME") or Path.home(), f".{program}")
    path = Path(folder, file.name)
    item = file.in_keychain(environ) if file.in_keychain and sys.platform == "darwin" else None
    try:
        if item:
            login = file.read(f'the Keychain, as "{item[0]}"', json.loads(item[1]))
        else:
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
            f"The login in {login.source} has expired, and Pact never renews one."
            f" Run {program} once to renew it."
        )
    return login


def _unknown(settings: Settings, name: str, others: Sequence[str]) -> str:
    missing = f'There is no backend "{one_line(name, 80)}".'
    if name in map(str.lower, settings.withheld.get("backends", ())):
        return f"{missing} To use the one in {settings.project_config}, run: pact trust"
    known = ", ".join(dict.fromkeys((*others, *AGENT_CLIS, *ACP_AGENTS, *_tables(settings))))
    return f"{missing} Choose one of {known}, or add [backends.NAME] to {settings.home / 'config.toml'}."
