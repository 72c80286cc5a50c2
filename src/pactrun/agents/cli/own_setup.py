"""The user's instructions, skills, commands, subagents and MCP servers for an agent, without credentials.

Only what is named here is copied. Settings never are: they hold keys, hooks and other addresses.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from pactrun.agents.cli.credentials import line_with_credential, secrets_in
from pactrun.agents.cli.layouts import LAYOUTS, Layout
from pactrun.agents.cli.mcp_servers import Server, denied_tools, read_config, servers_in, why_not
from pactrun.core.change import within
from pactrun.core.errors import UsageError
from pactrun.core.text import size, some
from pactrun.models.keys import secret_values
from pactrun.settings.sources import Settings
from pactrun.settings.terms import Terms
from pactrun.stage.secrets import KEY_FILE, rules_for

_ITEM_BYTES, _ITEM_FILES, _ALL_BYTES = 10 << 20, 2_000, 64 << 20
_NOT_COPIED = {".git", "__pycache__", ".DS_Store", ".system"}
_INSTALLED = {".venv", "node_modules"}
_IMPORT = re.compile(r"(?<!\S)@(\S+\.md\b|\S*\w)")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".jar")
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class Copy(Struct, frozen=True):
    content: bytes
    executable: bool


class OwnSetup(Struct, frozen=True):
    files: Mapping[str, Copy] = {}
    """By their paths below the sandbox's HOME."""
    servers: Mapping[str, Server] = {}
    scripts: tuple[str, ...] = ()
    """The files that the servers are started from, which the sandbox has to show."""
    denied: tuple[str, ...] = ()
    """The user's rules that keep Claude Code from using a server's tools unasked."""
    brought: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """Both are lines for the permission table."""


def gather_setup(settings: Settings, program: str, terms: Terms, hosts: Sequence[str]) -> OwnSetup:
    """What the user has set up for `program`, as far as a step with these terms and `hosts` may have it."""
    return _Gathering(settings, LAYOUTS[program], terms).all(hosts)


class _TooLarge(Exception):
    pass


