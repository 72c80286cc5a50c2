"""Carrying out the built-in planner's moves. Each is journaled before the next, so none is made twice."""

import time
from functools import partial

from pactrun.backends.builtin import planner
from pactrun.backends.builtin.actions import Shell, command_for, hands, name_of, target_of
from pactrun.backends.builtin.prompt import planner_request
from pactrun.backends.builtin.risk import danger
from pactrun.core.change import Change, Effects, plan_hash
from pactrun.core.digest import digest
from pactrun.core.text import clip, some
from pactrun.jobs import records as r
from pactrun.jobs.assign import assignment
from pactrun.jobs.confine import within_scope
from pactrun.jobs.engine import Engine, StepFailed
from pactrun.jobs.needs import readable_folders, timeout_of
from pactrun.jobs.steps import finish_agent_step, settle_doubt
from pactrun.models.call import ContextTooLong

_CONTEXT_ROOMS = (160_000, 80_000, 40_000, 20_000, 10_000, 5_000)
_SHELL_SECONDS = 600
_RESULT_ROOM = 10_000


def work(engine: Engine) -> None:
    """Make one move of the current attempt."""
    job = engine.job
    _, step, progress = job.current
    engine.deadline = time.monotonic() + (timeout_of(job.contract, step) or 0) - progress.attempt.seconds
    engine.tick()
    if progress.attempt.survey is None:
        return _survey(engine)
    match move := planner.next_move(_turns(engine)):
        case planner.Think():
            _think(engine, move)
        case planner.Look():
            _look(engine, move)
        case planner.Act():
            _act(engine, move)
        case planner.Ask():
            if answer := engine.decide(r.Question("question", _turn_key(engine), move.text)):
                engine.record(r.Told("", engine.text(f"The user answers: {answer.text}")))
        case planner.Finish():
            finish_agent_step(engine, move.text, answer=move.answer)
        case planner.GiveUp():
            last = progress.attempt.actions[-1:]
            if last and last[0].objection:
                return engine.record(
                    r.Ended("refused", f"The agent insists on a change, but {last[0].objection}.")
                )
            raise StepFailed(f"was stopped: {move.reason}")


def _turns(engine: Engine) -> list[planner.Turn]:
    def result(record: r.Told | r.ActionFinished) -> planner.Result:
        if isinstance(record, r.Told):
            return planner.Result(True, engine.read(record.text))
        return planner.Result(record.ok, engine.read(record.told), bool(record.effects.changes))

    return [
        planner.Turn(reply.model, engine.read(reply.text), reply.incomplete, tuple(map(result, results)))
        for reply, results in engine.job.current[2].attempt.turns
    ]


def _turn_key(engine: Engine) -> str:
    index, _, progress = engine.job.current
    return f"step-{index + 1}/attempt-{progress.attempts}/turn-{len(progress.attempt.turns)}"


def _survey(engine: Engine) -> None:
    _, step, progress = engine.job.current
    mentions = " ".join(
        [step.text, assignment(engine).feedback, *progress.changes, engine.job.contract.context]
    )
    ran = _read_only(
        engine, {"action": "survey", "mentions": mentions, "up": engine.settings.project.prefix.count("/")}
    )
    engine.record(r.Surveyed(ran.output))


def _look(engine: Engine, move: planner.Look) -> None:
    project = engine.settings.project
    readable = [str(project.top), *readable_folders(engine.settings, engine.job.contract.terms.read or ())]
    ran = _read_only(
        engine, {"action": "read", "paths": move.paths[:30], "search": move.search[:10], "readable": readable}
    )
    text = ran.output if ran.exit_code == 0 else engine.text(f"The read {ran.ending}. Ask for less.")
    engine.record(
        r.Told(some([*move.paths, *(f"/{pattern}/" for pattern in move.search)]), text, ran.seconds)
    )


def _read_only(engine: Engine, request: dict[str, object]) -> r.Ran:
    ran = engine.run(hands(request), output=lambda _: None)
    engine.stage.discard()
    return ran


def _think(engine: Engine, move: planner.Think) -> None:
    progress = engine.job.current[2]
    signal = (
        progress.reopened[-1].reason if progress.reopened else move.struggling and "Its replies were invalid"
    )
    stronger = engine.models.get("escalation")
    if signal and not progress.escalated and stronger and stronger != engine.models["planner"]:
        engine.record(r.Escalated(stronger, signal))
    assert progress.attempt.survey
    request = partial(
        planner_request, assignment(engine), engine.read(progress.attempt.survey), _turns(engine)
    )
    try:
        engine.consult(
            "escalation" if progress.escalated else "planner", map(request, _CONTEXT_ROOMS), _turn_key(engine)
        )
    except ContextTooLong as error:
        raise StepFailed(f"does not fit the model's context, even when shortened: {error}") from None


def _act(engine: Engine, move: planner.Act) -> None:
    job, action = engine.job, move.action
    number = len(job.actions) + 1
    name, target = name_of(action), target_of(action)
    finished = partial(r.ActionFinished, number, name, target)
    command = command_for(action, min(_SHELL_SECONDS, engine.deadline - time.monotonic() - 1))

    if isinstance(action, Shell):
        answer = _permission(engine, move, number, ())
        answer = answer and (settle_doubt(engine, f"`{target}`") if answer.approved else answer)
        if answer and answer.approved and not answer.assume_done:
            engine.record(r.Started("action", target))
            ran = engine.run(engine.equip(command, job.cursor, f"action-{number}"), step=job.cursor)
            effects, objection = within_scope(engine, engine.capture())
            told = f"{clip(engine.read(ran.output), _RESULT_ROOM)}\n[{ran.ending}]"
            told += (
                f"\nUndone, because it is not allowed: {objection}. Its other changes stay."
                if objection
                else ""
            )
            ok = ran.exit_code == 0 and not objection
            return engine.keep("work", finished(ok, engine.text(told), effects, ran, objection=objection))
    else:
        # A file action is its own preview: it runs in the stage, and the real diff is what gets approved.
        ran = engine.run(command, output=lambda _: None)
        captured = engine.capture(deliberate=True)
        effects, objection = within_scope(engine, captured)
        if captured.left:
            objection = f"{some(captured.left)} holds secrets or history, and never changes"
        if objection or ran.exit_code != 0:
            engine.stage.discard()
            told = (
                f"Not allowed: {objection}." if objection else engine.read(ran.output) or f"It {ran.ending}."
            )
            return engine.keep("work", finished(False, engine.text(told), objection=objection))
        answer = _permission(engine, move, number, effects.changes)
        if answer and answer.approved:
            return engine.keep("work", finished(True, ran.output, effects, shown=job.created.kind == "task"))
        engine.stage.discard()

    if answer:
        told = (
            "The user says that it took effect."
            if answer.approved
            else f"The user refused this. {answer.text}"
        )
        engine.keep("work", finished(answer.approved, engine.text(told.strip()), Effects()))


def _permission(
    engine: Engine, move: planner.Act, number: int, changes: tuple[Change, ...]
) -> r.Answer | None:
    """A typed task asks for each action. A contract was approved whole, and asks only for a HIGH one."""
    job, risk = engine.job, danger(move.action)
    if job.created.kind != "task" and not risk:
        return r.Answer("action", "", approved=True, by="the contract")
    text = f"{name_of(move.action)} {target_of(move.action)}"
    subject = digest(f"{job.id} {number} {plan_hash(changes)} {text!a}".encode())
    model = job.current[2].attempt.turns[-1][0].model
    return engine.decide(r.Question("action", subject, text, subject, changes, model, move.why, risk))
