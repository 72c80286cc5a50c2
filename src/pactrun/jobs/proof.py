"""What a job's checks and its verifier have shown."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.core.record import Record
from pactrun.jobs import records as r
from pactrun.jobs.plan import Plan


class Due(NamedTuple):
    step: int | None
    check: Criterion


class Checked(NamedTuple):
    ran: r.Ran
    met: bool
    reason: str = ""
    """Why not, where the judge has said."""


class Proof(Struct, frozen=True):
    baseline_due: tuple[str, ...]
    baseline: Mapping[str, r.CheckFinished] = {}
    on_an_older_base: frozenset[str] = frozenset()
    """Those of them that have not run since a rebase."""
    checked: Mapping[str, r.CheckFinished] = {}
    """The runs that hold for the plan as it is now, on the base that it has now."""
    compared: Mapping[tuple[r.OtherTree, str], r.CheckFinished] = {}
    """The same for the runs on the other trees."""
    earlier: Mapping[tuple[str, str], r.CheckFinished] = {}
    """Runs that would only be repeated, by plan hash and command."""
    ruling: r.ChecksJudged | None = None
    results: Mapping[Due, Checked] = {}
    """Of each criterion. Only a step's own outlasts the plan that it ran on, and only until a repair."""
    judged: r.Judged | None = None
    verified: Mapping[str, r.Judged] = {}
    """The verifier's verdicts, by `Plan.files`."""
    verifier_replies: tuple[r.Replied, ...] = ()
    rechecking: bool = False
    """Whether a rebase has outdated checks that had passed."""
    rechecks: int = 0
    """How many rebases in a row have done that, with nobody asked in between."""
    peers: tuple[r.Peer, ...] = ()
    """Their checks must go on passing."""
    queue_seen: int | None = None
    queue_at_start: int | None = None
    """How long the destination's merge queue was when the job took its latest base, and its first."""
    drafts: tuple[str, ...] = ()
    """The user's uncommitted edits that those rebases brought in, which may be why a check fails."""

    def apply(self, record: Record, checks_due: Callable[[], list[Due]], plan: Plan) -> "Proof":
        if isinstance(record, r.Judged) and record.verifier:
            return replace(self._moved(record, checks_due), verified={**self.verified, plan.files: record})
        if isinstance(record, r.Based) and record.queue_seen is not None:
            first = record.queue_seen if self.queue_at_start is None else self.queue_at_start
            peers = self.peers + record.peers
            proof = replace(self, peers=peers, queue_seen=record.queue_seen, queue_at_start=first)
            return proof._moved(record, checks_due)
        return self._moved(record, checks_due)

    def on_this_base(self, check: Criterion) -> r.CheckFinished | None:
        return None if check.command in self.on_an_older_base else self.baseline.get(check.command or "")

    @property
    def waived(self) -> list[str]:
        """The checks of peers that fail here without this job's changes too."""
        runs = ((check, self.on_this_base(check)) for peer in self.peers for check in peer.checks)
        failing = (check.command or "" for check, before in runs if before and not before.passed(check))
        return [command for command in failing if not (run := self.checked.get(command)) or run.ran.exit_code]

    def _moved(self, record: Record, checks_due: Callable[[], list[Due]]) -> "Proof":
        match record:
            case r.CheckFinished(baseline=True):
                baseline = {**self.baseline, self.baseline_due[0]: record}
                older = self.on_an_older_base - {self.baseline_due[0]}
                return replace(
                    self, baseline=baseline, baseline_due=self.baseline_due[1:], on_an_older_base=older
                )
            case r.CheckFinished(tree=tree) if tree:
                return replace(self, compared={**self.compared, (tree, record.command): record})
            case r.CheckFinished():
                due = checks_due()
                is_due = self._needs_the_base(record, due)
                return self._checked(record, due)._base_again([record.command] if is_due else [])
            case r.ChecksJudged():
                return self._ruled(record, checks_due())
            case r.Replied(role="verifier"):
                return replace(self, verifier_replies=(*self.verifier_replies, record))
            case r.Judged():
                return replace(self, judged=record, verifier_replies=())
            case r.StepStarted():
                return replace(self, ruling=None)
            case r.SetupFinished() | r.Edited():
                return replace(self._outdated(), earlier={})
            case r.StepFinished():
                # A command can change more than the plan shows: scratch, or something across the network.
                earlier = {} if record.ran or record.reused else self.earlier
                return replace(self._outdated(), earlier=earlier, rechecks=0, drafts=())
            case r.StepReopened():
                standing = self._of_steps_before(record.step)
                return replace(self._outdated(), results=standing, rechecks=0, drafts=())
            case r.Based(recheck=True):
                drafts = () if record.asked else tuple(dict.fromkeys(self.drafts + record.drafts))
                # Another base may have other tests. A check without any runs there only once it has some.
                again = (command for command, run in self.baseline.items() if run.report)
                proof = replace(self._rebased()._base_again(again), on_an_older_base=frozenset(self.baseline))
                return replace(proof, rechecks=self.rechecks + 1, drafts=drafts)
            case r.Noted():
                return replace(self, verified={})  # The verifier reads the notes too.
            case r.MirrorNeeded():
                return self._base_again(self.baseline)  # Its failures may have been the overlay's.
            case r.Rechecking() | r.Merged():
                return self._rebased()
            case r.Question():
                return replace(self, rechecks=0)
        return self

    def _needs_the_base(self, run: r.CheckFinished, due: list[Due]) -> bool:
        """Whether a run on the newest base would say something: which tests it had, or whose a failure is."""
        if run.report and run.command in self.on_an_older_base:
            return True
        borrowed = {check for peer in self.peers for check in peer.checks}
        failed = (
            each.check for each in due if each.check.command == run.command and not run.passed(each.check)
        )
        return any(check in borrowed and not self.on_this_base(check) for check in failed)

    def _base_again(self, commands: Iterable[str]) -> "Proof":
        return replace(self, baseline_due=tuple(dict.fromkeys((*self.baseline_due, *commands))))

    def _checked(self, run: r.CheckFinished, due: list[Due]) -> "Proof":
        own = (each for each in due if each.check.command == run.command)
        results = {each: Checked(run.ran, run.passed(each.check)) for each in own}
        return replace(
            self,
            checked={**self.checked, run.command: run},
            earlier={**self.earlier, (run.plan_hash, run.command): run} if run.repeatable else self.earlier,
            results={**self.results, **results},
        )

    def _ruled(self, ruling: r.ChecksJudged, due: list[Due]) -> "Proof":
        reasons = {(each.step, each.criterion): each.reason for each in ruling.unmet}
        results = {
            each: Checked(run.ran, not reason, reason)
            for each in due
            if (run := self.checked.get(each.check.command or ""))
            for reason in [reasons.get((each.step, each.check), "")]
        }
        return replace(self, ruling=ruling, results={**self.results, **results})

    def _of_steps_before(self, step: int) -> dict[Due, Checked]:
        return {
            due: checked
            for due, checked in self.results.items()
            if due.step is not None and due.step < step and not due.check.lasts
        }

    def _rebased(self) -> "Proof":
        return replace(self._outdated(), earlier={}, rechecking=True)

    def _outdated(self) -> "Proof":
        results = {due: checked for due, checked in self.results.items() if due.step is not None}
        return replace(
            self, checked={}, compared={}, ruling=None, results=results, judged=None, verifier_replies=()
        )
