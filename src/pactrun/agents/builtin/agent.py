"""The built-in agent: each move of the planner becomes one request of the host."""

from typing import NoReturn, assert_never

from pactrun.agents.builtin import planner
from pactrun.agents.builtin.planner import Result, Turn
from pactrun.agents.builtin.prompt import planner_request
from pactrun.agents.builtin.replies import Abilities, Decision
from pactrun.agents.protocol import Agent, Host, Proposal
from pactrun.agents.tools.actions import Action, BrowserAction, FileAction, Shell
from pactrun.jobs import records as r
from pactrun.models.call import ContextTooLong

_CONTEXT_ROOMS = (160_000, 80_000, 40_000, 20_000, 10_000, 5_000)


class BuiltinAgent(Agent):
    def __init__(self, step: int, abilities: Abilities) -> None:
        self._step, self._abilities = step, abilities

    def move(self, host: Host) -> None:
        if (survey := host.progress.attempt.survey) is None:
            host.survey()
            return
        turns = self._turns(host)
        key = f"step-{self._step + 1}/attempt-{host.progress.attempts}/turn-{len(turns)}"
        match move := planner.next_move(turns):
            case planner.Think():
                self._think(host, host.text(survey), turns, key, struggling=move.struggling)
            case planner.Look():
                host.read(move.paths, move.search)
            case planner.Act():
                _act(host, move.action, turns[-1])
            case planner.Delegate():
                host.delegate(move.tasks)
            case planner.Ask() if key in (answers := host.hear().answers):
                host.note(f"The user answers: {answers[key]}")
            case planner.Ask():
                host.ask(key, move.text)
            case planner.Finish():
                host.finish(move.text, answer=move.answer)
            case planner.GiveUp():
                _give_up(host, move.reason)

    def _turns(self, host: Host) -> list[Turn]:
        def result(record: r.Told | r.ActionFinished) -> Result:
            if isinstance(record, r.Told):
                return Result(True, host.text(record.text))
            return Result(record.ok, host.text(record.told), bool(record.effects.changes))

        return [
            Turn(
                reply.model, host.text(reply.text), reply.incomplete, tuple(map(result, got)), self._abilities
            )
            for reply, got in host.progress.attempt.turns
        ]

    def _think(self, host: Host, survey: str, turns: list[Turn], key: str, *, struggling: bool) -> None:
        struggle = "Its replies were invalid" if struggling else None
        if reopened := host.progress.reopened:
            struggle = reopened[-1].reason
        assignment, notes = host.assignment(), host.hear().notes
        requests = (
            planner_request(assignment, self._abilities, survey, turns, room, notes)
            for room in _CONTEXT_ROOMS
        )
        try:
            host.think(requests, key, struggle=struggle)
        except ContextTooLong as error:
            host.give_up(f"does not fit the model's context, even when shortened: {error}")


class Delegator(Agent):
    """The user has split the task, so no planner is needed unless the result comes back."""

    def __init__(self, tasks: tuple[str, ...]) -> None:
        self._tasks = tasks

    def move(self, host: Host) -> None:
        done = host.progress.attempt.actions
        if len(done) < len(self._tasks):
            host.delegate(self._tasks)
        elif failed := next((action for action in done if not action.ok), None):
            host.give_up(f"lacks sub-job {failed.number}. {host.text(failed.told).rstrip('.')}")
        else:
            host.finish("\n".join(host.text(action.told) for action in done))


def _act(host: Host, action: Action, turn: Turn) -> None:
    assert isinstance(turn.decision, Decision)
    proposal = Proposal(turn.model, turn.decision.text, turn.decision.actions, len(turn.results))
    if isinstance(action, FileAction):
        host.write(action, proposal)
    elif isinstance(action, Shell):
        host.run(action, proposal)
    elif isinstance(action, BrowserAction):
        host.browse(action, proposal)
    else:
        assert_never(action)


def _give_up(host: Host, reason: str) -> NoReturn:
    actions = host.progress.attempt.actions
    if actions and actions[-1].objection:
        host.give_up(f"insists on a change, but {actions[-1].objection}", refused=True)
    host.give_up(f"was stopped: {reason}")
