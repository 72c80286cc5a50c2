"""Jobs of commands and checks alone, which need no model."""

import os

import pytest


def paths(summary):
    return [(change.path, change.kind) for change in summary.changes]


def test_every_kind_of_file_effect_lands(desk):
    desk.commit(
        {"edit.txt": "old\n", "gone.txt": "x", "run.sh": "true", "old/deep/a.txt": "a", "swap": "file"}
    )
    job = desk.run("""
        ## Steps
        1. run: `echo new > edit.txt; rm gone.txt; chmod +x run.sh; ln -s edit.txt link; mkdir -p empty`
        2. run: `mv old new; rm swap; mkdir swap; echo in > swap/f`
    """)
    assert (job.state, job.verdict, job.cost_usd) == ("landed", "CONFIRMED", "0")
    assert desk.tree() == {
        "edit.txt": ("-rw-r--r--", b"new\n"),
        "run.sh": ("-rwxr-xr-x", b"true"),
        "link": ("lrwxrwxrwx", "edit.txt"),
        "empty": ("drwxr-xr-x", None),
        "new": ("drwxr-xr-x", None),
        "new/deep": ("drwxr-xr-x", None),
        "new/deep/a.txt": ("-rw-r--r--", b"a"),
        "swap": ("drwxr-xr-x", None),
        "swap/f": ("-rw-r--r--", b"in\n"),
    }
    assert ("new/deep/a.txt", "added") in paths(job) and ("new", "added") not in paths(job)


def test_the_stage_starts_from_uncommitted_work_and_each_step_sees_the_last(desk):
    desk.commit({"a.txt": "committed\n"})
    desk.write({"a.txt": "edited\n"})
    desk.run("## Steps\n1. run: `cat a.txt > b.txt`\n2. run: `cat b.txt b.txt > c.txt; rm b.txt`")
    assert desk.read("c.txt") == "edited\nedited\n" and "b.txt" not in desk.tree()


def test_a_file_that_is_only_touched_is_no_change(desk):
    desk.write({"a.txt": "a"})
    job = desk.run("## Steps\n1. run: `touch a.txt; echo x > t; rm t`")
    assert (job.state, job.changes) == ("answered", [])


@pytest.mark.parametrize(
    ("step", "why"),
    [
        ("run: `echo x > b.txt; exit 7`", "exited 7"),
        ("run: `echo x > b.txt; kill -9 $$`", "exited 137"),
        ("run: `no-such-program`", "exited 127"),
        ("run: `read line`", "exited 1"),
        ("Hang\n   - run: `sleep 600`\n   - timeout: 0.2s", "timed out"),
        ("run: `yes`", "printed more than"),
    ],
)
def test_a_step_that_crashes_hangs_or_floods_fails_the_job_and_nothing_lands(desk, step, why):
    job = desk.run(f"## Steps\n1. run: `echo x > a.txt`\n2. {step}\n3. run: `true`", output="5MB")
    assert job.state == "failed" and why in job.reason
    assert [each.state for each in job.steps] == ["done", "failed", "pending"]
    assert desk.tree() == {}


def test_a_failing_check_refuses_the_work(desk):
    job = desk.run("## Steps\n1. run: `echo x > a.txt`\n## Done when\n- `test -f b.txt` passes")
    assert (job.state, job.verdict, desk.tree()) == ("refused", "CONTRADICTED", {})


def test_a_steps_own_check_stops_the_steps_after_it(desk):
    job = desk.run("## Steps\n1. A\n   - run: `true`\n   - check: `false`\n2. run: `touch b`")
    assert job.state == "refused" and job.steps[1].state == "pending"


def test_what_a_check_writes_neither_lands_nor_helps_the_next_check(desk):
    desk.write({".gitignore": "build/\n"})
    job = desk.run("""
        ## Steps
        1. run: `echo work > a.txt`
        ## Done when
        - `mkdir -p build && touch build/app && echo spoilt > a.txt && touch stray` passes
        - `test -f build/app && grep -q work a.txt && test ! -e stray` passes
    """)
    assert job.state == "landed" and set(desk.tree()) == {".gitignore", "a.txt"}
    assert desk.read("a.txt") == "work\n"


