"""Holding a caller's arguments to the annotations, so that a slip is an error here and not in the journal."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec, TypeVar

import msgspec

from pactrun.core.errors import UsageError

P = ParamSpec("P")
R = TypeVar("R")

Names = str | Sequence[str]
"""Several, or only one."""

_PARSED_LATER = ("self", "contract", "budget", "terms")


def checked(operation: Callable[P, R]) -> Callable[P, R]:
    @wraps(operation)
    def call(*given: P.args, **named: P.kwargs) -> R:
        for name, value in inspect.signature(operation).bind(*given, **named).arguments.items():
            if name not in _PARSED_LATER:
                try:
                    msgspec.convert(value, operation.__annotations__[name])
                except msgspec.ValidationError as error:
                    raise UsageError(f"{operation.__name__}(): {name} is wrong. {error}.") from None
        return operation(*given, **named)

    return call


def several(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
