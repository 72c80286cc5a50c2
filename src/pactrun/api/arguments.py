"""Holding a caller's arguments to the annotations, so that a slip is an error here and not in the journal."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import msgspec

from pactrun.core.errors import UsageError
from pactrun.core.text import one_line

P = ParamSpec("P")
R = TypeVar("R")

Names = str | Sequence[str]
"""Several, or only one."""

_PARSED_LATER = ("self", "budget", "terms")


def checked(operation: Callable[P, R]) -> Callable[P, R]:
    @wraps(operation)
    def call(*given: P.args, **named: P.kwargs) -> R:
        for name, value in inspect.signature(operation).bind(*given, **named).arguments.items():
            if name == "contract":
                _check_source(value)
            elif name == "contracts":
                if isinstance(value, str) or not all(isinstance(each, Path) for each in several_paths(value)):
                    raise UsageError(f"{operation.__name__}(): contracts is a Path, or a list of them.")
            elif name not in _PARSED_LATER:
                try:
                    msgspec.convert(value, operation.__annotations__[name])
                except msgspec.ValidationError as error:
                    raise UsageError(f"{operation.__name__}(): {name} is wrong. {error}.") from None
        return operation(*given, **named)

    return call


def several(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def several_paths(paths: Path | Sequence[Path]) -> Sequence[Path]:
    return paths if isinstance(paths, list | tuple) else [paths]  # type: ignore[list-item]


def _check_source(source: object) -> None:
    if not isinstance(source, str | Path):
        raise UsageError(f"A contract is a Path and a task is a str, not {type(source).__name__}.")
    if isinstance(source, str) and re.fullmatch(r"(?i)\S+\.(md|markdown)", source):
        raise UsageError(f'A str is a task. To run that contract, pass Path("{one_line(source)}").')
