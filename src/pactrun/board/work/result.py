"""How one command ended on one commit."""

from msgspec import Struct


class NotRun(Exception):
    """The result is not known, and nothing may be run to learn it."""


class Result(Struct, frozen=True):
    passed: bool
    ending: str
    output: str
    finished: bool = True
    """False if the command could not start, or was stopped. That says nothing about the code."""
    failed_tests: tuple[str, ...] = ()
