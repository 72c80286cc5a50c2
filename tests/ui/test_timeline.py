"""The timeline of a job that was stopped in the middle of a process."""

import signal

import pytest

from pactrun.api import Observer
from pactrun.reports.timeline import Timeline
from support.desk import read_until
from support.meanwhile import steps


@pytest.mark.parametrize(
    ("kill", "then"), [(signal.SIGTERM, "cancel"), (signal.SIGKILL, "resume"), (signal.SIGKILL, "cancel")]
)
def test_a_check_that_was_cut_off_keeps_its_name_and_place_and_the_pause_is_not_its_time(desk, kill, then):
    class Pausing(Observer):
        def pauses(self, job):
            return len(desk.events(job.id, "engine.started")) > 1

    check = "test -f a && echo checking && sleep 60"
    process = desk.start("run", desk.contract(steps("touch a", checks=[check])), "--yes")
    read_until(process, "checking")
    process.send_signal(kill)
    process.wait()
    with desk.api() as pact:
        stopped, pact.observer = pact.load(job := desk.jobs()[0]).updated_at, Pausing()
        getattr(pact, then)(job)
        phase = next(each for each in Timeline(pact.store, job).phases if each.kind == "check")
    command, note = phase.entries
    assert (command.detail, command.ran.ending, note.name) == (check, "was cut off", "Interrupted")
    assert phase.end == command.end == stopped
