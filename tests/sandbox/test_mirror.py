"""The mirror shows what an overlay would, and nothing of one job reaches the next."""

import os
import random

import pytest

from support.machine import MOUNTED, UNMOUNTED, under

MIRRORS = [*MOUNTED[3:], UNMOUNTED]


@under(MIRRORS)
def test_an_edit_that_keeps_size_and_time_is_seen_on_both_sides(machine):
    machine.write({"a": "0", "b": "0", ".gitignore": "b\n"})
    for digit in "123":
        before = (machine.project / "b").stat()
        (machine.project / "b").write_text(digit)
        os.utime(machine.project / "b", ns=(before.st_atime_ns, before.st_mtime_ns))

        script = f'touch -r a "$HOME/then"; printf {digit} 1<> a; touch -r "$HOME/then" a; cat b'
        assert machine.says(script) == digit
        assert machine.keep() == {"a": "modified"}


@under(MIRRORS)
def test_the_next_job_reuses_the_mirror_and_sees_nothing_that_the_last_did(machine, monkeypatch):
    monkeypatch.setattr("pactrun.stage.stamps._COARSEST_CLOCK_NS", 0)
    machine.write({"deps/lib": "clean", "deps/big": "untouched", "src/a": "a"})
    machine.open(job="first")
    machine.step(f"printf dirty 1<> deps/lib; touch deps/extra; rm -r src; ln -s '{machine.home}' src")
    (copy,) = machine.pact_home.glob("mirrors/*/tree/*/deps/big")
    copied = copy.stat().st_ctime_ns
    machine.workspace.close()

    machine.open(job="second")

    assert machine.says("cat deps/lib src/a; echo; ls deps").split() == ["cleana", "big", "lib"]
    assert copy.stat().st_ctime_ns == copied
    assert not (machine.home / "a").exists()


@under(MIRRORS)
def test_jobs_that_run_side_by_side_have_a_mirror_each(machine):
    first, second = machine.open(job="first"), machine.open(job="second")
    for workspace, name in ((first, "one"), (second, "two"), (first, "three")):
        machine.workspace = workspace
        machine.step(f"touch {name}")

    assert machine.says("ls").split() == ["one", "three"]
    assert len(list(machine.pact_home.glob("mirrors/*.lock"))) == 2


@under([UNMOUNTED])
def test_the_mirrors_own_path_never_shows_in_a_change(machine):
    machine.write({"a": "a", "env/pyvenv.cfg": "", "env/bin/tool": f"HERE='{machine.project}/env'\n"})
    (machine.project / "link").symlink_to(machine.project / "a")

    assert machine.says('echo b > link; cat a; . env/bin/tool; test "$HERE" = "$PWD/env"') == "b"
    assert machine.keep() == {"a": "modified"}
    assert machine.step('touch -h link env/bin/tool; ln -s "$PWD/a" new') == {"new": "added"}
    assert machine.known["new"].after.target == str(machine.project / "a")


def random_script(chance):
    def path():
        return "/".join(chance.choices("abc", k=chance.randint(1, 3)))

    moves = [
        *("echo {n} > {p}", "echo {n} >> {p}", "mkdir -p {p}", "rm -rf {p}", "rm -rf {p}; mkdir {p}"),
        *("mv -T {p} {q}", "rm -rf {p}; ln -s nowhere/x {p}", "test -L {p} || chmod 750 {p}"),
    ]
    return "; ".join(chance.choice(moves).format(n=n, p=path(), q=path()) for n in range(8))


@under(MOUNTED[2:3])
@pytest.mark.parametrize("seed", range(2))
def test_a_mirror_and_an_overlay_agree_on_random_work(machine, seed):
    machine.write(dict.fromkeys(("a/a/a", "a/b", "b/a/c", "b/c/b", "c"), "start"))
    histories = []
    for kind in ("overlay", "mirror"):
        machine.environ["PACT_STAGE"] = kind
        machine.open(job=kind)
        chance, history = random.Random(seed), []
        for _ in range(8):
            view = machine.says(f"find . -printf '%p %y %m\\n' | sort; ({random_script(chance)}) 2>&-; :")
            machine.keep() if chance.random() < 0.8 else machine.stage.discard()
            history.append((view, dict(machine.known)))
        histories.append(history)

    assert histories[0] == histories[1]
    assert any(known for _, known in histories[0])
