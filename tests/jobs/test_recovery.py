"""After a crash, a move, a full disk or damage, Pact can go on and nothing is lost."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from pactrun.api import PactError
from support.desk import PACT, Desk

FILES = dict.fromkeys("abcd", "old\n")
REWRITE = "## Steps\n1. run: `sed -i s/old/new/ a b c d`"


def step(script):
    return f"## Steps\n1. run: `{script}`"


def texts(desk):
    return {desk.read(name) for name in FILES}


def cut_off(desk):
    desk.commit(FILES)
    desk.pact("run", desk.contract(REWRITE), "--yes", env={"PACT_FAULT": "landing.rename.after:2"})
    assert texts(desk) == {"old\n", "new\n"}
    return desk.jobs()[0]


def rename(desk):
    desk.root = desk.root.rename(desk.folder / "elsewhere")


def test_reports_name_a_cut_off_landing_and_leave_the_tree_alone(desk):
    job, before = cut_off(desk), desk.tree()
    for command in (["status"], ["show", job], ["diff", job], ["gc"]):
        assert f"pact resume {job}" in desk.pact(*command).stderr
    assert desk.tree() == before


def test_cancel_puts_a_cut_off_landing_back(desk):
    assert desk.api().cancel(cut_off(desk)).state == "cancelled" and texts(desk) == {"old\n"}


@pytest.mark.parametrize("move", ["checkout -q -- .", "checkout -q -- b", "checkout -qb other"])
def test_a_cut_off_landing_asks_again_once_the_user_has_stepped_in(desk, move):
    job = cut_off(desk)
    desk.git(*move.split())
    assert desk.api().resume(job).waiting_for == "landing" and texts(desk) == {"old\n"}
    assert desk.api().approve(job).state == "landed" and texts(desk) == {"new\n"}


def test_another_job_does_not_redo_new_files_that_the_user_removed(desk):
    desk.pact("run", desk.contract(step("touch x y")), "--yes", env={"PACT_FAULT": "landing.rename.after"})
    (desk.root / "x").unlink()
    desk.run(step("touch z"))
    assert set(desk.tree()) == {"z"}


@pytest.mark.parametrize("git", [True, False])
def test_a_renamed_project_keeps_its_jobs(tmp_path, git):
    desk = Desk(tmp_path, git=git)
    desk.write(FILES)
    landed, waiting = (
        desk.run(REWRITE),
        desk.run(step("touch x") + "\n## Done when\n- `test -f x`", review=True),
    )
    rename(desk)
    assert desk.api().undo(landed.job, yes=True).state == "landed" and texts(desk) == {"old\n"}
    assert desk.api().approve(waiting.job).state == "landed" and "x" in desk.tree()
    assert len(desk.api().jobs()) == 3


def test_a_landing_is_finished_where_the_project_now_is(desk):
    cut_off(desk)
    rename(desk)
    assert desk.json("resume")["state"] == "landed" and texts(desk) == {"new\n"}


def test_a_copy_does_not_take_the_jobs_of_a_renamed_original(desk):
    desk.write(FILES)
    job, copy = desk.run(REWRITE).job, shutil.copytree(desk.root, desk.folder / "copy")
    rename(desk)
    assert "which is gone" in desk.pact("undo", job, "--yes", cwd=copy).stderr
    assert desk.api().undo(job, yes=True).state == "landed" and (copy / "a").read_text() == "new\n"


def test_a_small_job_keeps_its_undo_when_only_a_large_one_is_too_much(desk):
    desk.write({"note": "the only copy", "large": os.urandom(400_000)})
    small, large = desk.run(step("rm note")), desk.run(step("rm large"))
    assert [each["job"] for each in desk.json("gc", "--storage", "100KB")["no_undo"]] == [large.job]
    assert desk.api().undo(small.job, yes=True).state == "landed"


def test_a_trunk_goes_before_an_undo_but_not_while_it_is_held_or_after_every_job(desk):
    desk.env["PACT_STORAGE"] = "100KB"
    desk.write({"note": "the only copy", "large": os.urandom(400_000)})
    desk.run(step("rm note"))
    [copied] = desk.home.glob("trunks/*/files/large")
    waiting = desk.run(step("touch x"), review=True)
    held = desk.json("gc")
    assert copied.exists() and held["in_use"] > 400_000 and not held["no_undo"]
    desk.api().cancel(waiting.job)
    assert not desk.json("gc")["no_undo"] and not copied.exists()


def test_a_deletion_too_large_to_undo_says_so_first(desk):
    desk.env["PACT_STORAGE"] = "100KB"
    desk.write({"large": os.urandom(400_000), "other": os.urandom(400_000)})
    assert "too large to undo" in desk.run(step("rm large"), review=True).reason
    assert "too large to undo" in desk.pact("run", desk.contract(step("rm other")), "--yes").stdout


def on_a_small_disk(desk, script):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-Urm", "true"]).returncode:
        pytest.skip("needs unshare and user namespaces, to mount a small disk")
    desk.home.mkdir()
    mount = 'mount -t tmpfs -o size=16m small "$PACT_HOME" || exit 9\n'
    command = ["unshare", "-Urm", "sh", "-c", mount + script, "sh", *PACT]
    return subprocess.run(command, cwd=desk.root, env=desk.env, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["overlay", "mirror"])
@pytest.mark.parametrize("cause", ["step", "base"])
def test_what_fills_the_disk_is_dropped_at_once(desk, cause, stage):
    desk.env["PACT_STAGE"] = stage
    desk.write({"large": os.urandom(20 << 20)} if cause == "base" else FILES)
    contract = desk.contract(step("yes > log || true"))
    done = on_a_small_disk(desk, f'"$@" run {contract} --yes; echo $? $(du -sm "$PACT_HOME")')
    code, megabytes, _ = done.stdout.splitlines()[-1].split()
    assert code == "3" and int(megabytes) < 5 and "full" in done.stderr and "log" not in desk.tree(), done


@pytest.mark.slow
def test_cancel_and_gc_work_on_a_disk_that_something_else_has_filled(desk):
    large = desk.contract(step("head -c 7M /dev/urandom > large"), "large.md")
    script = f"""
        "$@" run {large} --yes --review; yes > "$PACT_HOME/other"
        "$@" cancel $("$@" status | head -c 10) && "$@" gc --all && "$@" run {desk.contract(step("touch x"))} --yes
    """
    done = on_a_small_disk(desk, script)
    assert set(desk.tree()) == {"x"}, done


@pytest.mark.parametrize("damage", ["index", "DELETE FROM jobs", "DROP TABLE calls"])
def test_audit_and_doctor_find_a_journal_that_jobs_cannot_use(desk, damage):
    desk.run(step("touch x"))
    with closing(sqlite3.connect(desk.home / "journal.db", isolation_level=None)) as database:
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'calls_by_time'")
        [(size,)] = database.execute("PRAGMA page_size")
        if damage != "index":
            database.execute(damage)
    if damage == "index":
        with (desk.home / "journal.db").open("r+b") as file:
            os.pwrite(file.fileno(), bytes(size), (page - 1) * size)
    assert desk.pact("audit").returncode == 1
    findings = desk.json("doctor", "--offline")["findings"]
    assert "journal" in [each["check"] for each in findings if each["status"] == "failed"]


def test_a_damaged_key_stops_a_job_before_it_starts_and_before_it_lands(desk):
    waiting = desk.run(step("touch x"), review=True)
    (desk.home / "signing-key.pem").write_text("torn")
    for attempt in (lambda: desk.run(step("touch y")), lambda: desk.api().approve(waiting.job)):
        with pytest.raises(PactError, match="signing-key"):
            attempt()
    assert not desk.tree() and desk.jobs() == [waiting.job]
    (desk.home / "signing-key.pem").unlink()
    assert desk.api().resume(waiting.job).state == "landed"
