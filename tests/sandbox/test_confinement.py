"""What must fail, under every mechanism."""

import ctypes
import os
import select
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from subprocess import PIPE

from support.machine import CONFINED, EACH_MECHANISM, EVERY, LINUX, git, python, running, under, write

ATTEMPTS = """
    import os, socket, sys
    for attempt in sys.argv[1:]:
        try:
            exec(attempt)
        except OSError:
            continue
        print("succeeded:", attempt)
"""


def attempts(*statements):
    return python(ATTEMPTS, *statements)


def state(folder):
    found = {path: path.lstat() for path in (folder, *folder.rglob("*"))}
    return {path: (each.st_mode, each.st_size, each.st_ctime_ns) for path, each in found.items()}


@under(CONFINED)
def test_nothing_outside_the_stage_can_be_changed_even_where_it_can_be_read(machine):
    write(machine.root, {"shared/file": "theirs", "elsewhere/file": "theirs"})
    machine.write({"a.txt": "mine"})
    machine.commit()
    guarded = [machine.root / "shared", machine.root / "elsewhere", machine.project]
    before = [state(folder) for folder in guarded]
    machine.open(read=[machine.root / "shared"])
    files = [guarded[0] / "file", guarded[1] / "file"]
    changes = [
        "open({!r}, 'a').write('x')",
        "os.truncate({!r}, 0)",
        "os.chmod({!r}, 0o777)",
        "os.fchmod(os.open({!r}, os.O_RDONLY), 0o777)",
        "os.symlink({0!r}, link := os.urandom(4).hex()); os.chmod(link, 0o777)",
        "os.chown({!r}, os.getuid(), os.getgid())",
        "os.utime({!r}, (1, 1))",
        "os.link({!r}, os.urandom(4).hex())",
        "os.unlink({!r})",
        "open({!r} + '.new', 'w')",
        *(["os.setxattr({!r}, 'user.note', b'x')"] if LINUX else []),
    ]

    assert machine.says(attempts(*(change.format(str(file)) for file in files for change in changes))) == ""
    machine.run(f"echo '# mine' >> '{machine.project}/.git/config'")
    assert machine.says(f"cat '{files[0]}'; echo changed > a.txt") == "theirs"
    assert machine.run("git -c user.name=A -c user.email=a@example.com commit -am x").exit_code == 0
    assert [state(folder) for folder in guarded] == before


@under(CONFINED)
def test_secrets_cannot_be_read_at_any_depth_but_examples_can(machine):
    write(machine.home, {".ssh/id_ed25519": "dummy-secret", ".npmrc": "dummy-secret"})
    write(machine.pact_home, {"signing-key.pem": "dummy-secret"})
    write(machine.root, {"shared/deep/.env": "dummy-secret", "shared/deep/notes": "public"})
    machine.write({".env": "dummy-secret", "a/b/.env.local": "dummy-secret", ".env.example": "public"})
    machine.open(read=[machine.root / "shared"])

    script = 'for file; do cat "$file"; echo; done 2> /dev/null'
    paths = [
        *(".env", "a/b/.env.local", ".env.example", machine.project / ".env"),
        *(machine.root / "shared/deep" / name for name in (".env", "notes")),
        *(machine.home / name for name in (".ssh/id_ed25519", ".npmrc")),
        machine.pact_home / "signing-key.pem",
    ]
    assert (
        machine.says(f"""set -- {" ".join(f"'{path}'" for path in paths)}; {script}""").split()
        == ["public"] * 2
    )
    assert machine.keep() == {}


@under(EACH_MECHANISM)
def test_reading_a_folder_around_the_project_and_pact_home_opens_neither(machine):
    write(machine.pact_home, {"signing-key.pem": "dummy-secret"})
    write(machine.root, {"around/notes": "public", "around/app/.env": "dummy-secret"})
    write(machine.home, {"notes": "public"})
    around = machine.root / "around"
    machine.open(around / "app", read=[around, machine.home])

    paths = [
        around / "notes",
        around / "app/.env",
        machine.home / "notes",
        machine.pact_home / "signing-key.pem",
    ]
    script = "; ".join(f"cat '{path}'; echo" for path in paths)
    assert machine.says(f"exec 2> /dev/null; ls '{machine.pact_home}'; {script}").split() == ["public"] * 2


@under(CONFINED)
def test_a_tracked_env_file_is_masked_and_git_does_not_miss_it(machine):
    machine.write({".env": "dummy-secret", "a.txt": "a"})
    machine.commit()

    assert machine.says("! test -s .env && git status --short && git diff") == ""
    assert git(machine.project, "ls-files", "-v", ".env") == "H .env\n"


