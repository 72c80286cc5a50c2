"""What the buttons do: the operations of `Pact`, bound to the question that the page showed."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from pactrun.api import Observer, Pact, Summary, UsageError
from pactrun.api.answers import if_as_shown
from pactrun.core.text import one_line
from pactrun.jobs.index import Which
from pactrun.jobs.job import Job
from pactrun.models.governor import Governor
from pactrun.settings.terms import parse_count, parse_money
from pactrun.ui.failures import dismiss


class _RecordsOnly(Observer):
    """Only the decision is recorded here. The work is left to an engine that outlives the server."""

    def pauses(self, job: Job) -> bool:
        return True


def perform(pact: Pact, name: str, action: str, form: Mapping[str, str]) -> str:
    """Returns the job to look at next."""
    if action == "cancel":
        return pact.cancel(name).job
    if action == "undo":
        return _undo(pact, pact.store.find(name))
    if action in ("dismiss", "dismiss-all"):
        dismiss(pact.store, job_id := pact.store.find(name), and_older=action == "dismiss-all")
        return job_id
    if action == "tell":
        return pact.tell(name, form.get("text", "")).job
    if action == "start-batch":
        if not (batch := pact.show(name).batch):
            raise UsageError("That job is no part of a batch.")
        pact.approve_batch(batch)
        pact.runner.detach_batch(batch)
        return pact.store.find(name)
    replies: dict[str, Callable[..., Summary]] = {
        "approve": pact.approve,
        "approve-rest": partial(pact.approve, rest=True),
        "assume-done": partial(pact.approve, assume_done=True),
        "keep-mine": partial(pact.approve, keep="mine"),
        "keep-job": partial(pact.approve, keep="job"),
        "deny": partial(pact.deny, reason=form.get("reason", "")),
        "answer": partial(pact.answer, text=form.get("text", "")),
        "resume": partial(pact.resume, budget=form.get("budget", "").strip() or None),
        "revise": partial(_as_shown, pact, lambda: pact.revise(name, form.get("text", "").strip() or None)),
        "land-steps": partial(_as_shown, pact, lambda: pact.land(name, through=_step(form))),
        "raise-cap": partial(_raise_cap, pact, form.get("cap", "")),
    }
    if action not in replies:
        raise UsageError(f'There is no action "{one_line(action, 40)}".')
    if not (form.get("plan") and re.fullmatch("[0-9]{1,18}", form.get("seq", ""))):
        raise UsageError("The form does not say which question it answers. Nothing was done.")
    pact.observer = _RecordsOnly()
    summary = replies[action](name, plan=form["plan"], seq=int(form["seq"]))
    return _going(pact, summary)


def _going(pact: Pact, summary: Summary) -> str:
    if summary.state in ("running", "interrupted"):
        pact.detach(summary.job)
    elif summary.batch:
        pact.runner.detach_batch(summary.batch)
    return summary.job


def _as_shown(pact: Pact, start: Callable[[], Summary], name: str, *, plan: str, seq: int) -> Summary:
    if_as_shown(plan, seq, lambda _: [])(pact.load(name))
    return start()


def _step(form: Mapping[str, str]) -> int:
    return parse_count("The last step to land", form.get("through", ""))


def _raise_cap(pact: Pact, usd: str, name: str, *, plan: str, seq: int) -> Summary:
    amount = parse_money("The daily cap", usd.strip())
    if pact.show(name).seq == seq:  # Otherwise the resume says that nothing was done.
        Governor(pact.store.journal, pact.settings).set_daily_cap(amount)
    return pact.resume(name, plan=plan, seq=seq)


def _undo(pact: Pact, job_id: str) -> str:
    """An undo stops at once, to show its plan and ask. A second press leads to the same question."""
    for each in pact.store.listings(Which(origin=job_id, kinds=("undo",), states=("waiting",))):
        if each.title.startswith(f"Undo {job_id}:"):  # Not one of some paths, or of one action.
            return each.job
    return pact.undo(job_id).job
