"""The MCP servers in an agent's own config. No value of a variable or a header is kept."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pactrun.agents.cli.credentials import words_hold_credential
from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.sandbox.hosts import Hosts


class Server(Struct, frozen=True):
    argv: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    """The names of those that it is given."""
    url: str | None = None
    sse: bool = False
    tool_lists: Mapping[str, Sequence[str]] = {}
    """Codex's `enabled_tools` and `disabled_tools`."""
    objection: str | None = None

    def with_only(self, variables: Sequence[str]) -> "Server":
        return replace(self, variables=tuple(name for name in self.variables if name in variables))


class _Entry(Struct):
    """The fields of all five agents, which differ in little but their names."""

    command: str | list[str] = []
    args: list[str] = []
    env: dict[str, Any] = {}
    environment: dict[str, Any] = {}
    env_vars: list[Any] = []
    type: str = ""
    url: str | None = None
    http_url: str | None = msgspec.field(default=None, name="httpUrl")
    enabled: bool = True
    enabled_tools: list[str] | None = None
    disabled_tools: list[str] | None = None


def read_config(file: Path) -> Any:
    """TOML, or JSON with the comments and trailing commas that these agents allow."""
    text = file.read_text("utf-8-sig")
    if file.suffix == ".toml":
        return tomllib.loads(text)
    for ignored in (r"//.*|/\*(?s:.*?)\*/", r",(?=\s*[]}])"):
        text = re.sub(rf'("(?:[^"\\]++|\\.)*+")|{ignored}', lambda found: found[1] or "", text)
    return json.loads(text.strip() or "{}")


def servers_in(file: Path, projects: Sequence[str]) -> dict[str, Server]:
    """Those for every project, and those that Claude Code keeps for one of `projects`."""
    try:
        config = read_config(file)
        scopes = [config, *(config.get("projects", {}).get(each, {}) for each in projects)]
        tables = [scope.get(key) or {} for scope in scopes for key in ("mcpServers", "mcp_servers")]
        tables += [config.get("mcp", {})] if file.stem == "opencode" else []
        off = {name for scope in scopes for name in scope.get("disabledMcpServers", ())}
        found = {name: _server(entry) for table in tables for name, entry in table.items() if name not in off}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, json.JSONDecodeError, tomllib.TOMLDecodeError, UnicodeError) as error:
        raise UsageError(one_line(f"{file} cannot be read: {error}")) from None
    except (ValueError, AttributeError, TypeError, RecursionError):
        # These errors could quote a key.
        raise UsageError(one_line(f"{file} cannot be read: it has another form than expected")) from None
    return {name: server for name, server in found.items() if server}


def why_not(server: Server, hosts: Sequence[str], keys: Iterable[str]) -> str | None:
    """Why a step with these `hosts` cannot have `server`."""
    if server.objection:
        return server.objection
    if words_hold_credential([server.url] if server.url else server.argv, keys):
        return f"its {'address' if server.url else 'command'} seems to hold a credential"
    if not server.url:
        return None
    try:
        parts = urlsplit(server.url)
        host, port = parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)
    except ValueError:
        return "its address cannot be read"
    if Hosts(hosts).allows(host, port):
        return None
    return f"it needs network: [{one_line(host)}{f':{port}' if parts.port else ''}]"


def _server(fields: Mapping[str, Any]) -> Server | None:
    entry = msgspec.convert({name: value for name, value in fields.items() if value is not None}, _Entry)
    argv = (*([entry.command] if isinstance(entry.command, str) else entry.command), *entry.args)
    url = None if entry.command else entry.http_url or entry.url
    if not (entry.enabled and (entry.command or url)) or "\0" in "".join(argv):
        return None
    names = (*entry.env, *entry.environment, *(each for each in entry.env_vars if isinstance(each, str)))
    objection = None
    if url and any(fields[name] for name in fields if re.search(r"(?i)header|token|auth", name)):
        objection = "it needs a login"
    elif fields.get("includeTools") or fields.get("excludeTools"):
        objection = "Pact cannot pass on the limits on its tools"
    lists = {"enabled_tools": entry.enabled_tools, "disabled_tools": entry.disabled_tools}
    tool_lists = {name: tools for name, tools in lists.items() if tools is not None}
    return Server(argv, tuple(dict.fromkeys(names)), url, entry.type == "sse", tool_lists, objection)
