"""The registries that the user's package managers are set to use, read from their settings.

Steps get those settings without the credentials, which the proxy adds on the way out.
"""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from pactrun.core.change import within
from pactrun.sandbox.address_tokens import Aliases, tokens_in
from pactrun.sandbox.hosts import is_host

_PLACEHOLDER = "added-by-pact"
_NPM_REGISTRY = re.compile(r"(@[\w.-]+:)?registry")
_NO_SWITCH = re.compile(
    r"(?i)^[_/]|auth|token|pass|secret|key|otp|user|login|proxy|ssl|cert|tls|cache|dir|folder"
)
_SWITCH = re.compile(r"(?i)[a-z~^-]{0,20}|\d{1,6}( ?[a-z]+)?|\d{4}-\d\d-\d\d(T[\d:.Z+-]+)?")
_NAMING_REGISTRIES = """
    package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock uv.lock poetry.lock Pipfile.lock Cargo.lock
    pyproject.toml requirements.txt
""".split()  # noqa: SIM905
_UV_URLS = ("index-url", "extra-index-url")
_GO = ("GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE", "GOINSECURE", "CGO_ENABLED")
_CARGO_TABLES = (
    "alias",
    "build",
    "profile",
    "target",
    "source",
    "registries",
    "registry",
    "net",
    "patch",
    "resolver",
    "unstable",
    "term",
    "doc",
)


