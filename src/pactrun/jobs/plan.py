"""A job's plan: a base, the checkpoints made on top of it, and a destination.

The checkpoints are in order, and each starts where the one before it ends. So any leading run of them is a
plan too, and can land before the rest. A checkpoint that has landed stays in the plan until the next rebase,
so that the evidence goes on being compared with the base that the job started from.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from pactrun.core.change import Change, Effects, Entry, accumulate, in_order, plan_hash, significant
from pactrun.core.digest import canonical_digest
from pactrun.core.record import Record
from pactrun.jobs import records as r


class Checkpoint(Struct, frozen=True):
    changes: tuple[Change, ...]
    """What changed since the checkpoint before."""
    step: int | None = None
    """None for setup, for a given plan, and for a run of a step that a repair has taken back."""
    made_by: r.SetupFinished | r.StepFinished | None = None
    base: str | None = None
    """The `inputs` of the base that it was made on."""
    absorbed: tuple[Change, ...] = ()
    """Its changes, once it has landed and a newer base has them."""


class Landing(Struct, frozen=True):
    steps: tuple[int, ...]
    changes: tuple[Change, ...]
    commit: str | None


class Plan(Struct, frozen=True, dict=True):
    branch: str | None
    """The destination. None is the working tree, or for a sub-job its parent's stage."""
    revision: str | None = None
    """For a branch, the commit that the base is."""
    tip: str | None = None
    """The commit that the next landing goes on top of."""
    base: r.Based | None = None
    checkpoints: tuple[Checkpoint, ...] = ()
    unfinished: Mapping[str, Change] = {}
    """What the running attempt of an agent has changed since the last checkpoint."""
    changes: Mapping[str, Change] = {}
    """All of it together, against the base."""
    landings: tuple[Landing, ...] = ()
    landed: int = 0
    """How many of the checkpoints are at the destination."""
    ahead: Mapping[str, Change] = {}
    """What the job's own landings have done to the destination since the base was taken."""
    tick: Change | None = None
    by_agent: frozenset[str] = frozenset()
    unanchored: frozenset[str] = frozenset()
    """Paths whose before state may not be the one that the job started from. See `Effects.moved`."""
    left: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    reverted: tuple[str, ...] = ()
    masks: Mapping[str, str] = {}
    origins: Mapping[str, tuple[tuple[int, str], ...]] = {}
    """For both, see `Masked`."""
    has_redacted: bool = False
    """Whether a step may have been shown `[redacted]` in place of a secret."""
    others_moved: tuple[str, ...] = ()
    """Paths outside the plan that changed at the destination while the job ran."""
    unchecked: tuple[str, ...] = ()
    """Those of them that changed after the last checks began."""
    effects_count: int = 0
    """How many records with effects there have been. It keeps the stage in step with the journal."""

    @classmethod
    def given(cls, created: r.Created) -> "Plan":
        plan = cls(created.branch, created.revision, created.revision, masks=created.masks)
        if not created.given.changes:
            return plan
        return replace(plan._absorb(created.given), checkpoints=(Checkpoint(created.given.changes),))

    @cached_property
    def ordered(self) -> list[Change]:
        return in_order(self.changes.values())

    @cached_property
    def hash(self) -> str:
        return plan_hash(self.changes.values(), self.branch)

    @cached_property
    def pending(self) -> list[Change]:
        """What the next landing would change."""
        if not (self.landed or self.tick):
            return self.ordered
        net = _net(*self.series[self.landed :])
        return in_order({**net, self.tick.path: self.tick}.values() if self.tick else net.values())

    @cached_property
    def whole(self) -> list[Change]:
        """All that the job has changed, landed or not."""
        if not self.landings:
            return self.pending
        return in_order(_net(*(each.changes for each in self.landings), self.pending).values())

    @cached_property
    def content(self) -> str:
        return content_hash(each for each in self.pending if each != self.tick)

    @cached_property
    def files(self) -> str:
        """Names what a verifier is shown. A rebase that only finds a folder made already leaves it alone."""
        return plan_hash(significant(self.whole))

    def on_its_landings(self) -> "Plan":
        """The same work, for a base that has the checkpoints which have landed."""
        if not self.landed:
            return replace(self, tick=None)
        absorbed = (
            replace(each, changes=(), absorbed=each.absorbed or each.changes)
            for each in self.checkpoints[: self.landed]
        )
        checkpoints = (*absorbed, *self.checkpoints[self.landed :])
        changes = _net(*self.series[self.landed :])
        return replace(self, checkpoints=checkpoints, changes=changes, ahead={}, tick=None)

    def through(self, step: int) -> dict[str, Change]:
        """What setup and the steps up to `step` have changed, and has not landed."""
        net: dict[str, Change] = {}
        for each in self.checkpoints[self.landed :]:
            if each.step is not None and each.step > step:
                break
            accumulate(net, each.changes)
        return net

    def inputs_of(self, step: int) -> str | None:
        """Names the files that `step` started from, or would start from now. None if they are unknown."""
        own = [at for at, each in enumerate(self.checkpoints) if each.step == step]
        base = self.checkpoints[own[0]].base if own else self._inputs
        earlier = _net(*self.series[: own[0]]) if own else self.changes
        return base and canonical_digest([base, plan_hash(earlier.values())])

    @property
    def _inputs(self) -> str | None:
        return self.base.inputs if self.base else None

    @property
    def series(self) -> list[tuple[Change, ...]]:
        """The changes of each checkpoint, and last those that are unfinished."""
        return [*(checkpoint.changes for checkpoint in self.checkpoints), tuple(self.unfinished.values())]

    def redacted(self, changes: Iterable[Change]) -> list[Change]:
        """`changes` as they may be shown."""

        def masked(entry: Entry | None) -> Entry | None:
            return (
                replace(entry, blob=self.masks[entry.blob])
                if entry and entry.blob and entry.blob in self.masks
                else entry
            )

        return [Change(change.path, masked(change.before), masked(change.after)) for change in changes]

    def of_step(self, step: int) -> Mapping[str, Change]:
        """What a step has changed, over all of its finished attempts."""
        return self._by_step.get(step, {})

    @cached_property
    def _by_step(self) -> dict[int | None, dict[str, Change]]:
        found: dict[int | None, dict[str, Change]] = {}
        for checkpoint in self.checkpoints:
            if changes := checkpoint.changes or checkpoint.absorbed:
                accumulate(found.setdefault(checkpoint.step, {}), changes)
        return found

    def apply(self, record: Record, created: r.Created) -> "Plan":
        match record:
            case r.ActionFinished(effects=effects):
                return replace(
                    self._absorb(effects),
                    unfinished=_net(self.unfinished.values(), effects.changes),
                    by_agent=self.by_agent.union(change.path for change in effects.changes),
                )
            case r.SetupFinished():
                # `cp .env.example .env` in setup makes scratch, and is meant to.
                return replace(self._checkpoint(record.effects, None, record), unseen=self.unseen)
            case r.Masked():
                masks, origins = {**self.masks, **record.blobs}, {**self.origins, **record.origins}
                return replace(self, masks=masks, origins=origins, has_redacted=True)
            case r.StepFinished():
                plan = self._checkpoint(record.effects, record.step, record)
                if record.reused and created.contract.steps[record.step].kind == "agent":
                    return replace(plan, by_agent=plan.by_agent.union(plan.of_step(record.step)))
                return plan
            case r.StepReopened():
                standing = (
                    Checkpoint(each.changes) if (each.step or 0) > record.step else each
                    for each in self.checkpoints
                )
                return replace(self, checkpoints=tuple(standing))._checkpoint(record.effects, None, None)
            case r.Edited():
                return self._checkpoint(record.effects, record.step, None)
            case r.Released() if record.revision:
                return replace(self, revision=record.revision, tip=record.revision)
            case r.Based():
                plan = self.on_its_landings()._rewritten(record.merged, record.series)
                revision, moved = record.revision or self.tip, _joined(self.others_moved, record.moved)
                return replace(plan, base=record, others_moved=moved, revision=revision, tip=revision)
            case r.Ticked():
                return replace(self, tick=record.change)
            case r.Landed():
                return replace(
                    self,
                    landings=(*self.landings, Landing(record.steps, tuple(self.pending), record.commit)),
                    landed=len(self.checkpoints),
                    ahead=_net(self.ahead.values(), self.pending),
                    tick=None,
                    tip=record.commit or self.tip,
                )
            case r.Merged():
                return self._merged(record)
            case r.OthersMoved():
                return replace(
                    self, others_moved=_joined(self.others_moved, record.paths), unchecked=record.paths
                )
            case r.Rechecking():
                return replace(self, others_moved=_joined(self.others_moved, record.moved))
        return self

    def _checkpoint(
        self, effects: Effects, step: int | None, made_by: r.SetupFinished | r.StepFinished | None
    ) -> "Plan":
        changes = tuple(_net(self.unfinished.values(), effects.changes).values())
        made = Checkpoint(changes, step, made_by, self._inputs)
        return replace(self._absorb(effects), checkpoints=(*self.checkpoints, made), unfinished={}, tick=None)

    def _absorb(self, effects: Effects) -> "Plan":
        changes = dict(self.changes)
        accumulate(changes, effects.changes)
        return replace(
            self,
            changes=changes,
            unanchored=self.unanchored.union(effects.moved),
            left=_joined(self.left, effects.left),
            spared=_joined(self.spared, effects.spared),
            dropped=_joined(self.dropped, effects.dropped),
            unseen=_joined(self.unseen, effects.unseen),
            reverted=_joined(self.reverted, effects.reverted),
            effects_count=self.effects_count + 1,
        )

    def _rewritten(self, paths: Iterable[str], series: Mapping[int, tuple[Change, ...]]) -> "Plan":
        """The plan with `series` in place of all that it did to `paths`."""
        if not (old := set(paths)):
            return self
        *finished, unfinished = whole = [
            (*(change for change in changes if change.path not in old), *series.get(at, ()))
            for at, changes in enumerate(self.series)
        ]
        # A change that followed a renamed file is still the agent's.
        followed = old - self.changes.keys() if old & self.by_agent else set()
        return replace(
            self,
            checkpoints=tuple(
                replace(each, changes=finished[at]) for at, each in enumerate(self.checkpoints)
            ),
            unfinished=_net(unfinished),
            changes=_net(*whole),
            by_agent=self.by_agent | followed,
            unanchored=frozenset(),
        )

    def _merged(self, record: r.Merged) -> "Plan":
        last = {change.path: at for at, changes in enumerate(self.series) for change in changes}
        series: dict[int, list[Change]] = {}
        for change in record.effects.changes:
            series.setdefault(last.get(change.path, 0), []).append(change)
        plan = self._rewritten(record.paths, {at: tuple(changes) for at, changes in series.items()})
        return replace(plan, unanchored=frozenset())


def content_hash(changes: Iterable[Change]) -> str:
    """Names the files that `changes` would leave, whatever they replace and wherever they go."""
    return plan_hash(Change(each.path, None, each.after) for each in significant(changes))


def _net(*runs: Iterable[Change]) -> dict[str, Change]:
    net: dict[str, Change] = {}
    for changes in runs:
        accumulate(net, changes)
    return net


def _joined(earlier: tuple[str, ...], later: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*earlier, *later))) if later else earlier
