"""A job sees exactly the files that it started from."""

import os

import pytest

from support.desk import Desk
from support.meanwhile import CUE, approve_all, both_stages, during, shell, steps
from support.planning import plan
from support.planning import shell as run

LOOK = "(find . -name .git -prune -o -type f -print | sort | xargs cat; find . -name .git -prune -o -printf '%p %m\\n' | sort)"
LOOK_AT_GIT = "(git status --short --branch; git log --format=%s; git diff HEAD)"
MEDDLING = """
    echo mine >> src/a; rm src/b; echo new > src/c; echo new > top; mkdir fresh; chmod 700 docs
    mv docs manual; git add -A; git commit -qm mine; git checkout -qb other; echo staged > src/a; git add src/a
"""


@pytest.fixture
def desk(desk):
    desk.commit({"src/a": "a\n", "src/b": "b\n", "docs/x": "x\n", ".gitignore": "deps/\n*.log\n.env*\n"})
    desk.write({"deps/lib": "lib\n", "src/run.log": "log\n", "draft": "draft\n", "src/a": "edited\n"})
    return desk


def said(desk, job):
    with desk.api() as pact:
        blobs = pact.store.journal.blobs
        return [blobs.text(each["ran"]["output"]["blob"]) for each in desk.events(job.job, "step.finished")]


@pytest.mark.parametrize("setup", ["namespaces-overlay", "namespaces-mirror", "landlock-mirror"])
@pytest.mark.parametrize("branch", [None, "b"])
def test_nothing_that_the_user_does_meanwhile_shows_in_the_files_or_in_git(desk, setup, branch):
    desk.env["PACT_SANDBOX"], desk.env["PACT_STAGE"] = setup.split("-")
    look = f"{LOOK}; {LOOK_AT_GIT}"
    before, _, after = said(desk, during(desk, steps(look, CUE, look), MEDDLING, branch=branch))
    assert after == before and "lib\n" in before and "log\n" in before
    assert ("edited" in before, "draft" in before) == (not branch, not branch)


def test_a_name_that_appears_beside_an_ignored_folder_is_shut_out_while_the_step_runs(desk):
    wait = "until test -e deps/go; do sleep 0.05; ls deps > /dev/null; done; sleep 0.6"
    contract = steps(f"{CUE}; {wait.replace('test -e deps/go', 'ls deps | grep -q go')}; ls -A > seen")
    during(desk, contract, "echo mine > notes; echo KEY=1 > .env; touch deps/go", branch="b")
    assert desk.git("show", "b:seen").split() == [".git", ".gitignore", "deps", "docs", "seen", "src"]


@both_stages
@pytest.mark.parametrize("secret", [".env.local", "src/.env", "deps/.env"])
def test_a_secret_that_is_made_during_a_job_stays_hidden(desk, stage, secret):
    desk.env["PACT_STAGE"] = stage
    job = during(desk, steps(CUE, f"cat {secret} || true"), f"echo KEY=hunter2 > {secret}")
    assert "hunter2" not in said(desk, job)[1]


@both_stages
def test_no_secret_is_copied_into_a_base(desk, stage):
    desk.env["PACT_STAGE"] = stage
    desk.write({"conf/prod": "KEY=hunter2", "src/.env.local": "KEY=hunter2"})
    shell(desk, "ln -s conf/prod .env; git add -f src/.env.local; git commit -qm secret")
    for branch in (None, "b"):
        desk.run(steps("touch made"), review=True, branch=branch)
    assert not any(b"hunter2" in path.read_bytes() for path in desk.home.rglob("*") if path.is_file())


@both_stages
def test_jobs_that_began_at_different_times_each_keep_their_own_files(desk, stage):
    desk.env["PACT_STAGE"] = stage
    seen = {}

    def start_another():
        shell(
            desk, "echo second > src/a; rm -r docs; echo file > docs; mkdir -m 750 new; rm src/b; mkdir src/b"
        )
        seen["second"] = said(desk, desk.run(steps(LOOK)))[0]
        seen["real"] = shell(desk, LOOK)

    before, _, after = said(desk, during(desk, steps(LOOK, CUE, LOOK), start_another))
    assert before == after and seen["second"] == seen["real"]
    assert said(desk, desk.run(steps(LOOK))) == [seen["real"]]
    assert len(list(desk.home.glob("trunks/*/files"))) == 1


