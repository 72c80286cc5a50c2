"""Giving a plan the newest files of its destination as its base.

That is how a job gets its first base, goes on after a restart, and catches up before it lands. A merge with
committed work or another job's needs only --yes. One with uncommitted work, or with a conflict, waits.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial

from pactrun.core.change import Entry, is_folder, parents
from pactrun.core.digest import digest
from pactrun.core.text import clip, one_line, some
from pactrun.engine.executor import Executor
from pactrun.engine.recorder import Recorder
from pactrun.git.command import GitError
from pactrun.git.diff import Content, file_content
from pactrun.git.listing import operation_in_progress, tracked, uncommitted
from pactrun.git.merge import MergeDrivers, Side
from pactrun.jobs import records as r
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.jobs.manifests import needs_setup
from pactrun.jobs.plan import Plan
from pactrun.stage.base.base import Base
from pactrun.stage.base.manifest import Manifest
from pactrun.stage.caches import is_disposable
from pactrun.stage.rebase import Onto, Rebased, rebase
from pactrun.stage.three_way import ThreeWay
from pactrun.stage.tree import Tree
from pactrun.stage.view import View, from_project, from_top

MOST_NAMED = 200
_RECENT_JOBS = 50
_FOLDER = Entry("folder")


def rebase_job(
    executor: Executor, *, answered: r.Answer | None = None, must_merge: Collection[str] = ()
) -> None:
    """Afterwards the plan has a new base, or the job waits. `must_merge` are paths known to be in its way."""
    job, prefix = executor.job, executor.recorder.settings.project.prefix
    old, new = executor.base_manifest(), executor.take_base() if job.has_work else None
    view = executor.view(new) if new else Tree(str(job.root))
    moved = moved_paths(old, new.manifest, prefix) if old and new else []
    if new and not old and job.began and not (job.created.revision or job.created.parent):
        moved = _uncommitted(executor)  # Any of them may be new.

    merge = partial(merge_plan, executor, job.plan, Onto(view, _added(executor, old, new, moved)))
    # A commit cannot change, so a plan that rests on one has nothing to merge with.
    rebased = merge() if any(job.plan.series) and not job.created.revision else Rebased((), {}, {}, [])
    touched = [path for path in rebased.merged if _matters(job.plan, view, path)]
    others = [path for path in moved if path not in rebased.merged]
    drafts = _drafts(executor, view, [*touched, *others])

    answers = _stale_answers(job)
    answered = answered or next(iter(answers.values()), None)
    if rebased.conflicts:
        # A side is kept only in the conflicts that the person saw.
        question = _conflict_question(executor.recorder, touched, rebased.conflicts)
        keep = answers[question.subject].keep if question.subject in answers else None
        rebased, needs_a_person = merge("job") if keep == "job" else rebased, not keep
    else:
        question = _merge_question(job.plan, touched or list(must_merge))
        is_covered = job.questions.yes and drafts.union(*map(parents, drafts)).isdisjoint(touched)
        needs_a_person = bool(must_merge and not rebased.merged) or bool(
            touched and not (is_covered or answered)
        )
    if needs_a_person:
        executor.recorder.record(question)
        if new and not job.created.parent:
            new.discard()
        return

    files = new.manifest.digest if new else None
    is_same = job.created.revision or not job.began or (job.plan.base and job.plan.base.digest == files)
    based = r.Based(
        new.folder.name if new else None,
        files,
        moved=tuple(others[:MOST_NAMED]) if old else (),
        merged=rebased.merged,
        series=rebased.series,
        recheck=bool(rebased.merged or answered or not is_same),
        asked=answered is not None,
        drafts=tuple(path for path in others if path in drafts)[:MOST_NAMED],
        setup_again=bool(job.contract.terms.setup) and needs_setup(moved),
        during=operation_in_progress(executor.recorder.settings.project.git_dir),
    )
    executor.recorder.record(based)
    if new:
        executor.adopt(new)


def merge_plan(executor: Executor, plan: Plan, onto: Onto, keep: Side = "mine") -> Rebased:
    """`plan`, which may be a sub-job's, carried onto other files."""
    recorder, project = executor.recorder, executor.recorder.settings.project
    drivers = MergeDrivers(project.top, executor.confined) if project.git_dir else None
    three_way = ThreeWay(recorder.blobs, executor.job.stream, drivers, project.prefix)
    return rebase(plan.series, onto, three_way, recorder.blobs, executor.job.stream, keep, plan.unanchored)