class Registry(Struct, frozen=True):
    secure: bool
    host: str
    port: int
    path: str
    """The credentials go only with requests below it."""
    authorization: str | None
    opens: bool = True
    """Whether `packages` stands for it. A project's own files open no host."""
    tokens: tuple[str, ...] = ()
    """Those in its address."""

    @property
    def entry(self) -> str:
        """As `network:` would name it."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == (443 if self.secure else 80) else f"{host}:{self.port}"


class Registries:
    def __init__(self, environ: Mapping[str, str], root: Path) -> None:
        """The project at `root` can say where the user's named credentials apply, and nothing more."""
        self.found: list[Registry] = []
        self.env: dict[str, str] = {}
        self.files: dict[str, str] = {}
        """For the kit. Those in `home/` are what a job's home folder starts with."""
        self.mirrored: set[str] = set()
        """The tools that do not use their built-in registry."""
        self._environ, self._root, self._home = environ, root, Path.home()
        self._config = Path(environ.get("XDG_CONFIG_HOME") or self._home / ".config")
        node = (self._npm, self._classic_yarn, self._yarn)
        for read in (*node, self._pip, self._uv, self._poetry, self._go, self._cargo, self._versions):
            # A tool would refuse such settings too, and a job that does not use it must still run.
            with suppress(ValueError, TypeError, AttributeError, KeyError):
                read()
        tokens = {token for each in self.found for token in each.tokens}
        # One that the project's files have is no secret from steps, and `uv sync --locked` compares the two.
        named = "".join(_text(root / name) for name in _NAMING_REGISTRIES) if tokens else ""
        self.aliases = Aliases(token for token in tokens if token not in named)

    def install(self, kit: str, seen_at: str) -> dict[str, str]:
        """Write the settings to `kit`. Returns the variables that lead tools to them."""
        for name, text in (files := self.files).items():
            Path(kit, name).parent.mkdir(parents=True, exist_ok=True)
            Path(kit, name).write_text(self.aliases.hide(text), "utf-8")
        npm = {"NPM_CONFIG_USERCONFIG": f"{seen_at}/npmrc"} if "npmrc" in files else {}
        uv = {"XDG_CONFIG_DIRS": f"{seen_at}/config"} if "config/uv/uv.toml" in files else {}
        mise = {"MISE_GLOBAL_CONFIG_FILE": f"{seen_at}/mise.toml"} if "mise.toml" in files else {}
        return {name: self.aliases.hide(value) for name, value in self.env.items()} | npm | uv | mise

    def add(self, address: str, authorization: str | None = None, *, opens: bool = True) -> str:
        """Note a registry. Returns its address without the credentials."""
        url = urlsplit(re.sub(r"^(sparse|registry)\+", "", address))
        if url.scheme in ("http", "https") and is_host(host := url.hostname or ""):
            if url.username:
                authorization = _basic(unquote(url.username), unquote(url.password or ""))
            # An index names files that lie beside it.
            path = re.sub(r"(/\+?simple|/index)?/*$", "/", url.path, count=1)
            port = url.port or (443 if url.scheme == "https" else 80)
            login = authorization or self._netrc(host)
            tokens = tuple(tokens_in(f"{url.path}?{url.query}"))
            self.found.append(Registry(url.scheme == "https", host, port, path, login, opens, tokens))
        return _without_login(address)

    def _add_all(self, text: str) -> str:
        """Go parts its addresses with commas and bars, which a password may hold too."""
        return re.sub(r"https?://(?:[^\s/]*@)?[^\s,|]+", lambda url: self.add(url[0]), text)

    def _expanded(self, text: str) -> str:
        return re.sub(
            r"\$\{(\w+)(?:\?|:?-([^}]*))?\}", lambda name: self._environ.get(name[1]) or name[2] or "", text
        )

    def _npm(self) -> None:
        variables = {name.lower(): value for name, value in self._environ.items()}
        own = _pairs(self._expanded(_text(variables.get("npm_config_userconfig") or self._home / ".npmrc")))
        if registry := variables.get("npm_config_registry"):
            own["registry"] = registry
        named = {key: self.add(url) for key, url in own.items() if _NPM_REGISTRY.fullmatch(key)}
        self._npm_logins(own, self.add)
        # A project's own .npmrc is hidden from steps if it holds a token. It gets none of the user's.
        projects = _pairs(_text(self._root / ".npmrc"))
        self._npm_logins(projects, partial(self.add, opens=False))
        if "registry" in named:
            self.mirrored.add("npm")
        named |= {key: _without_login(url) for key, url in projects.items() if _NPM_REGISTRY.fullmatch(key)}
        if settings := _switches(own) | _switches(projects) | named:
            self.files["npmrc"] = "".join(f"{key}={value}\n" for key, value in settings.items())
        if mirror := self._environ.get("COREPACK_NPM_REGISTRY"):
            token = self._environ.get("COREPACK_NPM_TOKEN")
            self.env["COREPACK_NPM_REGISTRY"] = self.add(mirror, token and f"Bearer {token}")

    def _npm_logins(self, settings: Mapping[str, str], add: Callable[[str, str], object]) -> None:
        for place in sorted({key.rpartition(":")[0] for key in settings if key.startswith("//")}):
            is_plain = any(url.startswith(f"http:{place.rstrip('/')}") for url in settings.values())
            address = f"{'http' if is_plain else 'https'}:{place}"
            token, pair, user, password = (
                settings.get(f"{place}:{key}", "") for key in ("_authToken", "_auth", "username", "_password")
            )
            if "${" in token + pair + password:
                continue
            if token or pair:
                add(address, f"Bearer {token}" if token else f"Basic {pair}")
            elif password:
                add(address, _basic(user, b64decode(password).decode()))

    def _classic_yarn(self) -> None:
        saved = re.search(r'(?m)^"?registry"? +"?([^"\s]+)', _text(self._home / ".yarnrc"))
        if url := self._environ.get("YARN_REGISTRY") or (saved and saved[1]):
            self.files["home/.yarnrc"] = f'registry "{self.add(url)}"\n'

    def _yarn(self) -> None:
        own = _yaml(self._expanded(_text(self._home / ".yarnrc.yml")))
        for key, variable in (("npmRegistryServer", "REGISTRY_SERVER"), ("npmAuthToken", "AUTH_TOKEN")):
            own |= {key: value} if (value := self._environ.get(f"YARN_NPM_{variable}")) else {}

        def plain(settings: Mapping[str, Any], url: str | None) -> dict[str, str]:
            token, pair = settings.get("npmAuthToken"), settings.get("npmAuthIdent", "")
            basic = _basic(*pair.split(":", 1)) if ":" in pair else pair and f"Basic {pair}"
            return {"npmRegistryServer": self.add(url, f"Bearer {token}" if token else basic)} if url else {}

        kept = _switches(own) | plain(own, own.get("npmRegistryServer"))
        for url, settings in own.get("npmRegistries", {}).items():
            plain(settings, f"https:{url}" if url.startswith("//") else url)
        if scopes := own.get("npmScopes"):
            kept["npmScopes"] = {
                name: plain(each, each.get("npmRegistryServer")) for name, each in scopes.items()
            }
        if kept:
            self.files["home/.yarnrc.yml"] = json.dumps(kept)

    def _pip(self) -> None:
        venv = self._environ.get("VIRTUAL_ENV")
        files: list[str | Path] = [
            "/etc/xdg/pip/pip.conf",
            "/etc/pip.conf",
            self._home / ".pip/pip.conf",
            self._home / "Library/Application Support/pip/pip.conf",
            self._config / "pip/pip.conf",
            *([f"{venv}/pip.conf"] if venv and not within(venv, str(self._root)) else []),
        ]
        text = "\n".join(map(_text, [*files, self._environ.get("PIP_CONFIG_FILE", os.devnull)]))
        own = {key.replace("_", "-"): value for key, value in _pairs(re.sub(r"\n[ \t]+", " ", text)).items()}
        for key in ("index-url", "extra-index-url", "find-links", "trusted-host"):
            variable = f"PIP_{key.upper().replace('-', '_')}"
            if value := self._environ.get(variable) or own.get(key):
                self.env[variable] = self._add_all(value)
        if "PIP_INDEX_URL" in self.env:
            self.mirrored.add("pip")

    def _uv(self) -> None:
        own = _toml(self._environ.get("UV_CONFIG_FILE") or self._config / "uv/uv.toml")
        lines = [f"{key} = {_inline(value)}\n" for key, value in _switches(own).items()]
        for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL"):
            if value := self._environ.get(variable):
                self.env[variable] = self._add_all(value)
        for key in own.keys() & _UV_URLS:
            urls = self.add(own[key]) if isinstance(own[key], str) else list(map(self.add, own[key]))
            lines.append(f"{key} = {_inline(urls)}\n")
        indexes = [
            each | {"url": self.add(each["url"], self._uv_login(each))} for each in own.get("index", ())
        ]
        for index in indexes:
            index.pop("authenticate", None)
        if indexes or lines:
            self.files["config/uv/uv.toml"] = "".join([*lines, f"index = {_inline(indexes)}\n"])
        is_default = any(each.get("default") for each in indexes)
        if is_default or "index-url" in own or self.env.keys() & {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}:
            self.mirrored.add("uv")
        if any(name.startswith("UV_INDEX_") for name in self._environ):
            for index in _toml(self._root / "pyproject.toml")["tool"]["uv"]["index"]:
                if login := self._uv_login(index):
                    self.add(index["url"], login)

    def _uv_login(self, index: Mapping[str, str]) -> str | None:
        return self._login(f"UV_INDEX_{_as_variable(index.get('name', ''))}")

    def _login(self, prefix: str) -> str | None:
        password = self._environ.get(f"{prefix}_PASSWORD")
        return _basic(self._environ.get(f"{prefix}_USERNAME", ""), password) if password else None

    def _poetry(self) -> None:
        saved = _toml(self._config / "pypoetry/auth.toml").get("http-basic", {})
        if saved or any(name.startswith("POETRY_HTTP_BASIC_") for name in self._environ):
            for source in _toml(self._root / "pyproject.toml")["tool"]["poetry"]["source"]:
                login = self._login(f"POETRY_HTTP_BASIC_{_as_variable(source['name'])}")
                if not login and "password" in (pair := saved.get(source["name"], {})):
                    login = _basic(pair["username"], pair["password"])
                if login:
                    self.add(source["url"], login)

    def _go(self) -> None:
        own = _pairs(_text(self._environ.get("GOENV") or self._config / "go/env"))
        for variable in _GO:
            if value := self._environ.get(variable) or own.get(variable):
                self.env[variable] = self._add_all(value)

    def _cargo(self) -> None:
        folder = Path(self._environ.get("CARGO_HOME") or self._home / ".cargo")
        own = _toml(folder / "config.toml") or _toml(folder / "config")
        for variable, value in self._environ.items():
            if found := re.fullmatch(r"CARGO_REGISTRIES_(\w+)_INDEX", variable):
                own.setdefault("registries", {}).setdefault(found[1].lower().replace("_", "-"), {})[
                    "index"
                ] = value
        saved = _toml(folder / "credentials.toml").get("registries", {}) if own else {}
        for name, registry in own.get("registries", {}).items():
            variable = f"CARGO_REGISTRIES_{_as_variable(name)}_TOKEN"
            token = self._environ.get(variable) or saved.get(name, registry).get("token")
            own["registries"][name] = (
                {"index": self.add(registry["index"], token)} if "index" in registry else {}
            )
            if token:  # Cargo asks nothing of a private registry unless it has some token to send.
                own["registries"][name]["credential-provider"] = "cargo:token"
                self.env[variable] = _PLACEHOLDER
        for source in own.get("source", {}).values():
            source.update({key: self.add(source[key]) for key in source.keys() & {"registry", "git"}})
        own["registry"] = {key: value for key, value in own.get("registry", {}).items() if key == "default"}
        if "replace-with" in own.get("source", {}).get("crates-io", {}):
            self.mirrored.add("cargo")
        if tables := [f"{key} = {_inline(own[key])}\n" for key in _CARGO_TABLES if own.get(key)]:
            self.files["cargo.toml"] = re.sub(r'(?<=://)[^/"]*@', "", "".join(tables))

    def _versions(self) -> None:
        """Without the user's default versions, the shims of asdf and mise run another program or none."""
        if versions := _text(self._home / ".tool-versions"):
            self.files["home/.tool-versions"] = versions
        config = self._environ.get("MISE_GLOBAL_CONFIG_FILE") or self._config / "mise/config.toml"
        if tools := _toml(config).get("tools"):
            self.files["mise.toml"] = _without_login(f"tools = {_inline(tools)}\n")

    def _netrc(self, host: str) -> str | None:
        if not os.path.isfile(path := self._environ.get("NETRC") or self._home / ".netrc"):
            return None
        import netrc

        with suppress(OSError, netrc.NetrcParseError):
            if login := netrc.netrc(path).hosts.get(host):
                return _basic(login[0], login[2] or "")
        return None


