"""Doing one action of the built-in agent: may it, does a person agree, and what came of it."""

import time
from collections.abc import Iterable
from typing import assert_never

from pactrun.agents.builtin import risk
from pactrun.agents.builtin.actions import (
    Action,
    BrowserAction,
    FileAction,
    Shell,
    file_tool,
    name_of,
    target_of,
)
from pactrun.agents.builtin.replies import Decision
from pactrun.core.change import Change, Effects, plan_hash, significant
from pactrun.core.digest import digest
from pactrun.core.text import clip, one_line, some
from pactrun.engine.assign import turns
from pactrun.engine.engine import Engine
from pactrun.engine.recorder import StepRefused
from pactrun.engine.steps import settle_doubt, within_scope
from pactrun.jobs import records as r
from pactrun.jobs.needs import hosts_of
from pactrun.sandbox.policy import Command

_SHELL_SECONDS = 600
_RESULT_ROOM = 10_000


def act(engine: Engine, action: Action) -> None:
    hold_to_grant(engine, kinds={name_of(action)}, programs=risk.programs_of(action))
    if isinstance(action, Shell):
        _shell(engine, action)
    elif isinstance(action, BrowserAction):
        from pactrun.engine.builtin.browsing import browse

        browse(engine, action)
    elif isinstance(action, FileAction):
        _file_action(engine, action)
    else:
        assert_never(action)


def approved(
    engine: Engine,
    action: Action,
    *,
    danger: str | None = None,
    detail: str = "",
    changes: tuple[Change, ...] = (),
) -> bool:
    """Whether `action` may go ahead. If not, the job now waits for the answer, or the refusal is journaled.

    A typed task asks for each action. Anything else was approved whole, and asks only about a `danger`.
    """
    job, danger = engine.job, danger or risk.danger(action)
    if job.created.kind != "task" and not danger:
        return True
    text = f"{name_of(action)} {target_of(action)}" + (f" ({detail})" if detail else "")
    # An approval is for all that was shown. One given before a danger came to light does not cover it.
    subject = digest(
        ascii((job.id, len(job.work.actions), plan_hash(changes), text, action, danger)).encode()
    )
    turn = turns(engine)[-1]
    assert isinstance(turn.decision, Decision)
    planned = (
        r.Planned(name_of(each), target_of(each), risk.risk_of(each)) for each in turn.decision.actions
    )
    question = r.Question(
        "action",
        subject,
        text,
        plan_hash=subject,
        changes=changes,
        model=turn.model,
        why=turn.decision.text,
        danger=danger,
        planned=tuple(planned),
        position=len(turn.results),
    )
    answer = engine.recorder.decide(question)
    if answer and answer.approved:
        return True
    if isinstance(action, FileAction):
        engine.executor.stage.discard()  # It has run already, as its own preview.
    if answer:
        conclude(engine, action, False, f"The user refused this. {answer.text}".strip())
    return False


def conclude(
    engine: Engine,
    action: Action,
    ok: bool,
    told: str,
    ran: r.Ran | None = None,
    *,
    effects: Effects = Effects(),  # noqa: B008
    objection: str | None = None,
    then: tuple[r.Ended, ...] = (),
) -> None:
    """Journal how `action` ended, and keep the live layer. `told` goes to the planner."""
    job = engine.job
    shown = job.created.kind == "task" and isinstance(action, FileAction)
    finished = r.ActionFinished(
        len(job.work.actions) + 1,
        name_of(action),
        target_of(action),
        ok,
        engine.recorder.text(told),
        effects,
        ran,
        shown,
        objection,
        programs=tuple(sorted(risk.programs_of(action))) if ran else (),
    )
    engine.executor.keep("work", finished, *then)


def hold_to_grant(
    engine: Engine,
    *,
    kinds: Iterable[str] = (),
    programs: Iterable[str] = (),
    changes: tuple[Change, ...] = (),
) -> None:
    """A skill runs with nobody watching, so one step beyond what was approved ends it."""
    if grant := engine.job.created.grants.get(engine.job.current[0]):
        beyond = [f"the action {kind}" for kind in sorted(set(kinds) - set(grant.actions))]
        beyond += [f"the program {one_line(name)}" for name in sorted(set(programs) - set(grant.programs))]
        beyond += [f"the path {one_line(c.path)}" for c in significant(changes) if not grant.covers(c.path)]
        if beyond:
            raise StepRefused(f"needs {some(beyond)}, which the skill was not approved for")


def _ends_the_skill(
    engine: Engine, action: Action, changes: tuple[Change, ...], ran: r.Ran | None = None
) -> bool:
    """Whether `action`, which has run, went beyond the grant. If so, it is journaled with the job's end."""
    try:
        hold_to_grant(engine, changes=changes)
    except StepRefused as refusal:
        engine.executor.stage.discard()
        ended = r.Ended(refusal.ending, f"Step {engine.job.current[0] + 1} {refusal}.")
        conclude(engine, action, False, f"Undone, because it {refusal}.", ran, then=(ended,))
        return True
    return False


def _shell(engine: Engine, action: Shell) -> None:
    job = engine.job
    if reason := risk.needs_network(action, hosts_of(job.contract, job.current[1])):
        if job.created.grants:
            raise StepRefused(f"needs more than the skill was approved for: {reason}")
        conclude(engine, action, False, f"Refused without running: {reason}.")
        return
    if not approved(engine, action):
        return
    go = settle_doubt(engine.recorder, f"`{one_line(target_of(action), 200)}`")
    if go is None:
        return
    if go.assume_done:
        conclude(engine, action, True, "It was cut off, and the user says that it took effect.")
        return

    engine.recorder.record(r.Started("action", target_of(action)))
    command = Command(
        action.argv, timeout=min(_SHELL_SECONDS, engine.recorder.deadline - time.monotonic() - 1)
    )
    ran = engine.executor.run(
        engine.executor.equip(command, job.work.cursor, f"action-{len(job.work.actions) + 1}"),
        step=job.work.cursor,
    )
    captured = engine.executor.capture()
    if _ends_the_skill(engine, action, captured.changes, ran):
        return
    effects, objection = within_scope(engine.executor, captured)
    told = f"{clip(engine.recorder.read(ran.output), _RESULT_ROOM)}\n[{ran.ending}]"
    if objection:
        told += f"\nUndone, because it is not allowed: {objection}. Its other changes stay."
    conclude(
        engine, action, ran.exit_code == 0 and not objection, told, ran, effects=effects, objection=objection
    )


def _file_action(engine: Engine, action: FileAction) -> None:
    """A file action is its own preview: it runs in the stage, and the real diff is what gets approved."""
    ran = engine.executor.run(file_tool(action), output=lambda _: None)
    captured = engine.executor.capture(deliberate=True)
    if _ends_the_skill(engine, action, captured.changes):
        return
    effects, objection = within_scope(engine.executor, captured)
    if held := captured.left or captured.spared:
        objection = f"{some(held)} holds secrets or history, and never changes"
    told = engine.recorder.read(ran.output)
    if objection or ran.exit_code != 0:
        engine.executor.stage.discard()
        told = f"Not allowed: {objection}." if objection else told or f"It {ran.ending}."
        conclude(engine, action, False, told, objection=objection)
    elif approved(engine, action, changes=effects.changes):
        conclude(engine, action, True, told, effects=effects)
