import pytest

from pactrun.board.driver import Driver
from support.desk import eventually
from support.night import contract

pytestmark = pytest.mark.slow


def test_a_break_between_two_fleet_jobs_is_in_the_receipt_and_the_digest(site):
    site.worker(site.machine("worker"))
    for number in (2, 3):
        job = site.submit(contract(f"$ mkdir migrations; echo {number} > migrations/1_step{number}.sql"))
        site.once(job, "landed")
    assert "a migration at the same place" in " ".join(site.ada.pact("receipt", job).stdout.split())
    review = site.ada.json("digest")["fleet"]["review"]
    assert [(each["job"], each["concern"]) for each in review] == [(job, "collides")]


def test_a_fleet_job_waits_for_a_lease_on_the_board_of_its_workers_clone(site):
    site.worker(machine := site.machine("worker"))
    with Driver("bob", machine.root, environ=machine.env) as bob:
        bob.join("Rewrite the README")
        bob.lease("README")
        job = site.submit(contract("$ echo more >> README"))
        (paused,) = eventually(lambda: site.events(job, "job.paused"))
        assert paused["reason"] == "bob's lease on README" and not site.on_remote(
            "branch", "--list", "pact/*"
        )
        bob.release()
    site.once(job, "landed")
