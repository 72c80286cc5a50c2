"""Landing by step, feedback and batches, on workers."""

import signal

import pytest

from support.desk import eventually
from support.night import contract, use_agent

pytestmark = pytest.mark.slow


def titles(site, branch):
    return site.on_remote("log", "--reverse", "--format=%s", f"main..{branch}").splitlines()


def test_a_job_lands_by_step_hears_a_note_and_is_tried_and_revised(site):
    worker = site.machine("worker")
    use_agent(
        worker, 'case "$TOLD" in *"Say go"*) echo go;; *"with tabs"*) echo tabs;; *) echo no;; esac > a'
    )
    work = contract("$ touch one", "Write a.", "Finish.\ncheck: `grep -q go a`", front="backend: script")
    job = site.submit(work, land="steps", branch="b", attempts=1)
    with site.fleet() as fleet:
        fleet.tell(job, "Indent with tabs.")
        site.worker(worker)
        assert fleet.watch(job).state == "refused" and site.on_remote("show", "b:a") == "tabs\n"
        assert site.ada.pact("shell", job, "--", "cat", "a").stdout == "tabs\n"
        assert fleet.revise(job, "Say go.").state == "landed"
    assert titles(site, "b") == ["touch one", "Write a.", "Finish."]


def test_a_batch_gives_each_commit_once_when_a_worker_dies_in_mid_queue(site):
    (site.ada.folder / "plans").mkdir()
    for n in range(4):
        work = contract(
            f"$ echo {n} > f{n}", done=[f"test -f f{n}"], title=f"Job {n}", front="after: 0" * (n == 3)
        )
        site.ada.contract(work, f"plans/{n}.md")
    dying = site.worker(site.machine("one"), env={"PACT_FAULT": "landing.push.after:2"})
    batch = site.ada.json("run", "../plans", "--fleet", "--yes", "--onto", "night", "--jobs", "2", "--detach")
    assert dying.wait(90) == -signal.SIGKILL
    site.worker(site.machine("two"), "--jobs", "2")
    with site.fleet() as fleet:
        eventually(lambda: fleet.show_batch(batch["batch"]).exit_code != 3)
    report = site.ada.json("show", batch["batch"])
    assert [job["state"] for job in report["jobs"]] == ["landed"] * 4
    assert sorted(titles(site, "night")) == [f"Job {n}" for n in range(4)]
    assert [each["commit"] for each in report["landed"]] == site.on_remote(
        "rev-list", "--reverse", "main..night"
    ).split()
