"""Giving a plan the newest files of its destination as its base.

That is how a job gets its first base, goes on after a restart, and catches up before it lands. A merge with
committed work or another job's needs only --yes. One with uncommitted work, or with a conflict, waits.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from pactrun.core.change import is_folder, parents
from pactrun.core.text import clip, one_line, some
from pactrun.engine.executor import Executor
from pactrun.engine.manifests import needs_setup
from pactrun.git.command import GitError
from pactrun.git.diff import Content, file_content
from pactrun.git.listing import uncommitted
from pactrun.git.merge import MergeDrivers, Side
from pactrun.jobs import records as r
from pactrun.jobs.index import Which
from pactrun.jobs.plan import Plan
from pactrun.stage.base.base import Base
from pactrun.stage.rebase import Onto, Rebased, rebase
from pactrun.stage.three_way import ThreeWay
from pactrun.stage.tree import Tree
from pactrun.stage.view import View, from_project, from_top

MOST_NAMED = 200
_RECENT_JOBS = 50


def rebase_job(
    executor: Executor, *, answered: r.Answer | None = None, must_merge: Collection[str] = ()
) -> None:
    """Afterwards the plan has a new base, or the job waits. `must_merge` are paths known to be in its way."""
    job, recorder = executor.job, executor.recorder
    old, new = executor.find_base(), executor.take_base() if job.contract.steps else None
    view = executor.view(new) if new else Tree(str(job.root))
    moved = moved_paths(old, new.manifest.differences(old.manifest)) if old and new else []
    if known := job.questions.answers.get(("stale", job.plan.hash)):
        answered = known[0]

    rebased = Rebased((), {}, {}, [])
    if job.plan.changes and not job.created.revision:  # A commit cannot change.
        onto = Onto(view, _added(executor, old, new, moved))
        rebased = merge_plan(executor, job.plan, onto, (answered and answered.keep) or "mine")
    touched = [path for path in rebased.merged if not _both_have_a_folder(job.plan, view, path)]
    others = [path for path in moved if path not in rebased.merged]
    drafts = _drafts(executor, new, view, [*touched, *others])

    unsettled = rebased.conflicts and not (answered and answered.keep)
    blocked = must_merge and not rebased.merged
    covered = job.questions.yes and drafts.union(*map(parents, drafts)).isdisjoint(touched)
    if unsettled or blocked or (touched and not (covered or answered)):
        recorder.record(
            _question(executor, touched or list(rebased.conflicts or must_merge), rebased.conflicts)
        )
        if new and not job.created.parent:
            new.discard()
        return

    digest, earlier = new.manifest.digest if new else None, job.plan.base
    is_same = job.created.revision or (earlier and earlier.digest == digest) or not job.began
    recorder.record(
        r.Based(
            new.folder.name if new else None,
            digest,
            moved=tuple(others[:MOST_NAMED]),
            merged=rebased.merged,
            series=rebased.series,
            recheck=bool(rebased.merged or answered or not is_same),
            asked=answered is not None,
            drafts=tuple(path for path in others if path in drafts)[:MOST_NAMED],
            setup_again=bool(job.contract.terms.setup) and needs_setup(moved),
        )
    )
    if new:
        executor.adopt(new)


def merge_plan(executor: Executor, plan: Plan, onto: Onto, keep: Side = "mine") -> Rebased:
    """`plan`, which may be a sub-job's, carried onto other files."""
    recorder, project = executor.recorder, executor.recorder.settings.project
    drivers = MergeDrivers(project.top, executor.confined) if project.git_dir else None
    three_way = ThreeWay(recorder.blobs, executor.job.stream, drivers, project.prefix)
    return rebase(plan.series, onto, three_way, recorder.blobs, executor.job.stream, keep, plan.unanchored)


def moved_paths(base: Base, paths: Iterable[str]) -> list[str]:
    """`paths` as the project names them. A folder that only comes or goes with its contents is left out."""
    names = [from_project(path, base.project.prefix) for path in paths]
    holders = {parent for name in names for parent in parents(name)}
    return [name for name in names if name not in holders]


def _both_have_a_folder(plan: Plan, view: View, path: str) -> bool:
    """Then the merge only keeps the destination's mode, which nobody needs to approve."""
    return path in plan.changes and is_folder(plan.changes[path].after) and is_folder(view.outline(path))


def _added(executor: Executor, old: Base | None, new: Base | None, moved: list[str]) -> Mapping[str, Content]:
    """Where the user may have moved a file to, and the job may follow."""
    if not (old and new):
        return {}
    scope, paths = executor.job.contract.scope, {name: from_top(name, new.project.prefix) for name in moved}
    return {
        name: file_content(new.file(path))
        for name, path in paths.items()
        if (entry := new.manifest.entry(path)) and entry.size and not old.manifest.state(path)
        if not scope.objection(name)
    }


def _drafts(executor: Executor, base: Base | None, view: View, paths: list[str]) -> set[str]:
    """Those of `paths` whose new state is neither committed nor what another job landed."""
    project, store, drafts = executor.recorder.settings.project, executor.recorder.store, set(paths)
    if paths and project.git_dir:
        with suppress(GitError):
            status = uncommitted(project.top)
            drafts = {
                name for name in paths if not _is_committed(from_top(name, project.prefix), status, base)
            }
    landed = Which(project=executor.job.created.project, states=("landed",))
    for listing in store.listings(landed, _RECENT_JOBS) if drafts else ():
        if drafts and (other := store.load(listing.job)).root == executor.job.root and not other.plan.branch:
            shared = drafts & other.plan.changes.keys()
            drafts -= {path for path in shared if view.entry(path) == other.plan.changes[path].after}
    return drafts


def _is_committed(path: str, status: set[str], base: Base | None) -> bool:
    """`git status` is silent about ignored files, and about those of a repository inside this one."""
    return bool(
        base and path not in status and not base.manifest.is_live(path) and not base.manifest.rule_root(path)
    )


def _question(executor: Executor, paths: list[str], conflicts: Mapping[str, str]) -> r.Question:
    plan = executor.job.plan
    text = f"{some(paths)} changed since the job began, so nothing was overwritten."
    if not conflicts:
        return r.Question("stale", plan.hash, f"{text} Merge, and check again?", plan.hash)
    account = clip("\n\n".join(f"{one_line(path)}: {why}" for path, why in conflicts.items()), 8_000)
    text += (
        f" It cannot be merged:\n\n{executor.recorder.scrub(account)}\n\nEdit your file, or keep one side."
    )
    return r.Question("stale", plan.hash, text, plan.hash, conflict=True)
