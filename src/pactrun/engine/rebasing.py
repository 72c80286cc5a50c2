"""Giving a plan the newest files of its destination as its base.

That is how a job gets its first base, goes on after a restart, and catches up before it lands. A merge with
committed work or another job's needs only --yes. One with uncommitted work waits. A conflict with another
job's work, or on a branch, goes back to the agent, and any other waits.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from pactrun.core.change import Change, Entry, is_folder, parents, significant
from pactrun.core.digest import digest
from pactrun.core.text import clip, one_line, some
from pactrun.engine.executor import Executor
from pactrun.engine.recorder import Recorder, StepRefused
from pactrun.git.command import GitError
from pactrun.git.diff import Content, file_content
from pactrun.git.listing import operation_in_progress, tracked, uncommitted
from pactrun.git.merge import MergeDrivers, Side
from pactrun.jobs import merge_queue
from pactrun.jobs import records as r
from pactrun.jobs.job import Job
from pactrun.jobs.manifests import needs_setup
from pactrun.jobs.plan import Plan
from pactrun.stage.base.base import Base
from pactrun.stage.base.manifest import Manifest
from pactrun.stage.caches import is_disposable
from pactrun.stage.rebase import Onto, Rebased, rebase
from pactrun.stage.stage import Stage
from pactrun.stage.three_way import ThreeWay
from pactrun.stage.tree import Tree
from pactrun.stage.view import View, from_project, from_top

MOST_NAMED = 200
_RECENT_LANDINGS = 200
_FOLDER = Entry("folder")


def rebase_job(
    executor: Executor, *, answered: r.Answer | None = None, must_merge: Collection[str] = ()
) -> None:
    """Afterwards the plan has a new base, or the job waits. `must_merge` are paths known to be in its way."""
    job, store, prefix = executor.job, executor.recorder.store, executor.recorder.settings.project.prefix
    plan, revision = job.plan.on_its_landings(), executor.newest_revision()
    old = executor.base_manifest()
    new = executor.take_base(revision) if job.has_work or plan.branch else None
    # Read after the base was taken, so that it has an entry for every landing that the base holds.
    news = merge_queue.others(store, job, job.proof.queue_seen)
    of_siblings = merge_queue.changes_of(store, news.values()) if job.created.parent else {}
    view = executor.view(new, of_siblings) if new else Tree(str(job.root))
    moved = moved_paths(old, new.manifest, prefix, job.plan.ahead) if old and new else []
    if new and not old and job.began and not (revision or job.created.parent):
        moved = _uncommitted(executor)  # Any of them may be new.

    onto = Onto(view, _added(executor, old, new, moved))
    merge = partial(merge_series, executor, plan.series, onto, unanchored=plan.unanchored)
    # A commit cannot change, so a plan that still rests on its own has nothing to merge with.
    is_on_its_commit = bool(plan.branch) and revision == job.plan.revision and not job.plan.ahead
    rebased = merge() if any(plan.series) and not is_on_its_commit else Rebased((), {}, {}, [])
    touched = [path for path in rebased.merged if _matters(plan, view, path)]
    others = [path for path in moved if path not in rebased.merged]
    is_unattended = job.questions.yes or bool(job.created.parent)
    drafts = set() if revision or job.created.parent else _drafts(executor, view, [*touched, *others])

    answers, repair = _stale_answers(job), None
    answered = answered or next(iter(answers.values()), None)
    if rebased.conflicts:
        # A side is kept only in the conflicts that the person saw.
        question = _conflict_question(executor.recorder, touched, rebased.conflicts)
        keep = answers[question.subject].keep if question.subject in answers else None
        if not keep and is_unattended and drafts.isdisjoint(touched):
            repair = _repair(executor.recorder, rebased.conflicts)
        rebased, needs_a_person = merge("job") if keep == "job" else rebased, not (keep or repair)
    else:
        question = _merge_question(job.plan, touched or list(must_merge))
        is_covered = is_unattended and drafts.union(*map(parents, drafts)).isdisjoint(touched)
        needs_a_person = bool(must_merge and not rebased.merged) or bool(
            touched and not (is_covered or answered)
        )
    gone = _taken_back(job, view)
    if not (answered or set(gone) <= set(job.plan.base.gone if job.plan.base else ())):
        question, needs_a_person = _gone_question(job, gone), True
    if needs_a_person and job.created.parent:
        raise StepRefused(f"conflicts with another sub-job in {some(rebased.conflicts or must_merge)}")
    if needs_a_person:
        executor.recorder.record(question)
        if new:
            new.discard()
        return

    files = new.manifest.digest if new else None
    is_same = is_on_its_commit or not job.began or (plan.base and plan.base.digest == files)
    peers, own_file = merge_queue.new_peers(job, news), job.created.contract_path
    based = r.Based(
        new.folder.name if new else None,
        files,
        moved=tuple(others[:MOST_NAMED]) if old else (),
        merged=rebased.merged,
        series=rebased.series,
        recheck=bool(rebased.merged or answered or not is_same or (peers and job.began)),
        asked=answered is not None,
        drafts=tuple(path for path in others if path in drafts)[:MOST_NAMED],
        setup_again=bool(job.contract.terms.setup) and needs_setup(moved),
        during=operation_in_progress(executor.recorder.settings.project.git_dir),
        revision=revision,
        inputs=new.manifest.digest_without(own_file and from_top(own_file, prefix)) if new else None,
        peers=peers,
        queue_seen=max(news, default=job.proof.queue_seen),
        gone=gone,
        repair=repair,
    )
    if job.created.parent:
        Stage.invalidate(store.folder(job.id))  # Its base is the same, and what lies on that is not.
    executor.recorder.record(based)
    if new:
        executor.adopt(new)


def merge_series(
    executor: Executor,
    series: Sequence[Sequence[Change]],
    onto: Onto,
    keep: Side = "mine",
    unanchored: Collection[str] = (),
) -> Rebased:
    recorder, project = executor.recorder, executor.recorder.settings.project
    drivers = MergeDrivers(project.top, executor.confined) if project.git_dir else None
    three_way = ThreeWay(recorder.blobs, executor.job.stream, drivers, project.prefix)
    return rebase(series, onto, three_way, recorder.blobs, executor.job.stream, keep, unanchored)


def moved_paths(old: Manifest, new: Manifest, prefix: str, own: Mapping[str, Change]) -> list[str]:
    """Where they differ, but for the job's `own` landings. A folder is left out beside its contents."""

    def is_as_landed(change: Change) -> bool:
        entry = new.entry(path := from_top(change.path, prefix))
        return new.is_live(path) or _in_git(entry) == _in_git(change.after)

    names = [name for path in old.differences(new) if (name := from_project(path, prefix)) not in own]
    names += [name for name, change in own.items() if not is_as_landed(change)]
    holders = {parent for name in names for parent in parents(name)}
    return [name for name in names if name not in holders]


