"""The one process that an engine keeps for starting its steps."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pactrun.sandbox.policy import Command
from pactrun.sandbox.process import Watcher
from support.machine import EACH_MECHANISM, EACH_PLACE, LINUX, eventually, under


def server_of(engine):
    rows = subprocess.check_output(["ps", "-axww", "-o", "pid=,ppid=,args="], text=True).splitlines()
    (pid,) = (int(row.split()[0]) for row in rows if int(row.split()[1]) == engine and "fork_server" in row)
    return pid


def has_ended(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout[:1] in b"Z"


@under(EACH_PLACE)
def test_steps_of_several_threads_run_at_once_each_with_its_own_variables(machine):
    (board := machine.root / "board").mkdir()
    workspaces = [machine.open(job=f"job{n}", read=[board], env={"OWN": str(n)}) for n in range(3)]
    command = Command.shell(
        f"echo $OWN; until test -e {board}/0 -a -e {board}/1 -a -e {board}/2; do sleep 0.01; done", 30
    )

    def run(workspace):
        arrive = Watcher(output=lambda data: data.strip() and (board / data.decode().strip()).touch())
        outcome = workspace.run(machine.stages[workspace], command, arrive)
        return outcome.exit_code, outcome.output

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, workspaces)) == [(0, b"0\n"), (0, b"1\n"), (0, b"2\n")]


@under(EACH_PLACE if LINUX else [])
def test_it_keeps_nothing_of_a_step_or_of_the_engine(machine):
    machine.open(env={"TOKEN": (token := f"dummy-{os.urandom(8).hex()}")})
    assert machine.says("echo $TOKEN") == token

    server = Path(f"/proc/{server_of(os.getpid())}")
    writable = [row.split()[0] for row in (server / "maps").read_text().splitlines() if " rw" in row]
    with open(server / "mem", "rb", buffering=0) as memory:
        spans = ([int(end, 16) for end in span.split("-")] for span in writable)
        held = b"".join(os.pread(memory.fileno(), end - start, start) for start, end in spans)
    assert b"fork_server" in held
    assert token.encode() not in held
    assert (server / "environ").read_bytes() == b""


@under(EACH_PLACE)
def test_it_dies_with_its_engine(machine):
    with machine.start_engine("echo up; sleep 60") as engine:
        engine.stdout.readline()
        assert engine.stdout.readline() == b"up\n"
        server = server_of(engine.pid)
        forks = subprocess.check_output(["pgrep", "-P", str(server)]).split()
        engine.kill()

    eventually(lambda: all(map(has_ended, [server, *map(int, forks)])))


@under(EACH_PLACE)
def test_one_that_was_killed_is_replaced(machine):
    machine.says("true")
    os.kill(server := server_of(os.getpid()), signal.SIGKILL)
    eventually(lambda: has_ended(server))

    assert machine.says("echo ran") == "ran"


@under(EACH_MECHANISM)
def test_a_command_that_is_too_long_is_told_so(machine):
    assert (
        machine.run(": " + "x" * (3 << 20)).stopped == "is longer than the system allows; put it in a script"
    )
