"""What the buttons do: the operations of `Pact`, bound to the question that the page showed."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from pactrun.api import Observer, Pact, Summary, UsageError
from pactrun.api.detaching import detach
from pactrun.core.text import one_line
from pactrun.jobs.job import Job
from pactrun.ui.undoing import undo


class _RecordsOnly(Observer):
    """Only the decision is recorded here. The work is left to an engine that outlives the server."""

    def pauses(self, job: Job) -> bool:
        return True


def perform(pact: Pact, name: str, action: str, form: Mapping[str, str]) -> str:
    """Returns the job to look at next."""
    if action == "cancel":
        return pact.cancel(name).job
    if action == "undo":
        return undo(pact, pact.store.find(name))
    replies: dict[str, Callable[..., Summary]] = {
        "approve": pact.approve,
        "approve-rest": partial(pact.approve, rest=True),
        "assume-done": partial(pact.approve, assume_done=True),
        "keep-mine": partial(pact.approve, keep="mine"),
        "keep-job": partial(pact.approve, keep="job"),
        "deny": partial(pact.deny, reason=form.get("reason", "")),
        "answer": partial(pact.answer, text=form.get("text", "")),
        "resume": partial(pact.resume, budget=form.get("budget", "").strip() or None),
    }
    if action not in replies:
        raise UsageError(f'There is no action "{one_line(action, 40)}".')
    if not (form.get("plan") and re.fullmatch("[0-9]{1,18}", form.get("seq", ""))):
        raise UsageError("The form does not say which question it answers. Nothing was done.")
    pact.observer = _RecordsOnly()
    summary = replies[action](name, plan=form["plan"], seq=int(form["seq"]))
    if summary.state in ("running", "interrupted"):
        detach(pact, summary.job)
    return summary.job