@pytest.mark.parametrize(
    "script",
    ["echo x > README.md", "echo x > src/vendor/lib.py", "rm -r src", "mkdir other", "chmod 700 src/vendor"],
)
def test_a_command_that_leaves_the_scope_is_refused(desk, script):
    desk.write({"src/a.py": "a", "src/vendor/lib.py": "lib"})
    before = desk.tree()
    job = desk.run(
        f"## Scope\n- `src/`\n- never `src/vendor/`\n## Steps\n1. run: `echo b > src/b.py; {script}`"
    )
    assert job.state == "refused" and desk.tree() == before


def test_a_folder_is_made_for_a_file_that_the_scope_allows(desk):
    assert desk.run("## Steps\n1. run: `mkdir docs; touch docs/a.md`", scope=["docs/*.md"]).state == "landed"


def test_scratch_serves_later_steps_is_named_and_stays_in_the_stage(desk):
    desk.write({".gitignore": "dist/\n*.log\n"})
    job = desk.run("""
        ## Steps
        1. run: `mkdir dist logs __pycache__; echo built > dist/app; touch logs/a.log __pycache__/x.pyc`
        2. run: `cp dist/app copy.txt`
    """)
    assert paths(job) == [("copy.txt", "added")] and set(job.left) == {"dist/", "logs/", "__pycache__/"}


def test_a_pattern_that_points_at_an_ignored_folder_lands_it(desk):
    desk.write({".gitignore": "dist/\n*.log\n"})
    job = desk.run(
        "## Steps\n1. run: `mkdir dist src; touch dist/app src/a.log src/a.py`", scope=["dist/", "src/"]
    )
    assert paths(job) == [("dist/app", "added"), ("src/a.py", "added")]


def test_a_job_can_lift_an_ignore_rule_but_add_none_and_tracked_files_are_never_scratch(desk):
    desk.commit({"kept.log": "old", "sub/.gitignore": "*.tmp\n!keep.tmp\n"})
    desk.write({".gitignore": "*.log\n"})
    job = desk.run(
        "## Steps\n1. run: `echo '*.py' > .gitignore; touch a.py b.log sub/x.tmp sub/keep.tmp; echo new > kept.log`"
    )
    assert [path for path, _ in paths(job)] == [".gitignore", "a.py", "b.log", "kept.log", "sub/keep.tmp"]


def test_secrets_and_nested_repositories_survive_a_step_that_writes_or_removes_them(desk):
    desk.write(
        {
            ".env": "KEY=hunter2-secret",
            "app/.env": "KEY=hunter2-secret",
            "app/a.py": "a",
            "lib/.git/HEAD": "h",
        }
    )
    job = desk.run("## Steps\n1. run: `echo mine > .env; rm -rf app lib; git init -q fresh; touch fresh/a`")
    assert paths(job) == [("app/a.py", "deleted"), ("fresh/a", "added")]
    assert (
        desk.read(".env") == desk.read("app/.env") == "KEY=hunter2-secret"
        and desk.read("lib/.git/HEAD") == "h"
    )
    assert not any(b"hunter2" in path.read_bytes() for path in desk.home.rglob("*") if path.is_file())


def test_the_users_ignored_files_outlive_a_move_or_removal_and_are_named(desk):
    desk.write({".gitignore": "*.db\nbuild/\n", "app/a.py": "a", "app/data.db": "precious", "build/x": "x"})
    desk.write({"old/a.py": "a", "old/__pycache__/a.pyc": "cache"})
    job = desk.run("## Steps\n1. run: `mv app core; rm -r build old`")
    assert set(desk.tree()) == {".gitignore", "app", "app/data.db", "build", "build/x", "core", "core/a.py"}
    assert "which stay: app/data.db, build/" in desk.pact("show", job.job).stdout


def test_a_special_file_is_never_changed(desk):
    os.mkfifo(desk.root / "pipe")
    assert paths(desk.run("## Steps\n1. run: `rm pipe; echo x > pipe; mkfifo other; touch a`")) == [
        ("a", "added")
    ]


def test_a_program_that_renames_a_folder_gets_a_stage_that_can(desk):
    desk.write({"src/a": "a"})
    job = desk.run(
        "## Steps\n1. run: `echo once >> log`\n2. run: `python -c \"import os; os.rename('src', 'lib')\"`"
    )
    assert (
        job.state == "landed" and set(desk.tree()) == {"lib", "lib/a", "log"} and desk.read("log") == "once\n"
    )


