"""What the team service and its clients agree on, beside the board's own protocol."""

from msgspec import Struct

from pactrun.board.protocol import Name

BOARD = "/v1/board"
EVENTS = "/v1/events"
ME = "/v1/me"
KEEPALIVE_SECONDS = 10


class Membership(Struct, frozen=True):
    project: Name
    member: Name


class Problem(Struct, frozen=True):
    """Why the service did not pass a request on to the board."""

    message: str
