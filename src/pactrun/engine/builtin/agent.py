"""An agent step that the built-in agent does, one move of the planner at a time."""

import time
from functools import partial

from pactrun.agents.builtin import planner
from pactrun.agents.builtin.actions import file_tool
from pactrun.agents.builtin.prompt import planner_request
from pactrun.core.text import some
from pactrun.engine.assign import abilities, assignment, turns
from pactrun.engine.builtin.acting import act
from pactrun.engine.engine import Engine
from pactrun.engine.recorder import StepFailed, StepRefused
from pactrun.engine.steps import finish_agent_step
from pactrun.jobs import records as r
from pactrun.jobs.needs import readable_folders, timeout_of
from pactrun.models.call import ContextTooLong

_CONTEXT_ROOMS = (160_000, 80_000, 40_000, 20_000, 10_000, 5_000)


def work(engine: Engine) -> None:
    """Make one move of the current attempt."""
    job = engine.job
    _, step, progress = job.current
    engine.recorder.deadline = (
        time.monotonic() + (timeout_of(job.contract, step) or 0) - progress.attempt.seconds
    )
    engine.recorder.tick()
    if job.created.tasks and progress.attempts == 1:
        _delegate_as_asked(engine)
    elif progress.attempt.survey is None:
        _survey(engine)
    else:
        _carry_out(engine, planner.next_move(turns(engine)))


def _carry_out(engine: Engine, move: planner.Move) -> None:
    match move:
        case planner.Think():
            _think(engine, move)
        case planner.Look():
            _look(engine, move)
        case planner.Act():
            act(engine, move.action)
        case planner.Delegate():
            _delegate(engine, move.tasks)
        case planner.Ask():
            if answer := engine.recorder.decide(r.Question("question", _turn_key(engine), move.text)):
                engine.recorder.record(r.Told("", engine.recorder.text(f"The user answers: {answer.text}")))
        case planner.Finish():
            finish_agent_step(engine.executor, move.text, answer=move.answer)
        case planner.GiveUp():
            actions = engine.job.current[2].attempt.actions
            if actions and actions[-1].objection:
                raise StepRefused(f"insists on a change, but {actions[-1].objection}")
            raise StepFailed(f"was stopped: {move.reason}")


def _turn_key(engine: Engine) -> str:
    index, _, progress = engine.job.current
    return f"step-{index + 1}/attempt-{progress.attempts}/turn-{len(progress.attempt.turns)}"


def _survey(engine: Engine) -> None:
    index, step, _ = engine.job.current
    mentions = " ".join(
        [step.text, assignment(engine).feedback, *engine.job.plan.of_step(index), engine.job.contract.context]
    )
    ran = _read_only(
        engine,
        {"action": "survey", "mentions": mentions, "up": engine.recorder.settings.project.prefix.count("/")},
    )
    engine.recorder.record(r.Surveyed(ran.output))


def _look(engine: Engine, move: planner.Look) -> None:
    readable = [
        str(engine.executor.workspace.top),
        *readable_folders(engine.recorder.settings, engine.job.contract.terms.read or ()),
    ]
    ran = _read_only(
        engine, {"action": "read", "paths": move.paths[:30], "search": move.search[:10], "readable": readable}
    )
    text = ran.output if ran.exit_code == 0 else engine.recorder.text(f"The read {ran.ending}. Ask for less.")
    engine.recorder.record(
        r.Told(some([*move.paths, *(f"/{pattern}/" for pattern in move.search)]), text, ran.seconds)
    )


def _read_only(engine: Engine, request: dict[str, object]) -> r.Ran:
    ran = engine.executor.run(file_tool(request), output=lambda _: None)
    engine.executor.stage.discard()
    return ran


def _think(engine: Engine, move: planner.Think) -> None:
    progress = engine.job.current[2]
    if progress.reopened:
        _escalate(engine, progress.reopened[-1].reason)
    elif move.struggling:
        _escalate(engine, "Its replies were invalid")
    assert progress.attempt.survey
    request = partial(
        planner_request,
        assignment(engine),
        abilities(engine.job),
        engine.recorder.read(progress.attempt.survey),
        turns(engine),
    )
    try:
        engine.models.consult(
            "escalation" if engine.job.current[2].escalated else "planner",
            map(request, _CONTEXT_ROOMS),
            _turn_key(engine),
        )
    except ContextTooLong as error:
        raise StepFailed(f"does not fit the model's context, even when shortened: {error}") from None


def _escalate(engine: Engine, reason: str) -> None:
    stronger = engine.models.names.get("escalation")
    if stronger and stronger != engine.models.names["planner"] and not engine.job.current[2].escalated:
        engine.recorder.record(r.Escalated(stronger, reason))


def _delegate(engine: Engine, tasks: tuple[str, ...]) -> None:
    from pactrun.engine.delegation import delegate  # Few steps delegate.

    delegate(engine, tasks)


def _delegate_as_asked(engine: Engine) -> None:
    """The user has split the task, so no planner is needed unless the result comes back."""
    tasks, done = engine.job.created.tasks, engine.job.work.actions
    if len(done) < len(tasks):
        _delegate(engine, tasks)
        return
    for action in done:
        if not action.ok:
            raise StepFailed(
                f"lacks sub-job {action.number}. {engine.recorder.read(action.told).rstrip('.')}"
            )
    finish_agent_step(engine.executor, "\n".join(engine.recorder.read(action.told) for action in done))
