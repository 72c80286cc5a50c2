"""The board's protocol: one kind of request, and a view or a failure in reply.

These types are the source of the published JSON Schemas. Within a version a field may be added, with a
default, and is never renamed or removed.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal, Protocol

import msgspec
from msgspec import Meta, Struct

from pactrun.board.errors import BoardError, Code
from pactrun.board.footprint import Footprint
from pactrun.core.finding import Finding
from pactrun.core.text import size

VERSION = 1
LARGEST_REQUEST = 4 << 20
DEFAULT_TOKENS = 2000
DEFAULT_TTL = 900
LONGEST_PROSE = 2000
BRANCH = "branch:"
"""Starts the name of a side that is a branch, and no agent."""
WORKTREE = "worktree:"
"""The same, for a worktree that no agent has joined from."""
JOB = "job-"
LEAD = "lead"
"""Who is said to have made a call that has no agent."""

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$(?!\n)")]
Prose = Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_PROSE)]
Label = Annotated[str, Meta(min_length=1, max_length=1000)]
Revision = Annotated[str, Meta(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$(?!\n)")]
Surfaces = Annotated[tuple[str, ...], Meta(max_length=200)]
Mode = Literal["exclusive", "shared"]
TrialKind = Literal["merge", "compile", "test"]
HandoffKind = Literal["continue", "integrate", "review"]


class _Operation(Struct, frozen=True, tag_field="op", tag=str.lower, forbid_unknown_fields=True):
    pass


class Join(_Operation, frozen=True):
    """Come onto the board, or back to it. An agent that makes no call for `ttl` seconds has died."""

    objective: Prose
    workspace: Label
    revision: Revision | None = None
    changes: Surfaces = ()
    relies: Surfaces = ()
    ttl: Annotated[int, Meta(ge=1, le=86400)] = DEFAULT_TTL


class Refine(_Operation, frozen=True):
    """Replace parts of what was declared. Null leaves a part as it is."""

    objective: Prose | None = None
    changes: Surfaces | None = None
    relies: Surfaces | None = None


class TrialMerge(Struct, frozen=True):
    """What a merge with another line of work found, or the compiler or the tests on that merge."""

    against: Label
    kind: TrialKind
    findings: Annotated[tuple[Finding, ...], Meta(max_length=200)] = ()


class Observe(_Operation, frozen=True):
    """Say what the real work is now."""

    revision: Revision
    footprint: Footprint
    trials: tuple[TrialMerge, ...] = ()


class Report(_Operation, frozen=True):
    """Say what a scan found for the line of work called `line`, whether or not an agent attends to it."""

    line: Label
    trials: tuple[TrialMerge, ...] = ()
    revision: Revision | None = None
    footprint: Footprint | None = None
    """With `revision`, it replaces the work of the agent of that name."""


class Evict(_Operation, frozen=True):
    """Take an agent off the board, with its leases. With `discard`, its work counts as thrown away."""

    name: Name
    discard: bool = False
    may_return: bool = False
    """It only expires, so whatever hosts it may bring it back without asking."""


class Revoke(_Operation, frozen=True):
    """End every lease that meets these surfaces, and tell its holder."""

    surfaces: Annotated[tuple[str, ...], Meta(min_length=1, max_length=200)]


class Mute(_Operation, frozen=True):
    """Mark files or folders as noise, in which nothing is reported. With `undo`, remove the marks."""

    surfaces: Surfaces
    undo: bool = False


class Sync(_Operation, frozen=True):
    """Read, and stay alive. With no agent, read the whole board."""


class Leave(_Operation, frozen=True):
    """Go, and give up all leases."""


class Acquire(_Operation, frozen=True):
    """Lease all of the surfaces, or none."""

    surfaces: Annotated[tuple[str, ...], Meta(min_length=1, max_length=200)]
    mode: Mode = "exclusive"


class Release(_Operation, frozen=True):
    """Give up these leases, or with none named, all."""

    surfaces: Surfaces = ()


class Propose(_Operation, frozen=True):
    """Publish an overlay: a git patch from `base` to `revision`."""

    summary: Prose
    base: Revision
    revision: Revision
    patch: Annotated[str, Meta(min_length=1, max_length=1 << 20)]


class Mark(_Operation, frozen=True):
    """Publish a checkpoint."""

    summary: Prose
    revision: Revision


class Attest(_Operation, frozen=True):
    """Publish test evidence."""

    command: Prose
    passed: bool
    revision: Revision
    output: Annotated[str, Meta(max_length=LONGEST_PROSE)] = ""


class Fetch(_Operation, frozen=True):
    """Read one item, with its patch if it is an overlay."""

    item: Name


class Require(_Operation, frozen=True):
    """Raise a required action for a peer."""

    to: Name
    text: Prose


class Resolve(_Operation, frozen=True):
    """Close a required action, with a reason, or the id of evidence that passed."""

    action: Name
    reason: Prose | None = None
    evidence: Name | None = None


class Offer(_Operation, frozen=True):
    """Leave a handoff, for one agent or for any. `check` is a command that passes at `revision`."""

    summary: Prose
    revision: Revision
    kind: HandoffKind = "continue"
    to: Name | None = None
    surfaces: Surfaces = ()
    remaining: Annotated[tuple[Prose, ...], Meta(max_length=20)] = ()
    check: Prose | None = None


class Accept(_Operation, frozen=True):
    """Take a handoff. If it has a check, `evidence` is the taker's own, of that check at that revision."""

    handoff: Name
    revision: Revision
    evidence: Name | None = None


