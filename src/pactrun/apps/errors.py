"""Why a request was refused: a stable code for the agent, and a sentence for the person."""

import logging

from pactrun.core.errors import PactError

log = logging.getLogger("pactrun.apps")
"""For what a refusal must not quote, since it may hold a secret."""

PROBLEMS = {
    "bad_request": (400, "The request is malformed"),
    "unauthenticated": (401, "Nobody is signed in"),
    "forbidden": (403, "This principal may not do that"),
    "cross_site": (403, "The request comes from another site"),
    "no_authority": (403, "There is no live approval of this plan"),
    "step_up": (403, "A passkey is needed"),
    "not_found": (404, "There is no such thing"),
    "wrong_method": (405, "The route does not take that method"),
    "illegal_move": (409, "The plan is past that"),
    "stale": (409, "The plan is stale"),
    "rolled_back": (409, "The commit was rolled back"),
    "too_large": (413, "The request is too large"),
    "wrong_host": (421, "This is not the application's host"),
    "invalid_input": (422, "The input is invalid"),
    "refused": (422, "The operation was refused"),
    "key_reused": (422, "The idempotency key belongs to another request"),
    "unavailable": (503, "The database is busy or unreachable"),
    "not_installed": (503, "Pact is not set up"),
    "damaged": (503, "The journal is damaged"),
}


class Problem(PactError):
    def __init__(self, code: str, detail: str, changed: tuple[str, ...] = ()) -> None:
        super().__init__(detail)
        self.code, self.changed = code, changed


class Refusal(Problem):
    """Raise this in an operation to say no. The agent and the person both read the reason."""

    def __init__(self, reason: str) -> None:
        super().__init__("refused", reason)
