"""The registries that the user's package managers are set to use, read from their settings.

Steps get those settings without the credentials, which the proxy adds on the way out.
"""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from pactrun.sandbox.hosts import is_host

_PLACEHOLDER = "added-by-pact"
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
        """For the kit."""
        self.mirrored: set[str] = set()
        """The tools that do not use their built-in registry."""
        self._environ, self._root, self._home = environ, root, Path.home()
        self._config = Path(environ.get("XDG_CONFIG_HOME") or self._home / ".config")
        for read in (self._npm, self._yarn, self._pip, self._uv, self._poetry, self._go, self._cargo):
            # A tool would refuse such settings too, and a job that does not use it must still run.
            with suppress(ValueError, TypeError, AttributeError, KeyError):
                read()

    def install(self, kit: str, seen_at: str) -> dict[str, str]:
        """Write the settings to `kit`. Returns the variables that lead tools to them."""
        for name, text in self.files.items():
            Path(kit, name).parent.mkdir(parents=True, exist_ok=True)
            Path(kit, name).write_text(text, "utf-8")
        npm = {"NPM_CONFIG_USERCONFIG": f"{seen_at}/npmrc"} if "npmrc" in self.files else {}
        uv = {"XDG_CONFIG_DIRS": f"{seen_at}/config"} if "config/uv/uv.toml" in self.files else {}
        return {**self.env, **npm, **uv}

    def add(self, address: str, authorization: str | None = None) -> str:
        """Note a registry. Returns its address without the credentials."""
        plain = re.sub(r"(?<=://)[^/]*@", "", address)
        url = urlsplit(re.sub(r"^(sparse|registry)\+", "", address))
        if url.scheme in ("http", "https") and is_host(host := url.hostname or ""):
            if url.username:
                authorization = _basic(unquote(url.username), unquote(url.password or ""))
            # An index names files that lie beside it.
            path = re.sub(r"(/\+?simple|/index)?/*$", "/", url.path, count=1)
            port = url.port or (443 if url.scheme == "https" else 80)
            self.found.append(
                Registry(url.scheme == "https", host, port, path, authorization or self._netrc(host))
            )
        return plain

    def _add_all(self, text: str) -> str:
        return re.sub(r"https?://[^\s,|]+", lambda url: self.add(url[0]), text)

    def _npm(self) -> None:
        variables = {name.lower(): value for name, value in self._environ.items()}
        text = _text(variables.get("npm_config_userconfig") or self._home / ".npmrc")
        own = _pairs(re.sub(r"\$\{(\w+)\??\}", lambda name: self._environ.get(name[1], ""), text))
        if registry := variables.get("npm_config_registry"):
            own["registry"] = registry
        named = {key: url for key, url in own.items() if re.fullmatch(r"(@[\w.-]+:)?registry", key)}
        lines = [f"{key}={self.add(url)}\n" for key, url in named.items()]
        for place in {key.rpartition(":")[0] for key in own if key.startswith("//")}:
            scheme = (
                "http:"
                if any(url.startswith(f"http:{place.rstrip('/')}") for url in named.values())
                else "https:"
            )
            if token := own.get(f"{place}:_authToken"):
                self.add(scheme + place, f"Bearer {token}")
            elif pair := own.get(f"{place}:_auth"):
                self.add(scheme + place, f"Basic {pair}")
            elif password := own.get(f"{place}:_password"):
                self.add(scheme + place, _basic(own[f"{place}:username"], b64decode(password).decode()))
        # A project's own .npmrc may be hidden from steps, for the token in it.
        for key, url in _pairs(_text(self._root / ".npmrc")).items():
            if re.fullmatch(r"(@[\w.-]+:)?registry", key) and "@" not in urlsplit(url).netloc:
                lines.append(f"{key}={url}\n")
        if "registry" in named:
            self.mirrored.add("npm")
        if lines:
            self.files["npmrc"] = "".join(lines)

    def _yarn(self) -> None:
        classic = re.search(r'(?m)^registry "?([^"\s]+)', _text(self._home / ".yarnrc"))
        if url := self._environ.get("YARN_REGISTRY") or (classic and classic[1]):
            self.files["npmrc"] = f"registry={self.add(url)}\n{self.files.get('npmrc', '')}"
        berry = dict(re.findall(r"""(?m)^(npm\w+): *["']?([^"'\s]+)""", _text(self._home / ".yarnrc.yml")))
        if url := self._environ.get("YARN_NPM_REGISTRY_SERVER") or berry.get("npmRegistryServer"):
            token = self._environ.get("YARN_NPM_AUTH_TOKEN") or berry.get("npmAuthToken")
            self.env["YARN_NPM_REGISTRY_SERVER"] = self.add(url, token and f"Bearer {token}")

    def _pip(self) -> None:
        files: list[str | Path] = [
            "/etc/pip.conf",
            self._home / ".pip/pip.conf",
            self._config / "pip/pip.conf",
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
        own, lines = _toml(self._environ.get("UV_CONFIG_FILE") or self._config / "uv/uv.toml"), []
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
