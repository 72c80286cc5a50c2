"""An outside program as an agent. A move is one whole run, and a run remembers nothing of the one before."""

from collections.abc import Sequence

from pactrun.agents.assignment import Assignment
from pactrun.agents.cli.backend import PrintingBackend
from pactrun.agents.cli.choice import backend_for_step
from pactrun.agents.cli.prompt import task_text
from pactrun.agents.cli.run import WorkerRun, resumable
from pactrun.agents.protocol import Agent, Heard, Host
from pactrun.core.text import clip, one_line, some
from pactrun.jobs import records as r
from pactrun.jobs.needs import passed_variables
from pactrun.settings.sources import Settings


class CliAgent(Agent):
    def __init__(self, name: str, settings: Settings, *, own_setup: bool) -> None:
        self._name, self._settings, self._own_setup = name, settings, own_setup

    def move(self, host: Host) -> None:
        """Act on how the attempt's last run ended, or start the next."""
        actions = host.progress.attempt.actions
        last = host.progress.runs[-1] if actions else None
        if last is None or last.ending == "stopped":
            self._run(host)
        elif last.ending == "failed":
            host.give_up(f"did not finish: {self._name} {one_line(last.text).rstrip('.')}")
        elif last.ending == "asked":
            if _subject(last) in host.hear().answers:
                self._run(host)
            else:
                host.ask(_subject(last), last.text)
        elif not actions[-1].objection:
            host.finish(last.text, answer=last.ending == "answered")
        elif any(action.objection for action in actions[:-1]):
            host.give_up(f"insists on a change, but {actions[-1].objection}", refused=True)
        else:
            self._run(host)

    def _run(self, host: Host) -> None:
        settings, assignment, heard = self._settings, host.assignment(), host.hear()
        contract, task = assignment.contract, _task(host, assignment, heard)
        with resumable():
            backend = backend_for_step(
                settings, contract, contract.steps[assignment.step], own_setup=self._own_setup
            )
        guides = tuple("../" * up for up in range(settings.project.prefix.count("/"), -1, -1))
        if isinstance(backend, PrintingBackend):
            host.launch(WorkerRun(backend, task, guides))
            return

        from pactrun.agents.acp.permissions import Limits  # The SDK takes a while to load.
        from pactrun.agents.cli.acp_run import AcpRun

        told = len(heard.notes)

        def new_notes() -> Sequence[str]:
            nonlocal told
            notes = host.hear().notes[told:]
            told += len(notes)
            return notes

        limits = Limits(contract.scope, assignment.network)
        variables = passed_variables(settings, contract.terms.env or ())
        host.launch(AcpRun(backend, task, guides, limits, variables, new_notes))


def _task(host: Host, assignment: Assignment, heard: Heard) -> str:
    progress = host.progress
    answers = [
        (run.text, heard.answers[_subject(run)]) for run in progress.runs if _subject(run) in heard.answers
    ]
    so_far = []
    if actions := progress.attempt.actions:
        so_far.append(f"Your last run:\n{clip(host.text(actions[-1].told), 6_000)}")
        if assignment.changed:
            so_far.append(f"Your changes to these are in place: {some(assignment.changed, 50)}")
        so_far += [
            f"Undone, because it is not allowed: {action.objection}. Make the work hold without that."
            for action in actions
            if action.objection
        ]
    return task_text(assignment, heard.notes, answers, so_far)


def _subject(run: r.AgentRan) -> str:
    return f"action-{run.action}"
