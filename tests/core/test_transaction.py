import random
from datetime import UTC, datetime, timedelta

import pytest

from pactrun.core.transaction import (
    TRANSITIONS,
    Approved,
    CommitBegan,
    Committed,
    Denied,
    IllegalMove,
    NoAuthority,
    Previewed,
    ReadBack,
    Revoked,
    RolledBack,
    State,
    Transaction,
    WentStale,
)

NOW = datetime(2030, 1, 1, tzinfo=UTC)
LATER = NOW + timedelta(minutes=5)
PREVIEW = Previewed("plan", "basis")
APPROVE = Approved("plan", "basis", "ada", LATER)
BEGIN = CommitBegan("plan", "basis")
ENDINGS = [Revoked("no"), Denied("ada"), WentStale(("a",)), Committed(), RolledBack("full"), ReadBack(())]


def after(*moves):
    transaction = Transaction()
    for move in moves:
        transaction = transaction.apply(move, NOW)
    return transaction


def test_a_plan_goes_from_preview_to_read_back_and_keeps_who_approved():
    done = after(PREVIEW, APPROVE, BEGIN, Committed(), ReadBack(("a.txt",)))
    assert (done.state, done.approval.by, done.mismatches) == (State.READ_BACK, "ada", ("a.txt",))


def test_every_state_can_be_reached_and_only_two_are_final():
    reached = {state for row in TRANSITIONS.values() for state in row.values()}
    assert reached | {State.INTENDED} == set(TRANSITIONS) == set(State)
    assert {state for state, row in TRANSITIONS.items() if not row} == {State.READ_BACK, State.DENIED}


@pytest.mark.parametrize(("plan", "basis"), [("other", "basis"), ("plan", "other")])
def test_approval_and_commit_must_name_the_previewed_plan_and_basis(plan, basis):
    with pytest.raises(NoAuthority):
        after(PREVIEW, Approved(plan, basis, "ada", LATER))
    with pytest.raises(NoAuthority):
        after(PREVIEW, APPROVE, CommitBegan(plan, basis))


def test_authority_ends_at_the_moment_it_expires():
    with pytest.raises(NoAuthority, match="expired"):
        after(PREVIEW, APPROVE).apply(BEGIN, LATER)


@pytest.mark.parametrize(
    "moves", [[PREVIEW], [Revoked("no")], [WentStale(("a",))], [BEGIN, RolledBack("full"), PREVIEW]]
)
def test_an_approval_does_not_outlive_what_ends_it(moves):
    with pytest.raises(IllegalMove):
        after(PREVIEW, APPROVE, *moves).apply(BEGIN, NOW)


@pytest.mark.parametrize("move", [PREVIEW, APPROVE, BEGIN, Denied("ada"), Revoked("no"), WentStale(())])
def test_a_commit_that_has_begun_can_only_finish_or_roll_back(move):
    with pytest.raises(IllegalMove, match="committing"):
        after(PREVIEW, APPROVE, BEGIN).apply(move, NOW)


def test_no_commit_begins_without_a_live_approval_of_that_plan_on_that_basis():
    chance, commits = random.Random(7), 0
    for _ in range(500):
        transaction, now, accepted = Transaction(), NOW, []
        for _ in range(60):
            now += timedelta(seconds=chance.randrange(3))
            named = chance.choice("ab"), chance.choice("xy")
            approve = Approved(*named, "ada", now + timedelta(seconds=chance.randrange(12)))
            moves = [Previewed(*named), approve, CommitBegan(*named), chance.choice(ENDINGS)]
            [move] = chance.choices(moves, weights=[1, 4, 4, 1])
            try:
                transaction = transaction.apply(move, now)
            except (IllegalMove, NoAuthority):
                continue
            if isinstance(move, CommitBegan):
                approval = accepted[-1]
                preview = [each for each in accepted if isinstance(each, Previewed)][-1]
                assert isinstance(approval, Approved)
                assert (approval.plan_hash, approval.basis) == (preview.plan_hash, preview.basis) == named
                assert now < approval.expires
                commits += 1
            accepted.append(move)
    assert commits > 100
