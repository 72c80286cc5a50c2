"""Keeping findings, and the required actions that Pact raises for them, in step with the work."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from msgspec.structs import replace

from pactrun.board.findings import MOST_FINDINGS, Finding, Side, broken_within, compare
from pactrun.board.footprint import Footprint
from pactrun.board.protocol import BRANCH, Action, Handoff, Lease, Resolution
from pactrun.board.stored.state import Compared, Fact, Member, Posted, State
from pactrun.board.surfaces import Surface, parse_surface
from pactrun.core.change import parents
from pactrun.core.digest import digest

PACT = "pact"
_DAY = 24 * 60 * 60

Footprints = Callable[[str | None], Footprint]


def new_id(letter: str, state: State, subject: str = "") -> str:
    """Unique, because it holds the number of the event that makes it."""
    return f"{letter}{state.seq + 1}" + (f"-{digest(subject.encode())[:6]}" if subject else "")


def side_of(member: Member, footprints: Footprints) -> Side:
    agent = member.agent
    return Side(agent.name, footprints(member.footprint), agent.changes, agent.relies)


def with_peers(state: State, me: Side, workspace: str, footprints: Footprints) -> Iterator[Compared]:
    lately = _lately_gone(state)
    for name, peer in state.members.items():
        pair = Compared((me.name, name), "surfaces", ())
        followed = peer.is_active or pair.key in state.comparisons
        if name == me.name or not (followed or name in lately):
            continue
        sides = [me, side_of(peer, footprints)]
        if not followed:
            # Its work may have been merged here since, so only what it took away can be held against it.
            edits = tuple(replace(edit, slots=()) for edit in sides[1].footprint.edits)
            sides[1] = Side(name, Footprint(edits))
        if peer.agent.workspace == workspace:
            # Their footprints are one piece of work, seen at two times.
            sides = [replace(side, footprint=Footprint()) for side in sides]
        first, second = sorted(sides, key=lambda side: side.name)
        found = compare(first, second)[:MOST_FINDINGS]
        # A peer's work outlives it, so trouble with that work is followed until it is mended.
        yield replace(pair, findings=tuple(each for each in found if peer.is_active or each.needs_action))


def _lately_gone(state: State) -> set[str]:
    """Those who left work behind within a day, in a workspace that nobody has reported on since."""
    by_time = sorted(state.members.values(), key=lambda member: member.heard)
    last = {member.agent.workspace: member for member in by_time if member.footprint}
    return {each.agent.name for each in last.values() if each.heard > by_time[-1].heard - _DAY}


def unless_handed(
    state: State, me: Side, revision: str | None, comparisons: Iterable[Compared], footprints: Footprints
) -> Iterator[Compared]:
    """Work that was handed over, and has not changed since, is the taker's: it cannot collide with it.

    What the two broke by coming together is now broken in the taker's worktree, and stays until it is mended.
    """

    def broken(name: str) -> set[str]:
        return broken_within(me if name == me.name else side_of(state.members[name], footprints))

    revisions = {name: each.agent.revision for name, each in state.members.items()} | {me.name: revision}
    taken = (item for _, item in state.past.values() if isinstance(item, Handoff) and item.kind != "review")
    handed = {
        frozenset((each.by, each.accepted_by)): (each.by, each.accepted_by)
        for each in taken
        if each.accepted_by and revisions.get(each.by) == each.revision
    }
    for compared in comparisons:
        if parties := handed.get(frozenset(compared.between)):
            producer, taker = parties
            unmended = broken(taker) - broken(producer)
            kept = tuple(f for f in compared.findings if f.kind == "break" and f.place in unmended)
            yield replace(compared, findings=kept)
        else:
            yield compared


def without(state: State, gone: set[str]) -> Iterator[Compared]:
    """The comparisons as they stand once these agents have gone."""
    for compared in state.comparisons.values():
        if gone.intersection(compared.between):
            watched = any(state.is_active(name) and name not in gone for name in compared.between)
            yield replace(
                compared, findings=tuple(f for f in compared.findings if watched and f.needs_action)
            )


def settle(state: State, comparisons: Iterable[Compared], why: str = "It is no longer found.") -> list[Fact]:
    """The comparisons that changed, and the actions that this raises, rewords or ends."""
    known = {key: compared.findings for key, compared in state.comparisons.items()}
    latest = {each.key: each for each in comparisons}
    changed = {key: each for key, each in latest.items() if each.findings != known.get(key, ())}
    if not changed:
        return []
    facts: list[Fact] = list(changed.values())
    raised = {action.cause: action for action in state.actions()}
    # Two methods can find the same trouble, which lasts while either does.
    before = _troubles(known.values())
    after = _troubles((known | {key: each.findings for key, each in changed.items()}).values())
    for cause, finding in after.items():
        where = f" in {finding.place}" if finding.place else ""
        text = f"{finding.kind}{where}: {finding.detail}"
        if cause in raised and raised[cause].text != text:
            facts.append(Posted(replace(raised[cause], text=text)))
        elif cause not in before and cause not in raised:
            to = tuple(sorted(name for name in finding.between if not name.startswith(BRANCH)))
            facts.append(Posted(Action(new_id("a", state, cause), PACT, to, text, cause)))
    return facts + [_closed(raised[cause], why) for cause in before if cause not in after and cause in raised]


def trespasses(state: State, me: Side, earlier: Side, footprints: Footprints) -> Iterator[Fact]:
    """Actions for new edits under another's exclusive lease, which a shell can make without asking."""
    raised = {action.cause: action for action in state.actions()}
    workspace = state.members[me.name].agent.workspace
    touched_in: dict[str, list[Surface]] = defaultdict(list)
    for each in me.touched:
        for place in (each.name, *parents(each.name), "."):
            touched_in[place].append(each)
    for holder in state.active():
        for lease in holder.leases if holder.agent.workspace != workspace else ():
            if lease.mode != "exclusive":
                continue
            leased, cause = parse_surface(lease.surface), f"lease {me.name} {lease.surface}"
            under = [(each.name, each.symbol) for each in touched_in[leased.name] if leased.covers(each)]
            # Taking over the holder's own version, from an overlay or a handoff, is no trespass.
            allowed = (earlier.edits, side_of(holder, footprints).edits) if under else ()
            fresh = any(all(me.edits[key] != edits.get(key) for edits in allowed) for key in under)
            if fresh and cause not in raised:
                text = f"{me.name} changed {lease.surface} under {lease.holder}'s exclusive lease. Undo that."
                yield Posted(Action(new_id("a", state, cause), PACT, (me.name,), text, cause))
            elif not under and cause in raised:
                yield _closed(raised[cause], "The change was undone.")


def pardons(state: State, ended: Iterable[Lease], gone: Collection[str] = ()) -> Iterator[Fact]:
    """The end of the actions for edits under these leases, and for edits by these agents."""
    surfaces = {lease.surface for lease in ended}
    for action in state.actions():
        if action.cause and action.cause.startswith("lease "):
            _, writer, surface = action.cause.split(" ", 2)
            if surface in surfaces or writer in gone:
                yield _closed(action, f"{writer} has left." if writer in gone else "The lease has ended.")


def _closed(action: Action, why: str) -> Fact:
    return Posted(replace(action, resolution=Resolution(PACT, why)))


def _troubles(found: Iterable[Iterable[Finding]]) -> dict[str, Finding]:
    return {finding.key: finding for findings in found for finding in findings if finding.needs_action}
