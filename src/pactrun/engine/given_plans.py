"""Plans that come from an earlier job: its undoing, and its landing by override."""

from collections.abc import Iterable, Sequence
from functools import partial

from pactrun.core.change import Change, Effects, accumulate, is_folder, parents, significant, within
from pactrun.core.errors import PactError, UsageError
from pactrun.core.scope import Scope
from pactrun.core.text import one_line, some
from pactrun.jobs.job import Job
from pactrun.jobs.scope import allowed_part
from pactrun.jobs.store import Store
from pactrun.journal import Blobs
from pactrun.settings.places import Project
from pactrun.stage.destinations.working_tree import feasible
from pactrun.stage.leftovers import Leftovers
from pactrun.stage.secrets import is_secret_name
from pactrun.stage.tree import Tree


def undoing(job: Job, action: int | None, paths: Sequence[str], blobs: Blobs, holder: str) -> Effects:
    """The job's changes, or one action's, reversed."""
    if not (job.ended and job.landed_changes):
        raise PactError(f"Job {job.id} has not landed, so there is nothing to undo.")
    if job.created.branch:
        commits = " ".join(each.commit[:12] for each in reversed(job.plan.landings) if each.commit)
        how = f"git revert {commits}, there" if job.created.onto else f"git branch -D {job.created.branch}"
        raise PactError(f"Job {job.id} landed on a branch. To undo it: {how}")
    done: Iterable[Change] = job.landed_changes
    if action is not None:
        if not 0 < action <= len(job.work.actions) or not job.work.actions[action - 1].effects.changes:
            raise UsageError(
                f"Job {job.id} has no action {action} that changed a file. pact log lists those that did."
            )
        done = job.work.actions[action - 1].effects.changes
    done = _select(job, list(done), paths)

    tree = Tree(str(job.root))
    found = {change.path: tree.entry(change.path) for change in done}
    wanted = [change.reversed() for change in done if found[change.path] != change.before]
    # A folder that has since gained other files simply stays.
    possible = feasible(tree.root, wanted)
    newer = {change.path for change in wanted if found[change.path] != change.before}
    newer |= _edited_between_landings(job) & {change.path for change in wanted}
    newer |= {change.path for change in set(wanted) - set(possible) if change.after}
    if newer:
        advice = f"Name the paths to undo: pact undo {job.id} PATH"
        raise PactError(
            f"{some(sorted(newer))} changed after that, and undoing would overwrite newer work. {advice}"
        )
    if not possible:
        raise PactError("That is already undone.")
    for change in possible:
        if change.before and change.before.blob and not blobs.has(change.before.blob):
            tree.entry(change.path, partial(blobs.put_file, holder=holder))
    return _held(Effects(tuple(possible)), blobs, holder)


def _edited_between_landings(job: Job) -> set[str]:
    last: dict[str, Change] = {}
    edited = set()
    for change in (change for landing in job.plan.landings for change in landing.changes):
        if change.path in last and last[change.path].after != change.before:
            edited.add(change.path)
        last[change.path] = change
    return edited


def overriding(job: Job, first: int, through: int, blobs: Blobs, holder: str) -> Effects:
    """What has not landed of the steps from `first` up to `through`. What the scope forbids stays out."""
    net = job.plan.through(through - 1)
    if job.work.cursor is not None and job.work.cursor < through:
        accumulate(net, job.plan.unfinished.values())
    rest = (
        {change.path: change.reversed() for change in job.plan.through(first - 1).values()} if first else {}
    )
    accumulate(rest, net.values())
    changes = allowed_part(job.contract.scope, rest.values())
    return _held(Effects(tuple(changes), moved=tuple(job.plan.unanchored)), blobs, holder)


def with_scratch(store: Store, job: Job, project: Project, paths: Sequence[str], holder: str) -> Effects:
    """Changes that copy scratch, as the job's commands left it, into the project."""
    put = partial(store.journal.blobs.put_file, holder=holder)
    tree, leftovers = Tree(str(job.root)), Leftovers(store.folder(job.id), project)
    never, left = Scope(never=job.contract.scope.never), [name.rstrip("/") for name in job.plan.left]

    def may_land(name: str) -> bool:
        is_hidden = any(map(is_secret_name, name.split("/"))) or any(within(name, p) for p in job.plan.unseen)
        is_the_users_secret = is_hidden and tree.stat(name)
        return not (never.objection(name) or is_the_users_secret or name in job.plan.changes)

    wanted: list[str] = []
    for path in paths:
        tops = [name for name in left if within(name, path)] or [path for name in left if within(path, name)]
        if not tops:
            there = some(job.plan.left) or "nothing"
            raise UsageError(f"Job {job.id} left no scratch at {one_line(path)}. It left: {there}.")
        if not (found := [name for top in tops for name in leftovers.paths(top)]):
            raise PactError(
                f"The scratch of job {job.id} has no {one_line(path)}, or pact gc has removed it."
            )
        if not (allowed := [name for name in found if may_land(name)]):
            raise PactError(f"{one_line(path)} holds secrets or history, or the scope forbids it.")
        wanted += allowed
    changes = []
    for name in {*wanted, *(parent for each in wanted for parent in parents(each))} - job.plan.changes.keys():
        after = leftovers.entry(name, put)
        if after and after.type != "special" and not (is_folder(after) and tree.has_folder(name)):
            changes.append(Change(name, tree.entry(name, put), after))
    changes = [change for change in changes if change.before != change.after]
    # Scratch is ignored, so the job's base does not say which version of the user's file it replaced.
    newer = (
        c.path for c in changes if (mine := tree.stat(c.path)) and mine.st_ctime > job.created_at.timestamp()
    )
    return Effects(tuple(changes), moved=tuple(newer))


def _select(job: Job, changes: list[Change], paths: Sequence[str]) -> list[Change]:
    for path in paths:
        if not any(path == "." or within(change.path, path) for change in changes):
            changed = some(change.path for change in significant(changes))
            raise UsageError(f"Job {job.id} did not change {one_line(path)}. It changed {changed}.")
    if not paths or "." in paths:
        return changes
    folders = {parent for path in paths for parent in parents(path)}
    return [
        c
        for c in changes
        if any(within(c.path, p) for p in paths) or (c.path in folders and c.kind != "modified")
    ]


def hold_contents(changes: Iterable[Change], blobs: Blobs, holder: str) -> None:
    """Keep the contents of another job's changes for `holder` too."""
    with blobs.transaction():
        for name in {entry.blob for c in changes for entry in (c.before, c.after) if entry and entry.blob}:
            if not blobs.has(name):
                raise PactError("The contents of that job's files are no longer stored (see pact gc).")
            blobs.hold(name, holder)


def _held(effects: Effects, blobs: Blobs, holder: str) -> Effects:
    hold_contents(effects.changes, blobs, holder)
    return effects