def test_setup_runs_first_and_again_after_a_manifest_changes(desk):
    desk.write({".gitignore": "deps/\n", "requirements.txt": "one\n"})
    job = desk.run(
        "## Steps\n1. run: `cp deps/have first`\n2. run: `echo two >> requirements.txt`\n3. run: `cp deps/have last`",
        setup=["mkdir -p deps && cp requirements.txt deps/have"],
    )
    assert (desk.read("first"), desk.read("last")) == ("one\n", "one\ntwo\n")
    assert len(desk.events(job.job, "setup.finished")) == 2


def test_a_failing_setup_fails_the_job_before_any_step(desk):
    job = desk.run("## Steps\n1. run: `touch a`", setup=["exit 4"])
    assert (job.state, job.steps[0].state) == ("failed", "pending") and "exited 4" in job.reason


def test_a_passed_variable_reaches_the_step_and_stays_out_of_the_journal(desk):
    desk.write({".env": "DATABASE_URL=postgres://secret-value\nOTHER=no\n"})
    desk.run(
        '## Steps\n1. run: `echo $DATABASE_URL; echo "${#DATABASE_URL} $OTHER" > seen`', env=["DATABASE_URL"]
    )
    assert desk.read("seen") == "23 \n"
    assert not any(b"secret-value" in path.read_bytes() for path in desk.home.rglob("*") if path.is_file())


def test_a_read_folder_is_readable(desk):
    (desk.folder / "data").mkdir()
    (desk.folder / "data/a").write_text("outside")
    assert desk.run("## Steps\n1. run: `cp ../data/a a`").state == "failed"
    assert desk.run("## Steps\n1. run: `cp ../data/a a`", read=["../data"]).state == "landed"


def test_in_a_subfolder_paths_are_its_own_and_the_rest_of_the_repository_is_out_of_scope(desk):
    desk.commit({"pkg/a.txt": "a", "top.txt": "top"})
    desk.root /= "pkg"
    assert paths(desk.run("## Steps\n1. run: `git log --oneline > log; cat ../top.txt >> log`")) == [
        ("log", "added")
    ]
    assert desk.run("## Steps\n1. run: `echo x > ../top.txt`").state == "refused"


def test_worktrees_share_a_project_and_each_lands_in_itself(desk):
    desk.commit({"a.txt": "a"})
    desk.git("worktree", "add", "-q", "../second")
    main, desk.root = desk.root, desk.folder / "second"
    job = desk.run("## Steps\n1. run: `git rev-parse --abbrev-ref HEAD > branch`")
    assert desk.read("branch") == "second\n" and not (main / "branch").exists()
    assert desk.json("status", cwd=main)["jobs"][0]["job"] == job.job


def test_odd_file_names_land_and_undo(desk):
    job = desk.run(r"""
        ## Steps
        1. run: `touch "$(printf 'caf\351')" "$(printf 'a\nb\033[2J')" ./-rf 'é è'`
    """)
    assert set(os.listdir(os.fsencode(desk.root))) == {
        b".git",
        b"caf\xe9",
        b"a\nb\x1b[2J",
        b"-rf",
        "é è".encode(),
    }
    for command in ("show", "diff", "receipt"):
        assert "\x1b" not in desk.pact(command, job.job).stdout
    assert desk.pact("undo", job.job, "--yes").returncode == 0 and desk.tree() == {}


def test_ticked_steps_are_skipped_and_their_checks_still_run(desk):
    job = desk.run(
        "## Steps\n- [x] Old\n  - run: `touch old`\n  - check: `test -f old`\n- [ ] run: `touch new`"
    )
    assert [step.state for step in job.steps] == ["skipped", "done"] and job.state == "refused"


def test_each_step_has_its_own_idempotency_key(desk):
    desk.run("## Steps\n1. run: `echo $PACT_IDEMPOTENCY_KEY > a`\n2. run: `echo $PACT_IDEMPOTENCY_KEY > b`")
    assert desk.read("a").strip() and desk.read("a") != desk.read("b")


@pytest.mark.slow
def test_a_huge_file_lands_without_a_copy_and_can_be_undone(desk):
    job = desk.run("## Steps\n1. run: `head -c 100M /dev/zero > big`")
    big = (desk.root / "big").stat()
    assert (big.st_size, big.st_nlink) == (100 << 20, 1)
    assert sum(path.lstat().st_size for path in desk.home.rglob("*")) < 10 << 20
    assert desk.pact("audit").returncode == 0 and "Binary files" in desk.pact("diff", job.job).stdout
    assert desk.pact("undo", job.job, "--yes").returncode == 0 and desk.tree() == {}
