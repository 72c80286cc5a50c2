"""Where each agent keeps its user's set-up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Layout(NamedTuple):
    folder: str
    """Below HOME."""
    moved: Mapping[str, str]
    """The variables that move it, each with its path below the folder that the variable names."""
    parts: Mapping[str, Sequence[str]]
    """Files and folders in it, by what they hold. One that starts with ~/ is below HOME."""
    configs: tuple[str, ...]
    """The files that list MCP servers."""
    servers: str
    """The key of that list."""
    never: Mapping[str, str]
    """What is left out, by the name of its file."""


_SHARED_SKILLS = ("skills", "~/.agents/skills")
LAYOUTS = {
    "claude": Layout(
        ".claude",
        {"CLAUDE_CONFIG_DIR": ""},
        {
            "instructions": ("CLAUDE.md",),
            "rules": ("rules",),
            "skills": ("skills",),
            "commands": ("commands",),
            "subagents": ("agents",),
        },
        ("~/.claude.json",),
        "mcpServers",
        {"settings.json": "settings and hooks", "plugins": "plugins", "output-styles": "output styles"},
    ),
    "codex": Layout(
        ".codex",
        {"CODEX_HOME": ""},
        {
            "instructions": ("AGENTS.md", "AGENTS.override.md"),
            "skills": _SHARED_SKILLS,
            "commands": ("prompts",),
            "subagents": ("agents",),
        },
        ("config.toml",),
        "mcp_servers",
        {"config.toml": "settings", "hooks.json": "hooks", "plugins": "plugins", "rules": "command rules"},
    ),
    "gemini": Layout(
        ".gemini",
        {"GEMINI_CLI_HOME": ".gemini"},
        {
            "instructions": ("GEMINI.md",),
            "skills": _SHARED_SKILLS,
            "commands": ("commands",),
            "subagents": ("agents",),
        },
        ("settings.json",),
        "mcpServers",
        {"settings.json": "settings and hooks", "extensions": "extensions"},
    ),
    "qwen": Layout(
        ".qwen",
        {"QWEN_HOME": ""},
        {
            "instructions": ("QWEN.md",),
            "skills": _SHARED_SKILLS,
            "commands": ("commands",),
            "subagents": ("agents",),
        },
        ("settings.json",),
        "mcpServers",
        {"settings.json": "settings and hooks", "extensions": "extensions"},
    ),
    "opencode": Layout(
        ".config/opencode",
        {"OPENCODE_CONFIG_DIR": "", "XDG_CONFIG_HOME": "opencode"},
        {
            "instructions": ("AGENTS.md",),
            "skills": ("skill", *_SHARED_SKILLS),
            "commands": ("command", "commands"),
            "subagents": ("agent", "agents"),
        },
        ("opencode.json", "opencode.jsonc"),
        "mcp",
        {"opencode.json": "settings", "opencode.jsonc": "settings", "plugins": "plugins"},
    ),
}
