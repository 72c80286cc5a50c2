"""Which actions deserve a person's look even in an unattended job.

This reads a command the way a person skims it, so it can be fooled. The sandbox is the barrier.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence

from pactrun.backends.builtin.actions import Action, Shell

_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish"}
_WRAPPERS = {
    "env",
    "command",
    "exec",
    "nice",
    "nohup",
    "time",
    "timeout",
    "xargs",
    "setsid",
    "stdbuf",
    "busybox",
}
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
_ALWAYS = {
    **dict.fromkeys(("sudo", "su", "doas", "pkexec"), "runs as another user"),
    **dict.fromkeys(("mkfs", "shred", "wipefs", "fdisk"), "destroys data"),
    **dict.fromkeys(("shutdown", "reboot", "halt", "poweroff"), "stops the machine"),
}
_FETCH, _INTERPRETER = r"\b(curl|wget)\b", r"\b((ba|da|z|k)?sh|python[\d.]*|perl|ruby|node|eval)\b"
_RUNS_A_DOWNLOAD = re.compile(
    rf"{_FETCH}[^;\n]*\|[^;\n|]*{_INTERPRETER}|{_INTERPRETER}[^;\n|]*([$<]\(|`)\s*{_FETCH}"
)
_DEPTH = 8


def danger(action: Action) -> str | None:
    """Why `action` is HIGH risk, or None."""
    return next(_dangers(action.argv, _DEPTH), None) if isinstance(action, Shell) else None


def _dangers(argv: Sequence[str], depth: int) -> Iterator[str]:
    while argv and (argv[0] in _KEYWORDS or re.match(r"\w+=", argv[0])):
        argv = argv[1:]
    if not argv:
        return
    if not depth:
        yield "is wrapped too deeply to read"
        return
    program, rest = os.path.basename(argv[0]), argv[1:]
    letters = "".join(word[1:] for word in rest if re.fullmatch(r"-[A-Za-z]+", word))
    if program.partition(".")[0] in _ALWAYS:
        yield _ALWAYS[program.partition(".")[0]]
    elif program == "rm" and ("r" in letters.lower() or "--recursive" in rest):
        yield "deletes whole folders"
    elif program == "chmod" and any(
        re.fullmatch(r"0?[0-7]?[0-7]{2}[2367]|[ug]*[ao][ugo]*[+=]r?w.*|.*\+s", w) for w in rest
    ):
        yield "opens files to every user"
    elif program == "dd" and any(word.startswith("of=/dev/") and word != "of=/dev/null" for word in rest):
        yield "writes to a device"
    elif program == "git" and (
        "clean" in rest or "--hard" in rest or ("push" in rest and "f" in letters) or "--force" in rest
    ):
        yield "discards work"
    elif program == "find" and "-delete" in rest:
        yield "deletes every file that it finds"
    elif program in _WRAPPERS or program == "find":
        # Where a wrapper's own options end is its own business, so try each word as the program.
        for start, word in enumerate(rest[:64]):
            if " " in word and program == "env":
                yield from _script_dangers(word, depth - 1)
            elif os.path.basename(word) not in _WRAPPERS:
                yield from _dangers(rest[start:], depth - 1)
    elif program == "eval" or (program in _SHELLS and "c" in letters):
        yield from _script_dangers("\n".join(rest) if program in _SHELLS else " ".join(rest), depth - 1)


def _script_dangers(script: str, depth: int) -> Iterator[str]:
    if _RUNS_A_DOWNLOAD.search(script[:20_000]):
        yield "runs a download"
    lexer = shlex.shlex(script.replace("\\\n", ""), posix=True, punctuation_chars=";&|()`\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = re.findall(r"[;&|()`\n]|[^\s;&|()`'\"]+", script)
    command: list[str] = []
    for word in (*words, ";"):
        if word and not word.strip(";&|()`\n"):
            yield from _dangers(command, depth)
            command = []
        else:
            command.append(word)
            if depth and word != script and ("$(" in word or "`" in word):
                yield from _script_dangers(word, depth - 1)
