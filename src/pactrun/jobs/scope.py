"""Holding changes to the scope."""

from collections.abc import Iterable

from pactrun.core.change import Change, is_folder, parents, significant
from pactrun.core.scope import Scope
from pactrun.core.text import count, one_line


def objection_to(scope: Scope, changes: Iterable[Change]) -> str | None:
    """What the scope has against `changes`, as part of a sentence."""
    found = [(c.path, objection) for c in significant(changes) if (objection := scope.objection(c.path))]
    if not found:
        return None
    others = f", and {count(len(found) - 1, 'more path')} may not change either" if len(found) > 1 else ""
    return f"{one_line(found[0][0])} {found[0][1]}{others}"


def allowed_part(scope: Scope, changes: Iterable[Change]) -> list[Change]:
    """`changes` without those that the scope forbids, and without those that only make sense beside them."""
    changes = list(changes)
    named = significant(changes)
    forbidden = [change for change in named if scope.objection(change.path)]
    # A folder cannot go while something in it stays, and nothing can go into a folder that does not come.
    must_stay = {parent for change in forbidden if change.before for parent in parents(change.path)}
    unmade = {change.path for change in forbidden if is_folder(change.after) and not is_folder(change.before)}
    dropped = {change.path for change in forbidden}
    wanted = {c.path for c in named if c.path not in dropped and unmade.isdisjoint(parents(c.path))}
    wanted |= {parent for path in wanted for parent in parents(path)} - dropped
    return [c for c in changes if c.path in wanted and (c.path not in must_stay or is_folder(c.after))]
