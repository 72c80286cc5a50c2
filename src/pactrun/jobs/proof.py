"""What a job's checks and its verifier have shown."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pactrun.contract.model import Criterion
from pactrun.core.record import Record
from pactrun.jobs import records as r


class Due(NamedTuple):
    step: int | None
    check: Criterion


class Proof(Struct, frozen=True):
    baseline_due: tuple[str, ...]
    baseline: Mapping[str, r.Ran] = {}
    checked: Mapping[str, r.Ran] = {}
    """The results that hold for the plan as it is now, on the base that it has now."""
    results: Mapping[Due, r.Ran] = {}
    """The latest result of each criterion."""
    judged: r.Judged | None = None
    verified: Mapping[str, r.Judged] = {}
    """The verifier's verdicts, by plan hash."""
    verifier_replies: tuple[r.Replied, ...] = ()
    rechecking: bool = False
    """Whether a rebase has outdated checks that had passed."""
    rechecks: int = 0
    """How many rebases in a row have done that, with nobody asked in between."""
    drafts: tuple[str, ...] = ()
    """The user's uncommitted edits that those rebases brought in, which may be why a check fails."""

    def apply(self, record: Record, checks_due: Callable[[], list[Due]]) -> "Proof":
        match record:
            case r.CheckFinished(baseline=True):
                baseline = {**self.baseline, self.baseline_due[0]: record.ran}
                return replace(self, baseline=baseline, baseline_due=self.baseline_due[1:])
            case r.CheckFinished():
                results = {due: record.ran for due in checks_due() if due.check.command == record.command}
                checked = {**self.checked, record.command: record.ran}
                return replace(self, checked=checked, results={**self.results, **results})
            case r.Replied(role="verifier"):
                return replace(self, verifier_replies=(*self.verifier_replies, record))
            case r.Judged():
                verified = {**self.verified, record.plan_hash: record} if record.verifier else self.verified
                return replace(self, judged=record, verified=verified, verifier_replies=())
            case r.SetupFinished():
                return self._outdated()
            case r.StepFinished() | r.StepReopened():
                return replace(self._outdated(), rechecks=0, drafts=())
            case r.Based(recheck=True):
                drafts = () if record.asked else tuple(dict.fromkeys(self.drafts + record.drafts))
                return replace(self._outdated(), rechecking=True, rechecks=self.rechecks + 1, drafts=drafts)
            case r.Rechecking() | r.Merged():
                return replace(self._outdated(), rechecking=True)
            case r.Question():
                return replace(self, rechecks=0)
        return self

    def _outdated(self) -> "Proof":
        return replace(self, checked={}, judged=None, verifier_replies=())
