"""The user's instructions, skills, commands, subagents and MCP servers for an agent, without credentials.

Only what is named here is copied. Settings never are: they hold keys, hooks and other addresses.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from pactrun.agents.cli.credentials import line_with_credential
from pactrun.agents.cli.mcp_servers import Server, read_config, servers_in, why_not
from pactrun.core.change import within
from pactrun.core.errors import UsageError
from pactrun.core.text import size, some
from pactrun.models.keys import secret_values
from pactrun.settings.sources import Settings
from pactrun.settings.terms import Terms
from pactrun.stage.secrets import KEY_FILE, rules_for

_ITEM_BYTES, _ITEM_FILES, _ALL_BYTES = 10 << 20, 2_000, 64 << 20
_NOT_COPIED = {".git", ".venv", "node_modules", "__pycache__", ".DS_Store", ".system"}
_IMPORT = re.compile(r"(?<!\S)@(\S+\.md)\b")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".jar")


class _Layout(NamedTuple):
    folder: str
    """Below HOME, unless `variable` names another."""
    variable: str | None
    parts: Mapping[str, Sequence[str]]
    """Files and folders in it, by what they hold. One that starts with ~/ is below HOME."""
    servers: str
    """The file that lists MCP servers."""
    never: Mapping[str, str]
    """What is left out, by the name of its file."""


_SHARED_SKILLS = ("skills", "~/.agents/skills")
_LAYOUTS = {
    "claude": _Layout(
        ".claude",
        "CLAUDE_CONFIG_DIR",
        {
            "instructions": ("CLAUDE.md",),
            "rules": ("rules",),
            "skills": ("skills",),
            "commands": ("commands",),
            "subagents": ("agents",),
        },
        "~/.claude.json",
        {"settings.json": "settings and hooks", "plugins": "plugins", "output-styles": "output styles"},
    ),
    "codex": _Layout(
        ".codex",
        "CODEX_HOME",
        {
            "instructions": ("AGENTS.md", "AGENTS.override.md"),
            "skills": _SHARED_SKILLS,
            "commands": ("prompts",),
            "subagents": ("agents",),
        },
        "config.toml",
        {"config.toml": "settings", "hooks.json": "hooks", "plugins": "plugins", "rules": "command rules"},
    ),
    "gemini": _Layout(
        ".gemini",
        None,
        {
            "instructions": ("GEMINI.md",),
            "skills": _SHARED_SKILLS,
            "commands": ("commands",),
            "subagents": ("agents",),
        },
        "settings.json",
        {"settings.json": "settings and hooks", "extensions": "extensions"},
    ),
    "qwen": _Layout(
        ".qwen",
        "QWEN_HOME",
        {
            "instructions": ("QWEN.md",),
            "skills": _SHARED_SKILLS,
            "commands": ("commands",),
            "subagents": ("agents",),
        },
        "settings.json",
        {"settings.json": "settings and hooks", "extensions": "extensions"},
    ),
    "opencode": _Layout(
        ".config/opencode",
        "OPENCODE_CONFIG_DIR",
        {
            "instructions": ("AGENTS.md",),
            "skills": ("skill", *_SHARED_SKILLS),
            "commands": ("command", "commands"),
            "subagents": ("agent", "agents"),
        },
        "opencode.json",
        {"opencode.json": "settings", "opencode.jsonc": "settings", "plugins": "plugins"},
    ),
}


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
    return _Gathering(settings, _LAYOUTS[program], terms).all(hosts)


class _TooLarge(Exception):
    pass


class _Gathering:
    def __init__(self, settings: Settings, layout: _Layout, terms: Terms) -> None:
        self._settings, self._layout, self._terms = settings, layout, terms
        self._home = Path(settings.environ.get("HOME") or Path.home())
        self._moved = settings.environ.get(layout.variable or "")
        self._folder = Path(self._moved or self._home / layout.folder)
        self._rules, self._keys = rules_for(settings, terms.hide or ()), secret_values(settings)
        self._files: dict[str, Copy] = {}
        self._room = _ALL_BYTES
        self._brought: list[str] = []
        self._left_out: list[str] = []

    def all(self, hosts: Sequence[str]) -> OwnSetup:
        for kind, names in self._layout.parts.items():
            if items := [item for name in names for item in self._part(kind, name)]:
                self._brought.append(f"{kind}: {some(dict.fromkeys(items), 12)}")
        servers = self._servers(hosts)
        scripts = tuple(filter(None, map(self._script, servers.values())))
        if never := [
            what for name, what in self._layout.never.items() if os.path.exists(self._folder / name)
        ]:
            self._left_out.append(", ".join(dict.fromkeys(never)))
        return OwnSetup(
            self._files, servers, scripts, self._denied(), tuple(self._brought), tuple(self._left_out)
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
            imported = self._home / name[2:] if from_home else source.parent / name
            place = os.path.normpath(name[2:] if from_home else os.path.join(os.path.dirname(target), name))
            if not place.startswith(("/", "../")):
                yield from self._instructions(imported, place)
            elif os.path.isfile(imported):
                self._leave(imported, "it is imported by a path that does not start with ~/")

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

    def _servers(self, hosts: Sequence[str]) -> dict[str, Server]:
        name, project = self._layout.servers, self._settings.project
        # Claude Code keeps this file beside its folder, unless that has been moved.
        file = self._place(name.removeprefix("~/") if self._moved else name)[0]
        if file.stem == "opencode" and os.path.exists(commented := file.with_suffix(".jsonc")):
            file = commented
        try:
            listed = servers_in(file, (str(project.top), str(project.root)))
        except UsageError as error:
            self._left_out.append(f"MCP servers: {error}")
            return {}
        kept, passed = {}, self._terms.env or ()
        for name, server in listed.items():
            if why := why_not(server, hosts, self._keys):
                self._left_out.append(f"MCP server {some([name])}: {why}")
                continue
            kept[name] = server.with_only(passed)
            if missing := [each for each in server.variables if each not in passed]:
                self._left_out.append(f"{some(missing)} for MCP server {some([name])} (list it in env:)")
        if kept:
            self._brought.append(f"MCP servers: {some(kept, 12)}")
        return kept

    def _denied(self) -> tuple[str, ...]:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            rules = read_config(self._folder / "settings.json")["permissions"]
            return tuple(
                each for kind in ("deny", "ask") for each in rules.get(kind, ()) if each.startswith("mcp__")
            )
        return ()

    def _script(self, server: Server) -> str | None:
        """The one file that a server of the user's own making starts from."""
        words = (word for at, word in enumerate(server.argv) if not at or word.endswith(_SCRIPTS))
        path = next((word for word in reversed(list(words)[:2]) if os.path.isabs(word)), None)
        if not path or not os.path.isfile(path) or not os.access(path, os.R_OK):
            return None
        top = str(self._settings.project.top)
        if within(os.path.realpath(path), top) or within(os.path.normpath(path), top):
            return None  # The stage has it.
        if self._is_hidden(os.path.realpath(path), b""):
            return None
        is_checked = path.endswith(_SCRIPTS) and os.path.getsize(path) < _ITEM_BYTES
        return None if is_checked and not self._copy(Path(path)) else os.path.normpath(path)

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