def _taken_back(job: Job, view: View) -> tuple[int, ...]:
    """The landings of earlier steps whose files are all as they were before, as after a reset."""
    last = {change.path: change.after for changes in job.landings for change in changes}

    def is_gone(changes: Sequence[Change]) -> bool:
        files = (
            c
            for c in significant(changes)
            if c.path != job.created.contract_path and last[c.path] != c.before
        )
        undone = [_in_git(view.entry(change.path)) == _in_git(change.before) for change in files]
        return bool(undone) and all(undone)

    return tuple(at for at, changes in enumerate(job.landings) if is_gone(changes))


def _gone_question(job: Job, gone: Sequence[int]) -> r.Question:
    paths = some(dict.fromkeys(change.path for at in gone for change in significant(job.landings[at])))
    where = f"Branch {job.plan.branch}" if job.plan.branch else "Your working tree"
    text = (
        f"{where} no longer has what earlier steps landed in {paths}. To have them done again, say no and run"
        " the contract again. Go on without them?"
    )
    return r.Question("stale", f"{job.plan.hash}/gone", text, job.plan.hash)


def _in_git(entry: Entry | None) -> object:
    """As much of an entry as a commit keeps."""
    return entry and (entry.type, entry.blob, entry.target, entry.mode & 0o100)


def _repair(recorder: Recorder, conflicts: Mapping[str, str]) -> r.Repair | None:
    """None if the conflicts are not an agent's to resolve."""
    job = recorder.job
    landed = merge_queue.since_its_first_base(recorder.store, job)
    rivals = [entry for entry in landed if not conflicts.keys().isdisjoint(entry.paths)]
    steps = [at for at in job.work.unlanded if not conflicts.keys().isdisjoint(job.plan.of_step(at))]
    is_at_rest = job.is_before_a_landing and not job.created.through
    if (
        not (is_at_rest and steps and (rivals or job.plan.branch or job.created.parent))
        or job.contract.steps[steps[-1]].command
    ):
        return None
    other = f"job {rivals[-1].job}" if rivals else "newer work"
    evidence = (
        'Below, "you" and "yours" mean the other side, and "the job" means your own work. Where the two'
        " conflict, the files now have only the other side. Make your change there again, and keep theirs."
        f"\n\n{_account(recorder, conflicts)}\n\n{merge_queue.account(rivals)}"
    )
    reason = f"The work conflicts with {other} in {some(conflicts)}"
    return r.Repair(steps[-1], "conflict", reason, evidence, tuple(steps[:-1]))


def _account(recorder: Recorder, conflicts: Mapping[str, str]) -> str:
    account = "\n\n".join(f"{one_line(path)}: {why}" for path, why in sorted(conflicts.items()))
    return recorder.scrub(clip(account, 8_000))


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
    recent = max(store.journal.head(merge_queue.stream_of(executor.job.created)).seq - _RECENT_LANDINGS, 0)
    entries = merge_queue.entries(store, executor.job.created, recent) if drafts else {}
    for other in {entry.job for entry in entries.values() if not drafts.isdisjoint(entry.paths)}:
        plan = store.load(other).plan
        drafts -= {
            each.path for each in plan.whole if each.path in drafts and view.entry(each.path) == each.after
        }
    return drafts


def _merge_question(plan: Plan, paths: list[str]) -> r.Question:
    return r.Question("stale", plan.hash, f"{_news(paths)} Merge, and check again?", plan.hash)


def _conflict_question(recorder: Recorder, paths: list[str], conflicts: Mapping[str, str]) -> r.Question:
    way_out = "Keep one side." if recorder.job.plan.branch else "Edit your file, or keep one side."
    news = _news(paths or list(conflicts))
    text = f"{news} It cannot be merged:\n\n{_account(recorder, conflicts)}\n\n{way_out}"
    account = "\n\n".join(f"{one_line(path)}: {why}" for path, why in sorted(conflicts.items()))
    subject = f"{recorder.job.plan.hash}/{digest(os.fsencode(account))}"
    return r.Question("stale", subject, text, recorder.job.plan.hash, conflict=True)


def _news(paths: list[str]) -> str:
    return f"{some(paths)} changed since the job began, so nothing was overwritten."
