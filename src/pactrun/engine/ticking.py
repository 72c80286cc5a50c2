"""The change to a contract's own file that lands with its steps, and ticks their boxes."""

from functools import partial

from msgspec.structs import replace

from pactrun.core.change import Change, Entry
from pactrun.engine.executor import Executor
from pactrun.settings.files import TEXT_LIMIT
from pactrun.stage.tree import Tree
from pactrun.stage.view import View


def tick(executor: Executor) -> Change | None:
    """None if there is no box to tick, or the destination does not have the file."""
    job, blobs, path = executor.job, executor.recorder.blobs, executor.job.created.contract_path
    done = [
        at for at, got in enumerate(job.work.steps) if got.state == "done" and job.contract.steps[at].boxes
    ]
    if job.plan.base and job.plan.base.gone:
        done = [at for at in done if at in job.work.unlanded]
    lands_a_part = (
        job.lands_by_step
        or job.created.through
        or (job.created.landed and set(done) - set(job.created.landed))
    )
    if not (path and done and lands_a_part) or path.startswith("../"):
        return None
    from pactrun.contract.ticking import tick_step

    view: View = (
        executor.view(executor.stage.base, job.plan.ahead) if job.plan.branch else Tree(str(job.root))
    )
    if not _is_text(view.entry(path)):
        return None
    there = new = view.entry(path, partial(blobs.put_file, holder=job.stream))
    if own := next((each for each in replace(job.plan, tick=None).pending if each.path == path), None):
        ticked_before = job.plan.ahead.get(path)
        if there not in (own.before, ticked_before and ticked_before.after):
            return None  # Somebody else has changed it too, so it has to be merged first.
        new = own.after
    if not (new and new.blob and _is_text(new)):
        return None
    text = blobs.get(new.blob)
    for index in done:
        text = tick_step(text, job.contract, index)
    after = replace(new, blob=blobs.put(text, job.stream), size=len(text))
    return Change(path, there, after) if own or after != there else None


def _is_text(entry: Entry | None) -> bool:
    return entry is not None and entry.type == "file" and entry.size <= TEXT_LIMIT
