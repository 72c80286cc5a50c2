"""What the board costs, each figure beside its peer: `python benchmarks/board.py`.

Exits 1 if a quiet hook costs more than five Python starts, or a scan more than a second.

`python benchmarks/board.py PROJECT SOURCE` scans six worktrees of a real Python project, beside the Pact
whose `src` folder is SOURCE. It exits 1 if this Pact is the slower.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import medians

from pactrun.board import protocol as p
from pactrun.board.client import call
from pactrun.board.driver import Driver
from pactrun.board.stored.board import StoredBoard
from pactrun.bridge.host import hosting
from pactrun.bridge.presence import Presence
from pactrun.journal import Journal

FILES, EDITED, EVENTS = 2000, 10, 100_000


def git(folder, *arguments):
    identity = ("-c", "user.name=B", "-c", "user.email=b@localhost")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def module(number):
    functions = (f"def f{n}(a, b):\n    return other.f{n}(a, b) + {n}\n\n\n" for n in range(20))
    return f"import p{(number + 1) % FILES // 50}.m{(number + 1) % FILES} as other\n\n\n" + "".join(functions)


def make_repository(top):
    for number in range(FILES):
        (path := top / f"main/p{number // 50}/m{number}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(module(number))
    for arguments in (("init", "-b", "main"), ("add", "-A"), ("commit", "-m", "start")):
        git(top / "main", *arguments)
    for name in ("ada", "bob"):
        git(top / "main", "worktree", "add", top / name)
    time.sleep(1.1)  # git rereads every file that is as young as its index.
    for name in ("main", "ada", "bob"):
        git(top / name, "status")
    for number in range(EDITED):
        (top / f"ada/p0/m{2 * number + 1}.py").write_text(module(2 * number + 1).replace("def f0", "def g0"))
        (top / f"bob/p0/m{2 * number}.py").write_text(module(2 * number) + "other.f0(1, 2)\n")


def hooks(top, env):
    def hook(name, tool, **given):
        event = {"hook_event_name": name, "cwd": str(top / "bob"), "tool_name": tool, "tool_input": given}
        return subprocess.run(
            shlex.split(command), input=json.dumps(event).encode(), stdout=-1, check=True
        ).stdout

    def quiet(*event, **given):
        assert hook(*event, **given) == b""

    with Driver("ada", top / "ada", environ=env) as ada, Driver("bob", top / "bob", environ=env) as bob:
        ada.join("Rename")
        (presence := Presence(bob, "Call")).start()
        with hosting(presence) as command:
            assert hook("PostToolUse", "Bash")
            figures = medians(
                41,
                python=lambda: subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], check=True),
                before_an_edit=lambda: quiet("PreToolUse", "Write", file_path="a.py", content=""),
                after_a_read=lambda: quiet("PostToolUse", "Read"),
                after_a_command=lambda: quiet("PostToolUse", "Bash"),
            )
        presence.stop("done")
    for name, cost in figures.items():
        print(f"hook  {name.replace('_', ' '):24}{cost:7.1f} ms  {cost / figures['python']:.1f}x")
    return max(figures.values()) <= 5 * figures["python"]


def scans(top, env):
    def pact(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "pactrun", *arguments], cwd=top / "main", env=env, stdout=-1
        )
        if done.returncode > 1:  # 1 is a finding.
            sys.exit(f"pact {' '.join(arguments)} failed")
        return done

    def scan():
        assert len(json.loads(pact("board", "scan", "--json").stdout)["findings"]) == EDITED

    figures = medians(9, version=lambda: pact("--version"), scan=scan)
    print(f"scan  {'pact --version':24}{figures['version']:7.1f} ms")
    print(f"scan  {'pact board scan':24}{figures['scan']:7.1f} ms")
    return figures["scan"] <= 1000


def long_history(top):
    journal = Journal(top)
    for name, events in (("short", 1000), ("long", EVENTS)):
        call(board := StoredBoard(journal, name), "ada", p.Join("Work", "/"))
        with journal.transaction():
            for _ in range(events + 100):
                call(board, "ada", p.Mark("A checkpoint", "a" * 40))
    figures = medians(
        21,
        short=lambda: call(StoredBoard(journal, "short"), "ada", p.Sync()),
        long=lambda: call(StoredBoard(journal, "long"), "ada", p.Sync()),
    )
    print(f"open  {'after 1,000 events':24}{figures['short']:7.1f} ms")
    print(f"open  {f'after {EVENTS:,} events':24}{figures['long']:7.1f} ms")


def six_worktrees(top, env, project, source):
    """Each forks up to three commits back, and adds to eight files. The first has been rebased."""
    git(top, "clone", "--no-local", project, "main")
    for number in range(6):
        git(top / "main", "worktree", "add", "-b", f"w{number}", top / f"w{number}", f"HEAD~{number % 3 + 1}")
        for at, path in enumerate(sorted((top / f"w{number}").glob("src/**/[a-z]*.py"))[number::30][:8]):
            path.write_text(f"{path.read_text()}\n\ndef added_{number}() -> int:\n    return {at}\n")
            if at == 3:
                git(top / f"w{number}", "commit", "-am", "Half of it")
    git(top / "w0", "rebase", "--autostash", "origin/HEAD")

    def scan(**more):
        command = [sys.executable, "-m", "pactrun", "board", "scan", "--json"]
        return json.loads(subprocess.run(command, cwd=top / "main", env=env | more, stdout=-1).stdout)

    def known():
        assert scan()["runs"] == 0

    began, first = time.monotonic(), scan()
    print(
        f"first scan: {time.monotonic() - began:.1f} s, {first['runs']} runs of a compiler", *first["remarks"]
    )
    figures = medians(9, ours=known, theirs=lambda: bool(scan(PYTHONPATH=source)))
    print(f"later scans: {figures['ours']:.0f} ms, beside {figures['theirs']:.0f} ms")
    return figures["ours"] <= figures["theirs"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        environ = {**os.environ, "PACT_HOME": str(folder / "home")}
        if sys.argv[1:]:
            sys.exit(not six_worktrees(folder, environ, *map(os.path.abspath, sys.argv[1:])))
        make_repository(folder)
        met = [hooks(folder, environ), scans(folder, environ)]
        long_history(folder)
    sys.exit(not all(met))
