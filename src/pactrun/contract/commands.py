"""Telling a command from other code, and finding the commands in a fence."""

import re

from pactrun.contract.blocks import Block
from pactrun.contract.inline import ODD_SPACE
from pactrun.contract.source import Source

SHELLS = ("sh", "bash", "shell", "zsh", "dash")
TRANSCRIPTS = ("console", "shell-session", "sh-session", "terminal")

_TOOLS = frozenset(
    "pytest python python3 uv tox ruff mypy make just npm npx pnpm yarn bun node cargo go mvn gradle "  # noqa: SIM905
    "dotnet bundle git grep test curl sh bash".split()
)
_KEYWORDS = frozenset(
    "GET POST PUT PATCH DELETE SELECT def class function fn func import const let".split()  # noqa: SIM905
)
# A call, a URL, `key: value`, an assignment or a comparison, JSON.
_EXPRESSION = r"[\w.:]+\(|\w+://|[\w.]+:\s|[\w.]+ [=!]?= |\{[\"']"
# `make`, `./build` or `/usr/bin/true`.
_PROGRAM = r"[a-z][a-z0-9-]*|(?:\.|(?:/usr)?/bin)/[^*]*[^/*]"
# `check.sh`, or a file in a folder such as bin/ or scripts/.
_SCRIPT = r"[^*]*\.(?:sh|bash)|(?:.*/)?(?:[s.]?bin|scripts?|tools|\.?ci)/[^*]*\w"

_COMMAND_START = r"(?:^|[;&|(])\s*"
_SHARES_STATE = (
    rf"{_COMMAND_START}(?:cd|pushd|export|unset|set|source|trap|umask|exec|exit|eval|alias|read|\.)(?:\s|$)"
    rf"|{_COMMAND_START}(?:if|for|while|until|case)(?:\s|$)"
    rf"|{_COMMAND_START}\w+=(?:\S*\s*(?:$|[;&]|\s#)|[\"'$`])"  # a variable is set
    r"|<<"  # a heredoc
    r"|[({|&]\s*(?:\s#.*)?$|^\s*[)}]"  # it goes on in the next line, or ends a group
    r"|\$[?!]"  # the last command's status or process
)
# An opening curly quote, a non-breaking space, or a dash where a flag's hyphens were.
_TYPOGRAPHY = rf"(?<![^\s=])[“‘]|{ODD_SPACE}| [–—]\w"


def is_command(code: str, *, expected: bool) -> bool:
    """Whether `code` is more than a path or a symbol. `expected`: the words around it say that it runs."""
    code = code.strip()
    if not code.strip("-@<#/") or code.startswith(("-", "@", "<", "#")):
        return False
    first, *arguments = code.split(maxsplit=1)
    if first.isdecimal() or (arguments and first in _KEYWORDS) or re.match(_EXPRESSION, code):
        return False
    if arguments or any(operator in code for operator in ";|&>") or re.fullmatch(_PROGRAM, code):
        return True
    return expected and bool(re.fullmatch(_SCRIPT, code))


def without_prompt(command: str) -> str:
    """People copy the shell's prompt with a command, and no command starts that way."""
    return command.removeprefix("$ ")


def names_a_tool(text: str) -> bool:
    first = re.split(r"\s", text, maxsplit=1)[0]
    return first in _TOOLS or (first.startswith("./") and first != "./")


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
    if len(commands) < 2 or all(map(stands_alone, commands)):
        return commands
    return ["\n".join(["set -e", *lines])]


def stands_alone(line: str) -> bool:
    """Whether `line` leaves nothing behind that a later line of its script could need."""
    import shlex

    if len(line) > 2000 or re.search(_SHARES_STATE, line):
        return False
    try:
        shlex.split(line, comments=True)
    except ValueError:
        return False
    return True


def warn_of_typography(source: Source, line: int, command: str) -> None:
    if not command.isascii() and (found := re.search(_TYPOGRAPHY, command)):
        source.warn(line, f"the command holds {found[0].strip(' ')!a}, which the shell reads as plain text.")
