"""How a mechanism and a stage are chosen, and what is said of the choice."""

import os

import pytest

from pactrun.core.errors import UsageError
from support.machine import EVERY, LINUX, MOUNTED, program, under

NAMESPACES = MOUNTED[2:3]


def unforced(machine):
    machine.environ |= {"PACT_SANDBOX": "", "PACT_STAGE": ""}
    return machine


def engine_says(machine, script, *wrapper):
    with machine.start_engine(script, *wrapper) as engine:
        return engine.stdout.read().decode().split()


@under(EVERY)
def test_a_forced_choice_is_reported_with_its_gaps_and_what_closes_them(machine):
    confinement = machine.open().confinement

    assert (confinement.mechanism, confinement.stage) == (machine.mechanism, machine.kind)
    assert bool(confinement.gaps) != machine.mounts
    assert all("(to close: " in gap for gap in confinement.gaps)


@under(NAMESPACES)
def test_with_nothing_installed_namespaces_and_an_overlay_are_chosen(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.root))
    confinement = unforced(machine).open().confinement

    assert (confinement.mechanism, confinement.stage) == ("namespaces", "overlay")


@under(MOUNTED[1:2])
def test_where_user_namespaces_are_refused_landlock_is_chosen(machine):
    wrapper = (program("bwrap"), "--unshare-user", "--disable-userns", "--dev-bind", "/", "/")

    assert engine_says(unforced(machine), "echo ran", *wrapper) == ["landlock", "mirror", "ran"]


@under(NAMESPACES)
def test_a_mount_inside_the_project_needs_the_mirror(machine):
    mount = 'mkdir data && mount -t tmpfs none data && echo mounted > data/file && exec "$@"'
    wrapper = ("unshare", "-Urm", "sh", "-c", mount, "sh")

    assert engine_says(unforced(machine), "cat data/file", *wrapper)[1:] == ["mirror", "mounted"]


@under(NAMESPACES)
def test_a_pact_home_on_overlayfs_needs_the_mirror(machine):
    mount = """cd "$HOME"; mkdir l u w m; mount -t overlay -o lowerdir=l,upperdir=u,workdir=w,userxattr none m
        cd "$OLDPWD"; PACT_HOME="$HOME/m" exec "$@" """
    wrapper = ("unshare", "-Urm", "sh", "-ec", mount, "sh")

    assert engine_says(unforced(machine), "echo ran > a; cat a", *wrapper)[1:] == ["mirror", "ran"]


@under(NAMESPACES if os.geteuid() == 0 else [])
def test_a_file_of_another_owner_needs_the_mirror(machine):
    machine.write({"src/theirs": "before"})
    os.chown(machine.project / "src/theirs", 12345, 12345)

    assert unforced(machine).open().confinement.stage == "mirror"
    assert machine.step("echo after > src/theirs") == {"src/theirs": "modified"}


@under(["none-mirror"])
def test_with_no_mechanism_the_error_says_why_and_what_to_do(machine):
    machine.environ["PACT_SANDBOX"] = "seatbelt" if LINUX else "bwrap"

    with pytest.raises(UsageError) as error:
        machine.open()

    for part in ("not available on this system", "unset PACT_SANDBOX", "PACT_SANDBOX=none"):
        assert part in str(error.value)


@under(NAMESPACES)
def test_a_stage_of_the_other_kind_is_not_believed(machine):
    machine.write({"a": "a"})
    for kind in ("overlay", "mirror", "overlay"):
        machine.environ["PACT_STAGE"] = kind
        machine.open()
        assert machine.condition == "lost"
        assert machine.step("rm a") == {"a": "deleted"}
        machine.stage.declare_intact()

        machine.open()
        assert machine.condition != "lost"
        assert machine.says("ls") == ""