Operation = (
    Join
    | Refine
    | Observe
    | Sync
    | Leave
    | Acquire
    | Release
    | Propose
    | Mark
    | Attest
    | Fetch
    | Require
    | Resolve
    | Offer
    | Accept
    | Report
    | Evict
    | Revoke
    | Mute
)


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    """Sent again with the same `id`, a request takes effect only once."""

    v: Literal[1]
    id: Name
    call: Operation
    agent: Name | None = None
    cursor: str | None = None
    tokens: Annotated[int, Meta(ge=100, le=100_000)] = DEFAULT_TOKENS


class Agent(Struct, frozen=True):
    name: str
    objective: str
    workspace: str
    revision: str | None
    changes: tuple[str, ...]
    relies: tuple[str, ...]
    state: Literal["active", "left", "expired"] = "active"
    evicted: bool = False


class Lease(Struct, frozen=True):
    holder: str
    surface: str
    mode: Mode


class _Item(Struct, frozen=True, tag_field="type", tag=str.lower):
    id: str
    by: str


class Overlay(_Item, frozen=True):
    summary: str
    base: str
    revision: str
    blob: str
    """The SHA-256 of the patch."""


class Checkpoint(_Item, frozen=True):
    summary: str
    revision: str


class Evidence(_Item, frozen=True):
    command: str
    passed: bool
    revision: str
    output: str


class Resolution(Struct, frozen=True):
    by: str
    reason: str | None = None
    evidence: str | None = None


class Action(_Item, frozen=True):
    """A required action. Pact raises one `by` "pact", with its `cause`."""

    to: tuple[str, ...]
    text: str
    cause: str | None = None
    resolution: Resolution | None = None
    dismissals: tuple[Resolution, ...] = ()
    """The parties to its finding that have closed it for themselves. They are no longer in `to`."""


class Handoff(_Item, frozen=True):
    kind: HandoffKind
    summary: str
    revision: str
    to: str | None
    surfaces: tuple[str, ...]
    remaining: tuple[str, ...]
    check: str | None
    accepted_by: str | None = None


Item = Overlay | Checkpoint | Evidence | Action | Handoff


class Activity(Struct, frozen=True, omit_defaults=True):
    """One thing that happened. It has one of `agent`, `finding` and `item`, as that was at the time."""

    at: datetime
    agent: Agent | None = None
    """It joined or, by its state, went."""
    finding: Finding | None = None
    """New advice. A finding that needs action appears as its required action."""
    item: Item | None = None


class View(Struct, frozen=True, tag_field="type", tag="view"):
    """The board as one agent sees it. With a cursor, `agents`, `findings` and `items` hold only what is new.

    `leases`, open `actions` and open `handoffs` are always whole. `context` is a ranked account, within
    `tokens`, for a model to read.
    """

    v: Literal[1]
    cursor: str
    news: bool
    context: str
    me: Agent | None
    agents: tuple[Agent, ...]
    findings: tuple[Finding, ...]
    actions: tuple[Action, ...]
    handoffs: tuple[Handoff, ...]
    leases: tuple[Lease, ...]
    items: tuple[Item, ...]
    item: Item | None = None
    """What the call made, changed or fetched."""
    patch: str | None = None
    notice: str | None = None
    """What a team's client has to say about the call. `context` starts with it."""
    offline: bool = False
    """The team service was not reached, so the view has only the actions that were last known to be open."""
    activity: tuple[Activity, ...] = ()
    """Newest first, and only for a sync with no agent and no cursor."""
    noise: tuple[str, ...] = ()


def offline_view(notice: str, cursor: str = "", actions: tuple[Action, ...] = ()) -> View:
    return View(1, cursor, False, notice, None, (), (), actions, (), (), (), notice=notice, offline=True)


class Failure(Struct, frozen=True, tag_field="type", tag="error"):
    v: Literal[1]
    code: Code
    message: str


Reply = View | Failure


class Board(Protocol):
    """The one entry point, whether the board is in a local journal or behind a server."""

    def exchange(self, request: bytes) -> bytes:
        """A Request in JSON, answered by a Reply in JSON."""


def exchange(request: bytes, answer: Callable[[Request], Reply]) -> bytes:
    """`Board.exchange`, for a board that answers in types and raises what it refuses."""
    try:
        reply = answer(decode_request(request))
    except BoardError as error:
        reply = Failure(1, error.code, str(error))
    return msgspec.json.encode(reply)


def decode_request(data: bytes) -> Request:
    if len(data) > LARGEST_REQUEST:
        raise BoardError("too_large", f"The request is larger than the limit of {size(LARGEST_REQUEST)}.")
    try:
        return msgspec.json.decode(data, type=Request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        problem = str(error)
    if problem.endswith("`$.v`"):
        raise BoardError("unsupported_version", f"This board speaks version {VERSION} of the protocol.")
    if " length <= " in problem:
        raise BoardError("too_large", f"The request is too large: {problem}.")
    for pattern, meaning in _PATTERNS.items():
        if "matching regex" in problem and pattern in problem:
            field = problem.rpartition("$.")[2].strip("`").removeprefix("call.")
            raise BoardError("bad_request", f"The {field} must be {meaning}.")
    raise BoardError("bad_request", f"The request is malformed: {problem}.")


_PATTERNS = {
    "{0,63}": "a name of at most 64 letters, digits, dots, dashes and underscores",
    "{40}": "a full git commit id",
    "\\S": "some text",
}
