"""What the board refuses. A code is part of the protocol, and never changes."""

from typing import Literal

from pactrun.core.errors import PactError

Code = Literal[
    "bad_request",
    "bad_surface",
    "bad_cursor",
    "too_large",
    "unsupported_version",
    "unknown_agent",
    "unknown_item",
    "request_reused",
    "agent_gone",
    "name_taken",
    "lease_held",
    "not_yours",
    "closed",
    "unverified",
]

# A sound call met a board in the wrong state. Any other code is bad usage.
_OF_THE_STATE = {"agent_gone", "name_taken", "lease_held", "not_yours", "closed", "unverified"}


class BoardError(PactError):
    """The board refused a call, which changed nothing. `code` says why."""

    code: Code

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.exit_code = 1 if code in _OF_THE_STATE else 2