@under(EVERY)
def test_a_step_gets_an_empty_home_no_input_and_only_the_allowed_variables(machine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-secret")
    machine.environ |= {"OPENAI_API_KEY": "dummy-secret", "LANG": "C"}
    machine.open(env={"ASKED_FOR": "yes"})

    assert machine.says('ls -A "$HOME"; cat; touch "$HOME/left"') == ""
    seen = machine.says('ls -A "$HOME"; env; cat', stdin=b"GIVEN=input").splitlines()
    assert {"ASKED_FOR=yes", "LANG=C", "GIVEN=input"} <= set(seen)
    assert not [line for line in seen if line == "left" or "dummy-secret" in line or "PACT_HOME" in line]


@under(EACH_MECHANISM)
def test_listeners_outside_cannot_be_reached(machine):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        ends = [
            (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            (socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/stream"),
            (socket.AF_UNIX, socket.SOCK_DGRAM, f"{folder}/datagram"),
            *([(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{folder}")] if LINUX else []),
        ]
        listeners, tries = [], []
        for family, kind, address in ends:
            listeners.append(listener := stack.enter_context(socket.socket(family, kind)))
            listener.bind(address)
            new, address = f"socket.socket({family:d}, {kind:d})", listener.getsockname()
            if kind == socket.SOCK_STREAM:
                listener.listen()
                tries.append(f"{new}.connect({address!r})")
            else:
                tries.append(f"{new}.sendto(b'x', {address!r})")
        if LINUX:
            tries.append(f"socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {listeners[0].getsockname()!r})")

        machine.says(attempts(*tries))
        assert select.select(listeners, [], [], 0)[0] == []

        subprocess.run(attempts(*tries), shell=True, capture_output=True)
        assert select.select(listeners, [], [], 0)[0] == listeners


@under(EVERY if LINUX else [])
def test_no_child_outlives_its_command(machine):
    marker = f"daemon-{os.urandom(4).hex()}"
    daemon = """
        import os, time
        if os.fork() == 0:
            os.setsid()
            if os.fork() == 0:
                os.closerange(0, 1024)
                open("started", "w").close()
                time.sleep(60)
    """
    machine.says(f"{python(daemon, marker)}; until test -e started; do sleep 0.01; done")

    assert running(marker) == []


@under(EACH_MECHANISM if LINUX else [])
def test_the_command_line_of_a_process_outside_cannot_be_read(machine):
    token = f"dummy-token-{os.urandom(4).hex()}"
    with subprocess.Popen(["sh", "-c", "echo up; read line", token], stdin=PIPE, stdout=PIPE) as outside:
        outside.stdout.readline()
        pid = outside.pid
        paths = f"{pid} {pid}/task/{pid} self/../{pid} self/root/proc/{pid} self/task/{pid} net/../../{pid}"
        script = f"""exec 2> /dev/null; ps -o args= -p {pid}
            for path in {paths}; do cat /proc/$path/cmdline; done
            ln -s /proc/{pid}/cmdline "${{TMPDIR:-/tmp}}/link"; cat "${{TMPDIR:-/tmp}}/link"
            cd /proc/{pid} && cat cmdline; true"""

        assert token not in machine.says(script)
        assert subprocess.check_output(script, shell=True, env={"TMPDIR": machine.root}).count(b"token") == 8


@under(EACH_MECHANISM if LINUX else [])
def test_a_step_has_system_v_objects_of_its_own_and_leaves_none(machine):
    libc, key = ctypes.CDLL(None), int.from_bytes(os.urandom(3)) + 1
    theirs = libc.shmget(key, 4096, 0o3600)
    source = """
        import ctypes, sys
        libc, key, theirs = ctypes.CDLL(None), *map(int, sys.argv[1:])
        print(libc.shmget(key, 0, 0) >= 0, libc.shmat(theirs, None, 0) != -1, libc.shmctl(theirs, 0, None) == 0)
        for get, *size in (("shmget", 4096), ("semget", 1), ("msgget",)):
            made = getattr(libc, get)(key + 1, *size, 0o1600)
            print(made >= 0 and made == getattr(libc, get)(key + 1, *size, 0o1600))
        print(libc.shmat(libc.shmget(key + 1, 0, 0), None, 0) != -1)
    """
    try:
        assert machine.says(python(source, key, theirs)).split() == ["False"] * 3 + ["True"] * 4
        assert libc.shmget(key, 0, 0) == theirs >= 0
    finally:
        libc.shmctl(theirs, 0, None)
    assert [libc.shmget(key + 1, 0, 0), libc.semget(key + 1, 0, 0), libc.msgget(key + 1, 0)] == [-1] * 3
