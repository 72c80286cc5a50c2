"""What must work, under every mechanism and in both stages."""

import os
import pwd
import stat

from support.machine import EACH_MECHANISM, EACH_PLACE, EVERY, LINUX, git, python, under, write


@under(EVERY)
def test_every_kind_of_change_is_captured_and_later_steps_see_it(machine):
    names = ("edited", "same", "touched", "mode", "gone", "old/a", "old/deep/b", "to_file/x", "to_folder")
    machine.write(dict.fromkeys(names, "before"))

    changes = machine.step("""set -e
        echo after > edited; printf before > same; touch touched; chmod 755 mode; rm gone; mv old new
        rm -r to_file to_folder; echo file > to_file; mkdir to_folder empty; ln -s edited link; mkfifo pipe
    """)

    assert changes == {
        **dict.fromkeys(("edited", "mode", "to_file", "to_folder"), "modified"),
        **dict.fromkeys(("gone", "old", "old/a", "old/deep", "old/deep/b", "to_file/x"), "deleted"),
        **dict.fromkeys(("new", "new/a", "new/deep", "new/deep/b", "empty", "link"), "added"),
    }
    assert machine.step("mkdir old; echo 1 > old/c; rm -r new") == {
        **dict.fromkeys(("old", "old/c"), "added"),
        **dict.fromkeys(("new", "new/a", "new/deep", "new/deep/b"), "deleted"),
    }
    assert machine.says("ls -A old; cat link; test -x mode && ! test -e new && ! test -e gone") == "c\nafter"
    assert (machine.project / "edited").read_text() == "before"


@under(EVERY)
def test_discarded_writes_are_gone_and_undecided_ones_stay(machine):
    machine.write({"a": "1", "b": "2"})

    machine.says("echo x > a; rm b; mkdir new; echo y > new/c")
    assert machine.says("cat a new/c; ls; rm new/c").split() == ["x", "y", "a", "new"]
    machine.stage.discard()

    assert machine.says("cat a b; echo; ls").split() == ["12", "a", "b"]
    assert machine.keep() == {}


@under(EVERY)
def test_files_and_folders_that_a_step_locked_are_captured_and_can_be_unlocked(machine):
    changes = machine.step("mkdir -p shut/in; echo 1 > shut/in/f; chmod 0 shut/in/f shut/in; chmod 555 shut")

    assert set(changes) == {"shut", "shut/in", "shut/in/f"}
    assert [stat.S_IMODE(machine.known[path].after.mode) for path in sorted(changes)] == [0o555, 0, 0]
    assert machine.says("chmod 700 shut/in; chmod 600 shut/in/f; cat shut/in/f") == "1"


@under(EVERY)
def test_git_shows_status_diff_and_log_in_a_repository_a_subfolder_and_a_linked_worktree(machine):
    machine.write({"app/a.txt": "one\n"})
    machine.commit()
    write(machine.home, {".config/git/ignore": "*.swp\n"})
    git(machine.project, "worktree", "add", "-q", machine.root / "linked")

    for root, path in (("my project", "app/a.txt"), ("my project/app", "a.txt"), ("linked", "app/a.txt")):
        machine.open(machine.root / root, job=root.replace("/", " "))
        script = (
            f"echo two > {path}; touch x.swp; git status --short; git diff | tail -1; git log --format=%s"
        )
        assert machine.says(script).split() == ["M", path, "+two", "First"]
        assert machine.keep() == {path: "modified"}


@under(EACH_PLACE)
def test_git_sees_into_a_submodule(machine):
    machine.write({"lib/a.txt": "one\n"})
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Inner")):
        git(machine.project / "lib", *arguments)
    git(machine.project, "init", "-q")
    git(machine.project, "submodule", "-q", "add", "./lib", "lib")
    git(machine.project, "submodule", "-q", "absorbgitdirs")
    machine.commit()

    script = "git status --short; echo two > lib/a.txt; git status --porcelain; git -C lib diff | tail -1"
    assert machine.says(script).split() == ["M", "lib", "+two"]
    assert machine.keep() == {"lib/a.txt": "modified"}


