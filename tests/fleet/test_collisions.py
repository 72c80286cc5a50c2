import pytest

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
