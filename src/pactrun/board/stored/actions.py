"""Keeping the required actions that Pact raises in step with the findings.

An action closes when its finding does. A party can dismiss it, but only for itself, and only as it stands.
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from pactrun.board.findings import audible, together
from pactrun.board.protocol import BRANCH, Action, Resolution
from pactrun.board.stored.state import Compared, Fact, Posted, State
from pactrun.core.digest import digest
from pactrun.core.finding import Finding

PACT = "pact"

Troubles = dict[str, list[Finding]]


def new_id(letter: str, state: State, subject: str = "") -> str:
    """Unique, because it holds the number of the event that makes it."""
    return f"{letter}{state.seq + 1}" + (f"-{digest(subject.encode())[:6]}" if subject else "")


def is_for_a_finding(action: Action) -> bool:
    return bool(action.cause and not action.cause.startswith("lease "))


def settle(
    state: State,
    comparisons: Iterable[Compared],
    why: str = "It is no longer found.",
    noise: Sequence[str] | None = None,
) -> list[Fact]:
    """The comparisons that changed, and the actions that this, or new `noise`, raises, rewords or ends."""
    known = {key: compared.findings for key, compared in state.comparisons.items()}
    latest = {each.key: each for each in comparisons}
    changed = {key: each for key, each in latest.items() if each.findings != known.get(key, ())}
    if not changed and noise is None:
        return []
    now = known | {key: each.findings for key, each in changed.items()}
    before = _troubles(known.values(), state.noise)
    after = _troubles(now.values(), state.noise if noise is None else noise)
    return [*changed.values(), *_actions(state, before, after, why)]


def dismissed(action: Action, dismissal: Resolution) -> Action:
    others = tuple(name for name in action.to if name != dismissal.by)
    if not others:
        return replace(action, resolution=dismissal)
    return replace(action, to=others, dismissals=(*action.dismissals, dismissal))


def closed(action: Action, why: str) -> Fact:
    return Posted(replace(action, resolution=Resolution(PACT, why)))


def _actions(state: State, before: Troubles, after: Troubles, why: str) -> Iterator[Fact]:
    raised: dict[str, Action] = {}
    for action in filter(is_for_a_finding, state.actions()):
        cause = _cause(action.cause or "")
        if cause not in after:
            yield closed(action, why)
        elif raised.setdefault(cause, action) is not action:
            yield closed(action, f"It is now a part of {raised[cause].id}.")
    for cause, findings in after.items():
        finding, has_grown = together(findings), not _marks(findings) <= _marks(before.get(cause, ()))
        text = f"{finding.kind}{f' in {finding.place}' if finding.place else ''}: {finding.detail}"
        parties = sorted(finding.parties)
        to = tuple([name for name in parties if not name.startswith(BRANCH)] or parties)
        if old := raised.get(cause):
            new = replace(old, to=to, text=text, dismissals=())
            for dismissal in () if has_grown else old.dismissals:
                new = dismissed(new, dismissal) if dismissal.by in new.to else new
            if new != old:
                yield Posted(new)
        elif has_grown:
            yield Posted(Action(new_id("a", state, cause), PACT, to, text, cause))


def _troubles(found: Iterable[Iterable[Finding]], noise: Sequence[str]) -> Troubles:
    """By cause. Two methods can find the same trouble, which lasts while either does."""
    troubles: Troubles = {}
    for finding in audible((each for findings in found for each in findings if each.needs_action), noise):
        troubles.setdefault(_cause(finding.key), []).append(finding)
    return troubles


def _cause(key: str) -> str:
    """All the conflicts in one file have one cause, whoever they are between."""
    kind, _, _, place = key.split(" ", 3)
    return f"conflict * * {place}" if kind == "conflict" else key


def _marks(findings: Iterable[Finding]) -> set[tuple[str, str]]:
    return {(each.key, site) for each in findings for site in ("", *each.sites)}
