"""Making a check fail when a command in it did, and only then.

`pipefail` alone also fails a writer whose reader had seen enough, and a `grep` that counted no line.
So those commands are wrapped in the functions of `inside/shell.sh`.
"""

import re

_PIPE = r"(?<!\|)\|(?!\|)"
# With pipefail, `! a | grep -q bad` would pass whenever `a` fails.
_PIPE_AS_CONDITION = rf"(?:^|[\s;&|(])(?:!|if|elif|while|until)\s+(?:[{{(].*|(?:>&|[^;&\n])*){_PIPE}"
_LITERAL = r"""(?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*|<<.*"""
_READER = rf"{_PIPE}\s*(?=(?:head|[ef]?grep|rg|sed|awk)(?![^\s;&|)]))"
_ARGUMENTS = r"[^|;&()\n]*"
_COUNTS = rf"{_ARGUMENTS} (?:-[a-zA-Z]*c[a-zA-Z]*|--count) {_ARGUMENTS}"
_COUNTER = (
    rf"(?:^|[|;&(\n])\s*(?=[ef]?grep(?= )(?:{_ARGUMENTS}\|\s*wc\b|{_COUNTS}{_PIPE}))"
    rf"|=\$\(\s*(?:[^()\n]*{_PIPE}\s*)?(?=[ef]?grep(?= ){_COUNTS}\)(?!\s*(?:&&|\|\|)))"
)


def needs_pipefail(script: str) -> bool:
    return bool(re.search(_PIPE, script)) and not re.search(_PIPE_AS_CONDITION, script)


def wrapped(script: str, *, pipefail: bool) -> str:
    """`script`, with each reader that may leave early and each `grep` that counts behind its function."""
    bare = _without_literals(script)
    if re.search(r"\besac\b", bare):  # There a bar also parts patterns.
        return script
    found = {match.end(): "pact_read " for match in re.finditer(_READER, bare) if pipefail}
    found |= {match.end(): "pact_count " for match in re.finditer(_COUNTER, bare)}
    for at in sorted(found, reverse=True):
        script = script[:at] + found[at] + script[at:]
    return script


def past_failed_tests(script: str) -> str:
    """`pytest && ruff check` as a script that reaches the linter though tests fail. Only for a plain list."""
    bare = _without_literals(script)
    if re.search(r"[({`]|\|\||\|\s*\n|\$\?|\b(?:fi|done|esac)\b", bare) or "<<" in script:
        return script
    spans = (match.span() for match in re.finditer(r"(?:(?!&&)[^;\n])+|&&", bare))
    commands = [script[start:end].strip() for start, end in spans]
    commands = [each for each in commands if each not in ("", "&&") and not each.startswith("#")]
    if len(commands) < 2:
        return script
    lines = (f"if {each}\nthen pact_ended 0; else pact_ended $?; fi" for each in commands)
    return "\n".join([*lines, "exit ${pact_status:-0}"])


def _without_literals(script: str) -> str:
    """The same length, so that a place in one is a place in the other."""
    return re.sub(_LITERAL, lambda text: "_" * len(text[0]), script)
