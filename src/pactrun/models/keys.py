"""Finding a provider's key, and the one address that it may be sent to.

The sources, in order: the environment, `$PACT_HOME/.env`, and the project's git-ignored `.env` once it
is trusted. The project's address is used only with the project's key, or with no key at all.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

from msgspec import Struct

from pactrun.core.errors import UsageError
from pactrun.core.secret_names import kind_of
from pactrun.git.command import GitError, git
from pactrun.models.call import Role
from pactrun.models.providers import PROVIDERS, Provider
from pactrun.settings.files import read_text
from pactrun.settings.sources import Settings, read_dotenv
from pactrun.settings.trust import is_trusted

KEY_VARIABLES = frozenset(provider.key_variable for provider in PROVIDERS.values() if provider.key_variable)
_VARIABLES = KEY_VARIABLES | {provider.url_variable for provider in PROVIDERS.values()}
_HEADER_VARIABLES = {each.headers_variable for each in PROVIDERS.values() if each.headers_variable}
_HEADER = re.compile(r"\s*([\w-]+)\s*:\s*([ -~]*?)\s*", re.ASCII)

# Anything shorter is a placeholder for a local server, such as "x" or "none". Hiding it would garble text.
_SHORTEST_SECRET = 7
# A longer placeholder is worth hiding, but may still be a word of what a person types.
_SHORTEST_REAL_KEY = 16


class Endpoint(Struct, frozen=True):
    provider: str
    base_url: str
    key: str | None
    source: str
    """Where the key came from, for display."""
    headers: Mapping[str, str] = {}

    def __repr__(self) -> str:
        return f"Endpoint({self.provider!r}, {self.base_url!r}, source={self.source!r})"

    def __rich_repr__(self) -> list[tuple[str, str]]:
        return [("provider", self.provider), ("base_url", self.base_url), ("source", self.source)]

    @property
    def official(self) -> bool:
        return urlsplit(self.base_url).hostname == urlsplit(PROVIDERS[self.provider].default_url).hostname


class _Source(Struct, frozen=True):
    name: str
    values: Mapping[str, str]
    users_own: bool = True


class _Found(Struct, frozen=True):
    value: str
    where: str


def find_endpoint(settings: Settings, provider: str) -> Endpoint:
    if provider not in PROVIDERS:
        raise UsageError(f'There is no provider "{provider}". The providers are {", ".join(PROVIDERS)}.')
    known = PROVIDERS[provider]
    key, address = _pair(known, _sources(settings))
    base_url = _base_url(provider, address) if address else known.default_url
    # Headers may hold a secret, so they are the user's own, and never go to the project's address.
    own = _own_sources(settings)
    listed = _first(known.headers_variable, own) if address == _first(known.url_variable, own) else None
    headers = _headers(listed) if listed else {}
    if key is None:
        endpoint = Endpoint(provider, base_url, None, "no key", headers)
        if known.key_variable and endpoint.official:
            raise UsageError(_how_to_set(settings, provider, known.key_variable))
        return endpoint
    if not re.fullmatch(r"[!-~]+", key.value):
        flaw = "a line break or a space" if re.search(r"\s", key.value) else "a character that no key has"
        raise UsageError(f"{key.where} holds {flaw}. Copy the key again.")
    return Endpoint(provider, base_url, key.value, key.where, headers)


def is_configured(settings: Settings, provider: str) -> bool:
    """Whether the provider has a key, or an address that may need none."""
    return any(_pair(PROVIDERS[provider], _sources(settings)))


def default_provider(settings: Settings) -> str | None:
    """The provider of the first key that is present, among those that have default models."""
    return _first_with_key(_sources(settings))


def untrusted_dotenv(settings: Settings, providers: Iterable[str] = ()) -> Path | None:
    """The project's `.env`, if trusting it would give a key or an address to a provider in use.

    In use are the providers of the roles, and `providers`, which is for an agent CLI's.
    """
    project = _project_source(settings)
    if project is None or _trusted(settings):
        return None
    own = _own_sources(settings)
    in_use = {model.partition(":")[0] for role in get_args(Role) if (model := settings.get(role))}
    in_use = {*(in_use or [_first_with_key([*own, project])]), *providers}
    known = [provider for name, provider in PROVIDERS.items() if name in in_use]
    matters = any(_pair(provider, own) != _pair(provider, [*own, project]) for provider in known)
    return settings.project_dotenv if matters else None


def holds_a_key(settings: Settings, text: str) -> bool:
    return any(len(key) >= _SHORTEST_REAL_KEY and key in text for key in secret_values(settings))


def refuse_keys(settings: Settings, *texts: str | None) -> None:
    """For what a person types, which goes into the journal for good."""
    if holds_a_key(settings, "\n".join(filter(None, texts))):
        raise UsageError("That text holds one of your provider keys, which Pact never records. Take it out.")


def secret_values(settings: Settings) -> set[str]:
    """Every provider key in any source, whether or not it is used or trusted."""
    places = [*(source.values for source in _own_sources(settings)), _project_values(settings)]
    values = {place.get(variable, "").strip() for place in places for variable in KEY_VARIABLES}
    lines = (
        line for place in places for name in _HEADER_VARIABLES for line in place.get(name, "").splitlines()
    )
    headers = filter(None, map(_HEADER.fullmatch, lines))
    values |= {header[2].rpartition(" ")[2] for header in headers if kind_of(header[1])}
    return {value for value in values if len(value) >= _SHORTEST_SECRET}


def without_keys(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environ.items() if name not in KEY_VARIABLES | _HEADER_VARIABLES}


def redact(data: bytes, secrets: Iterable[str]) -> bytes:
    for secret in sorted(secrets, key=len, reverse=True):
        data = data.replace(secret.encode(errors="replace"), b"[redacted]")
    return data


def _pair(provider: Provider, sources: Sequence[_Source]) -> tuple[_Found | None, _Found | None]:
    """The key, and the address that it may go to."""
    own = [source for source in sources if source.users_own]
    usable = own if _first(provider.key_variable, own) else sources
    return _first(provider.key_variable, usable), _first(provider.url_variable, usable)


def _first(variable: str | None, sources: Sequence[_Source]) -> _Found | None:
    for source in sources:
        if variable and (value := source.values.get(variable)):
            return _Found(value, f"{variable} in {source.name}")
    return None


def _first_with_key(sources: Sequence[_Source]) -> str | None:
    for source in sources:
        for name, provider in PROVIDERS.items():
            if provider.small and provider.strong and _first(provider.key_variable, [source]):
                return name
    return None


def _base_url(provider: str, address: _Found) -> str:
    url = address.value.strip().rstrip("/")
    if provider == "ollama" and "://" not in url:
        url = f"http://{url}" if re.search(r":\d+(/|$)", url) else f"http://{url}:11434"
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = re.fullmatch(r"[!-~]+", url) and not re.search(r"[@?#]", url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and plain:
            # The route's prefix is often typed as part of the address.
            return url.removesuffix("/v1" if provider == "ollama" else PROVIDERS[provider].prefix)
    # The value is not shown: it may be a key in the wrong variable, or hold a password.
    raise UsageError(
        f"{address.where} is not an address. Write one like {PROVIDERS[provider].default_url},"
        " with no password and no query."
    )


def _headers(listed: _Found) -> dict[str, str]:
    headers = [_HEADER.fullmatch(line) for line in listed.value.splitlines() if line.strip()]
    if not all(headers):
        raise UsageError(f"{listed.where} is not a list of headers. Write one Name: value on each line.")
    return {header[1].lower(): header[2] for header in headers if header}


def _how_to_set(settings: Settings, provider: str, variable: str) -> str:
    advice = f"There is no key for {provider}. Set {variable} in the environment or {settings.home / '.env'}."
    if variable not in _project_values(settings):
        return advice
    if _project_source(settings):
        return f"{advice} To use the one in {settings.project_dotenv}, run: pact trust"
    return f"{advice} The one in {settings.project_dotenv} is not used, because git does not ignore the file."


def _sources(settings: Settings) -> list[_Source]:
    project = _project_source(settings) if _trusted(settings) else None
    return [*_own_sources(settings), *([project] if project else [])]


def _own_sources(settings: Settings) -> list[_Source]:
    dotenv = settings.home / ".env"
    return [
        _Source("the environment", settings.environ),
        _Source(str(dotenv), read_dotenv(dotenv, strict=True)),
    ]


def _project_source(settings: Settings) -> _Source | None:
    path, values = settings.project_dotenv, _project_values(settings)
    if path and values and (settings.project.git_dir is None or _git_ignores(path)):
        return _Source(str(path), values, users_own=False)
    return None


def _project_values(settings: Settings) -> dict[str, str]:
    try:
        values = read_dotenv(settings.project_dotenv)
    except UsageError:
        return {}  # The file is the application's, and need not be one that Pact can read.
    return {name: value for name, value in values.items() if name in _VARIABLES}


def _trusted(settings: Settings) -> bool:
    path = settings.project_dotenv
    return bool(path and _project_values(settings) and is_trusted(settings.home, path, read_text(path)))


def _git_ignores(path: Path) -> bool:
    """A tracked file is never ignored, so one that came with a clone fails this."""
    try:
        git(path.parent, "check-ignore", "--quiet", path.name, env={"GIT_LITERAL_PATHSPECS": "0"})
    except GitError:
        return False
    return True
