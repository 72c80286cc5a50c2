"""The things that an agent may ask its host to do."""

import json
import re
import shlex
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, to_builtins

from pactrun.sandbox.policy import Command

_FILE_TOOL_SECONDS = 60

Name = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class _Action(Struct, frozen=True, tag_field="action"):
    pass


class FileWrite(_Action, frozen=True, tag="file_write"):
    path: Name
    content: str


class FileEdit(_Action, frozen=True, tag="file_edit"):
    path: Name
    old: str
    new: str


class FileMove(_Action, frozen=True, tag="file_move"):
    path: Name
    to: Name


class FileDelete(_Action, frozen=True, tag="file_delete"):
    path: Name


class Shell(_Action, frozen=True, tag="shell"):
    argv: Annotated[tuple[Annotated[str, Meta(pattern=r"^[^\x00]*$")], ...], Meta(min_length=1)]


class BrowserOpen(_Action, frozen=True, tag="browser_open"):
    url: Name


class BrowserRead(_Action, frozen=True, tag="browser_read"):
    pass


class BrowserClick(_Action, frozen=True, tag="browser_click"):
    target: Name


class BrowserFill(_Action, frozen=True, tag="browser_fill"):
    target: Name
    text: str


class BrowserTool(_Action, frozen=True, tag="browser_tool"):
    name: Name
    input: dict[str, Any] | str = {}
    """An object, or one as JSON text: a schema that a provider enforces cannot leave an object open."""


FileAction = FileWrite | FileEdit | FileMove | FileDelete
BrowserAction = BrowserOpen | BrowserRead | BrowserClick | BrowserFill | BrowserTool
Action = FileAction | Shell | BrowserAction


def name_of(action: Action) -> str:
    return str(action.__struct_config__.tag)


def target_of(action: Action) -> str:
    match action:
        case Shell():
            return " ".join(map(_quoted, action.argv))
        case FileMove():
            return f"{action.path} → {action.to}"
        case BrowserOpen():
            return action.url
        case BrowserRead():
            return "the page"
        case BrowserClick() | BrowserFill():
            return action.target
        case BrowserTool():
            given = action.input if isinstance(action.input, str) else json.dumps(action.input)
            return f"{action.name} {given}"
        case _:
            return action.path


def _quoted(word: str) -> str:
    """As a shell would read it back, with the quotes that need the fewest escapes."""
    if "'" not in word:
        return shlex.quote(word)
    single = "'" + word.replace("'", r"'\''") + "'"
    double = '"' + re.sub(r'["$`\\]', r"\\\g<0>", word) + '"'
    # An interactive shell expands ! between double quotes, and no escape there is portable.
    return single if "!" in word else min(double, single, key=len)


def file_tool(request: FileAction | dict[str, Any]) -> Command:
    """The command that has file_tools.py carry out `request`."""
    from pactrun.sandbox.launchers import PYTHON

    stdin = json.dumps(to_builtins(request)).encode()
    return Command((*PYTHON, "-c", _file_tools_source()), stdin=stdin, timeout=_FILE_TOOL_SECONDS)


@cache
def _file_tools_source() -> str:
    return Path(__file__).with_name("file_tools.py").read_text(encoding="utf-8")
