"""Making a stage from the journal. Changes are journaled and scratch is not, so what left some runs again."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pactrun.core.change import Change, accumulate
from pactrun.core.text import one_line
from pactrun.jobs import records as r
from pactrun.stage.capture import SoFar
from pactrun.stage.scratch import is_disposable

if TYPE_CHECKING:
    from pactrun.jobs.engine import Engine


def rebuild(engine: "Engine") -> None:
    job = engine.job
    earlier: dict[str, Change] = {}
    for done, changes in job.kept:
        if isinstance(done, r.SetupFinished):
            remake_scratch(engine, done, earlier, offline=True)
        elif isinstance(done, r.StepFinished):
            step = job.steps[done.step]
            if step.finished is done and step.state == "done":  # Otherwise a repair has taken that run back.
                remake_scratch(engine, done, earlier, offline=not step.reached_network)
        engine.stage.write(changes)
        engine.stage.keep("kept")
        accumulate(earlier, changes)
    if job.cursor is not None and job.current[2].state == "running":
        engine.stage.write(job.current[2].attempt.changes.values())
        engine.stage.keep("work")
    engine.stage.declare_intact()


def remake_scratch(
    engine: "Engine", done: r.SetupFinished | r.StepFinished, earlier: Mapping[str, Change], *, offline: bool
) -> None:
    """Put a finished command's scratch in the live layer, on top of the `earlier` changes.

    A step that was not `offline` and is not idempotent could repeat something outside, so it stays finished.
    """
    steps = engine.job.contract.steps
    index, script = (
        (None, done.command) if isinstance(done, r.SetupFinished) else (done.step, steps[done.step].command)
    )
    if not script or all(map(is_disposable, done.effects.left)):
        return
    if index is not None and not (offline or steps[index].idempotent):
        engine.observer.notice(
            f"Step {index + 1} used the network, so it does not run again for its scratch."
        )
        return
    engine.record(r.Started("rebuild", script))
    ran = engine.run(engine.shell(script, index))
    if ran.exit_code != 0:
        engine.observer.notice(
            f"`{one_line(script, 80)}` {ran.ending} this time, so its scratch may be missing."
        )
    # The journal's changes are the truth, not those of this second run.
    engine.take_back(engine.stage.capture(SoFar(earlier, math.inf, math.inf)).changes)