class _Gathering:
    def __init__(self, settings: Settings, layout: Layout, terms: Terms) -> None:
        self._settings, self._layout, self._terms = settings, layout, terms
        self._home = Path(settings.environ.get("HOME") or Path.home())
        environ = settings.environ
        moved = (Path(environ[name], below) for name, below in layout.moved.items() if environ.get(name))
        self._moved = next(moved, None)
        self._folder = self._moved or self._home / layout.folder
        self._rules = rules_for(settings, terms.hide or ())
        self._keys = {*secret_values(settings), *secrets_in(environ)}
        self._files: dict[str, Copy] = {}
        self._room = _ALL_BYTES
        self._brought: list[str] = []
        self._left_out: list[str] = []

    def all(self, hosts: Sequence[str]) -> OwnSetup:
        configs, rules = self._configs(), self._claude_settings()
        self._keys.update(*map(secrets_in, (*configs, *rules)))
        for kind, names in self._layout.parts.items():
            if items := [item for name in names for item in self._part(kind, name)]:
                self._brought.append(f"{kind}: {some(dict.fromkeys(items), 12)}")
        servers = self._servers(configs, hosts)
        scripts = tuple(str(path) for path in map(self._script, servers.values()) if path)
        if self._layout is LAYOUTS["claude"] and os.path.exists(self._settings.project.root / ".mcp.json"):
            self._left_out.append("the project's MCP servers, in .mcp.json")
        if never := [
            what for name, what in self._layout.never.items() if os.path.exists(self._folder / name)
        ]:
            self._left_out.append(", ".join(dict.fromkeys(never)))
        return OwnSetup(
            self._files, servers, scripts, denied_tools(rules), tuple(self._brought), tuple(self._left_out)
        )

    def _part(self, kind: str, name: str) -> Iterator[str]:
        """Copy a file, or each item of a folder. Yields the names of those that were."""
        source, target = self._place(name)
        if kind == "instructions":
            yield from self._instructions(source, target)
            return
        for item in sorted(_names_in(source)):
            if self._item(source / item, f"{target}/{item}"):
                yield item if os.path.isdir(source / item) else Path(item).stem

    def _instructions(self, source: Path, target: str) -> Iterator[str]:
        """A file, and the Markdown files that it imports with `@`."""
        if target in self._files or not os.path.isfile(source) or not self._item(source, target):
            return
        yield source.name
        for name in _IMPORT.findall(self._files[target].content.decode(errors="replace")):
            from_home = name.startswith("~/")
            # A file that is linked from a repository may import its neighbours there.
            near = (source.parent / name, Path(os.path.realpath(source)).parent / name)
            imported = self._home / name[2:] if from_home else next(filter(os.path.isfile, near), near[0])
            place = os.path.normpath(name[2:] if from_home else os.path.join(os.path.dirname(target), name))
            if not os.path.isfile(imported):
                continue
            if not name.endswith(".md"):
                self._leave(imported, "only Markdown is imported")
            elif place.startswith(("/", "../")):
                self._leave(imported, "it is imported by a path that does not start with ~/")
            else:
                yield from self._instructions(imported, place)

    def _item(self, source: Path, target: str) -> bool:
        """Copy one skill, say, as a whole. Returns whether anything of it was."""
        copies: dict[str, Copy] = {}
        limit, used = min(_ITEM_BYTES, self._room), 0
        try:
            for number, path in enumerate(self._walk(source, ())):
                used += path.stat().st_size
                if used > limit or number >= _ITEM_FILES:
                    raise _TooLarge
                if copy := self._copy(path):
                    copies[os.path.normpath(f"{target}/{path.relative_to(source)}")] = copy
        except _TooLarge:
            self._leave(source, f"more than {size(limit)} or {_ITEM_FILES:,} files")
            return False
        except OSError as error:
            self._leave(source, error.strerror or "it cannot be read")
            return False
        if os.path.isfile(source / "SKILL.md") and f"{target}/SKILL.md" not in copies:
            return False  # No agent would find the rest.
        self._room -= used
        self._files |= copies
        return bool(copies)

    def _walk(self, path: Path, above: tuple[str, ...]) -> Iterator[Path]:
        """The regular files at `path`. People link their set-up from a repository, so links are followed."""
        real = os.path.realpath(path)
        if self._is_hidden(real, b""):
            self._leave(path, "a credential")
        elif os.path.isfile(real):
            yield path
        elif not os.path.exists(real):
            self._leave(path, "a broken link")
        elif path.name in _INSTALLED:
            self._leave(path, "installed packages")
        elif real not in above:
            for name in sorted(_names_in(path)):
                yield from self._walk(path / name, (*above, real))

    def _copy(self, path: Path) -> Copy | None:
        content = path.read_bytes()
        if self._is_hidden(str(path), content) or self._is_hidden(os.path.realpath(path), content):
            self._leave(path, "a credential")
        elif line := line_with_credential(content, self._keys):
            self._leave(path, f"line {line} seems to hold a credential")
        else:
            return Copy(content, os.access(path, os.X_OK))
        return None

    def _is_hidden(self, path: str, content: bytes) -> bool:
        if within(path, os.path.realpath(self._settings.home)):
            return True
        if self._rules.hides(path, lambda: False, lambda: content, is_key=bool(KEY_FILE.match(content))):
            return True
        return any(self._rules.hides(str(above), lambda: False, bytes) for above in Path(path).parents)

    def _configs(self) -> list[dict[str, Any]]:
        """The agent's config files, and what Claude Code keeps in its own for this project."""
        project = self._settings.project
        try:
            # Claude Code keeps its file beside its folder, unless that has been moved.
            names = (name.removeprefix("~/") if self._moved else name for name in self._layout.configs)
            configs = [read_config(self._place(name)[0]) for name in names]
            switches = read_config(self._folder / "mcp-server-enablement.json")  # Gemini CLI's.
        except UsageError as error:
            self._left_out.append(f"MCP servers: {error}")
            return []
        if isinstance(projects := configs[0].get("projects"), dict):
            own = (projects.get(str(folder)) for folder in (project.top, project.root))
            configs += (each for each in own if isinstance(each, dict))
        off = [name for name, state in switches.items() if state == {"enabled": False}]
        return [*configs, {"disabledMcpServers": off}]

    def _claude_settings(self) -> list[dict[str, Any]]:
        """The user's and the project's. They can only take tools away."""
        if self._layout is not LAYOUTS["claude"]:
            return []
        project = self._settings.project
        files = [self._folder / "settings.json"]
        files += (
            at / f".claude/settings{kind}.json"
            for at in (project.top, project.root)
            for kind in ("", ".local")
        )
        return [read_config(file) for file in files if os.access(file, os.R_OK)]

    def _servers(self, configs: Sequence[Mapping[str, Any]], hosts: Sequence[str]) -> dict[str, Server]:
        kept, passed = {}, self._terms.env or ()
        for name, server in servers_in(configs, self._layout.servers, self._home).items():
            why = why_not(server, hosts, self._keys)
            if not why and (script := self._script(server)) and not self._may_show(script):
                why = "its script is left out"
            if why:
                self._left_out.append(f"MCP server {some([name])}: {why}")
                continue
            kept[name] = server.with_only(passed)
            if missing := [each for each in server.variables if each not in passed]:
                self._left_out.append(f"{some(missing)} for MCP server {some([name])} (list it in env:)")
        if kept:
            self._brought.append(f"MCP servers: {some(kept, 12)}")
        return kept

    def _script(self, server: Server) -> Path | None:
        """The one file that a server of the user's own making starts from, unless the stage has it."""
        words = [*server.argv[:1], *[word for word in server.argv[1:] if word.endswith(_SCRIPTS)][:1]]
        path = next(filter(os.path.isabs, reversed(words)), "")
        top = str(self._settings.project.top)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return None
        is_staged = within(os.path.realpath(path), top) or within(os.path.normpath(path), top)
        return None if is_staged else Path(os.path.normpath(path))

    def _may_show(self, script: Path) -> bool:
        """Any script is searched, since a wrapper often sets a token. A compiled program is not."""
        if self._is_hidden(os.path.realpath(script), b""):
            self._leave(script, "a credential")
            return False
        with script.open("rb") as file:
            is_compiled = file.read(4) in _COMPILED
        return is_compiled or self._copy(script) is not None

    def _place(self, name: str) -> tuple[Path, str]:
        """Where it is, and where it goes below the sandbox's HOME."""
        if name.startswith("~/"):
            return self._home / name[2:], name[2:]
        return self._folder / name, f"{self._layout.folder}/{name}"

    def _leave(self, path: Path, why: str) -> None:
        shown = f"~/{path.relative_to(self._home)}" if path.is_relative_to(self._home) else str(path)
        self._left_out.append(f"{some([shown])}: {why}")


def _names_in(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name not in _NOT_COPIED and name.isprintable()]
    except OSError:
        return []