@under(EACH_MECHANISM)
def test_asyncio_multiprocessing_and_a_unix_socket_work(machine):
    source = """
        import asyncio, multiprocessing, tempfile

        async def greet(reader, writer):
            writer.write(b"hello")
            writer.close()

        async def talk(path):
            async with await asyncio.start_unix_server(greet, path):
                reader, _ = await asyncio.open_unix_connection(path)
                return await reader.read()

        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(sum(pool.map(abs, [-1, -2])), asyncio.run(talk(tempfile.mktemp())).decode())
    """
    assert machine.says(python(source)) == "3 hello"


@under(EACH_MECHANISM if LINUX else [])
def test_a_step_reaches_its_own_server_with_or_without_a_network(machine):
    source = """
        import socket
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(("localhost", server.getsockname()[1]), 30).sendall(b"mine")
            print(server.accept()[0].recv(4).decode())
    """
    assert machine.says(python(source)) == "mine"
    assert machine.says(python(source), network=("example.test",)) == "mine"


@under(EVERY)
def test_a_job_on_a_revision_sees_the_commit_and_the_ignored_dependencies(machine):
    machine.write({"a": "committed", ".gitignore": "deps/\n", "deps/lib": "installed"})
    machine.commit()
    machine.write({"a": "uncommitted", "untracked": "x"})
    machine.open(revision=git(machine.project, "rev-parse", "HEAD").strip())

    assert machine.says("cat a; echo; cat deps/lib; echo; ls").split() == [
        "committed",
        "installed",
        "a",
        "deps",
    ]


@under(EACH_MECHANISM)
def test_a_step_knows_its_user_by_name(machine):
    assert machine.says("id -un") == pwd.getpwuid(os.geteuid()).pw_name


@under(EACH_MECHANISM)
def test_times_and_modes_can_be_set_in_the_stage(machine):
    machine.write({"a": "a"})
    os.utime(machine.project / "a", (1000, 1000))
    source = """
        import os, shutil
        shutil.copy2("a", "b")
        os.symlink("missing", "link")
        os.utime("link", (5, 5), follow_symlinks=False)
        os.fchmod(os.open("b", os.O_RDONLY), 0o751)
        os.chown("b", os.getuid(), -1)
        print(os.stat("b").st_mtime, os.lstat("link").st_mtime, oct(os.stat("b").st_mode))
    """
    assert machine.says(python(source)) == "1000.0 5.0 0o100751"


@under(EACH_MECHANISM if LINUX else [])
def test_a_step_reads_proc_for_itself_its_children_and_the_machine(machine):
    source = """
        import os, subprocess, threading

        def first(path, **where):
            with open(os.open(path, os.O_RDONLY, **where)) as file:
                return file.read().split()[0]

        def in_a_thread():
            print(first("/proc/self/stat") == str(os.getpid()))
            print(first("/proc/thread-self/stat") == str(threading.get_native_id()))

        (thread := threading.Thread(target=in_a_thread)).start(), thread.join()
        child = subprocess.Popen(["sleep", "61"])
        print(first("stat", dir_fd=os.open(f"/proc/{child.pid}", os.O_DIRECTORY)) == str(child.pid))
        print(subprocess.getoutput(f"ps -o comm= -p {child.pid}"))
        print(*map(first, ("/proc/meminfo", "/proc/sys/kernel/ostype", "/proc/net/tcp")))
        print(all(map(first, ("/proc/cpuinfo", "/proc/mounts", "/proc/self/maps"))))
    """
    assert machine.says(python(source)).split() == [
        *["True"] * 3,
        "sleep",
        "MemTotal:",
        "Linux",
        "sl",
        "True",
    ]
