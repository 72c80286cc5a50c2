"""Which compilers and type checkers a project uses, how to run each, and how to read its errors."""

import posixpath
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pactrun.board.work.tree import Tree
from pactrun.core.change import parents

_NOT_OWN = re.compile(r"(^|/)(vendor|node_modules|testdata|fixtures?|third_party|templates?)/")
_ENTERING = "pact: in "
_ERROR = re.compile(
    r"(?:vet: )?\s*(?P<path>[^\s:(][^:]*?\.\w+)(?::|\()(?P<line>\d+)(?:[:,]\d+)?\)?(?::| -) (?P<message>.+)"
)
_NO_ERROR = re.compile(r"(warning|note|help|information)\b|too many errors|other declaration of")
_NOT_DOWNLOADED = re.compile(
    r"missing go\.sum entry|module lookup disabled|updates to go\.mod needed"
    r"|dial tcp|offline mode|--offline was specified"
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
_MYPY_CONFIGS = {"mypy.ini": b"", ".mypy.ini": b"", "pyproject.toml": b"[tool.mypy", "setup.cfg": b"[mypy"}


class Compiler(NamedTuple):
    program: str
    manifests: dict[str, bytes]
    """A folder is one of its projects if it has a file of such a name, which holds these words."""
    inputs: tuple[str, ...]
    """How the names of the files that it reads end."""
    command: str
    """For `sh`, in a project's folder, with the program as $1."""
    unparsed: str
    """Matches an error after which it looks no further."""
    installed_in: tuple[str, ...] = ()
    nests: bool = False
    """Whether a project inside another has to be checked by itself."""


COMPILERS = (
    Compiler(
        "go",
        {"go.mod": b""},
        (".go", "go.mod", "go.work"),
        # vet also reads the tests, but stops at a package's first error.
        '"$1" build -buildvcs=false -gcflags=-e -o /dev/null ./...; "$1" vet ./...',
        r"syntax error|expected (\W|declaration|operand)",
        nests=True,
    ),
    Compiler(
        "cargo",
        {"Cargo.toml": b""},
        (".rs", "Cargo.toml"),
        # Its cache outlasts a tree, and goes by times: so every source has to be newer than the last run.
        "find . -name target -prune -o -name '*.rs' -exec touch {} +;"
        ' CARGO_TARGET_DIR="$HOME/target" "$1" check --offline --workspace --all-targets'
        " --keep-going --quiet --message-format=short",
        r"error: (expected|unexpected|mismatched closing|this file contains)",
    ),
    Compiler(
        "tsc",
        {"tsconfig.json": b""},
        (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".json"),
        """if grep -q '"references"' tsconfig.json; then "$1" --build --force --pretty false;"""
        ' else "$1" --noEmit --pretty false; fi',
        r"error TS1[01]\d\d",
        ("node_modules/.bin",),
        nests=True,
    ),
    Compiler(
        "mypy",
        _MYPY_CONFIGS,
        (".py", ".pyi"),
        # Its cache outlasts a tree, and goes by whole seconds: so a run has to last for one.
        'export MYPY_CACHE_DIR="$HOME/mypy"; sleep 1 & said=$("$1" --no-pretty 2>&1); code=$?; wait;'
        # Without a target in its config, it asks for one.
        ' case $said in *"Missing target"*) "$1" --no-pretty .;;'
        ' *) printf "%s\\n" "$said"; exit $code;; esac',
        r".*\[syntax\]",
        (".venv/bin", "venv/bin"),
    ),
    Compiler(
        "pyright",
        {"pyrightconfig.json": b"", "pyproject.toml": b"[tool.pyright"},
        (".py", ".pyi"),
        'if [ -x .venv/bin/python ]; then "$1" --pythonpath .venv/bin/python; else "$1"; fi',
        "(?!)",
        (".venv/bin", "venv/bin", "node_modules/.bin"),
    ),
)


class Error(NamedTuple):
    path: str
    line: int
    message: str

    @property
    def key(self) -> tuple[str, str]:
        """The same, however the lines move."""
        return self.path, re.sub(r"(line |\.\w+:)\d+(:\d+)?", r"\1", self.message)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


def projects_of(compiler: Compiler, tree: Tree) -> set[str]:
    """Their folders."""
    found = {
        posixpath.dirname(path)
        for name, words in compiler.manifests.items()
        for path in tree.named(name)
        if not _NOT_OWN.search(path) and (not words or words in tree.source(path))
    }
    return {each for each in found if compiler.nests or not each or found.isdisjoint(["", *parents(each)])}


def script_for(compiler: Compiler, folders: Sequence[str], worktree: Path, search: str | None) -> str | None:
    """What checks all of `folders`. None if the program is neither installed in `worktree` nor on PATH."""
    lines = []
    for folder in folders:
        places = (
            posixpath.join(up, at, compiler.program)
            for up in (folder, *parents(folder), "")
            for at in compiler.installed_in
        )
        own = next((each for each in places if (worktree / each).exists()), None)
        if own or shutil.which(compiler.program, path=search):
            program = f'"$PWD"/{shlex.quote(own)}' if own else compiler.program
            there, entering = shlex.quote(f"./{folder}"), shlex.quote(_ENTERING + folder)
            run = f"(set -- {program}; echo {entering}; cd {there}; {compiler.command})"
            lines.append(f"[ ! -d {there} ] || {run} || failed=1")
    # In a shell of its own, since a check's stops at the first command that fails.
    return shlex.join(["/bin/sh", "-c", "\n".join(["failed=0", *lines, "exit $failed"])]) if lines else None


def lacks_dependencies(output: str) -> bool:
    """Then the compiler has looked at none of the code, and gives the same error for any tree."""
    return bool(_NOT_DOWNLOADED.search(output))


def errors_in(output: str) -> list[Error]:
    """Each once, though several targets or projects may report it."""

    def read() -> Iterator[Error]:
        folder = ""
        for line in output.splitlines():
            if f"{line} ".startswith(_ENTERING):
                folder = line[len(_ENTERING) :]
            elif (found := _ERROR.fullmatch(line)) and not _NO_ERROR.match(found["message"]):
                # pyright indents a whole path, of which the runner has left what follows the worktree's.
                path = posixpath.normpath(
                    posixpath.join("" if line.startswith(" ") else folder, found["path"])
                )
                yield Error(path, int(found["line"]), found["message"].strip())

    return list(dict.fromkeys(read()))


def new_errors(merged: Sequence[Error], *sides: Sequence[Error]) -> list[Error]:
    """Those that no side has alone. One that has only moved with its file is not new."""
    known: Counter[tuple[str, str]] = Counter()
    for side in sides:
        known |= Counter(each.key for each in side)
    surplus = Counter(_gist(each.key) for each in merged) - Counter(map(_gist, known.elements()))
    return [each for each in merged if each.key not in known and surplus[_gist(each.key)]]


def _gist(key: tuple[str, str]) -> str:
    """The message, without the types that it spells out. If both sides add a field, the merge rewords it."""
    return _QUOTED.sub(lambda quoted: "" if set(quoted[0]) & set("{|(") else quoted[0], key[1])
