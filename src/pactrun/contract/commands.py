"""Telling a command from other code, and finding the commands in a fence."""

import re
import shlex

from pactrun.contract.blocks import Block
from pactrun.contract.inline import ODD_SPACE
from pactrun.contract.source import Source

SHELLS = ("sh", "bash", "shell", "zsh", "dash")
TRANSCRIPTS = ("console", "shell-session", "sh-session", "terminal")

_TOOLS = re.compile(
    r"(?:pytest|python3?|uv|tox|ruff|mypy|make|just|npm|npx|pnpm|yarn|bun|node|cargo|go|mvn|gradle|dotnet"
    r"|bundle|git|grep|test|curl|sh|bash|\./\S+)(?:\s|$)"
)
_NOT_A_PROGRAM = re.compile(
    r"[-@<#/]*$|[-@<#]|(?:GET|POST|PUT|PATCH|DELETE|SELECT|def|class|function|fn|func|import|const|let)\s"
    r"|[\w.:]+\(|\w+://|[\w.]+:\s|[\w.]+ [=!]?= |\{[\"']|\d+(?:\s|$)"
)
_SHARES_STATE = re.compile(
    r"<<|(?:^|[;&|(])\s*(?:(?:cd|pushd|export|unset|set|source|trap|umask|exec|exit|eval|alias|read|\."
    r"|if|for|while|until|case)(?:\s|$)|\w+=\S*\s*(?:$|[;&])|\w+=[\"'$`])|[({|&]\s*$|^\s*[)}]|\$[?!]"
)


def is_command(code: str, *, expected: bool) -> bool:
    """Whether `code` is more than a path or a symbol. `expected`: the words around it say that it runs."""
    code = code.strip()
    if _NOT_A_PROGRAM.match(code):
        return False
    if re.search(r"[\s;|&>]", code) or re.fullmatch(r"[a-z][a-z0-9-]*|(?:\.|(?:/usr)?/bin)/[^*]*[^/*]", code):
        return True
    return expected and bool(
        re.fullmatch(r"[^*]*\.(?:sh|bash)|(?:.*/)?(?:[s.]?bin|scripts?|tools|\.?ci)/[^*]*\w", code)
    )


def names_a_tool(text: str) -> bool:
    return bool(_TOOLS.match(text))


def fence_text(source: Source, fence: Block) -> str:
    if not fence.closed:
        raise source.error(
            fence.start, "this fence is never closed. Close it, and indent each line of it alike."
        )
    return fence.text


def fence_checks(script: str) -> list[str]:
    """The checks in a shell fence. Any line that fails must fail one, and `sh -c` reports only the last."""
    lines = re.split(r"(?<!\\)\n", script.strip("\n"))
    if lines[0].startswith("$ ") or (lines[0].startswith("#") and "\n$ " in script):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    commands = [line.strip() for line in lines if line.strip() and not line.lstrip().startswith("#")]
    if len(commands) < 2 or all(map(_stands_alone, commands)):
        return commands
    return ["\n".join(["set -e", *lines])]


def _stands_alone(line: str) -> bool:
    if len(line) > 2000 or _SHARES_STATE.search(line):
        return False
    try:
        shlex.split(line, comments=True)
    except ValueError:
        return False
    return True


def warn_of_typography(source: Source, line: int, command: str) -> None:
    if found := re.search(rf"(?<![^\s=])[“‘]|{ODD_SPACE}| [–—]\w", command):
        source.warn(line, f"the command holds {found[0].strip(' ')!a}, which the shell reads as plain text.")
