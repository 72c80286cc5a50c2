"""Limits, output, and how a command ends. Each workload is bounded, in case its guard fails."""

import os
import signal

import pytest
from msgspec.structs import replace

from pactrun.sandbox.orphans import has_processes
from pactrun.sandbox.output import Redactor
from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Watcher
from support.machine import (
    EACH_MECHANISM,
    EACH_PLACE,
    LIMITS,
    LINUX,
    UNMOUNTED,
    eventually,
    python,
    running,
    under,
)

EACH = [*EACH_MECHANISM, "none-mirror"]


def sleeper():
    marker = f"sleeper-{os.urandom(4).hex()}"
    return marker, f"sh -c 'echo up; sleep 60; :' {marker} & wait"


@under(EACH)
def test_a_command_that_hangs_is_stopped_with_its_children(machine):
    marker, script = sleeper()

    outcome = machine.run(script, timeout=0.1)

    assert (outcome.exit_code, outcome.stopped) == (None, "timed out after 0.1s")
    assert running(marker) == []


@under(EACH)
def test_a_watcher_that_raises_kills_the_command_and_the_workspace_goes_on(machine):
    marker, script = sleeper()

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        machine.run(f"touch half-done; {script}", Watcher(output=interrupt))

    assert running(marker) == []
    machine.stage.discard()
    assert machine.says("ls") == ""
    assert machine.run("kill -9 $$").exit_code == 137
    assert machine.workspace.run(machine.stage, Command(("no-such-program",)), Watcher()).exit_code == 127


@under(EACH_PLACE)
def test_a_flood_of_output_is_stopped_and_only_its_ends_are_kept(machine):
    machine.open(limits=replace(LIMITS, output=4 << 20))

    outcome = machine.run("echo first; yes | head -c 100000000")

    assert outcome.stopped == "printed more than 4 MiB (raise it with output:)"
    assert outcome.output.startswith(b"first\n")
    assert len(outcome.output) < 2 << 20


@under(EACH_MECHANISM)
def test_too_much_memory_or_too_many_processes_stop_a_command(machine):
    machine.open(limits=replace(LIMITS, memory=40 << 20, processes=10))

    hungry = machine.run(python("import time; held = b'x' * (60 << 20); time.sleep(20)"))
    many = machine.run("for n in $(seq 15); do sleep 20 & done; wait")

    assert hungry.stopped == "used more than 40 MiB of memory (raise it with memory:)"
    assert many.stopped == "ran more than 10 processes at once (raise it with processes:)"


@under(EACH_PLACE if LINUX else [])
def test_reserved_and_shared_memory_and_threads_do_not_count_against_a_command(machine):
    machine.open(limits=replace(LIMITS, memory=80 << 20, processes=6))
    source = """
        import mmap, os, threading, time
        reserved, shared = mmap.mmap(-1, 1 << 30), b"x" * (30 << 20)
        os.fork(), os.fork()
        for _ in range(5):
            threading.Thread(target=time.sleep, args=(0.5,)).start()
    """
    assert machine.run(python(source)).exit_code == 0


@under(EACH_PLACE)
def test_a_secret_that_is_printed_in_two_pieces_is_redacted(machine):
    machine.open(env={"TOKEN": "dummy-secret"}, secrets=["dummy-secret"])
    streamed = []

    said = machine.says("printf dummy-; sleep 0.05; echo secret $TOKEN", watcher=Watcher(streamed.append))

    assert said == b"".join(streamed).decode().strip() == "[redacted] [redacted]"


def test_a_secret_is_redacted_wherever_the_stream_is_split():
    text = b"a dummy-secret b dummy-"
    for cut in range(1, len(text)):
        redactor = Redactor(["dummy-secret"])
        assert b"".join(map(redactor.feed, (text[:cut], text[cut:], b""))) == b"a [redacted] b dummy-"


@under(EACH)
def test_a_step_dies_with_its_engine(machine):
    marker, script = sleeper()
    with machine.start_engine(script) as engine:
        engine.stdout.readline()
        assert engine.stdout.readline() == b"up\n"
        assert running(marker)
        engine.kill()

    eventually(lambda: not running(marker))
    machine.open()


@under([UNMOUNTED, "none-mirror"])
def test_a_step_that_lost_both_engine_and_keeper_is_ended_before_the_job_goes_on(machine):
    marker, _ = sleeper()
    # Under Landlock no file opens without the keeper, so this one has loaded all that it needs when it prints.
    script = python("import time; print('up', flush=True); time.sleep(60)", marker) + " & wait"
    with machine.start_engine(f'echo $PPID "$PWD" "$TMPDIR"; {script}') as engine:
        engine.stdout.readline()
        keeper, places = engine.stdout.readline().decode().split(" ", 1)
        mirror, private = places.strip().rsplit(" ", 1)
        assert engine.stdout.readline() == b"up\n"
        os.kill(engine.pid, signal.SIGSTOP)
        os.kill(int(keeper), signal.SIGKILL)
        engine.kill()
    assert running(marker)

    machine.open(job="another")
    assert machine.says("pwd") != mirror
    machine.open()

    assert running(marker) == []
    assert not has_processes(str(machine.pact_home / "stages/job/kit"))
    assert not os.path.exists(private)
