"""Errors that a person should read, split by what they can do about them.

A message says what happened, where, and what to do next.
"""


class PactError(Exception):
    """Pact would not, or could not, do what was asked."""

    code = "refused"
    exit_code = 1


class UsageError(PactError):
    """The command, the contract or the configuration is wrong. Nothing ran."""

    code = "usage"
    exit_code = 2


class Unavailable(PactError):
    """Something outside Pact is in the way. Nothing is lost, and the work can go on later."""

    code = "unavailable"
    exit_code = 3


class Damaged(PactError):
    """Stored data is missing, or is not what was written."""

    code = "damaged"
