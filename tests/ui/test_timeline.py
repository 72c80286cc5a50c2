"""The timeline of a job that was stopped in the middle of a process."""

import signal

import pytest

from pactrun.reports.timeline import Timeline
from support.desk import eventually
from support.meanwhile import steps


@pytest.mark.parametrize(("kill", "then"), [(signal.SIGINT, "cancel"), (signal.SIGKILL, "resume")])
def test_a_check_that_was_cut_off_keeps_its_name_and_place_and_the_pause_is_not_its_time(desk, kill, then):
    check = "test -f a && echo check''ing && { test -f go || sleep 60; }"

    def taps():
        with desk.api() as pact:
            return [tap for job in desk.jobs() for tap in pact.store.folder(job).glob("output")]

    desk.write({".gitignore": "go\n"})
    process = desk.start("run", desk.contract(steps("touch a", checks=[check])), "--yes")
    eventually(lambda: any(b"checking" in each.read_bytes() for each in taps()))
    process.send_signal(kill)
    process.wait()
    desk.write({"go": ""})
    with desk.api() as pact:
        stopped = pact.load(job := desk.jobs()[0]).updated_at
        pact.cancel(job) if then == "cancel" else pact.resume(job, yes=True)
        phase = next(each for each in Timeline(pact.store, job).phases if each.kind == "check")
    command, note = phase.entries
    assert (command.detail, command.ran.ending, note.name) == (check, "was cut off", "Interrupted")
    assert phase.end == command.end == stopped