@both_stages
def test_a_folder_that_has_become_ignored_shows_through_while_another_job_holds_the_trunk(desk, stage):
    desk.env["PACT_STAGE"] = stage
    desk.write({"out/old": "old"})
    desk.run(steps("touch a"), review=True)
    desk.write({".gitignore": "out/\n", "out/old": "new"})
    assert said(desk, desk.run(steps("cat out/old"))) == ["new"]


def test_a_later_job_copies_only_what_changed_and_keeps_file_times(desk):
    os.utime(desk.root / "src/b", (1_000_000, 1_000_000))
    desk.run(steps("true"))
    (copy,) = desk.home.glob("trunks/*/files/src/b")
    copied = copy.stat().st_ctime_ns
    before = (desk.root / "src/a").stat()
    desk.write({"src/a": "EDITED\n"})
    os.utime(desk.root / "src/a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert said(desk, desk.run(steps("cat src/a; stat -c %Y src/b"))) == ["EDITED\n1000000\n"]
    assert copy.stat().st_ctime_ns == copied


@both_stages
def test_a_folder_that_is_no_repository_has_a_base_and_obeys_its_ignore_file(tmp_path, stage):
    desk = Desk(tmp_path / "plain", git=False)
    desk.env["PACT_STAGE"] = stage
    desk.write({"a": "a\n", ".gitignore": "*.log\n", "old.log": "old\n", "node_modules/lib": "lib\n"})
    job = during(desk, steps(CUE, "cat a old.log node_modules/lib > seen; touch new.log"), "echo mine > a")
    assert (job.state, job.left, desk.read("seen")) == ("landed", ["new.log"], "a\nold\nlib\n")


@both_stages
def test_a_mode_that_the_user_gives_a_folder_meanwhile_stays(desk, stage):
    desk.env["PACT_STAGE"] = stage
    job = during(
        desk, steps(f"touch docs/y; mkdir new; touch new/y; {CUE}"), "chmod 700 docs; mkdir -m 710 new"
    )
    assert job.state == "landed" and (desk.tree()["docs"][0], desk.tree()["new"][0]) == (
        "drwx------",
        "drwx--x---",
    )


@both_stages
@pytest.mark.parametrize("then", ["true", "echo more >> deps/docs/x"])
def test_files_that_are_moved_into_an_ignored_folder_land_there(desk, stage, then):
    desk.env["PACT_STAGE"] = stage
    desk.commit({"docs/x": "".join(f"line {n}\n" for n in range(20))})
    job = desk.run(steps(f"mv docs deps/docs; touch deps/output; {then}"))
    assert [(c.path, c.kind) for c in job.changes] == [("deps/docs/x", "added"), ("docs/x", "deleted")]
    assert job.left == ["deps/output"] and "line 19" in desk.read("deps/docs/x")


def test_what_an_agent_made_and_does_not_land_is_named(desk, provider):
    desk.use(provider, "planner")
    provider.script("planner", plan(run("touch b notes.log; mkfifo pipe; mkdir __pycache__")))
    job = approve_all(desk, desk.run("## Steps\n1. Do it.\n## Done when\n- `test -e b` passes"))
    assert "are scratch and do not land: notes.log, pipe" in desk.pact("show", job.job).stdout


def test_the_path_of_a_mirror_never_lands_and_works_in_the_next_step(desk):
    desk.env["PACT_SANDBOX"] = "landlock"
    job = desk.run(steps('echo "$PWD/src/b" > pointer', 'cat "$(cat pointer)" > copy'))
    assert job.state == "landed" and (desk.read("pointer"), desk.read("copy")) == (
        f"{desk.root}/src/b\n",
        "b\n",
    )


def test_a_cache_that_git_tracks_can_be_deleted(desk):
    desk.commit({"a.pyc": "", ".coverage": ""})
    assert [change.path for change in desk.run(steps("rm a.pyc .coverage")).changes] == [".coverage", "a.pyc"]


def test_a_step_that_makes_the_projects_own_folder_anew_removes_what_earlier_steps_put_there(desk):
    desk.root /= "docs"
    job = desk.run(steps("touch y", "cd ..; rm -r docs; mkdir docs; touch docs/z"))
    assert [(change.path, change.kind) for change in job.changes] == [("x", "deleted"), ("z", "added")]