def moved_paths(old: Manifest, new: Manifest, prefix: str) -> list[str]:
    """Where they differ, in the project's names. A folder that goes with its contents is left out."""
    names = [from_project(path, prefix) for path in old.differences(new)]
    holders = {parent for name in names for parent in parents(name)}
    return [name for name in names if name not in holders]


def _matters(plan: Plan, view: View, path: str) -> bool:
    """Nobody needs to approve the merge of a cache, or of a folder that both sides have."""
    both_have_it = (
        path in plan.changes and is_folder(plan.changes[path].after) and is_folder(view.outline(path))
    )
    return not (both_have_it or is_disposable(path) or is_disposable(f"{path}/"))


def _stale_answers(job: Job) -> dict[str, r.Answer]:
    """By their subject."""
    answers = (answer for answer, _ in job.questions.answers.values() if answer.kind == "stale")
    return {answer.subject: answer for answer in answers if answer.subject.startswith(job.plan.hash)}


def _uncommitted(executor: Executor) -> list[str]:
    project = executor.recorder.settings.project
    with suppress(GitError):
        if project.git_dir:
            return sorted(from_project(path, project.prefix) for path in uncommitted(project.top))
    return []


def _added(
    executor: Executor, old: Manifest | None, new: Base | None, moved: list[str]
) -> Mapping[str, Content]:
    """Where the user may have moved a file to, and the job may follow."""
    if not (old and new):
        return {}
    scope, paths = executor.job.contract.scope, {name: from_top(name, new.project.prefix) for name in moved}
    return {
        name: file_content(new.file(path))
        for name, path in paths.items()
        if (entry := new.manifest.entry(path)) and entry.size and not old.state(path)
        if not scope.objection(name)
    }


def _drafts(executor: Executor, view: View, paths: list[str]) -> set[str]:
    """Those of `paths` whose new state is neither committed nor what another job landed."""
    project, store, drafts = executor.recorder.settings.project, executor.recorder.store, set(paths)
    if paths and project.git_dir:
        with suppress(GitError):
            status, known = uncommitted(project.top), tracked(project.top)
            tops = {name: from_top(name, project.prefix) for name in paths}
            # `git status` is silent about ignored files, and about those of a repository inside this one.
            drafts = {
                name
                for name, path in tops.items()
                if path in status or not (path in known or (view.outline(name) or _FOLDER).type == "folder")
            }
    landed = Which(project=executor.job.created.project, states=("landed",))
    for listing in store.listings(landed, _RECENT_JOBS) if drafts else ():
        if drafts and (other := store.load(listing.job)).root == executor.job.root and not other.plan.branch:
            shared = drafts & other.plan.changes.keys()
            drafts -= {path for path in shared if view.entry(path) == other.plan.changes[path].after}
    return drafts


def _merge_question(plan: Plan, paths: list[str]) -> r.Question:
    return r.Question("stale", plan.hash, f"{_news(paths)} Merge, and check again?", plan.hash)


def _conflict_question(recorder: Recorder, paths: list[str], conflicts: Mapping[str, str]) -> r.Question:
    account = "\n\n".join(f"{one_line(path)}: {why}" for path, why in sorted(conflicts.items()))
    text = (
        f"{_news(paths or list(conflicts))} It cannot be merged:\n\n{recorder.scrub(clip(account, 8_000))}"
        "\n\nEdit your file, or keep one side."
    )
    subject = f"{recorder.job.plan.hash}/{digest(os.fsencode(account))}"
    return r.Question("stale", subject, text, recorder.job.plan.hash, conflict=True)


def _news(paths: list[str]) -> str:
    return f"{some(paths)} changed since the job began, so nothing was overwritten."
