"""Doctests stand in the code itself, so no tree has the base's on the new code. Their text is compared."""

import re

_PYTHON = r"(?m)^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>>|\"\"\"|'''|$)).*)*"
_RUST = r"(?ms)^[ \t]*//[/!] ?```.*?```"


def keeps_examples(before: str, after: str) -> bool:
    return _examples(before) <= _examples(after)


def _examples(source: str) -> set[str]:
    return {
        " ".join(example.split()) for pattern in (_PYTHON, _RUST) for example in re.findall(pattern, source)
    }