def _text(path: str | Path) -> str:
    with suppress(OSError):
        return Path(path).read_text("utf-8-sig", errors="replace") if os.path.isfile(path) else ""
    return ""


def _pairs(text: str) -> dict[str, str]:
    lines = re.findall(r"(?m)^[ \t]*([^\s=#;]+)[ \t]*=(.*)$", text)
    return {key: value.strip().strip("\"'") for key, value in lines}


def _switches(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are a word, a number or a date, such as `save-exact`. They decide what a lock file says."""
    return {
        key: value
        for key, value in settings.items()
        if isinstance(value, str | int) and _SWITCH.fullmatch(str(value)) and not _NO_SWITCH.search(key)
    }


def _without_login(address: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", address)


def _yaml(text: str) -> dict[str, Any]:
    if not text:
        return {}
    import yaml

    with suppress(yaml.YAMLError):
        return dict(yaml.safe_load(text) or {})
    return {}


def _toml(path: str | Path) -> dict[str, Any]:
    if not (text := _text(path)):
        return {}
    import tomllib

    return tomllib.loads(text)


def _inline(value: object) -> str:
    """As TOML."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _basic(user: str, password: str) -> str:
    return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"


def _as_variable(name: str) -> str:
    return re.sub(r"\W", "_", name).upper()
