"""What a job has asked people, and what they have allowed."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from pactrun.core import transaction as tx
from pactrun.core.record import Record
from pactrun.jobs import records as r


class Questions(Struct, frozen=True):
    budget: Decimal
    yes: bool
    yes_by: str = "--yes"
    notes: tuple[str, ...] = ()
    heard: int = 0
    """How many of the notes came through the inbox."""
    open: r.Question | None = None
    answers: Mapping[tuple[str, str], tuple[r.Answer, datetime]] = {}
    """By the question's kind and subject."""
    dangers: Mapping[str, str] = {}
    """Each HIGH action that was asked about, by the question's subject."""
    all_shown: bool = True
    """Whether a person has seen and approved each change as it was made."""
    merged_unseen: bool = False
    """The plan was merged with the user's uncommitted work, so an earlier --yes does not land it."""
    round: int = 0
    """Goes up whenever a landing approval is invalidated, so that the same plan needs a new one."""
    accepted: r.Question | None = None
    """The doubts that a person has waved through, until the work changes by more than a rebase."""

    def apply(self, record: Record, at: datetime) -> "Questions":
        applied = self._apply(record, at)
        match record:
            case r.Answer(kind="protected" | "verdict", approved=True):
                return replace(applied, accepted=self.open)
            case (
                r.StepStarted() | r.StepFinished() | r.Edited() | r.Landed() | tx.Revoked() | tx.RolledBack()
            ):
                return replace(applied, accepted=None)
        return applied

    def _apply(self, record: Record, at: datetime) -> "Questions":
        match record:
            case r.Adjusted():
                return replace(
                    self,
                    open=None,
                    yes=self.yes or record.yes,
                    budget=self.budget if record.budget is None else record.budget,
                    notes=(*self.notes, record.note) if record.note else self.notes,
                    merged_unseen=self.merged_unseen and not record.yes,
                )
            case r.Noted():
                return replace(self, notes=(*self.notes, record.text), heard=self.heard + 1)
            case r.Edited() if record.by:
                return replace(self._merged(unseen=True), open=None)
            case r.Landed():
                return replace(self, merged_unseen=False)
            case r.Question():
                dangers = {**self.dangers, record.subject: record.text} if record.danger else self.dangers
                answers = {
                    key: got for key, got in self.answers.items() if key != (record.kind, record.subject)
                }
                return replace(self, open=record, dangers=dangers, answers=answers)
            case r.Answer():
                return replace(
                    self,
                    open=None,
                    yes=self.yes or record.rest,
                    yes_by=f"{record.by}, for the whole task" if record.rest else self.yes_by,
                    answers={**self.answers, (record.kind, record.subject): (record, at)},
                )
            case r.Ended() | r.Concluded():
                return replace(self, open=None)
            case r.ActionFinished() if record.effects.changes and not record.shown:
                return replace(self, all_shown=False)
            case r.SetupFinished() | r.StepFinished() | r.StepReopened() if record.effects.changes:
                return replace(self, all_shown=False)
            case r.Based():
                spent = self._without_stale_answers()
                return spent._merged(unseen=record.asked) if record.merged else spent
            case r.Merged():
                return self._without_stale_answers()._merged(unseen=True)
            case tx.Revoked() | tx.RolledBack():
                return replace(self, round=self.round + 1)
        return self

    def _without_stale_answers(self) -> "Questions":
        """A yes to a stale plan is for one rebase."""
        return replace(self, answers={key: got for key, got in self.answers.items() if key[0] != "stale"})

    def _merged(self, *, unseen: bool) -> "Questions":
        return replace(
            self, all_shown=False, merged_unseen=self.merged_unseen or unseen, round=self.round + 1
        )
