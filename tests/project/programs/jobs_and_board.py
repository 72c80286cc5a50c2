"""A user's program, for mypy: the documented calls have real types, and not Any."""

from pathlib import Path
from typing import assert_type

from pactrun.api import Observer, Pact, PactError, Summary, Unavailable, UsageError
from pactrun.api.fleet import Fleet
from pactrun.board.driver import BoardError, Driver


class Printer(Observer):
    def output(self, data: bytes) -> None:
        print(data.decode(errors="replace"), end="")

    def notice(self, text: str) -> None:
        print(text)


def run_and_undo(contract: Path) -> int:
    with Pact(".", environ={"PACT_DAILY_CAP": "1"}, observer=Printer()) as pact:
        try:
            job = pact.run(contract, yes=True, review=True, checks=["true"], scope=["src/"], timeout="10m")
        except (Unavailable, UsageError):
            return 2
        assert_type(job, Summary)
        assert_type([change.path for change in job.changes], list[str])
        if job.waiting_for == "budget":
            job = pact.resume(job.job, budget="2.00")
        if job.waiting_for == "question":
            job = pact.answer(job.job, "In French")
        if job.waiting_for == "landing":
            job = pact.approve(job.job, plan=job.plan_hash)
        if job.state == "refused":
            job = pact.land(job.job, override="The check is wrong")
        print(pact.receipt(job.job)["payload"], pact.show(job.job).cost_usd)
        return pact.undo(job.job, yes=True).exit_code


def submit(contract: Path) -> str:
    with Fleet() as fleet:
        return fleet.submit(contract, yes=True).job


def coordinate() -> str:
    try:
        with Driver("ada", "path/to/worktree") as board:
            board.join("Rename total to subtotal", changes=["cart.py::total"])
            view = board.sync()
            for action in view.actions:
                board.resolve(action.id, "Kept an alias")
            return view.context
    except BoardError as error:
        return error.code
    except PactError as error:
        return str(error)
